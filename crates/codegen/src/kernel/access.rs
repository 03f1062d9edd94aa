//! Expressions that read a kernel's inputs in place, in the scope of the user's function.

use super::Compiled;
use super::print::{name, scalar_type};
use crate::spelling::hidden;
use adjoin_frontend::kernel::{Argument, Input, Origin, Root, Step};
use adjoin_ir::Kind;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

/// Where a kernel is entered.
pub struct Caller<'a> {
    /// The path of the runtime crate.
    pub runtime: &'a TokenStream,
    /// The path of the kernel's module.
    pub module: &'a TokenStream,
    /// The caller's mode: `f64` in plain code.
    pub mode: &'a TokenStream,
    /// Each parameter as a place, counting `self`.
    pub parameters: &'a [TokenStream],
}

/// The variable that holds an input, or something about it.
pub fn local_of(input: &Input, suffix: &str) -> Ident {
    hidden(&(name(input.var) + suffix))
}

/// `f32` or `f64`.
pub fn float_type(is_single: bool) -> TokenStream {
    if is_single { quote!(::core::primitive::f32) } else { quote!(::core::primitive::f64) }
}

/// For each index, the length that the type gives.
pub fn fixed_lengths(origin: &Origin) -> Vec<Option<usize>> {
    origin.path.iter().filter_map(|step| if let Step::Index(len) = step { Some(*len) } else { None }).collect()
}

/// The pattern `[i0, i1, ..]: [usize; RANK]`.
pub fn indices(origin: &Origin) -> TokenStream {
    let (names, rank) = ((0..origin.rank()).map(index), origin.rank());
    quote!([#(#names),*]: [::core::primitive::usize; #rank])
}

fn index(level: usize) -> Ident {
    hidden(&format!("i{level}"))
}

/// The place that some steps lead to. The indices are those of [`indices`].
pub fn follow<'a>(start: TokenStream, steps: impl IntoIterator<Item = &'a Step>) -> TokenStream {
    let mut levels = (0..).map(index);
    steps.into_iter().fold(start, |place, step| match step {
        Step::Field(member) => quote!(#place.#member),
        Step::Deref => quote!((*#place)),
        Step::At(index) => quote!(#place[#index]),
        Step::Tag => quote!((#place as ::core::primitive::usize)),
        Step::Presence => quote!(::core::option::Option::is_some(&#place)),
        Step::Payload => quote!(::core::option::Option::unwrap_or_default(#place)),
        Step::Index(_) => {
            let index: Option<Ident> = levels.next();
            quote!(#place[#index])
        }
    })
}

/// The steps before the first index, and the rest.
fn split(origin: &Origin) -> (&[Step], &[Step]) {
    origin.path.split_at(origin.path.iter().take_while(|step| !matches!(step, Step::Index(_))).count())
}

impl Compiled {
    fn root(&self, root: usize, caller: &Caller) -> TokenStream {
        match &self.roots[root] {
            Root::Parameter(position) => caller.parameters[*position].clone(),
            Root::Constant(path) => path.clone(),
            Root::Call(..) => hidden(&format!("call{root}")).into_token_stream(),
        }
    }

    /// Makes the calls of plain code, in their order.
    pub(super) fn make_calls(&self, caller: &Caller) -> TokenStream {
        let place = |origin: &Origin| follow(self.root(origin.root, caller), &origin.path);
        let argument = |argument: &Argument| match argument {
            Argument::Literal(literal) => literal.clone(),
            Argument::Copied(origin) => place(origin),
            Argument::Borrowed(origin) => [quote!(&), place(origin)].into_iter().collect(),
        };
        let call = |(position, root): (usize, &Root)| {
            let Root::Call(function, arguments) = root else { return None };
            let (result, arguments) = (self.root(position, caller), arguments.iter().map(argument));
            Some(quote!(let #result = #function(#(#arguments),*);))
        };
        self.roots.iter().enumerate().filter_map(call).collect()
    }

    /// Binds an input. A table is a closure over the outermost slice, so that its address and length stay in registers.
    pub(super) fn bind(&self, input: &Input, caller: &Caller) -> TokenStream {
        let (Caller { runtime, mode, .. }, (outer, inner)) = (caller, split(&input.origin));
        let (variable, slice): (Ident, Ident) = (local_of(input, ""), local_of(input, "_slice"));
        let (start, indices) = (follow(self.root(input.origin.root, caller), outer), indices(&input.origin));
        let place: TokenStream = follow(slice.to_token_stream(), inner);
        let ty: Ident = Ident::new(scalar_type(self.kind(input)), Span::call_site());
        let float: TokenStream = float_type(input.is_single);
        let table: TokenStream = match (self.kind(input), inner) {
            _ if input.is_length => quote!(move |#indices| #place.len()),
            (Kind::Float, []) => {
                return quote!(let #variable: #mode = #runtime::Element::<#mode, #float>::scalar(#start););
            }
            (_, []) => return quote!(let #variable: ::core::primitive::#ty = #start;),
            (Kind::Float, [rows @ .., Step::Index(_)]) => {
                let row: TokenStream = follow(slice.to_token_stream(), rows);
                quote!(#runtime::kernel::Rows::<#mode, _, #float>::new(move |#indices| &#row[..]))
            }
            (Kind::Float, _) => quote!(#runtime::kernel::Elements::<#mode, _, #float>::new(move |#indices| #place)),
            _ => quote!(move |#indices| #place),
        };
        quote!(let #slice = &#start[..]; let #variable = #table;)
    }

    /// Binds the extents of a table that is bound already.
    pub(super) fn bind_extents(input: &Input, runtime: &TokenStream) -> TokenStream {
        let (inner, level): (&[Step], Ident) = (split(&input.origin).1, hidden("level"));
        let (extents, slice): (Ident, Ident) = (local_of(input, "_extents"), local_of(input, "_slice"));
        let rows = (0..inner.len()).filter(|&at| matches!(inner[at], Step::Index(_)));
        let (rows, levels) = (rows.map(|at| follow(slice.to_token_stream(), &inner[..at])), 0_usize..);
        let fixed = fixed_lengths(&input.origin).into_iter().map(|len| match len {
            Some(len) => quote!(::core::option::Option::Some(#len)),
            None => quote!(::core::option::Option::None),
        });
        let (arms, indices) =
            (rows.zip(levels).map(|(row, level)| quote!(#level => #row.len(),)), indices(&input.origin));
        quote! {
            let #extents = #runtime::kernel::Extents::new([#(#fixed),*], move |#level, #indices| {
                match #level { #(#arms)* _ => 0 }
            });
        }
    }
}
