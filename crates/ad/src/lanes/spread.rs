//! How each variable differs across the lanes of its loop.

use adjoin_ir::{Atom, Block, IntOp, Kind, Loop, Op, Statement, Type, Var, Vars};
use slotmap::SecondaryMap;
use std::collections::BTreeSet;

/// How a variable differs from one lane to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    /// Not at all. So is every variable outside a loop in lanes, or inside a serial block.
    Uniform,
    /// It is an index that grows by the same step, which may be known.
    Affine(Option<i128>),
    /// In any way. Such a cell or array has room for each lane.
    Varying,
}

/// The spread of every variable of a function.
#[derive(Default)]
pub struct Spreads {
    spreads: SecondaryMap<Var, Spread>,
    /// For each cell and array of a loop in lanes, how many varying conditions enclose its definition.
    private: SecondaryMap<Var, usize>,
    /// Lengths of rows that are taken to be equal. If they are not, the kernel runs again with one lane.
    assumed_equal: BTreeSet<Var>,
    has_masked_swap: bool,
    has_changed: bool,
}

/// Where a statement stands.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Scalar,
    /// In lanes, under this many varying conditions.
    Lanes(usize),
    Serial,
}

impl Spreads {
    /// Analyses a function in any stage.
    pub fn of(function: &Block, vars: &Vars) -> Self {
        let mut spreads: Self = Self::default();
        // The rows of a matrix meet in arithmetic on their lengths. Groups of different sizes are only counted through.
        function.walk(&mut |statement| {
            if matches!(statement.op, Op::Int(_) | Op::Allocate | Op::Grow) {
                spreads.assumed_equal.extend(statement.operands());
            }
        });
        spreads.block(function, Place::Scalar, vars);
        spreads
    }

    /// The spread of a variable.
    pub fn of_var(&self, var: Var) -> Spread {
        self.spreads.get(var).copied().unwrap_or(Spread::Uniform)
    }

    /// The spread of an operand.
    pub fn of_atom(&self, atom: Atom) -> Spread {
        atom.var().map_or(Spread::Uniform, |var| self.of_var(var))
    }

    /// Whether a cell or an array is defined inside a loop in lanes.
    pub fn is_private(&self, var: Var) -> bool {
        self.private.contains_key(var)
    }

    /// Whether some lanes may exchange two arrays while others, which still use one, do not.
    pub fn has_masked_swap(&self) -> bool {
        self.has_masked_swap
    }

    fn differs(&self, atoms: &[Atom]) -> bool {
        atoms.iter().any(|&atom| self.of_atom(atom) != Spread::Uniform)
    }

    fn set(&mut self, var: Var, spread: Spread) {
        // A variable only ever moves towards `Varying`, so the analysis ends.
        let old: Spread = self.of_var(var);
        if spread != old && old != Spread::Varying && spread != Spread::Uniform {
            self.spreads.insert(var, if old == Spread::Uniform { spread } else { Spread::Varying });
            self.has_changed = true;
        }
    }

    fn block(&mut self, block: &Block, place: Place, vars: &Vars) {
        for statement in &block.statements {
            match (statement.op, place) {
                (Op::For(Loop { lanes: Some(_), .. }), _) => {
                    self.set(statement.blocks[0].formals[0], Spread::Affine(Some(1)));
                    while std::mem::take(&mut self.has_changed) | self.pass(&statement.blocks[0], vars) {}
                }
                (Op::Serial, _) => self.block(&statement.blocks[0], Place::Serial, vars),
                (_, Place::Lanes(masks)) if !statement.blocks.is_empty() => {
                    let is_divergent: bool =
                        self.differs(&statement.args) || self.differs(&[statement.blocks[0].result]);
                    statement
                        .blocks
                        .iter()
                        .for_each(|inner| self.block(inner, Place::Lanes(masks + usize::from(is_divergent)), vars));
                }
                (_, Place::Lanes(masks)) => self.statement(statement, masks, vars),
                _ => {
                    let private: Vec<Var> = statement.written().filter(|&var| self.is_private(var)).collect();
                    private.into_iter().for_each(|var| self.set(var, Spread::Varying));
                    statement.blocks.iter().for_each(|inner| self.block(inner, place, vars));
                }
            }
        }
    }

    fn pass(&mut self, body: &Block, vars: &Vars) -> bool {
        self.block(body, Place::Lanes(0), vars);
        self.has_changed
    }

    fn statement(&mut self, statement: &Statement, masks: usize, vars: &Vars) {
        let (var, args): (Var, &[Atom]) = (statement.var, &statement.args);
        if matches!(vars[var].ty, Type::Cell(_) | Type::Array(_)) {
            self.private.insert(var, masks);
        }
        let spread: Spread = match statement.op {
            Op::Put | Op::Accumulate | Op::Store | Op::AccumulateAt => {
                if self.private.get(statement.target()).is_some_and(|&level| level < masks || self.differs(args)) {
                    self.set(statement.target(), Spread::Varying);
                }
                return;
            }
            Op::Swap => {
                self.has_masked_swap |= statement.operands().any(|array| self.private.get(array) != Some(&masks));
                if self.differs(args) {
                    statement.operands().for_each(|array| self.set(array, Spread::Varying));
                }
                return;
            }
            _ if vars[var].ty == Type::UNIT || !self.differs(args) => return,
            Op::Allocate | Op::Zeros | Op::Vanishes => return,
            Op::Length if args.len() == 1 || self.assumed_equal.contains(&var) => return,
            Op::Copy => self.of_atom(args[0]),
            Op::Position if !self.differs(&args[..args.len() - 1]) => self.of_atom(args[args.len() - 1]),
            Op::Int(op) if vars[var].ty.kind() == Kind::INDEX && args.len() == 2 => self.affine(op, args[0], args[1]),
            _ => Spread::Varying,
        };
        self.set(var, spread);
    }

    fn affine(&self, op: IntOp, left: Atom, right: Atom) -> Spread {
        let step = |atom: Atom| match self.of_atom(atom) {
            Spread::Uniform => Some(Some(0)),
            Spread::Affine(step) => Some(step),
            Spread::Varying => None,
        };
        let (Some(left_step), Some(right_step)) = (step(left), step(right)) else { return Spread::Varying };
        let combine = |first: Option<i128>, second: Option<i128>, with: fn(i128, i128) -> Option<i128>| {
            Spread::Affine(first.zip(second).and_then(|(a, b)| with(a, b)))
        };
        match op {
            IntOp::Add | IntOp::WrappingAdd => combine(left_step, right_step, i128::checked_add),
            IntOp::Sub | IntOp::WrappingSub => combine(left_step, right_step, i128::checked_sub),
            IntOp::Mul | IntOp::WrappingMul if !self.differs(&[right]) => {
                combine(left_step, right.int(), i128::checked_mul)
            }
            IntOp::Mul | IntOp::WrappingMul if !self.differs(&[left]) => {
                combine(left.int(), right_step, i128::checked_mul)
            }
            _ => Spread::Varying,
        }
    }
}
