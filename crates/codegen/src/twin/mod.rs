//! Prints the twin of a function or a closure: the user's own syntax, changed where the plan says so.

mod arrays;
mod cells;
mod checkpoint;
mod crossings;
mod expressions;
mod parallel;
mod paths;
mod patterns;
mod types;

pub(crate) use arrays::guards::{asks_for_guards, guard_marker, has_guards};
pub(crate) use types::{Types, add_mode, expression_path, with_static_lifetimes};

use crate::item;
use crate::spelling::{hidden, mode_parameter, runtime_at, unique_number};
use adjoin_frontend::opaque::activity::{Capture, Plan, plan_closure, plan_function, unmarked_refusal};
use adjoin_frontend::opaque::desugar::{BoundNames, Desugar};
use adjoin_frontend::opaque::primitive::Rule;
use adjoin_frontend::opaque::types::Passing;
use adjoin_frontend::opaque::{Mark, Names, Surroundings, has_attribute, is_own_attribute};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::collections::HashMap;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Error, ExprClosure, FnArg, Item, Signature, Stmt};

/// The printing of one body.
struct Printer<'names> {
    names: &'names Names,
    types: Types<'names>,
    plan: Plan,
    /// How many operators' closures lie around the code.
    depth: usize,
    /// The `let`s that lift the variables of the patterns just printed.
    lifts: Vec<Stmt>,
    /// The tests that replace the float literals of the pattern just printed.
    tests: Vec<TokenStream>,
    /// The guards that start the body of each `for`, by its address.
    guards: HashMap<usize, Stmt>,
    /// Whether the code is the second form of some arithmetic on arrays.
    is_in_tree: bool,
}

/// The attributes that a twin takes over from its function.
pub(crate) fn attributes(attributes: &[Attribute]) -> TokenStream {
    let is_kept = |attribute: &&Attribute| {
        ["cfg", "inline", "cold", "track_caller"].iter().any(|name| attribute.path().is_ident(name))
    };
    let kept = attributes.iter().filter(is_kept);
    let inline: Option<TokenStream> = (!has_attribute(attributes, &["inline"])).then(|| quote!(#[inline]));
    quote!(#(#kept)* #inline)
}

/// Checks that each attribute is `#[adjoin(constant)]` if it is ours at all.
pub(crate) fn check_attributes(attributes: &[Attribute]) -> syn::Result<()> {
    let is_wrong = |attribute: &&Attribute| {
        is_own_attribute(attribute) && !attribute.parse_args::<Ident>().is_ok_and(|flag| flag == "constant")
    };
    attributes
        .iter()
        .find(is_wrong)
        .map_or(Ok(()), |wrong| Err(Error::new_spanned(wrong, "adjoin: expected `#[adjoin(constant)]`")))
}

/// Checks the signature of a free function or a method.
pub(crate) fn check_signature(signature: &Signature, is_free: bool) -> syn::Result<()> {
    if let Some(keyword) = &signature.asyncness {
        return Err(Error::new_spanned(
            keyword,
            "adjoin: an `async` function is not differentiable: leave it unmarked",
        ));
    }
    for input in &signature.inputs {
        let (FnArg::Receiver(syn::Receiver { attrs, .. }) | FnArg::Typed(syn::PatType { attrs, .. })) = input;
        check_attributes(attrs)?;
        if let Some(attribute) = attrs.iter().find(|attribute| !is_free && is_own_attribute(attribute)) {
            let message: &str =
                "adjoin: a method's parameter cannot be marked constant: differentiate a closure that captures it";
            return Err(Error::new_spanned(attribute, message));
        }
    }
    Ok(())
}

/// Calls a function with the items of each block that has some, outside nested items.
struct LocalItems<Action>(Action);

impl<Action: FnMut(&mut Vec<Stmt>)> VisitMut for LocalItems<Action> {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_block_mut(&mut self, block: &mut Block) {
        if block.stmts.iter().any(|statement| matches!(statement, Stmt::Item(_))) {
            self.0(&mut block.stmts);
        }
        visit_mut::visit_block_mut(self, block);
    }
}

fn items_of(statements: &[Stmt]) -> Vec<&Item> {
    statements.iter().filter_map(|statement| if let Stmt::Item(item) = statement { Some(item) } else { None }).collect()
}

/// The signature and the body with their shorthands spelled out.
pub(crate) fn desugared(names: &Names, signature: &Signature, body: &Block) -> (Signature, Block) {
    let (mut names, mut signature, mut body): (Names, Signature, Block) =
        (names.clone(), signature.clone(), body.clone());
    names.declare_generics(&signature.generics);
    let mut variables: BoundNames = BoundNames::default();
    variables.visit_signature(&signature);
    variables.visit_block(&body);
    Desugar::new(&names, BoundNames::default()).visit_signature_mut(&mut signature);
    LocalItems(|statements: &mut Vec<Stmt>| items_of(statements).into_iter().for_each(|item| names.declare(item)))
        .visit_block_mut(&mut body);
    Desugar::new(&names, variables).visit_block_mut(&mut body);
    (signature, body)
}

/// Marks the items that a body declares, and notes their marks.
fn mark_local_items(names: &mut Names, surroundings: &Surroundings, body: &mut Block) {
    let mut surroundings: Surroundings = surroundings.clone();
    let mark = |statements: &mut Vec<Stmt>| {
        surroundings = surroundings.in_block(&items_of(statements), true);
        surroundings.declare_in(names);
        let twins: TokenStream =
            item::declare_implied(&items_of(statements), &surroundings).unwrap_or_else(Error::into_compile_error);
        for statement in statements.iter_mut() {
            let Stmt::Item(local) = statement else { continue };
            let original: Item = local.clone();
            let mut number: Option<u64> = item::hand_down(local, &surroundings);
            if let Item::Fn(function) = &original {
                if let Some(rule) = Rule::of(&function.attrs) {
                    let number: u64 = *number.insert(unique_number(&function.sig.ident));
                    let declared = crate::primitive::declare(function.clone(), &rule, number, &surroundings);
                    *local = Item::Verbatim(declared.unwrap_or_else(Error::into_compile_error));
                }
                let mark = |number: u64| Mark::Function(Box::new(item::function::mark_of(function, number, names)));
                let mark: Mark = number.map_or(Mark::Absent, mark);
                names.set_mark(&function.sig.ident.clone().into(), mark);
            }
        }
        statements.insert(0, Stmt::Item(Item::Verbatim(twins)));
    };
    LocalItems(mark).visit_block_mut(body);
}

/// The twin of a function, which takes its parameters as `passings` says, and any others as twins.
///
/// If the body is refused, the error takes its place, so that callers raise no further ones.
pub(crate) fn function(
    names: &Names,
    surroundings: &Surroundings,
    signature: &Signature,
    body: &Block,
    passings: &[Passing],
) -> (Signature, Block) {
    let has_guards: bool = has_guards(names, signature, body);
    let (mut names, mut body): (Names, Block) = (names.clone(), body.clone());
    names.declare_generics(&signature.generics);
    mark_local_items(&mut names, surroundings, &mut body);
    let (mut signature, mut body): (Signature, Block) = desugared(&names, signature, &body);
    match plan_function(&names, &signature, passings, &body) {
        Ok(plan) => {
            let mut printer: Printer = Printer::new(&names, mode_parameter(), plan, 0);
            let guards: Option<Stmt> = has_guards.then(|| printer.guard_parameters(&signature, &body)).flatten();
            for input in &mut signature.inputs {
                if let FnArg::Typed(parameter) = input {
                    printer.visit_pat_mut(&mut parameter.pat);
                }
            }
            let lifts: Vec<Stmt> = std::mem::take(&mut printer.lifts);
            printer.visit_block_mut(&mut body);
            body.stmts.splice(..0, lifts);
            if printer.plan.has_arrays {
                body.stmts.splice(..0, arrays::prologue(&signature));
            }
            body.stmts.splice(..0, guards);
        }
        Err(refusal) => body.stmts = vec![Stmt::Expr(syn::Expr::Verbatim(refusal.into_compile_error()), None)],
    }
    Types::new(&names, mode_parameter()).twin_signature(&mut signature, passings);
    (signature, body)
}

/// The twin around an operator's closure.
pub(crate) struct Outer {
    /// Its mode.
    pub(crate) mode: TokenStream,
    /// How many operators' closures lie around it.
    pub(crate) depth: usize,
    /// The place of each of its variables that is active and that the closure may capture.
    pub(crate) active: HashMap<String, TokenStream>,
}

fn capture_name(name: &Ident, depth: usize) -> Ident {
    hidden(&format_ident!("capture{depth}_{}", name).to_string())
}

/// Fails at the call of an unmarked function, if there is one that is sure to get a differentiated value.
pub(crate) fn refuse_unmarked(callee: Option<&Ident>) -> syn::Result<()> {
    callee.map_or(Ok(()), |name| Err(Error::new(name.span(), unmarked_refusal(&name.clone().into()))))
}

/// Fails to compile if a variable from around a closure hides the marked function that it was taken for.
fn check_unshadowed(name: &Ident) -> TokenStream {
    let (runtime, mut item): (TokenStream, Ident) = (runtime_at(name.span()), name.clone());
    item.set_span(proc_macro2::Span::mixed_site());
    quote_spanned!(name.span()=> #runtime::bridge::is_item(&#item, &#name);)
}

/// The body of the twin of an operator's closure, in `mode`, on these arguments.
pub(crate) fn closure(
    names: &Names,
    mode: &TokenStream,
    outer: Option<&Outer>,
    closure: &ExprClosure,
    arguments: &[TokenStream],
) -> syn::Result<TokenStream> {
    let mut closure: ExprClosure = closure.clone();
    let active = outer.iter().flat_map(|outer| outer.active.keys().cloned()).collect();
    let plan: Plan = plan_closure(names, &closure, &active)?;
    refuse_unmarked(plan.unmarked_callee.as_ref())?;
    let depth: usize = outer.map_or(1, |outer| outer.depth + 1);
    let has_guards: bool = plan.has_arrays && outer.is_none();
    let convert = |Capture { name, is_active }: &Capture| {
        let (copy, runtime) = (capture_name(name, depth), runtime_at(name.span()));
        match outer.filter(|_| *is_active) {
            Some(Outer { mode: outer_mode, active, .. }) => {
                let place: &TokenStream = &active[&name.to_string()];
                quote_spanned!(name.span()=> let #copy = #runtime::bridge::probe::<#outer_mode, _, _>(&#place).raise::<#mode>(&#place);)
            }
            None => {
                let view: TokenStream =
                    quote_spanned!(name.span()=> #runtime::bridge::probe::<#mode, _, _>(&#name).view(&#name));
                let view: TokenStream = if has_guards { arrays::guards::converting(&view) } else { view };
                quote_spanned!(name.span()=> let #copy = #view;)
            }
        }
    };
    let captures: TokenStream = plan.captures.iter().map(convert).collect();
    let checks: TokenStream = plan.named_functions.iter().map(check_unshadowed).collect();
    let mut printer: Printer = Printer::new(names, mode, plan, depth);
    let guards: Option<Stmt> = has_guards.then(|| printer.guard_closure(&closure)).flatten();
    let constants: Option<TokenStream> = (has_guards && !captures.is_empty()).then(|| {
        let (name, constants): (Ident, TokenStream) = (hidden("constants"), printer.constants(quote!(true)));
        quote!(let #name = #constants;)
    });
    closure.inputs.iter_mut().for_each(|input| printer.visit_pat_mut(input));
    printer.declare_cells(None);
    let lifts: Vec<Stmt> = std::mem::take(&mut printer.lifts);
    printer.visit_expr_mut(&mut closure.body);
    printer.types.visit_return_type_mut(&mut closure.output);
    let inputs = closure.inputs.iter();
    let methods: Option<Stmt> = printer.plan.has_arrays.then(arrays::methods);
    let (output, body) = (&closure.output, &closure.body);
    Ok(quote!(#output { #methods #(let #inputs = #arguments;)* #checks #constants #captures #guards #(#lifts)* #body }))
}

impl<'names> Printer<'names> {
    fn new(names: &'names Names, mode: impl ToTokens, plan: Plan, depth: usize) -> Self {
        Printer {
            names,
            types: Types::new(names, mode),
            plan,
            depth,
            lifts: Vec::new(),
            tests: Vec::new(),
            guards: HashMap::new(),
            is_in_tree: false,
        }
    }
}
