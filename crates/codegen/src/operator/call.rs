//! The call of an operator's driver.

use super::doubt::Doubted;
use crate::spelling::{Runtime, hidden, runtime_at};
use crate::twin::Outer;
use adjoin_frontend::opaque::arrays::may_share_arrays;
use adjoin_frontend::opaque::types::is_numeric;
use adjoin_frontend::opaque::{Names, Operator};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Type;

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
    /// It is behind `&mut`, and is differentiated if this is true and its type turns out to have a gradient.
    Lent(bool),
}

impl Role {
    /// Whether an argument that is not lent may have a part in the gradient.
    pub(super) fn is_part(self) -> bool {
        matches!(self, Role::Varied | Role::Probed)
    }
}

/// One use of an operator.
pub(super) struct Call<'names> {
    pub(super) operator: Operator,
    pub(super) names: &'names Names,
    /// The twin that it stands in, unless that is plain code.
    pub(super) outer: Option<Outer>,
    /// The mode of the code around it.
    pub(super) outer_mode: TokenStream,
    /// Where an error about its arguments shows.
    pub(super) span: Span,
    /// The mode in which the subject runs. A Jacobian has a second, and chooses at run time.
    pub(super) modes: Vec<TokenStream>,
    /// The subject, if the operator compares it with its gradient and so runs it in no mode of its own.
    pub(super) doubted: Option<Doubted>,
}

impl<'names> Call<'names> {
    pub(super) fn new(operator: Operator, names: &'names Names, outer: Option<Outer>) -> Self {
        use Operator::*;
        let outer_mode: TokenStream = outer.as_ref().map_or(quote!(f64), |outer| outer.mode.clone());
        let (reverse, forward): (TokenStream, TokenStream) =
            (quote!(#Runtime::Reverse<#outer_mode>), quote!(#Runtime::Dual<#outer_mode>));
        let modes: Vec<TokenStream> = match operator {
            Grad | ValueAndGrad | GradInto | Vjp => vec![reverse],
            Jvp => vec![forward],
            Hvp => vec![quote!(#Runtime::Reverse<#forward>)],
            Hessian | SparseHessian => vec![quote!(#Runtime::Reverse<#reverse>)],
            Jacobian | SparseJacobian => vec![reverse, quote!(#Runtime::operator::FewDirections<#outer_mode>)],
            LocateNan => vec![quote!(#Runtime::locate::Traced)],
            CheckGrad | AssertGrad | TimeGrad | ArgminProblem => Vec::new(),
        };
        Call { operator, names, outer, outer_mode, span: Span::call_site(), modes, doubted: None }
    }

    /// The parameter that the operator's closure has after the subject's, with its type.
    pub(super) fn extra(&self) -> Option<(Ident, TokenStream)> {
        match self.operator {
            Operator::GradInto => Some((hidden("gradient"), quote!(&mut _))),
            Operator::Jvp | Operator::Hvp => Some((hidden("direction"), quote!(&_))),
            Operator::SparseJacobian | Operator::SparseHessian => Some((hidden("pattern"), quote!(_))),
            _ => None,
        }
    }

    /// The statements that bind the `Point` of the arguments to `point`, and whether each is varied to its flag.
    pub(super) fn point(&self, arguments: &[(Ident, Role)], point: &Ident) -> TokenStream {
        let outer_mode: &TokenStream = &self.outer_mode;
        let mut statements: TokenStream = TokenStream::new();
        let (runtime, mut parts): (TokenStream, TokenStream) = (runtime_at(self.span), quote_spanned!(self.span=> ()));
        for (index, (argument, role)) in arguments.iter().enumerate() {
            let probe: TokenStream = quote!(#Runtime::bridge::probe::<#outer_mode, _, _>(&#argument));
            let value: TokenStream = match role {
                Role::Unchanged | Role::Constant => continue,
                Role::Lent(is_varied) => {
                    let shared: Ident = hidden(&format!("shared{index}"));
                    statements.extend(quote! {
                        let #argument = #Runtime::bridge::probe::<f64, _, _>(&*#argument).lend(#argument);
                        let #shared = #argument.shared();
                    });
                    if !is_varied {
                        continue;
                    }
                    quote!(#Runtime::bridge::probe::<f64, _, _>(&#shared).part(&#shared))
                }
                _ if self.outer.is_some() => quote!(#probe.owned_part(&#argument)),
                Role::Varied => quote!(#Runtime::operator::Part(&#argument)),
                Role::Probed => quote!(#probe.part(&#argument)),
            };
            let (part, flag): (Ident, Ident) = (hidden(&format!("part{index}")), varied_flag(index));
            statements.extend(quote!(let #part = #value; let #flag: bool = #part.is_varied();));
            parts = quote_spanned!(self.span=> #runtime::operator::Append::append(#parts, #part));
        }
        let gathered: TokenStream = quote_spanned!(self.span=> #runtime::operator::Inputs::gathered(#parts));
        let level: TokenStream = if self.outer.is_some() { quote!(Within::<#outer_mode, _>::new) } else { quote!(Top) };
        quote!(#statements let #point = #Runtime::operator::#level(#gathered);)
    }

    /// Calls the driver. Each mode has a body: the end of a closure that gets the arguments' twins as `twins`.
    ///
    /// `deferral` is what [`deferral`](Self::deferral) gives.
    pub(super) fn drive(
        &self,
        arguments: &[(Ident, Role)],
        twins: &[Ident],
        bodies: &[TokenStream],
        extra: Option<&Ident>,
        deferral: Option<TokenStream>,
    ) -> TokenStream {
        if let Some(doubted) = &self.doubted {
            return doubted.drive(self, arguments, twins);
        }
        let (point, plan): (Ident, Ident) = (hidden("point"), hidden("plan"));
        let statements: TokenStream = self.point(arguments, &point);
        let start = |mode: usize| -> TokenStream {
            let (enter, body): (TokenStream, &TokenStream) =
                (self.enter(arguments, &self.modes[mode], &deferral), &bodies[mode]);
            quote!(#point, #enter, |(#(mut #twins,)*)| #body)
        };
        let (runtime, main, leave): (TokenStream, TokenStream, TokenStream) =
            (runtime_at(Span::call_site()), start(0), self.leave());
        let form: TokenStream = extra.map_or(quote!(#runtime::operator::Dense), |pattern| quote!(#pattern));
        let call: TokenStream = match self.operator {
            Operator::Jacobian | Operator::SparseJacobian => {
                let forward: TokenStream = start(1);
                quote! {
                    match #runtime::operator::Form::forward(&#form, &#point) {
                        ::core::option::Option::Some(#plan) => #runtime::operator::jacobian_forward(#forward, #plan),
                        ::core::option::Option::None => #runtime::operator::jacobian(#main, #form),
                    }
                }
            }
            Operator::Hessian | Operator::SparseHessian => quote!(#runtime::operator::hessian(#main, #leave, #form)),
            Operator::LocateNan => quote!(#runtime::locate::locate_nan(#main)),
            other => {
                let driver: Ident = Ident::new(other.name(), Span::call_site());
                quote!(#runtime::operator::#driver(#main, #leave, #extra))
            }
        };
        quote!(#statements #call)
    }

    /// The statement that puts off the conversion of large arrays, for a gradient by parameters that can only share them.
    pub(super) fn deferral(&self, types: &[&Type], has_guards: TokenStream) -> Option<TokenStream> {
        let is_gradient: bool = matches!(self.operator, Operator::Grad | Operator::ValueAndGrad | Operator::GradInto);
        let only_share: bool = types.iter().any(|ty| may_share_arrays(ty))
            && types.iter().all(|ty| may_share_arrays(ty) || is_numeric(ty));
        let mapping: Ident = hidden("mapping");
        (is_gradient && only_share && self.outer.is_none())
            .then(|| quote!(#Runtime::with_arrays!(#mapping.defer_arrays(#has_guards), ());))
    }

    /// The closure that takes the arguments into a mode.
    fn enter(&self, arguments: &[(Ident, Role)], mode: &TokenStream, deferral: &Option<TokenStream>) -> TokenStream {
        let (outer_mode, mapping): (&TokenStream, Ident) = (&self.outer_mode, hidden("mapping"));
        let entered = arguments.iter().enumerate().map(|(index, (argument, role))| {
            let flag: Ident = varied_flag(index);
            let varied: TokenStream = match role {
                Role::Unchanged => return quote!(#argument),
                Role::Constant | Role::Lent(false) => quote!(false),
                Role::Varied | Role::Probed | Role::Lent(true) => quote!(#flag),
            };
            if matches!(role, Role::Lent(_)) {
                return quote!(#mapping.field(#varied, |#mapping| #argument.enter::<#mode>(#mapping)));
            }
            quote! {
                #mapping.field(#varied, |#mapping| {
                    #Runtime::bridge::probe::<#outer_mode, _, _>(&#argument).enter::<#mode>(&#argument, #mapping)
                })
            }
        });
        quote!(|#mapping| { #deferral (#(#entered,)*) })
    }

    /// The closure that takes a result out of the first mode.
    fn leave(&self) -> TokenStream {
        let (mode, outer_mode, result): (&TokenStream, &TokenStream, Ident) =
            (&self.modes[0], &self.outer_mode, hidden("result"));
        let level: TokenStream = match (&self.outer, self.operator) {
            (None, _) => quote!(Top),
            (Some(_), Operator::Hvp | Operator::Hessian | Operator::SparseHessian) => quote!(WithinTwice<#outer_mode>),
            (Some(_), _) => quote!(Within<#outer_mode>),
        };
        quote!(|#result| #Runtime::bridge::probe::<#mode, _, _>(&#result).leave::<#Runtime::operator::#level>(#result))
    }
}

pub(super) fn varied_flag(index: usize) -> Ident {
    hidden(&format!("is_varied{index}"))
}

/// What the twin is called with, given the arguments as they enter under the names `twins`.
pub(super) fn twin_arguments(arguments: &[(Ident, Role)], twins: &[Ident]) -> Vec<TokenStream> {
    let argument = |((_, role), twin): (&(Ident, Role), &Ident)| {
        if matches!(role, Role::Lent(_)) { quote!(#twin.get()) } else { quote!(#twin) }
    };
    arguments.iter().zip(twins).map(argument).collect()
}
