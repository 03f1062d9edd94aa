//! Makes an inner loop that starts at the lanes' own index count from its end, which they share. They then visit the
//! same element at the same time, and nothing has to be gathered.
//!
//! ```text
//! for k in 0..n - i { x[i + k] }      for k in (0..n - i).rev() { x[n - 1 - k] }
//! ```

use crate::linear::{Indices, Linear};
use adjoin_ir::{Atom, Block, Builder, Comparison, IntOp, Kind, Loop, Op, Statement, Type, Var, Vars};
use std::collections::HashMap;

pub fn align_ends(vars: &mut Vars, body: &mut Block) {
    if !body.any(&|statement| matches!(statement.op, Op::For(_))) {
        return;
    }
    let indices: Indices = Indices::with_inner_terms(body);
    let mut definitions: HashMap<Var, (Op, Vec<Atom>)> = HashMap::new();
    body.walk(&mut |statement| _ = definitions.insert(statement.var, (statement.op, statement.args.clone())));
    Aligner { indices, definitions }.block(vars, body);
}

struct Aligner {
    indices: Indices,
    definitions: HashMap<Var, (Op, Vec<Atom>)>,
}

impl Aligner {
    fn block(&self, vars: &mut Vars, block: &mut Block) {
        for statement in block.statements.iter_mut().filter(|statement| statement.op != Op::Serial) {
            if !self.align(vars, statement) {
                statement.blocks.iter_mut().for_each(|inner| self.block(vars, inner));
            }
        }
    }

    fn definition(&self, atom: Atom) -> Option<(Op, &[Atom])> {
        self.definitions.get(&atom.var()?).map(|(op, args)| (*op, args.as_slice()))
    }

    /// The form of a count, where it is not zero.
    fn count(&self, count: Atom) -> Option<Linear> {
        match self.definition(count) {
            Some((Op::Select, &[condition, len, none]))
                if none == Atom::index(0)
                    && matches!(
                        self.definition(condition),
                        Some((Op::Compare(Comparison::Less | Comparison::LessEqual), _))
                    ) =>
            {
                self.count(len)
            }
            Some((Op::Int(IntOp::SaturatingSub), &[len, skipped])) => {
                Some(self.indices.form(len)?.plus(-1, &self.indices.form(skipped)?))
            }
            _ => self.indices.form(count),
        }
    }

    fn align(&self, vars: &mut Vars, repetition: &mut Statement) -> bool {
        let Op::For(how @ Loop { backwards: false, .. }) = repetition.op else { return false };
        let Some(count) = self.count(repetition.args[0]).filter(|count| count.stride != 0) else { return false };
        let (body, mut builder): (&mut Block, Builder) = (&mut repetition.blocks[0], Builder::new(vars));
        let (old, new): (Var, Var) = (body.formals[0], builder.fresh(Type::INDEX));
        let mirrored: Linear = count.plus(-1, &Linear { terms: [(new, 1)].into(), constant: 1, stride: 0 });
        if !self.share(&mut builder, body, old, &mirrored) {
            return false;
        }
        let last: Atom = builder.int(IntOp::WrappingSub, &[repetition.args[0], Atom::index(1)]);
        let args: Vec<Atom> = vec![last, new.into()];
        builder.statements.push(Statement { var: old, op: Op::Int(IntOp::WrappingSub), args, blocks: Vec::new() });
        body.statements.splice(..0, builder.statements);
        (body.formals[0], repetition.op) = (new, Op::For(Loop { backwards: true, ..how }));
        true
    }

    /// Rewrites each index that is the same in all lanes once `counter` is `mirrored`, and says whether there is any.
    fn share(&self, builder: &mut Builder, block: &mut Block, counter: Var, mirrored: &Linear) -> bool {
        let mut has_shared: bool = false;
        for mut statement in std::mem::take(&mut block.statements) {
            for inner in &mut statement.blocks {
                has_shared |= self.share(builder, inner, counter, mirrored);
            }
            let is_index: bool = builder.vars[statement.var].ty == Type::Value(Kind::INDEX);
            if let Some(mut form) = self.indices.form(statement.var.into()).filter(|_| is_index)
                && let Some(factor) = form.terms.remove(&counter)
                && let shared @ Linear { stride: 0, .. } = form.plus(factor, mirrored)
            {
                let computed: Block =
                    builder.block(|builder| statement.args = vec![shared.at(builder, Atom::index(0))]);
                block.statements.extend(computed.statements);
                (statement.op, has_shared) = (Op::Copy, true);
            }
            block.statements.push(statement);
        }
        has_shared
    }
}
