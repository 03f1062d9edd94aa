//! Hints from types that are written later: where a variable is next used, and in the bounds of a callable parameter.

use super::shape::Shape;
use super::value::Value;
use super::{Lowered, Lowerer};
use syn::visit::{self, Visit};
use syn::{Expr, Ident, Pat, PathArguments, Signature, Stmt, Type, TypeParamBound, WherePredicate};

/// How many statements are searched for a use, which keeps the search linear.
const HORIZON: usize = 12;

/// A place that gives an expression a type.
enum Use<'s> {
    Argument(&'s syn::ExprPath, usize, bool),
    Field(&'s syn::ExprStruct, &'s syn::Member),
}

/// Looks for the first such use of a name, for as long as nothing may hide it.
struct Search<'s> {
    name: &'s Ident,
    found: Option<Use<'s>>,
    is_hidden: bool,
}

impl Search<'_> {
    fn is_name(&self, syntax: &Expr) -> bool {
        !self.is_hidden && matches!(syntax, Expr::Path(path) if path.path.is_ident(self.name))
    }
}

impl<'s> Visit<'s> for Search<'s> {
    fn visit_pat_ident(&mut self, binding: &'s syn::PatIdent) {
        self.is_hidden |= binding.ident == *self.name;
    }

    fn visit_expr_call(&mut self, call: &'s syn::ExprCall) {
        for (at, arg) in call.args.iter().enumerate() {
            let (bare, is_borrowed) =
                if let Expr::Reference(reference) = arg { (&*reference.expr, true) } else { (arg, false) };
            if let (Expr::Path(function), true) = (&*call.func, self.is_name(bare)) {
                self.found.get_or_insert(Use::Argument(function, at, is_borrowed));
            }
        }
        visit::visit_expr_call(self, call);
    }

    fn visit_expr_struct(&mut self, literal: &'s syn::ExprStruct) {
        if let Some(field) = literal.fields.iter().find(|field| self.is_name(&field.expr)) {
            self.found.get_or_insert(Use::Field(literal, &field.member));
        }
        visit::visit_expr_struct(self, literal);
    }
}

/// Whether the type of an expression often comes from where its value goes.
fn is_open_ended(syntax: &Expr) -> bool {
    match syntax {
        Expr::Call(call) => {
            matches!(&*call.func, Expr::Path(function) if function.path.segments.len() > 1 || function.path.is_ident("from_fn"))
        }
        Expr::MethodCall(call) => {
            call.turbofish.is_none() && ["collect", "into", "sum"].iter().any(|name| call.method == name)
        }
        _ => false,
    }
}

/// The parameters in a bound such as `Fn(f64, &[f64; N])`.
fn inputs_of<'t>(bounds: impl IntoIterator<Item = &'t TypeParamBound>) -> Option<Vec<&'t Type>> {
    bounds.into_iter().find_map(|bound| match bound {
        TypeParamBound::Trait(bound)
            if let PathArguments::Parenthesized(list) = &bound.path.segments.last()?.arguments =>
        {
            Some(list.inputs.iter().collect())
        }
        _ => None,
    })
}

fn callable_inputs<'t>(ty: &'t Type, generics: &'t syn::Generics) -> Option<Vec<&'t Type>> {
    match ty {
        Type::Reference(reference) => callable_inputs(&reference.elem, generics),
        Type::ImplTrait(syn::TypeImplTrait { bounds, .. }) | Type::TraitObject(syn::TypeTraitObject { bounds, .. }) => {
            inputs_of(bounds)
        }
        Type::Path(name) => {
            let own = generics.type_params().filter(|own| name.path.is_ident(&own.ident)).flat_map(|own| &own.bounds);
            let later = generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(|predicate| {
                match predicate {
                    WherePredicate::Type(predicate) if predicate.bounded_ty == *ty => Some(&predicate.bounds),
                    _ => None,
                }
            });
            inputs_of(own.chain(later.flatten()))
        }
        _ => None,
    }
}

impl Lowerer<'_> {
    /// The type that the `rest` of a block, which is to give a `result`, wants of a variable that has none written.
    pub fn foresee(&mut self, pattern: &Pat, value: &Expr, rest: &[Stmt], result: &Shape) -> Shape {
        let (Pat::Ident(binding), true) = (pattern, is_open_ended(value) && !self.is_formula()) else {
            return Shape::Inferred;
        };
        let mut search = Search { name: &binding.ident, found: None, is_hidden: false };
        rest.iter().take(HORIZON).for_each(|statement| search.visit_stmt(statement));
        let shape: Shape = match (rest, &search.found) {
            ([.., Stmt::Expr(last, None)], _) if rest.len() <= HORIZON && search.is_name(last) => result.clone(),
            (_, Some(found)) => self.shape_at(found).unwrap_or(Shape::Inferred),
            _ => Shape::Inferred,
        };
        // A pointer may be coerced to it.
        if matches!(shape.found(), Shape::Pointer(..) | Shape::Dynamic | Shape::Wrapped(_)) {
            Shape::Inferred
        } else {
            shape
        }
    }

    fn shape_at(&mut self, found: &Use) -> Lowered<Shape> {
        Ok(match *found {
            Use::Argument(function, at, is_borrowed) => {
                let callee: Value = self.path(function, &Shape::Inferred)?;
                let shape: Shape = self
                    .hints_for(&function.path, &callee, &Shape::Inferred)?
                    .get(at)
                    .cloned()
                    .unwrap_or(Shape::Inferred);
                if is_borrowed { shape.inside() } else { shape }
            }
            Use::Field(literal, member) => {
                let (named, variant) = self.constructor(&literal.path)?;
                let definition = self.definition(&named)?;
                let field = definition.variants[variant].fields.iter().find(|field| field.member == *member);
                field.map_or(Shape::Inferred, |field| field.shape.clone())
            }
        })
    }

    /// Notes what each parameter that can be called takes.
    pub fn note_callables(&mut self, signature: &Signature) {
        for input in &signature.inputs {
            if let syn::FnArg::Typed(typed) = input
                && let (Pat::Ident(name), Some(inputs)) = (&*typed.pat, callable_inputs(&typed.ty, &signature.generics))
            {
                let shapes: Vec<Shape> = inputs.into_iter().map(|ty| self.shape(ty)).collect();
                self.frame.context.callables.borrow_mut().push((name.ident.to_string(), shapes));
            }
        }
    }
}
