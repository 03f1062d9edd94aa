//! The conversions and checks where a value crosses between plain code and a twin.

use super::Printer;
use crate::spelling::{hidden, runtime_at};
use adjoin_frontend::opaque::activity::{Crossing, Guard, Loan, Reuse};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;
use syn::visit_mut::VisitMut;

impl Printer<'_> {
    /// Calls a method of the runtime's ladder on a value. A variable is named twice, so that a `&mut` is reborrowed.
    pub(super) fn probed(&self, method: &str, value: impl ToTokens, is_variable: bool, span: Span) -> TokenStream {
        let (runtime, mode, method) = (runtime_at(span), &self.types.mode, Ident::new(method, span));
        let call = |value: &dyn ToTokens| quote_spanned!(span=> #runtime::bridge::probe::<#mode, _, _>(&#value).#method(#value));
        if is_variable {
            return call(&value);
        }
        let name: Ident = hidden("value");
        let call: TokenStream = call(&name);
        quote_spanned!(span=> (match (#value) { #name => #call }))
    }

    fn viewed(&self, reference: TokenStream, span: Span) -> TokenStream {
        let (runtime, mode, name) = (runtime_at(span), &self.types.mode, hidden("place"));
        quote_spanned!(span=> (*match (#reference) { #name => #runtime::bridge::probe::<#mode, _, _>(#name).view(#name) }))
    }

    /// A conversion of a place or of a reference to it, which is made once and then kept.
    pub(super) fn reused(&self, reuse: &Reuse, crossing: &Crossing, value: TokenStream, span: Span) -> TokenStream {
        let (runtime, mode, name) = (runtime_at(span), &self.types.mode, hidden("place"));
        let (reference, converted, star): (TokenStream, TokenStream, TokenStream) = match crossing {
            Crossing::View => {
                (quote!(&(#value)), quote!(#runtime::bridge::probe::<#mode, _, _>(#name).view(#name)), quote!(*))
            }
            Crossing::Pass => (value, self.probed("pass", &name, true, span), quote!()),
            _ => (value, self.probed("lift", &name, true, span), quote!()),
        };
        let kept: TokenStream = self.kept(reuse, reference, &converted, span);
        quote_spanned!(span=> (#star #kept))
    }

    /// What `converted` makes of a reference, which it names `place`.
    fn kept(&self, reuse: &Reuse, reference: TokenStream, converted: &TokenStream, span: Span) -> TokenStream {
        let (runtime, name): (TokenStream, Ident) = (runtime_at(span), hidden("place"));
        match reuse {
            Reuse::Static => quote_spanned!(span=> *#runtime::bridge::converted_once(#reference, |#name| #converted)),
            Reuse::Loan(root) => {
                let root: TokenStream = self.extent(root, span);
                quote_spanned!(span=> #runtime::bridge::converted_within(#root, #reference, |#name| #converted))
            }
            Reuse::Cell(number, longer) => {
                let cell: Ident = self.cell_name(*number);
                let kept = |longer: &Reuse| self.kept(longer, name.to_token_stream(), converted, span);
                let converted: TokenStream = longer.as_deref().map_or_else(|| converted.clone(), kept);
                quote_spanned!(span=> *match (#reference) { #name => #cell.get_or_init(move || #converted) })
            }
        }
    }

    fn extent(&self, place: impl ToTokens, span: Span) -> TokenStream {
        let (runtime, mode): (TokenStream, &TokenStream) = (runtime_at(span), &self.types.mode);
        quote_spanned!(span=> #runtime::bridge::probe::<#mode, _, _>(&#place).extent(&#place))
    }

    /// An expression during which these places are frozen.
    pub(super) fn lending(&self, loans: &[Loan], expr: &Expr, is_loop: bool, span: Span) -> TokenStream {
        let runtime: TokenStream = runtime_at(span);
        let frozen = loans.iter().map(|Loan { variable, is_converted_capture, fields }| {
            let copy: Ident = super::capture_name(variable, self.depth);
            let root: TokenStream = if *is_converted_capture { quote!((*#copy)) } else { variable.to_token_stream() };
            let extent: TokenStream = self.extent(quote!(#root #(.#fields)*), span);
            quote_spanned!(span=> #runtime::bridge::Frozen::new(#extent))
        });
        let name: Ident = hidden("frozen");
        if is_loop {
            quote!({ let #name = [#(#frozen),*]; #expr })
        } else {
            quote_spanned!(span=> #runtime::bridge::thawed([#(#frozen),*], #expr))
        }
    }

    fn cell_name(&self, number: usize) -> Ident {
        hidden(&format!("cell{}_{number}", self.depth))
    }

    /// Declares the cells that go with a variable, or with the captures.
    pub(super) fn declare_cells(&mut self, binding: Option<&syn::PatIdent>) {
        for number in self.plan.take_cells(binding) {
            let cell: Ident = self.cell_name(number);
            self.lifts.push(syn::parse_quote!(let #cell = ::std::sync::OnceLock::new();));
        }
    }

    pub(super) fn crossed(
        &mut self,
        crossing: &Crossing,
        value: TokenStream,
        is_variable: bool,
        span: Span,
    ) -> TokenStream {
        let (runtime, mode): (TokenStream, &TokenStream) = (runtime_at(span), &self.types.mode);
        match crossing {
            Crossing::Constant => quote_spanned!(span=> #runtime::Active::<#mode, _>::constant(#value)),
            Crossing::Inferred => quote_spanned!(span=> #runtime::CastFrom::<#mode>::cast_from(#value)),
            Crossing::Lift => self.probed("lift", value, is_variable, span),
            Crossing::Operand => self.probed("operand", value, is_variable, span),
            Crossing::Pass => self.probed("pass", value, is_variable, span),
            Crossing::Term => self.probed("operand", self.probed("term", value, is_variable, span), false, span),
            Crossing::Factor => self.probed("pass", self.probed("factor", value, is_variable, span), false, span),
            Crossing::Receiver => {
                let name: Ident = hidden("place");
                let shielded: TokenStream =
                    quote_spanned!(span=> #runtime::bridge::probe::<#mode, _, _>(#name).in_place(#name));
                self.viewed(quote_spanned!(span=> match &(#value) { #name => #shielded }), span)
            }
            Crossing::Primal => self.probed("primal", value, is_variable, span),
            Crossing::View => self.viewed(quote_spanned!(span=> &(#value)), span),
            Crossing::ViewedReference => {
                let view: TokenStream = self.viewed(value, span);
                quote_spanned!(span=> (&#view))
            }
            Crossing::Lower => {
                let lowered: TokenStream = self.probed("lower", value, is_variable, span);
                quote_spanned!(span=> #lowered.get())
            }
            Crossing::Ascribe(ty) => {
                let mut ty: syn::Type = crate::operator::skeleton(ty);
                self.types.visit_type_mut(&mut ty);
                quote_spanned!(span=> ::core::convert::identity::<#ty>(#value))
            }
        }
    }
}

/// Checks what unmarked code has done with its arguments.
pub(super) fn guarded(
    Guard { refusal, may_write, only_decides, is_harmless }: &Guard,
    call: TokenStream,
    span: Span,
) -> TokenStream {
    let runtime: TokenStream = runtime_at(span);
    let allowed: &str = match (may_write, only_decides, is_harmless) {
        (true, _, _) => "Nothing",
        (_, true, _) => "Anything",
        (_, _, true) => "Integers",
        _ => "Indices",
    };
    let allowed: Ident = Ident::new(allowed, span);
    quote_spanned!(span=> #runtime::bridge::returned(#runtime::bridge::Watch::start(), #call, #runtime::bridge::Allowed::#allowed, #refusal))
}

/// A cast of a pointer, by `as` or by a method, which checks the types on its two sides.
pub(super) fn checked_cast(cast: &mut Expr, span: Span) -> TokenStream {
    let (runtime, name): (TokenStream, Ident) = (runtime_at(span), hidden("pointer"));
    let (Expr::Cast(syn::ExprCast { expr: operand, .. })
    | Expr::MethodCall(syn::ExprMethodCall { receiver: operand, .. })) = cast
    else {
        unreachable!("only these are casts of pointers")
    };
    let pointer: Expr = std::mem::replace(operand, Expr::Verbatim(name.to_token_stream()));
    quote_spanned!(span=> (match (#pointer) { #name => #runtime::bridge::recast(::core::any::type_name_of_val(&#name), #cast) }))
}
