//! Writes nested blocks as a term, which the evaluator can run.
//!
//! ```text
//! before   |n| { for(n) |i| { push(i) }; if(c) { check(d) } { } }
//! after    |n| { let %1 = for(n, |i| { let %2 = push(i); () });
//!                let %3 = if c { let %4 = check(d); () } else { () }; () }
//! ```

use crate::{Atom, Block, Op, Statement, Term, TermId, Terms, Var};

impl Block {
    /// The lambda that the block stands for, in ANF1 with no `set`. The block's variables are those of `terms`.
    pub fn to_term(&self, terms: &mut Terms) -> TermId {
        let body: TermId = body(terms, self);
        terms.add(Term::Lambda(self.formals.clone(), body))
    }
}

fn body(terms: &mut Terms, block: &Block) -> TermId {
    let bindings: Vec<(Var, TermId)> =
        block.statements.iter().map(|statement| (statement.var, step(terms, statement))).collect();
    let result: TermId = atom(terms, block.result);
    if bindings.is_empty() { result } else { terms.add(Term::Let(bindings, result)) }
}

fn step(terms: &mut Terms, statement: &Statement) -> TermId {
    let mut operands: Vec<TermId> = statement.args.iter().map(|arg| atom(terms, *arg)).collect();
    let step: Term = match (statement.op, operands.as_slice(), statement.blocks.as_slice()) {
        (Op::If, &[condition], [if_true, if_false]) => Term::If(condition, body(terms, if_true), body(terms, if_false)),
        (Op::Closure, [], [block]) => return block.to_term(terms),
        (Op::Call, [function, args @ ..], []) => Term::Apply(*function, args.to_vec()),
        (op, _, blocks) => {
            operands.extend(blocks.iter().map(|block| block.to_term(terms)));
            return terms.apply(op, operands);
        }
    };
    terms.add(step)
}

fn atom(terms: &mut Terms, atom: Atom) -> TermId {
    terms.add(match atom {
        Atom::Var(var) => Term::Var(var),
        Atom::Literal(literal) => Term::Literal(literal),
    })
}
