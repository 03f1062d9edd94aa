//! Boxed ANF2 as nested blocks, the shape in which the passes after the frontend read and write it.
//!
//! A thunk or loop body that is used once stands inside the statement that uses it, and a literal stands in place of
//! its name. A variable may be bound again by the reverse sweep, always to the value that it first had.

use crate::{Comparison, IntOp, IntType, Kind, Literal, Op, Type, Var, VarInfo, Vars};
use std::collections::BTreeSet;

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    /// A variable.
    Var(Var),
    /// A constant.
    Literal(Literal),
}

impl Atom {
    /// `()`.
    pub const UNIT: Self = Self::Literal(Literal::Unit);

    /// A constant float.
    pub fn float(value: f64) -> Self {
        Self::Literal(Literal::float(value))
    }

    /// A constant index.
    pub const fn index(value: usize) -> Self {
        Self::Literal(Literal::Int(value as i128, IntType::Usize))
    }

    /// A constant truth value.
    pub const fn bool(value: bool) -> Self {
        Self::Literal(Literal::Bool(value))
    }

    /// The variable that this is, if it is one.
    pub fn var(self) -> Option<Var> {
        if let Self::Var(var) = self { Some(var) } else { None }
    }

    /// The constant that this is, if it is one.
    pub fn literal(self) -> Option<Literal> {
        if let Self::Literal(literal) = self { Some(literal) } else { None }
    }

    /// The constant integer that this is, if it is one.
    pub fn int(self) -> Option<i128> {
        if let Self::Literal(Literal::Int(value, _)) = self { Some(value) } else { None }
    }

    /// The kind of scalar that this is or holds.
    pub fn kind(self, vars: &Vars) -> Kind {
        match self {
            Self::Var(var) => vars[var].ty.kind(),
            Self::Literal(literal) => literal.kind(),
        }
    }
}

impl From<Var> for Atom {
    fn from(var: Var) -> Self {
        Self::Var(var)
    }
}

/// `let var = op(args…, blocks…)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// The name of the result.
    pub var: Var,
    /// The operation.
    pub op: Op,
    /// Its operands.
    pub args: Vec<Atom>,
    /// Its branches or its body.
    pub blocks: Vec<Block>,
}

impl Statement {
    /// The cell, array, table or closure that is the first operand.
    pub fn target(&self) -> Var {
        self.args[0].var().expect("the first operand is not a scalar, so it has a name")
    }

    /// The variables among the operands.
    pub fn operands(&self) -> impl Iterator<Item = Var> + '_ {
        self.args.iter().filter_map(|arg| arg.var())
    }

    /// The cells and arrays that the operation itself changes.
    pub fn written(&self) -> impl Iterator<Item = Var> + '_ {
        self.operands().take(self.op.written_operands())
    }

    /// Calls `visit` on this statement and on all that are inside it, in order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        visit(self);
        self.blocks.iter().for_each(|block| block.walk(visit));
    }
}

/// A lambda whose body is in ANF2.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// The parameters.
    pub formals: Vec<Var>,
    /// The let-bindings.
    pub statements: Vec<Statement>,
    /// What the block gives.
    pub result: Atom,
}

impl Default for Block {
    fn default() -> Self {
        Self::of(Vec::new())
    }
}

impl Block {
    /// A block that takes nothing and gives nothing.
    pub fn of(statements: Vec<Statement>) -> Self {
        Self { formals: Vec::new(), statements, result: Atom::UNIT }
    }

    /// Calls `visit` on every statement at any depth, in order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        self.statements.iter().for_each(|statement| statement.walk(visit));
    }

    /// Whether any statement at any depth passes `test`.
    pub fn any(&self, test: &impl Fn(&Statement) -> bool) -> bool {
        self.statements.iter().any(|statement| test(statement) || statement.blocks.iter().any(|block| block.any(test)))
    }

    /// The variables that the block uses and does not bind.
    pub fn free_variables(&self) -> BTreeSet<Var> {
        let mut free: BTreeSet<Var> = self.result.var().into_iter().collect();
        for statement in self.statements.iter().rev() {
            free.remove(&statement.var);
            free.extend(statement.operands());
            free.extend(statement.blocks.iter().flat_map(Block::free_variables));
        }
        free.retain(|var| !self.formals.contains(var));
        free
    }

    /// The cells and arrays from outside the block that it changes.
    pub fn written_outside(&self) -> BTreeSet<Var> {
        let (free, mut written): (BTreeSet<Var>, BTreeSet<Var>) = (self.free_variables(), BTreeSet::new());
        self.walk(&mut |statement| written.extend(statement.written().filter(|var| free.contains(var))));
        written
    }

    /// The cells from outside that the block changes, and does more to than add.
    pub fn carried_cells(&self) -> BTreeSet<Var> {
        let mut cells: BTreeSet<Var> = BTreeSet::new();
        self.walk(&mut |statement| cells.extend(matches!(statement.op, Op::Get | Op::Put).then(|| statement.target())));
        &cells & &self.written_outside()
    }
}

/// Appends statements to a block, and names their results.
pub struct Builder<'a> {
    /// Where the new names go.
    pub vars: &'a mut Vars,
    /// What has been built so far.
    pub statements: Vec<Statement>,
}

impl<'a> Builder<'a> {
    /// Starts with no statement.
    pub fn new(vars: &'a mut Vars) -> Self {
        Self { vars, statements: Vec::new() }
    }

    /// A new variable.
    pub fn fresh(&mut self, ty: Type) -> Var {
        self.vars.insert(VarInfo { name: String::new(), ty })
    }

    /// Appends an operation that has blocks.
    pub fn nest(&mut self, ty: Type, op: Op, args: &[Atom], blocks: Vec<Block>) -> Var {
        let var: Var = self.fresh(ty);
        self.statements.push(Statement { var, op, args: args.to_vec(), blocks });
        var
    }

    /// Appends a branch or a loop.
    pub fn control(&mut self, op: Op, args: &[Atom], blocks: Vec<Block>) {
        self.nest(Type::UNIT, op, args, blocks);
    }

    /// Appends an operation that gives a `ty`.
    pub fn emit(&mut self, ty: Type, op: Op, args: &[Atom]) -> Atom {
        self.nest(ty, op, args, Vec::new()).into()
    }

    /// Appends an operation that is run for its effect.
    pub fn effect(&mut self, op: Op, args: &[Atom]) {
        self.emit(Type::UNIT, op, args);
    }

    /// Appends a read of a cell.
    pub fn get(&mut self, cell: Atom) -> Atom {
        self.emit(Type::Value(cell.kind(self.vars)), Op::Get, &[cell])
    }

    /// Appends a comparison.
    pub fn compare(&mut self, comparison: Comparison, left: Atom, right: Atom) -> Atom {
        self.emit(Type::BOOL, Op::Compare(comparison), &[left, right])
    }

    /// Appends an operation on integers or booleans.
    pub fn int(&mut self, op: IntOp, args: &[Atom]) -> Atom {
        self.emit(Type::Value(args[0].kind(self.vars)), Op::Int(op), args)
    }

    /// The statements that `build` appends, as a block of their own.
    pub fn block(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        let outer: Vec<Statement> = std::mem::take(&mut self.statements);
        build(self);
        Block::of(std::mem::replace(&mut self.statements, outer))
    }
}
