//! The kernel of an operator's own subject, where no marked function has an entry for it: a closure, whose captures are
//! then known to be constant, or a function of the user's own types.

use super::call::{Call, Role};
use super::pullback::weighted;
use crate::kernel::{Caller, Compiled, gradient_places, plain_panic};
use crate::spelling::{Runtime, hidden};
use adjoin_frontend::host::{Guess, Host};
use adjoin_frontend::kernel::{Source, lower_function};
use adjoin_frontend::opaque::syntax::{bare, bare_type, is_all_capitals, mentions};
use adjoin_frontend::opaque::types::{is_numeric, parameters};
use adjoin_frontend::opaque::{MarkedFunction, Meaning, Operator};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprClosure, ExprPath, Pat, ReturnType, Signature, Type, parse_quote};

/// A constant that the subject takes from around it.
struct Capture {
    name: Ident,
    ty: Type,
    /// An `Option` of the value.
    value: TokenStream,
    /// Whether that is sure to be `Some`.
    is_certain: bool,
}

/// The subject as a kernel.
pub(super) struct Site {
    pub(super) kernel: Compiled,
    /// The subject's parameters, and then one for each capture.
    pub(super) signature: Signature,
    /// Whether the kernel is the [`weighted`] sum of many results.
    is_weighted: bool,
    /// After the subject's parameters come these, of which the kernel reads those that are `Some`.
    captures: Vec<Option<Capture>>,
}

impl Site {
    /// The kernel of a closure in plain code.
    pub(super) fn of_closure(call: &Call, closure: &ExprClosure) -> Option<Self> {
        let host: Host = Host::of(&closure.to_token_stream()).filter(|_| call.outer.is_none())?;
        let typed: Vec<&Pat> = closure.inputs.iter().filter(|input| matches!(input, Pat::Type(_))).collect();
        let is_variable = |name: &Ident| host.variables.contains_key(&name.to_string());
        let is_own = |name: &Ident| mentions(&closure.inputs, |own| own == name) || binds(&closure.body, name);
        let mut body: Expr = (*closure.body).clone();
        let mut lifter = Lifter { call, is_captured: &|name| is_variable(name) && !is_own(name), captures: Vec::new() };
        lifter.visit_expr_mut(&mut body);
        let mut captures: Vec<Capture> = lifter.captures;
        let mut names: Vec<&String> =
            host.variables.keys().filter(|name| mentions(&body, |other| other == name)).collect();
        names.retain(|name| *name != "self" && !mentions(&closure.inputs, |own| own == name));
        names.sort();
        captures.extend(names.into_iter().filter_map(|name| guessed(closure, name, host.variables[name].as_ref())));
        let (names, types) = (captures.iter().map(|capture| &capture.name), captures.iter().map(|capture| &capture.ty));
        let output: ReturnType =
            if let ReturnType::Default = closure.output { parse_quote!(-> _) } else { closure.output.clone() };
        let signature: Signature =
            parse_quote!(fn subject(#(#typed,)* #(#[adjoin(constant)] #names: #types),*) #output);
        (typed.len() == closure.inputs.len()).then_some(())?;
        Self::new(call, &host, &signature, &parse_quote!({ #body }), captures)
    }

    /// The kernel of a marked function that has no entry of its own.
    pub(super) fn of_function(call: &Call, named: &ExprPath, function: &MarkedFunction) -> Option<Self> {
        let wants_gradient: bool = matches!(
            call.operator,
            Operator::Grad | Operator::ValueAndGrad | Operator::GradInto | Operator::Vjp | Operator::Hvp
        );
        (wants_gradient && call.outer.is_none() && function.signature.generics.type_params().next().is_none())
            .then_some(())?;
        let host: Host = Host::of(&named.to_token_stream())?;
        let mut signature: Signature = function.signature.clone();
        let names: Vec<Ident> =
            (0..signature.inputs.len()).map(|position| format_ident!("__argument{position}")).collect();
        for (input, name) in signature.inputs.iter_mut().zip(&names) {
            if let syn::FnArg::Typed(parameter) = input {
                *parameter.pat = parse_quote!(#name);
            }
        }
        Self::new(call, &host, &signature, &parse_quote!({ #named(#(#names),*) }), Vec::new())
    }

    fn new(call: &Call, host: &Host, signature: &Signature, body: &Block, captures: Vec<Capture>) -> Option<Self> {
        let function: syn::Item = host.function.clone().into();
        let source: Source = Source::inside(&function).with_marks(call.names);
        let compile =
            |signature: &Signature, body: &Block| Compiled::of(|| lower_function(&source, None, signature, body)).ok();
        let (kernel, is_weighted): (Compiled, bool) = compile(signature, body).zip(Some(false)).or_else(|| {
            let (signature, body) = (call.operator == Operator::Vjp).then(|| weighted(signature, body))?;
            compile(&signature, &body).zip(Some(true))
        })?;
        let first: usize = signature.inputs.len() - captures.len();
        let read = |(at, capture): (usize, Capture)| kernel.reads_parameter(first + at).then_some(capture);
        let captures: Vec<Option<Capture>> = captures.into_iter().enumerate().map(read).collect();
        Some(Self { kernel, signature: signature.clone(), is_weighted, captures })
    }

    /// The variables that [`guarded`](Self::guarded) binds the captures to.
    pub(super) fn capture_names(&self) -> impl Iterator<Item = Ident> {
        (0..self.captures.len()).map(|at| hidden(&format!("capture{at}")))
    }

    /// The module, and then `entry` under the condition that the captures have their types.
    pub(super) fn guarded(
        &self,
        mode: &TokenStream,
        arguments: &[Ident],
        entry: impl FnOnce(&Caller) -> Option<TokenStream>,
    ) -> Option<TokenStream> {
        let (runtime, name): (TokenStream, Ident) = (Runtime.to_token_stream(), format_ident!("__kernel"));
        let variables: Vec<Ident> = self.capture_names().collect();
        let parameters: Vec<TokenStream> = arguments.iter().chain(&variables).map(ToTokens::to_token_stream).collect();
        let entry: TokenStream =
            entry(&Caller { runtime: &runtime, module: &name.to_token_stream(), mode, parameters: &parameters })?;
        let read = || {
            variables.iter().zip(&self.captures).filter_map(|(name, capture)| Some((name, &capture.as_ref()?.value)))
        };
        let (names, values) = (read().map(|(name, _)| name), read().map(|(_, value)| value));
        let module: TokenStream = self.kernel.module(&name, &runtime);
        Some(quote!({ #module if let (#(::core::option::Option::Some(#names),)*) = (#(#values,)*) { #entry } }))
    }

    /// What the twin of a closure tries first, in one mode. `twins` are the closure's arguments there.
    pub(super) fn before_twin(&self, mode: &TokenStream, twins: &[Ident]) -> Option<TokenStream> {
        self.guarded(mode, twins, |caller| {
            (self.kernel.beats_tape() && !self.is_weighted).then(|| self.kernel.twin_entry(caller))
        })
    }

    /// The body of an operator that wants only a gradient, or its tangent. It uses `taped` only if the kernel may not apply.
    pub(super) fn gradient(
        &self,
        call: &Call,
        arguments: &[(Ident, Role)],
        plain: &TokenStream,
        taped: &TokenStream,
    ) -> Option<TokenStream> {
        let (point, gradient, value): (Ident, Ident, Ident) = (hidden("point"), hidden("gradient"), hidden("value"));
        // Only rustc knows whether a type has a gradient, unless the kernel has a part of it to fill in.
        let is_known =
            |(at, (_, role)): (usize, &(Ident, Role))| *role != Role::Probed || self.kernel.varies_parameter(at);
        arguments.iter().enumerate().all(is_known).then_some(())?;
        if self.is_weighted {
            return self.pullback(call, arguments, plain).map(|attempt| quote!(#attempt #taped));
        }
        let places: Vec<TokenStream> =
            gradient_places(&gradient, &Vec::from_iter(arguments.iter().map(|(_, role)| role.is_part())));
        let names: Vec<Ident> = arguments.iter().map(|(name, _)| name.clone()).collect();
        let (statements, some): (TokenStream, TokenStream) =
            (call.point(arguments, &point), quote!(::core::option::Option::Some));
        let of_gradient = |caller: &Caller| {
            let run: TokenStream = self.kernel.direct_entry(caller, &places)?;
            let (driver, pattern, result): (TokenStream, TokenStream, TokenStream) = match call.operator {
                Operator::GradInto => {
                    (quote!(direct_into(&#point, #gradient, |#gradient| #run)), quote!(#value), quote!(#value))
                }
                Operator::ValueAndGrad => (quote!(direct(&#point, |#gradient| #run)), quote!(#value), quote!(#value)),
                Operator::Grad => (quote!(direct(&#point, |#gradient| #run)), quote!((_, #value)), quote!(#value)),
                Operator::Vjp => (
                    quote!(direct(&#point, |#gradient| #run)),
                    quote!(#value),
                    quote!(#Runtime::operator::scaled_pullback(#value)),
                ),
                _ => return None,
            };
            Some(quote!(#statements if let #some(#pattern) = #Runtime::operator::#driver { return #result; }))
        };
        let attempt: TokenStream = match call.operator {
            Operator::Hvp => self.product(call, arguments, &places)?,
            _ => self.guarded(&quote!(f64), &names, of_gradient)?,
        };
        let is_certain: bool =
            self.captures.iter().flatten().all(|capture| capture.is_certain) && self.kernel.fails_only_by_panic();
        let otherwise: TokenStream = if is_certain { plain_panic(plain, &names) } else { taped.clone() };
        Some(quote!(#attempt #otherwise))
    }

    /// Returns the result of `hvp!`, for which the kernel runs on copies of the arguments that carry the direction.
    fn product(&self, call: &Call, arguments: &[(Ident, Role)], places: &[TokenStream]) -> Option<TokenStream> {
        let [point, gradient, mapping]: [Ident; 3] = ["point", "gradient", "mapping"].map(hidden);
        let (mode, direction): (TokenStream, Ident) = (quote!(#Runtime::operator::Untaped), call.extra()?.0);
        let varied = arguments.iter().filter(|(_, role)| role.is_part());
        let varied: Vec<&Ident> = varied.map(|(name, _)| name).collect();
        let entered = varied
            .iter()
            .map(|name| quote!(#Runtime::bridge::probe::<f64, _, _>(&#name).enter::<#mode>(&#name, #mapping)));
        let names: Vec<Ident> = arguments.iter().map(|(name, _)| name.clone()).collect();
        self.guarded(&mode, &names, |caller| {
            let (statements, run): (TokenStream, TokenStream) =
                (call.point(arguments, &point), self.kernel.product_entry(caller, places)?);
            Some(quote! {
                #statements
                if let ::core::option::Option::Some(#gradient) = #Runtime::operator::direct_product(
                    &#point,
                    |#mapping| (#(#entered,)*),
                    |(#(#varied,)*), #gradient| #run,
                    #direction,
                ) {
                    return #gradient;
                }
            })
        })
    }
}

fn binds(body: &Expr, name: &Ident) -> bool {
    let mut names = adjoin_frontend::opaque::desugar::BoundNames::default();
    syn::visit::Visit::visit_expr(&mut names, body);
    names.0.contains(&name.to_string())
}

/// A variable of the host. One of unknown type still has to hide any item of its name.
fn guessed(closure: &ExprClosure, name: &str, guess: Option<&Guess>) -> Option<Capture> {
    let mut variable: Option<Ident> = None;
    mentions(closure, |other| other == name && variable.insert(other.clone()) == other);
    let name: Ident = variable?;
    let mut ty: Type = guess.map_or(parse_quote!(!), Guess::ty);
    while let Type::Reference(reference) = bare_type(&ty) {
        ty = (*reference.elem).clone();
    }
    Elided.visit_type_mut(&mut ty);
    let value: TokenStream = match guess {
        Some(Guess::Count) => quote!(<dyn ::core::any::Any>::downcast_ref::<#ty>(&#name)),
        _ => quote!(#Runtime::bridge::probe::<f64, _, ::core::marker::PhantomData<#ty>>(&#name).captured(&#name)),
    };
    Some(Capture { name, ty: parse_quote!(&#ty), value, is_certain: false })
}

struct Elided;

impl VisitMut for Elided {
    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        *lifetime = parse_quote!('_);
    }
}

/// Turns each captured argument of a marked function into a constant of the parameter's type, which it coerces to.
struct Lifter<'a> {
    call: &'a Call<'a>,
    is_captured: &'a dyn Fn(&Ident) -> bool,
    captures: Vec<Capture>,
}

impl Lifter<'_> {
    fn is_place(&self, argument: &Expr) -> bool {
        match bare(argument) {
            Expr::Path(variable) => variable.path.get_ident().is_some_and(self.is_captured),
            Expr::Reference(reference) => reference.mutability.is_none() && self.is_place(&reference.expr),
            Expr::Field(field) => self.is_place(&field.base),
            _ => false,
        }
    }
}

impl VisitMut for Lifter<'_> {
    fn visit_expr_call_mut(&mut self, call: &mut syn::ExprCall) {
        if let Expr::Path(named) = &*call.func
            && let Meaning::Marked(function) = self.call.names.meaning(&named.path, true)
        {
            for (argument, parameter) in call.args.iter_mut().zip(parameters(&function.signature)) {
                let is_copied: bool = matches!(bare_type(&parameter.ty), Type::Reference(_))
                    || !mentions(&parameter.ty, |name| name == "Vec");
                if is_numeric(&parameter.ty)
                    && is_copied
                    && !mentions(&parameter.ty, is_all_capitals)
                    && self.is_place(argument)
                {
                    let (name, mut ty): (Ident, Type) =
                        (format_ident!("__capture{}", self.captures.len()), (*parameter.ty).clone());
                    Elided.visit_type_mut(&mut ty);
                    let value: TokenStream = quote!(::core::option::Option::Some::<#ty>(#argument));
                    *argument = parse_quote!(#name);
                    self.captures.push(Capture { name, ty, value, is_certain: true });
                }
            }
        }
        visit_mut::visit_expr_call_mut(self, call);
    }
}
