//! Expressions and statements.

use super::emit::{Operand, Scalar, Sort};
use super::pattern::dereferenced;
use super::shape::{Extent, Shape};
use super::source::imports;
use super::value::{Container, Mutability, Owner, Range, Sequence, Slot, Storage, Value};
use super::{Lowered, Lowerer, Stop, unsupported};
use adjoin_ir::IntType;
use proc_macro2::Span;
use std::rc::Rc;
use syn::{Expr, Item, Lit, Pat, RangeLimits, Stmt, UnOp};

/// How many fields a tuple in a formula may have, with those of the tuples inside it. Each `(t, t)` doubles them.
const MOST_FIELDS: usize = 256;

impl Lowerer<'_> {
    pub fn value(&mut self, syntax: &Expr) -> Lowered<Value> {
        let place: Value = self.expression(syntax)?;
        self.load(place)
    }

    pub fn scalar(&mut self, syntax: &Expr) -> Lowered<Scalar> {
        let place: Value = self.expression(syntax)?;
        self.as_scalar(&place)
    }

    pub fn values<'e>(&mut self, list: impl IntoIterator<Item = &'e Expr>) -> Lowered<Vec<Value>> {
        list.into_iter().map(|syntax| self.value(syntax)).collect()
    }

    /// The place that an expression names, or else its value.
    pub fn expression(&mut self, syntax: &Expr) -> Lowered<Value> {
        self.spend(1)?;
        if self.nesting > self.limits.expression_depth {
            return unsupported("calls and expressions that nest so deep");
        }
        let outer: Span = self.emit.site;
        self.emit.site = if self.is_formula() { super::anchor(syntax).unwrap_or(outer) } else { outer };
        self.nesting += 1;
        let result: Lowered<Value> = self.dispatch(syntax);
        self.nesting -= 1;
        if !matches!(result, Err(Stop::Unsupported(_))) {
            self.emit.site = outer;
        }
        match result? {
            value if self.is_formula() && value.fields() > MOST_FIELDS => unsupported("a tuple with so many fields"),
            value => Ok(value),
        }
    }

    fn dispatch(&mut self, syntax: &Expr) -> Lowered<Value> {
        match syntax {
            Expr::Paren(paren) => self.expression(&paren.expr),
            Expr::Group(group) => self.expression(&group.expr),
            Expr::Lit(literal) => self.literal(&literal.lit).map(Value::from),
            Expr::Path(path) if path.qself.is_none() => self.path(&path.path),
            Expr::Field(field) => self.expression(&field.base)?.field(&field.member),
            Expr::Index(index) => self.subscript(index),
            Expr::Reference(reference) => self.borrow(reference),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.dereference(&unary.expr),
            Expr::Unary(unary) => self.unary(unary),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Cast(cast) => self.cast(cast),
            Expr::Assign(assignment) => {
                let value: Value = self.value(&assignment.right)?;
                self.assign_to(&assignment.left, value).map(|()| Value::UNIT)
            }
            Expr::Tuple(tuple) => self.values(&tuple.elems).map(Value::tuple),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Array(array) => self.listed(Container::Array, &array.elems),
            Expr::Repeat(repeat) => self.repeated(Container::Array, &repeat.expr, &repeat.len),
            Expr::Range(range) => self.range(range),
            Expr::Closure(closure) => self.closure(closure).map(Value::Closure),
            Expr::Call(call) => self.call_expression(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Macro(call) => self.macro_call(&call.mac),
            _ => self.control_flow(syntax),
        }
    }

    fn control_flow(&mut self, syntax: &Expr) -> Lowered<Value> {
        match syntax {
            Expr::Block(block) => match &block.label {
                Some(label) => self.labelled_block(label, &block.block),
                None => self.block(&block.block),
            },
            Expr::If(branch) => self.if_else(branch),
            Expr::Match(choice) => {
                self.expression(&choice.expr).and_then(|place| self.match_arms(&place, &choice.arms))
            }
            Expr::ForLoop(each) => self.for_loop(each),
            Expr::While(repeat) => self.open_loop(repeat.label.as_ref(), Some(&repeat.cond), &repeat.body),
            Expr::Loop(repeat) => self.open_loop(repeat.label.as_ref(), None, &repeat.body),
            Expr::Break(jump) => self.jump(self.exit_of(jump.label.as_ref(), true)?, jump.expr.as_deref()),
            Expr::Continue(jump) => self.jump(self.exit_of(jump.label.as_ref(), false)?, None),
            Expr::Return(jump) => self.jump(self.return_exit()?, jump.expr.as_deref()),
            Expr::Try(attempt) => {
                let Value::Optional(optional) = self.value(&attempt.expr)? else {
                    return unsupported("`?` on this type");
                };
                let (exit, present): (usize, Scalar) = (self.return_exit()?, self.as_scalar(&optional.present)?);
                let absent: Scalar = self.emit.not(present);
                self.when(absent, &mut |this| this.leave(exit, Value::optional(Scalar::bool(false), None)))?;
                self.payload(&optional)
            }
            _ => unsupported("this kind of expression"),
        }
    }

    fn return_exit(&self) -> Lowered<usize> {
        self.frame.on_return.map_or(unsupported("a jump out of the kernel"), Ok)
    }

    fn jump(&mut self, exit: usize, value: Option<&Expr>) -> Lowered<Value> {
        let value: Value = value.map_or(Ok(Value::UNIT), |value| self.value(value))?;
        self.leave(exit, value)
    }

    pub fn block(&mut self, block: &syn::Block) -> Lowered<Value> {
        self.scoped(|this| {
            this.declare_items(block)?;
            let mut result: Value = Value::UNIT;
            for statement in &block.stmts {
                if !matches!(&result, Value::Record(None, fields) if fields.is_empty())
                    && !matches!(statement, Stmt::Item(_))
                {
                    return unsupported("a value that is thrown away: put a leading `if` or `match` in parentheses");
                }
                let (value, is_kept): (Value, bool) = match statement {
                    Stmt::Local(local) => (this.local(local).map(|()| Value::UNIT)?, false),
                    Stmt::Expr(syntax, semicolon) => (this.value(syntax)?, semicolon.is_none()),
                    Stmt::Macro(call) => (this.macro_call(&call.mac)?, call.semi_token.is_none()),
                    Stmt::Item(_) => continue,
                };
                result = if is_kept { value } else { Value::UNIT };
            }
            Ok(result)
        })
    }

    /// Items are in scope in the whole of their block. A constant that is used before it is lowered is an obstacle.
    fn declare_items(&mut self, block: &syn::Block) -> Lowered<()> {
        let items = || {
            block.stmts.iter().filter_map(|statement| if let Stmt::Item(item) = statement { Some(item) } else { None })
        };
        let mut functions: Vec<(usize, &syn::ItemFn)> = Vec::new();
        for item in items() {
            match item {
                Item::Const(constant) => self.frame.define(constant.ident.to_string(), Value::Foreign),
                Item::Fn(function) => {
                    let index: usize = self.declare_function(&function.sig.ident);
                    self.frame.define(function.sig.ident.to_string(), Value::Function(index));
                    functions.push((index, function));
                }
                Item::Use(import) => {
                    for (name, path) in imports(&import.tree) {
                        let Some(name) = name.filter(|name| Some(name) == path.last()) else {
                            return unsupported("this import");
                        };
                        self.frame.define(name, Value::Path(self.frame.context.module, path));
                    }
                }
                _ => return unsupported("an item of this kind inside a function"),
            }
        }
        for item in items() {
            if let Item::Const(constant) = item {
                let value: Value = self.typed_value(&constant.expr, &constant.ty)?.frozen();
                self.frame.define(constant.ident.to_string(), value);
            }
        }
        for (index, function) in functions {
            self.functions[index].closure = Some(self.nested_function(function)?);
        }
        Ok(())
    }

    pub fn typed_value(&mut self, syntax: &Expr, ty: &syn::Type) -> Lowered<Value> {
        let value: Value = self.value(syntax)?;
        self.ascribe_type(&value, ty).map(|()| value)
    }

    fn local(&mut self, local: &syn::Local) -> Lowered<()> {
        self.note_line(local.let_token.span);
        let Some(init) = &local.init else { return self.declare(&local.pat) };
        let written: Option<&syn::Type> = if let Pat::Type(typed) = &local.pat { Some(&typed.ty) } else { None };
        self.expect_array(&init.expr, written);
        let place: Value = self.expression(&init.expr)?;
        if let Some((_, otherwise)) = &init.diverge {
            let holds: Scalar = self.matches(&local.pat, &place)?;
            let fails: Scalar = self.emit.not(holds);
            let outer: Span = std::mem::replace(&mut self.emit.site, local.let_token.span);
            self.when(fails, &mut |this| this.value(otherwise).map(drop))?;
            self.emit.site = outer;
        }
        self.bind(&local.pat, place)
    }

    /// Hands the length in a written type to an expression that is a call of `array::from_fn`.
    pub fn expect_array(&mut self, syntax: &Expr, written: Option<&syn::Type>) {
        let is_from_fn =
            |function: &syn::ExprPath| function.path.segments.last().is_some_and(|name| name.ident == "from_fn");
        if let (Expr::Call(call), Some(ty)) = (syntax, written)
            && matches!(&*call.func, Expr::Path(function) if is_from_fn(function))
            && let Shape::Sequence(Container::Array, extent, _) = self.shape(ty)
        {
            self.expected_len = match extent {
                Extent::Known(len) => Some(Scalar::index(len)),
                Extent::Parameter(name) if let Some(Value::Scalar(len)) = self.frame.lookup(&name) => Some(*len),
                _ => None,
            };
        }
    }

    /// `let name;`
    fn declare(&mut self, pattern: &Pat) -> Lowered<()> {
        let (pattern, place): (&Pat, Value) = match pattern {
            Pat::Type(typed) => match self.shape(&typed.ty) {
                Shape::Scalar(sort) => (&typed.pat, self.variable(sort.zero().into())?),
                _ => return unsupported("a declaration of this type"),
            },
            _ => (pattern, Value::Slot(Slot::at(self.emit.depth()))),
        };
        let Pat::Ident(name) = pattern else { return unsupported("this declaration") };
        self.frame.define(name.ident.to_string(), place);
        Ok(())
    }

    fn literal(&mut self, literal: &Lit) -> Lowered<Scalar> {
        let float = |digits: &str| digits.parse().map_or(unsupported("this literal"), |value| Ok(Scalar::float(value)));
        match literal {
            Lit::Bool(truth) => Ok(Scalar::bool(truth.value)),
            Lit::Float(number) if number.suffix() != "f32" => float(number.base10_digits()),
            Lit::Int(number) if number.suffix() == "f64" => float(number.base10_digits()),
            Lit::Int(number) => {
                let sort: Sort = match IntType::from_name(number.suffix()) {
                    Some(ty) => Sort::int(ty),
                    None if number.suffix().is_empty() => self.emit.open_integer(),
                    None => return unsupported("a literal of this type"),
                };
                let value = number.base10_parse::<i128>().map_or(unsupported("this literal"), Ok)?;
                Ok(Scalar { operand: Operand::Whole(value), sort })
            }
            _ => unsupported("a literal of this type"),
        }
    }

    fn borrow(&mut self, reference: &syn::ExprReference) -> Lowered<Value> {
        let place: Value = self.expression(&reference.expr)?;
        Ok(match reference.mutability {
            Some(_) => self.variable(place)?.borrowed(Mutability::Exclusive),
            None => place.frozen().borrowed(Mutability::Shared),
        })
    }

    fn dereference(&mut self, syntax: &Expr) -> Lowered<Value> {
        match self.expression(syntax)? {
            Value::Record(Some(_), _) | Value::Foreign => unsupported("`*` on this type"),
            value => Ok(dereferenced(&value)),
        }
    }

    fn assign_to(&mut self, target: &Expr, value: Value) -> Lowered<()> {
        match (target, value) {
            (Expr::Infer(_), _) => Ok(()),
            (Expr::Tuple(targets), Value::Record(None, fields)) if targets.elems.len() == fields.len() => {
                targets.elems.iter().zip(fields).try_for_each(|(target, (_, field))| self.assign_to(target, field))
            }
            (Expr::Tuple(_) | Expr::Array(_) | Expr::Struct(_) | Expr::Call(_), _) => unsupported("this assignment"),
            (_, value) => self.expression(target).and_then(|place| self.assign(&place, value)),
        }
    }

    fn subscript(&mut self, syntax: &syn::ExprIndex) -> Lowered<Value> {
        let (base, index): (Value, Value) = (self.expression(&syntax.expr)?, self.value(&syntax.index)?);
        match (base.referent(), index) {
            (Value::Sequence(sequence), Value::Range(range)) => self.slice(&sequence, range).map(Value::Sequence),
            (Value::Sequence(sequence), index) => self.as_scalar(&index).and_then(|index| self.index(&sequence, index)),
            (base, index) => self.overloaded_index(base, index),
        }
    }

    fn range(&mut self, syntax: &syn::ExprRange) -> Lowered<Value> {
        let start: Option<Scalar> = syntax.start.as_deref().map(|start| self.scalar(start)).transpose()?;
        let end: Option<Scalar> = syntax.end.as_deref().map(|end| self.scalar(end)).transpose()?;
        if let (Some(start), Some(end)) = (start, end) {
            self.emit.unify(start.sort, end.sort)?;
        }
        Ok(Value::Range(Range { start, end, is_inclusive: matches!(syntax.limits, RangeLimits::Closed(_)) }))
    }

    /// `[a, b]` or `vec![a, b]`
    pub fn listed<'e>(&mut self, container: Container, list: impl IntoIterator<Item = &'e Expr>) -> Lowered<Value> {
        self.values(list).and_then(|elements| self.list(container, elements))
    }

    pub fn list(&mut self, container: Container, elements: Vec<Value>) -> Lowered<Value> {
        let (len, storage) = (Scalar::index(elements.len()), Storage::Undecided(self.emit.depth(), Rc::default()));
        let sequence = Sequence::whole(storage, len, container, Owner::Temporary);
        for (index, element) in elements.into_iter().enumerate() {
            self.initialize(&sequence, Scalar::index(index), element, len)?;
        }
        Ok(Value::Sequence(sequence))
    }

    /// `[element; len]` or `vec![element; len]`
    pub fn repeated(&mut self, container: Container, element: &Expr, len: &Expr) -> Lowered<Value> {
        let (element, len): (Value, Scalar) = (self.value(element)?.frozen(), self.scalar(len)?);
        self.emit.unify(len.sort, Sort::INDEX)?;
        self.tabulate(container, len, &mut |_, _| Ok(element.clone())).map(Value::Sequence)
    }
}
