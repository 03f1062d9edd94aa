//! Puts a function's kernel in front of its twin.

use crate::kernel::{Caller, Compiled, gradient_places, plain_panic, report};
use crate::spelling::{Runtime, hidden, mode_parameter};
use adjoin_frontend::kernel::{Obstacle, Source, lower_function};
use adjoin_frontend::opaque::types::{is_varied, parameters};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Block, Expr, FnArg, ItemImpl, Pat, Signature, Stmt, parse_quote};

/// The kernel of a function or a method, and the name of its module.
pub(crate) struct FastPath {
    kernel: Compiled,
    name: Ident,
}

impl FastPath {
    /// The fast path, if the function is a kernel, and the text that `report!` gives.
    pub(crate) fn of(
        source: &Source,
        owner: Option<&ItemImpl>,
        signature: &Signature,
        body: &Block,
    ) -> (Option<Self>, String) {
        let kernel: Result<Compiled, Obstacle> = Compiled::of(|| lower_function(source, owner, signature, body));
        let text: String = report(&signature.ident, body, kernel.as_ref());
        (kernel.ok().map(|kernel| Self { kernel, name: format_ident!("__kernel_{}", signature.ident) }), text)
    }

    /// Whether a twin gains by calling it.
    pub(crate) fn beats_tape(&self) -> bool {
        self.kernel.beats_tape()
    }

    /// The module, which goes beside the twin.
    pub(crate) fn module(&self) -> TokenStream {
        self.kernel.module(&self.name, &Runtime.to_token_stream())
    }

    fn with_caller<Output>(
        &self,
        mode: TokenStream,
        parameters: &[TokenStream],
        print: impl FnOnce(&Caller) -> Output,
    ) -> Output {
        print(&Caller {
            runtime: &Runtime.to_token_stream(),
            module: &self.name.to_token_stream(),
            mode: &mode,
            parameters,
        })
    }

    /// Makes a twin try the kernel first. Its patterns are matched only after that, since they may move the arguments.
    pub(crate) fn precede(&self, signature: &mut Signature, body: &mut Block) {
        let mut patterns: Vec<Stmt> = Vec::new();
        let place = |(position, input): (usize, &mut FnArg)| match input {
            FnArg::Receiver(receiver) => receiver.self_token.to_token_stream(),
            FnArg::Typed(parameter) => {
                let name: Ident = hidden(&format!("argument{position}"));
                let pattern: Pat = std::mem::replace(&mut parameter.pat, parse_quote!(mut #name));
                patterns.push(parse_quote!(let #pattern = #name;));
                name.to_token_stream()
            }
        };
        let places: Vec<TokenStream> = signature.inputs.iter_mut().enumerate().map(place).collect();
        let entry: TokenStream =
            self.with_caller(mode_parameter().to_token_stream(), &places, |caller| self.kernel.twin_entry(caller));
        patterns.insert(0, Stmt::Expr(Expr::Verbatim(entry), None));
        body.stmts.splice(..0, patterns);
    }

    /// Has forward mode inline a short twin, so that calls in several directions share the work on the values.
    ///
    /// Gives the attribute that the twin then needs. Other modes get a function of their own inside it.
    pub(crate) fn inline_forward(&self, signature: &Signature, body: &mut Block) -> Option<TokenStream> {
        let (mode, output) = (mode_parameter(), &signature.output);
        self.kernel.is_short().then(|| {
            *body = parse_quote!({ #Runtime::kernel::inlined_if_forward::<#mode, _>(#[inline(always)] move || #output #body) });
            quote!(#[inline(always)])
        })
    }

    /// The body of the entry `gradient` of the function that has this signature, on plain arguments.
    pub(crate) fn gradient(&self, signature: &Signature, arguments: &[Ident], gradient: &Ident) -> Option<TokenStream> {
        // Only a twin can take over from such a kernel.
        if !self.kernel.fails_only_by_panic() {
            return None;
        }
        let is_part: Vec<bool> = parameters(signature).map(is_varied).collect();
        let places: Vec<TokenStream> = gradient_places(gradient, &is_part);
        let parts = arguments.iter().zip(&places).zip(is_part).filter(|&(_, is_part)| is_part);
        let resets: TokenStream = parts
            .map(|((argument, place), _)| quote!(#Runtime::Differentiable::reset_gradient(&#argument, &mut #place);))
            .collect();
        let names: Vec<TokenStream> = arguments.iter().map(ToTokens::to_token_stream).collect();
        let value: TokenStream =
            self.with_caller(quote!(f64), &names, |caller| self.kernel.direct_entry(caller, &places))?;
        let (found, panic): (Ident, TokenStream) = (hidden("value"), plain_panic(&signature.ident, arguments));
        Some(quote! {
            #resets
            if let ::core::option::Option::Some(#found) = #value {
                return #found;
            }
            #panic
        })
    }
}
