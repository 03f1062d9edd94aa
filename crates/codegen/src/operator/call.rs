//! The call of an operator's driver.

use crate::spelling::{Runtime, hidden, runtime_at};
use crate::twin::Outer;
use adjoin_frontend::opaque::{Names, Operator};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

/// How an argument reaches the twin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// As it is: it has no floats, or the twin reads plain ones.
    Unchanged,
    /// With its floats as constants.
    Constant,
    /// It is differentiated. Its type may not be known yet.
    Varied,
    /// It is differentiated if its type turns out to have a gradient.
    Probed,
}

/// One use of an operator.
pub(super) struct Call<'names> {
    pub(super) operator: Operator,
    pub(super) names: &'names Names,
    /// The twin that it stands in, unless that is plain code.
    pub(super) outer: Option<Outer>,
    /// The mode of the code around it.
    pub(super) outer_mode: TokenStream,
    /// The mode in which the subject runs.
    pub(super) mode: TokenStream,
}

impl<'names> Call<'names> {
    pub(super) fn new(operator: Operator, names: &'names Names, outer: Option<Outer>) -> Self {
        let outer_mode: TokenStream = outer.as_ref().map_or(quote!(f64), |outer| outer.mode.clone());
        Call { operator, names, outer, mode: quote!(#Runtime::Reverse<#outer_mode>), outer_mode }
    }

    /// The parameter that the operator's closure has after the subject's, with its type.
    pub(super) fn extra(&self) -> Option<(Ident, TokenStream)> {
        (self.operator == Operator::GradInto).then(|| (hidden("gradient"), quote!(&mut _)))
    }

    /// The statements that bind the `Point` of the arguments to `point`, and whether each is varied to its flag.
    pub(super) fn point(&self, arguments: &[(Ident, Role)], point: &Ident) -> TokenStream {
        let outer_mode: &TokenStream = &self.outer_mode;
        let mut statements: TokenStream = TokenStream::new();
        let mut parts: TokenStream = quote!(());
        for (index, (argument, role)) in arguments.iter().enumerate() {
            let probe: TokenStream = quote!(#Runtime::bridge::probe::<#outer_mode, _, _>(&#argument));
            let value: TokenStream = match role {
                Role::Unchanged | Role::Constant => continue,
                _ if self.outer.is_some() => quote!(#probe.owned_part(&#argument)),
                Role::Varied => quote!(#Runtime::operator::Part(&#argument)),
                Role::Probed => quote!(#probe.part(&#argument)),
            };
            let (part, flag): (Ident, Ident) = (hidden(&format!("part{index}")), varied_flag(index));
            statements.extend(quote!(let #part = #value; let #flag: bool = #part.is_varied();));
            parts = quote!(#Runtime::operator::Append::append(#parts, #part));
        }
        let gathered: TokenStream = quote!(#Runtime::operator::Inputs::gathered(#parts));
        let level: TokenStream = if self.outer.is_some() { quote!(Within::<#outer_mode, _>::new) } else { quote!(Top) };
        quote!(#statements let #point = #Runtime::operator::#level(#gathered);)
    }

    /// Calls the driver. `body` is the end of a closure that gets the twins of the arguments under the names `twins`.
    pub(super) fn drive(
        &self,
        arguments: &[(Ident, Role)],
        twins: &[Ident],
        body: TokenStream,
        extra: Option<&Ident>,
    ) -> TokenStream {
        let (mode, outer_mode): (&TokenStream, &TokenStream) = (&self.mode, &self.outer_mode);
        let (point, mapping, result): (Ident, Ident, Ident) = (hidden("point"), hidden("mapping"), hidden("result"));
        let statements: TokenStream = self.point(arguments, &point);
        let entered = arguments.iter().enumerate().map(|(index, (argument, role))| {
            let flag: Ident = varied_flag(index);
            let varied: TokenStream = match role {
                Role::Unchanged => return quote!(#argument),
                Role::Constant => quote!(false),
                Role::Varied | Role::Probed => quote!(#flag),
            };
            quote! {
                #mapping.field(#varied, |#mapping| {
                    #Runtime::bridge::probe::<#outer_mode, _, _>(&#argument).enter::<#mode>(&#argument, #mapping)
                })
            }
        });
        let level: TokenStream = if self.outer.is_some() { quote!(Within<#outer_mode>) } else { quote!(Top) };
        let (runtime, driver) = (runtime_at(Span::call_site()), Ident::new(self.operator.name(), Span::call_site()));
        let extra = extra.into_iter();
        quote_spanned! {Span::call_site()=>
            #statements
            #runtime::operator::#driver(
                #point,
                |#mapping| (#(#entered,)*),
                |(#(#twins,)*)| #body,
                |#result| #Runtime::bridge::probe::<#mode, _, _>(&#result).leave::<#Runtime::operator::#level>(#result),
                #(#extra)*
            )
        }
    }
}

fn varied_flag(index: usize) -> Ident {
    hidden(&format!("is_varied{index}"))
}
