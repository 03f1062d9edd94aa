//! An operator's closure for each kind of subject: a marked function, a method, or a closure.

use super::call::{Call, Role, twin_arguments};
use super::site::Site;
use crate::item::function::companion;
use crate::spelling::{Runtime, hidden};
use crate::twin::{self, Types};
use adjoin_frontend::opaque::arrays::may_use_arrays;
use adjoin_frontend::opaque::syntax::{bare_type, last_name, mentions_any, type_segment};
use adjoin_frontend::opaque::types::{Passing, flow_of, is_float, is_numeric, parameters, table_parts};
use adjoin_frontend::opaque::{Callee, MarkedFunction, Meaning, Operator, is_constant};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, ExprClosure, ExprPath, Pat, PatType, Path, Type, parse_quote};

/// The type with `_` for every part that may not be nameable where the function is called.
pub(crate) fn skeleton(ty: &Type) -> Type {
    struct Skeleton;
    impl VisitMut for Skeleton {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                Type::Reference(reference) => reference.lifetime = None,
                Type::Path(named)
                    if named.path.segments.len() > 1
                        || mentions_any(&last_name(&named.path), &["Rc", "Arc", "VecDeque"]) =>
                {
                    *ty = parse_quote!(_);
                }
                _ if is_float(ty) || flow_of(ty).is_discrete() || table_parts(ty).is_some() => {}
                _ => *ty = parse_quote!(_),
            }
            visit_mut::visit_type_mut(self, ty);
        }
        fn visit_expr_mut(&mut self, length: &mut Expr) {
            if !matches!(length, Expr::Lit(_)) {
                *length = parse_quote!(_);
            }
        }
    }
    let mut ty: Type = ty.clone();
    Skeleton.visit_type_mut(&mut ty);
    ty
}

fn numbered(name: &str, count: usize) -> Vec<Ident> {
    (0..count).map(|index| hidden(&format!("{name}{index}"))).collect()
}

fn is_lent(ty: &Type) -> bool {
    matches!(bare_type(ty), Type::Reference(reference) if reference.mutability.is_some())
}

/// Refuses an argument behind `&mut` inside a twin, whose derivatives could not be written back.
fn check_loans(call: &Call, roles: &[(Ident, Role)], subject: &impl quote::ToTokens) -> syn::Result<()> {
    let message: &str = "adjoin: a nested derivative cannot take a `&mut` parameter: make the buffer inside a closure";
    let has_loan: bool = roles.iter().any(|(_, role)| matches!(role, Role::Lent(_)));
    if has_loan && call.outer.is_some() { Err(Error::new_spanned(subject, message)) } else { Ok(()) }
}

fn role_of(parameter: &PatType) -> Role {
    if flow_of(&parameter.ty).is_discrete() {
        Role::Unchanged
    } else if is_lent(&parameter.ty) {
        if mentions_any(&parameter.ty, &["impl", "dyn"]) {
            Role::Unchanged
        } else {
            Role::Lent(!is_constant(&parameter.attrs))
        }
    } else if is_constant(&parameter.attrs) {
        Role::Constant
    } else if is_numeric(&parameter.ty) || mentions_any(&parameter.ty, &["impl"]) {
        Role::Varied
    } else {
        Role::Probed
    }
}

/// The operator's closure. Code that never runs calls `plain`, which settles the types and uses the user's items.
fn wrapped(
    call: &Call,
    arguments: &[Ident],
    types: &[Type],
    plain: Option<TokenStream>,
    body: TokenStream,
) -> TokenStream {
    let extra: Option<TokenStream> = call.extra().map(|(name, ty)| quote!(#name: #ty));
    let plain: Option<TokenStream> = plain.map(|plain| quote!(if false { let _ = #plain(#(#arguments),*); loop {} }));
    quote!(|#(#arguments: #types,)* #extra| { #plain #body })
}

/// The operator on a path.
pub(super) fn path(call: &Call, named: &ExprPath) -> syn::Result<TokenStream> {
    let name: &Ident = last_name(&named.path);
    match call.names.meaning(&named.path, true) {
        Meaning::Marked(function) => marked_function(call, named, function),
        Meaning::OfFloat | Meaning::Libm => {
            let closure: ExprClosure = parse_quote!(|x: f64| #named(x));
            self::closure(call, &closure, &closure)
        }
        Meaning::OfDerived { .. } => method(call, named),
        _ if type_segment(&named.path).is_some() || named.qself.is_some() => Err(Error::new_spanned(
            named,
            format!(
                "adjoin: the method `{name}` is not differentiable: derive `Differentiable` for its type and mark its `impl`"
            ),
        )),
        _ => Err(Error::new_spanned(
            named,
            format!(
                "adjoin: `{name}` is not differentiable: add `#[adjoin::differentiable]` to it, or if it is a closure, write it inside the operator"
            ),
        )),
    }
}

fn marked_function(call: &Call, named: &ExprPath, function: &MarkedFunction) -> syn::Result<TokenStream> {
    twin::refuse_unmarked(function.unmarked_callee.as_ref())?;
    let is_sequence =
        |ty: &Type| matches!(ty, Type::Array(_)) || matches!(ty, Type::Path(named) if last_name(&named.path) == "Vec");
    let needs_loss: bool = matches!(call.operator, Operator::Grad | Operator::ValueAndGrad | Operator::GradInto);
    if needs_loss && function.result().is_none_or(is_sequence) {
        let name: &Ident = last_name(&named.path);
        let message: String =
            format!("adjoin: `{name}` has no gradient, because its result is not one float: use `vjp!` or `jacobian!`");
        return Err(Error::new_spanned(named, message));
    }
    if mentions_any(&function.signature, &["Fn", "FnMut", "FnOnce"]) {
        let name: &Ident = last_name(&named.path);
        let message: String = format!(
            "adjoin: `{name}` takes a closure, which must be written in marked code: differentiate a closure that calls `{name}`"
        );
        return Err(Error::new_spanned(named, message));
    }
    let arguments: Vec<Ident> = numbered("argument", function.signature.inputs.len());
    let mut types: Vec<Type> = parameters(&function.signature).map(|parameter| skeleton(&parameter.ty)).collect();
    check_loans(call, &roles(call, function, &arguments), named)?;
    let mut plain: TokenStream = quote!(#named);
    if call.outer.is_some() {
        let mut outer: Types = Types::new(call.names, &call.outer_mode);
        types.iter_mut().for_each(|ty| outer.visit_type_mut(ty));
        plain = outer.twin_function(&named.path, function);
    }
    let extra: Option<Ident> = call.extra().map(|(name, _)| name);
    let body: TokenStream = through_entry(call, function, &arguments).unwrap_or_else(|| {
        let taped: TokenStream = drive_function(call, function, &named.path, &arguments, extra.as_ref());
        let site: Option<Site> = Site::of_function(call, named, function);
        site.and_then(|site| site.gradient(call, &roles(call, function, &arguments), &plain, &taped)).unwrap_or(taped)
    });
    Ok(wrapped(call, &arguments, &types, Some(plain), body))
}

fn roles(call: &Call, function: &MarkedFunction, arguments: &[Ident]) -> Vec<(Ident, Role)> {
    let role = |(parameter, passing): (&PatType, Passing)| match role_of(parameter) {
        Role::Constant if passing == Passing::Table && call.outer.is_none() => Role::Unchanged,
        Role::Probed if function.mentions_parameter(&parameter.ty) => Role::Varied,
        Role::Lent(_) if function.mentions_parameter(&parameter.ty) => Role::Unchanged,
        role => role,
    };
    arguments.iter().cloned().zip(parameters(&function.signature).zip(function.passings()).map(role)).collect()
}

/// Calls the driver on the twin of a marked function.
pub(super) fn drive_function(
    call: &Call,
    function: &MarkedFunction,
    path: &Path,
    arguments: &[Ident],
    extra: Option<&Ident>,
) -> TokenStream {
    let twins: Vec<Ident> = numbered("twin", arguments.len());
    let functions = call.modes.iter().map(|mode| Types::new(call.names, mode).twin_function(path, function));
    let roles: Vec<(Ident, Role)> = roles(call, function, arguments);
    let given: Vec<TokenStream> = twin_arguments(&roles, &twins);
    let bodies: Vec<TokenStream> = functions.map(|twin| quote!(#twin(#(#given),*))).collect();
    let types: Vec<&Type> = parameters(&function.signature).map(|parameter| &*parameter.ty).collect();
    call.drive(&roles, &twins, &bodies, extra, call.deferral(&types, twin::asks_for_guards(function)))
}

/// Calls the function's own entry `gradient`, if it has one and that is all the operator needs.
fn through_entry(call: &Call, function: &MarkedFunction, arguments: &[Ident]) -> Option<TokenStream> {
    (call.outer.is_none() && function.has_gradient_entry()).then_some(())?;
    let (point, gradient, value): (Ident, Ident, Ident) = (hidden("point"), hidden("gradient"), hidden("value"));
    let companion: TokenStream = companion(function);
    let entry = |gradient: TokenStream| quote!(#companion::gradient(#(#arguments,)* #gradient));
    let result: TokenStream = match call.operator {
        Operator::Grad => quote!(#gradient),
        Operator::ValueAndGrad => quote!((#value, #gradient)),
        Operator::Vjp => quote!(#Runtime::operator::scaled_pullback((#value, #gradient))),
        Operator::GradInto => {
            let entry: TokenStream = entry(quote!(#gradient));
            return Some(quote!(#Runtime::operator::Destination::overwrite(#gradient, |#gradient| #entry)));
        }
        _ => return None,
    };
    let (statements, entry) = (call.point(&roles(call, function, arguments), &point), entry(quote!(&mut #gradient)));
    Some(quote! {
        let mut #gradient = { #statements #Runtime::operator::Point::zero(&#point) };
        let #value = #entry;
        #result
    })
}

/// The operator on a method. No mark tells its arity, so the runtime pads the arguments to a fixed count with `()`.
fn method(call: &Call, named: &ExprPath) -> syn::Result<TokenStream> {
    const PADDED_COUNT: usize = 8;
    let (arguments, twins) = (numbered("argument", PADDED_COUNT), numbered("twin", PADDED_COUNT));
    let methods = call.modes.iter().map(|mode| Types::new(call.names, mode).twin_value(call.names, named));
    let plain: TokenStream = match &call.outer {
        Some(outer) => Types::new(call.names, &outer.mode).twin_value(call.names, named),
        None => quote!(#named),
    };
    let role = |is_unique: bool| if is_unique { Role::Lent(true) } else { Role::Probed };
    let roles = Callee::unique_parameters(&call.names.resolve(&named.path), PADDED_COUNT).into_iter().map(role);
    let roles: Vec<(Ident, Role)> = arguments.iter().cloned().zip(roles).collect();
    check_loans(call, &roles, named)?;
    let given: Vec<TokenStream> = twin_arguments(&roles, &twins);
    let extra: Option<Ident> = call.extra().map(|(name, _)| name);
    let bodies: Vec<TokenStream> =
        methods.map(|twin| quote!(#Runtime::operator::Padded::call(&#twin, (#(#given,)*)))).collect();
    let body: TokenStream = call.drive(&roles, &twins, &bodies, extra.as_ref(), None);
    let (adapter, extra): (TokenStream, Option<TokenStream>) = match call.extra() {
        Some((name, ty)) => (quote!(unpadded_with_extra), Some(quote!(#name: #ty))),
        None => (quote!(unpadded), None),
    };
    Ok(quote!(#Runtime::operator::Padded::arity(&#plain).#adapter(|(#(#arguments,)*), #extra| { #body })))
}

/// The operator on a closure, which is given desugared and as it was `written`.
pub(super) fn closure(call: &Call, closure: &ExprClosure, written: &ExprClosure) -> syn::Result<TokenStream> {
    let (arguments, twins) = (numbered("argument", closure.inputs.len()), numbered("twin", closure.inputs.len()));
    let mut types: Vec<Type> = Vec::new();
    let mut roles: Vec<(Ident, Role)> = Vec::new();
    for (input, argument) in closure.inputs.iter().zip(&arguments) {
        let Pat::Type(typed) = input else {
            types.push(parse_quote!(_));
            roles.push((argument.clone(), Role::Varied));
            continue;
        };
        if let Some(attribute) = typed.attrs.first() {
            return Err(Error::new_spanned(
                attribute,
                "adjoin: a closure's parameter cannot be marked: capture a constant instead",
            ));
        }
        let mut ty: Type = bare_type(&typed.ty).clone();
        call.outer.iter().for_each(|outer| Types::new(call.names, &outer.mode).visit_type_mut(&mut ty));
        types.push(ty);
        roles.push((argument.clone(), role_of(typed)));
    }
    check_loans(call, &roles, &closure.inputs)?;
    let given: Vec<TokenStream> = twin_arguments(&roles, &twins);
    let bodies = call.modes.iter().map(|mode| twin::closure(call.names, mode, call.outer.as_ref(), closure, &given));
    let bodies: Vec<TokenStream> = bodies.collect::<syn::Result<_>>()?;
    let deferral: Option<TokenStream> = may_use_arrays(call.names, closure)
        .then(|| call.deferral(&types.iter().collect::<Vec<&Type>>(), quote!(true)))
        .flatten();
    let extra: Option<Ident> = call.extra().map(|(name, _)| name);
    let drive = |bodies: &[TokenStream]| call.drive(&roles, &twins, bodies, extra.as_ref(), deferral.clone());
    let plain: ExprClosure = ExprClosure { capture: None, ..written.clone() };
    let body: TokenStream = match Site::of_closure(call, written) {
        Some(site) => site.gradient(call, &roles, &quote!((#plain)), &drive(&bodies)).unwrap_or_else(|| {
            let entries = call.modes.iter().map(|mode| site.before_twin(mode, &twins));
            drive(&entries.zip(&bodies).map(|(entry, body)| quote!({ #entry #body })).collect::<Vec<TokenStream>>())
        }),
        None => drive(&bodies),
    };
    let wrapped: TokenStream = wrapped(call, &arguments, &types, call.outer.is_none().then(|| quote!((#plain))), body);
    let capture: &Option<syn::Token![move]> = &closure.capture;
    Ok(quote!(#capture #wrapped))
}
