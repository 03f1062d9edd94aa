//! Reverses each iteration of a sum at once, while what it computed is still in cache.
//!
//! If the adjoint of the sum is known beforehand, the iterations start from it. Otherwise they start from 1, and
//! what is kept is the sum's own gradient, which the adjoint only scales.

use crate::activity::Activity;
use crate::backpropagate::{Transform, new_adjoint};
use adjoin_ir::{Atom, Block, Builder, Guard, Kind, Loop, Op, Statement, Type, Var, Vars, Width};
use std::collections::BTreeSet;

/// A loop whose one differentiated effect is to add to a cell.
pub struct Sum {
    total: Var,
    /// The active variables from outside that the terms depend on.
    sources: Vec<Var>,
}

impl Sum {
    pub fn of(statement: &Statement, activity: &Activity) -> Option<Self> {
        let body = statement.blocks.first().filter(|_| statement.op.is_loop())?;
        let outer: BTreeSet<Var> = body.free_variables().into_iter().filter(|&var| activity.contains(var)).collect();
        let mut written: BTreeSet<Var> = &body.written_outside() & &outer;
        let total: Var = written.pop_first().filter(|_| written.is_empty())?;
        if body.any(&|inner| inner.op != Op::Accumulate && inner.operands().any(|operand| operand == total)) {
            return None;
        }
        Some(Self { total, sources: outer.into_iter().filter(|&source| source != total).collect() })
    }
}

/// The sum's own gradient by one source.
struct Partial {
    source: Var,
    /// The adjoint that it stands in for while the loop is transformed.
    adjoint: Var,
    /// Its length, if it is an array.
    len: Option<Atom>,
}

impl Transform {
    /// A table never changes, so its adjoint can take a share at any time.
    fn needs_partial(&self, sum: &Sum, source: Var, vars: &Vars) -> bool {
        !(matches!(vars[source].ty, Type::Table(_)) && self.seeds.contains_key(sum.total))
    }

    /// A gradient by an array is as long as the array. That is worth a pass of its own only once for each time that
    /// the array is made, and only if the alternative is to record inner loops.
    pub(crate) fn pays_at_once(&self, sum: &Sum, body: &Block, vars: &Vars) -> bool {
        sum.sources.iter().all(|&source| {
            !matches!(vars[source].ty, Type::Array(_) | Type::Table(_))
                || !self.needs_partial(sum, source, vars)
                || self.depths.get(source).copied().unwrap_or(0) == self.loops && body.any(&|inner| inner.op.is_loop())
        })
    }

    /// Emits the loop with both sweeps in its body, and gives what is left of its backpropagator.
    pub(crate) fn eager(
        &mut self,
        builder: &mut Builder,
        mut statement: Statement,
        sum: &Sum,
        is_in_lanes: bool,
    ) -> Block {
        let mut sources: Vec<Var> = sum.sources.clone();
        sources.retain(|&source| self.needs_partial(sum, source, builder.vars));
        let partials: Vec<Partial> = sources.into_iter().map(|source| self.begin_partial(builder, source)).collect();
        let known: Option<Atom> = self.seeds.get(sum.total).copied();
        let seed: Atom = known.unwrap_or(Atom::float(1.0));
        let cell: Var = builder.nest(Type::Cell(Kind::Float), Op::Box, &[seed], Vec::new());
        let outer: Var = std::mem::replace(&mut self.adjoint_of[sum.total], cell);
        self.seeds.insert(sum.total, seed);
        let body: &mut Block = &mut statement.blocks[0];
        let transformed: Block = builder.block(|builder| {
            let backpropagator: Var = self.block(builder, std::mem::take(&mut body.statements), None);
            builder.effect(Op::Call, &[backpropagator.into()]);
        });
        body.statements = transformed.statements;
        builder.statements.push(statement);
        self.adjoint_of[sum.total] = outer;
        if known.is_none() {
            self.seeds.remove(sum.total);
        }

        let mut gradients: Vec<Atom> = Vec::new();
        for partial in &partials {
            let own: Atom = std::mem::replace(&mut self.adjoint_of[partial.source], partial.adjoint).into();
            gradients.push(if partial.len.is_some() { own } else { builder.emit(Type::FLOAT, Op::Get, &[own]) });
        }
        let lanes: Option<Width> = Some(Width::Whole).filter(|_| self.options.lanes && !is_in_lanes);
        builder.block(|builder| {
            let factor: Atom =
                if known.is_some() { Atom::float(1.0) } else { builder.emit(Type::FLOAT, Op::Get, &[outer.into()]) };
            partials
                .iter()
                .zip(gradients)
                .for_each(|(partial, gradient)| partial.hand_on(builder, gradient, factor, lanes));
        })
    }

    fn begin_partial(&mut self, builder: &mut Builder, source: Var) -> Partial {
        let sized: Option<Var> = match builder.vars[source].ty {
            // The adjoint of an input is as long as it will ever be, and says how many scalars its table has.
            Type::Table(_) => Some(self.adjoint_of[source]),
            Type::Array(_) => Some(source),
            _ => None,
        };
        let len: Option<Atom> = sized.map(|sized| builder.emit(Type::INDEX, Op::Length, &[sized.into()]));
        let own: Var = new_adjoint(builder, source, len.unwrap_or(Atom::UNIT));
        Partial { source, adjoint: std::mem::replace(&mut self.adjoint_of[source], own), len }
    }
}

impl Partial {
    /// Adds `factor * gradient` to the adjoint.
    fn hand_on(&self, builder: &mut Builder, gradient: Atom, factor: Atom, lanes: Option<Width>) {
        let scale =
            |builder: &mut Builder, part: Atom| builder.emit(Type::FLOAT, Op::Scale(Guard::OnRetry), &[factor, part]);
        let Some(len) = self.len else {
            let amount: Atom = scale(builder, gradient);
            return builder.effect(Op::Accumulate, &[self.adjoint.into(), amount]);
        };
        let index: Var = builder.fresh(Type::INDEX);
        let body: Block = builder.block(|builder| {
            let element: Atom = builder.emit(Type::FLOAT, Op::Load, &[gradient, index.into()]);
            let amount: Atom = scale(builder, element);
            builder.effect(Op::AccumulateAt, &[self.adjoint.into(), index.into(), amount]);
        });
        builder.control(
            Op::For(Loop { lanes, ..Loop::default() }),
            &[len],
            vec![Block { formals: vec![index], ..body }],
        );
    }
}
