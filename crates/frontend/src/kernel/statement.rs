//! Blocks and their statements.

use super::emit::Scalar;
use super::scope::Context;
use super::shape::Shape;
use super::value::{Slot, Usage, Value};
use super::{Lowered, Lowerer, unsupported};
use proc_macro2::Span;
use std::rc::Rc;
use syn::{Expr, Item, Pat, Stmt};

impl Lowerer<'_> {
    pub fn block(&mut self, block: &syn::Block, want: &Shape) -> Lowered<Value> {
        self.scoped(|this| {
            let items = block
                .stmts
                .iter()
                .filter_map(|statement| if let Stmt::Item(item) = statement { Some(item) } else { None });
            match Vec::from_iter(items).as_slice() {
                [] => {}
                items if this.is_formula() => this.declare_in_formula(items)?,
                items if items.iter().any(|item| matches!(item, Item::Macro(_))) => {
                    return unsupported("a local macro");
                }
                items => this.enter_items(items),
            }
            let mut result: Value = Value::UNIT;
            for (at, statement) in block.stmts.iter().enumerate() {
                if !matches!(&result, Value::Record(None, fields) if fields.is_empty())
                    && !matches!(statement, Stmt::Item(_))
                {
                    return unsupported("a value that is thrown away: put a leading `if` or `match` in parentheses");
                }
                let (rest, whole): (&[Stmt], &Shape) = (&block.stmts[at + 1..], want);
                let want: &Shape = if rest.is_empty() { want } else { &Shape::Inferred };
                result = match statement {
                    Stmt::Local(local) => this.local(local, rest, whole).map(|()| Value::UNIT)?,
                    Stmt::Expr(syntax, None) => this.wanted(syntax, want)?,
                    Stmt::Expr(syntax, Some(_)) => this.expression(syntax).map(|_| Value::UNIT)?,
                    Stmt::Macro(call) if call.semi_token.is_none() => this.macro_call(&call.mac, want)?,
                    Stmt::Macro(call) => this.macro_call(&call.mac, &Shape::Inferred).map(|_| Value::UNIT)?,
                    Stmt::Item(_) => continue,
                };
            }
            Ok(result)
        })
    }

    /// Brings items into scope until the end of the current block.
    pub fn enter_items(&mut self, items: &[&Item]) {
        let module = self.items.block(self.frame.context.module, items, self.unmarked_calls == 0);
        self.frame.context = Rc::new(Context { module, ..Context::clone(&self.frame.context) });
        self.items.values_of(module).into_iter().for_each(|name| self.frame.define(name, None));
    }

    fn local(&mut self, local: &syn::Local, rest: &[Stmt], result: &Shape) -> Lowered<()> {
        if let Some(rewritten) = crate::checkpoint::local_for_kernel(local) {
            return self.local(&rewritten, rest, result);
        }
        self.note_line(local.let_token.span);
        let (pattern, shape): (&Pat, Shape) = match &local.pat {
            Pat::Type(typed) => (&typed.pat, self.shape(&typed.ty)),
            pattern => (pattern, Shape::Inferred),
        };
        let Some(init) = &local.init else { return self.declare(pattern, &shape) };
        let hint: Shape =
            if let Shape::Inferred = shape { self.foresee(pattern, &init.expr, rest, result) } else { shape.clone() };
        let mut place: Value = match pattern {
            Pat::Ident(syn::PatIdent { by_ref: None, .. }) => self.lower(&init.expr, &hint, Usage::Read)?,
            _ => self.place(&init.expr, &hint)?,
        };
        if matches!(shape, Shape::Pointer(..)) {
            place = self.load(place)?;
        }
        let place: Value = self.coerce(place, &shape)?;
        if let Some((_, otherwise)) = &init.diverge {
            let holds: Scalar = self.matches(pattern, &place)?;
            let fails: Scalar = self.emit.not(holds);
            let outer: Span = std::mem::replace(&mut self.emit.site, local.let_token.span);
            self.when(fails, &mut |this| this.value(otherwise).map(drop))?;
            self.emit.site = outer;
        }
        self.bind(pattern, place)
    }

    /// `let pattern;`
    fn declare(&mut self, pattern: &Pat, shape: &Shape) -> Lowered<()> {
        match (pattern, shape.found()) {
            (Pat::Ident(name), _) => {
                let shape: Shape = if shape.is_unknown() { Shape::open() } else { shape.clone() };
                self.frame.define(name.ident.to_string(), Value::Slot(Slot::at(self.emit.depth(), shape)));
                Ok(())
            }
            (Pat::Tuple(names), Shape::Inferred) => names.elems.iter().try_for_each(|name| self.declare(name, shape)),
            _ => unsupported("this declaration"),
        }
    }

    /// `target = source`
    pub fn assignment(&mut self, target: &Expr, source: &Expr) -> Lowered<()> {
        let value: Value = self.wanted(source, &self.shape_of_name(target))?;
        self.assign_to(target, value)
    }

    /// The type of a variable or of a part of one, without running anything.
    fn shape_of_name(&self, syntax: &Expr) -> Shape {
        fn named(this: &Lowerer, syntax: &Expr) -> Option<Value> {
            match syntax {
                Expr::Path(path) => this.frame.lookup(&path.path.get_ident()?.to_string()).cloned(),
                Expr::Field(field) => named(this, &field.base)?.field(&field.member).ok(),
                _ => None,
            }
        }
        match syntax {
            Expr::Unary(syn::ExprUnary { expr, .. }) => self.shape_of_name(expr).inside(),
            Expr::Index(index) => self.shape_of_name(&index.expr).referent().inside(),
            _ => named(self, syntax).map_or(Shape::Inferred, |place| place.shape()),
        }
    }

    fn assign_to(&mut self, target: &Expr, value: Value) -> Lowered<()> {
        match (target, value) {
            (Expr::Infer(_), _) => Ok(()),
            (Expr::Tuple(targets), Value::Record(None, fields)) if targets.elems.len() == fields.len() => {
                targets.elems.iter().zip(fields).try_for_each(|(target, (_, field))| self.assign_to(target, field))
            }
            (Expr::Array(targets), Value::Sequence(array))
                if self.len(&array).known() == Some(targets.elems.len() as i128) =>
            {
                targets.elems.iter().enumerate().try_for_each(|(at, target)| {
                    self.element(&array, Scalar::index(at)).and_then(|element| self.assign_to(target, element))
                })
            }
            (Expr::Tuple(_) | Expr::Array(_) | Expr::Struct(_) | Expr::Call(_) | Expr::Range(_), _) => {
                unsupported("this assignment")
            }
            (_, value) => {
                let place: Value = self.lower(target, &Shape::Inferred, Usage::Write)?;
                let value: Value = match place.shape() {
                    shape if matches!(shape.inside().found(), Shape::Sequence(..)) => self.coerce(value, &shape)?,
                    _ => value,
                };
                self.assign(&place, value)
            }
        }
    }
}
