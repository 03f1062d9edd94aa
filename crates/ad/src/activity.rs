//! Which variables a differentiated input can reach.

use adjoin_ir::{Block, Kind, Op, Statement, Var, Vars};
use slotmap::SecondaryMap;

/// The variables that need an adjoint. A cell or an array does if anything that does is ever put in it.
pub struct Activity(SecondaryMap<Var, ()>);

impl Activity {
    /// Follows the `inputs` through the function.
    pub fn of(function: &Block, inputs: &[Var], vars: &Vars) -> Self {
        Self::through(function, inputs, vars, |_| true)
    }

    /// Follows the `inputs` through the operations that pass a test.
    pub(crate) fn through(function: &Block, inputs: &[Var], vars: &Vars, passes: impl Fn(Op) -> bool) -> Self {
        let mut flows: SecondaryMap<Var, Vec<Var>> = SecondaryMap::new();
        function.walk(&mut |statement| {
            let counts = |&(_, to): &(Var, Var)| vars[to].ty.kind() == Kind::Float && passes(statement.op);
            for (from, to) in flows_of(statement).into_iter().filter(counts) {
                flows.entry(from).expect("no variable is removed").or_default().push(to);
            }
        });
        let (mut active, mut pending): (SecondaryMap<Var, ()>, Vec<Var>) = (SecondaryMap::new(), inputs.to_vec());
        while let Some(var) = pending.pop() {
            if active.insert(var, ()).is_none() {
                pending.extend(flows.remove(var).unwrap_or_default());
            }
        }
        Self(active)
    }

    /// Whether the variable needs an adjoint.
    pub fn contains(&self, var: Var) -> bool {
        self.0.contains_key(var)
    }

    pub(crate) fn insert(&mut self, var: Var) {
        self.0.insert(var, ());
    }

    /// Whether the statement, or one inside it, defines or changes an active variable.
    pub fn involves(&self, statement: &Statement) -> bool {
        self.contains(statement.var)
            || statement.written().any(|var| self.contains(var))
            || statement.blocks.iter().flat_map(|block| &block.statements).any(|inner| self.involves(inner))
    }
}

fn flows_of(statement: &Statement) -> Vec<(Var, Var)> {
    let to_result = |from: Var| (from, statement.var);
    match statement.op {
        Op::Float(primitive) => {
            let sloped = statement.args.iter().enumerate().filter(|&(operand, _)| primitive.partial(operand).is_some());
            sloped.filter_map(|(_, arg)| arg.var()).map(to_result).collect()
        }
        Op::Copy | Op::Select | Op::Box | Op::Get | Op::Load | Op::Inner(..) => {
            statement.operands().map(to_result).collect()
        }
        Op::Put | Op::Accumulate | Op::Store | Op::AccumulateAt => {
            statement.operands().skip(1).map(|from| (from, statement.target())).collect()
        }
        Op::Chain => statement.args[..2].iter().filter_map(|arg| arg.var()).map(to_result).collect(),
        Op::Swap => statement.operands().flat_map(|from| statement.operands().map(move |to| (from, to))).collect(),
        _ => Vec::new(),
    }
}
