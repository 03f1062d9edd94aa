//! Reads boxed ANF2 as nested blocks.
//!
//! ```text
//! before   |x| { let two = 2.0; let yes = || { let y = mul(x, two); y }; let no = || x;
//!                let z = if c { yes() } else { no() }; z }
//! after    |x| { let %1 = box(0.0); if(c) { let y = mul(x, 2.0); put(%1, y) } { put(%1, x) }; let z = get(%1); z }
//! ```

use crate::anf2::called_thunk;
use crate::{Atom, Block, Op, Statement, Term, TermId, Terms, Type, Var};
use slotmap::SecondaryMap;

impl Block {
    /// The block that a lambda in boxed ANF2 stands for.
    ///
    /// A lambda whose one use is as a branch or a loop's body goes inside that statement, and any other is an
    /// [`Op::Closure`]. Literals and aliases become operands. The value of an `if` leaves through a new cell.
    ///
    /// # Panics
    /// If `lambda` is not a lambda in ANF2, or has a `set`.
    pub fn from_term(terms: &mut Terms, lambda: TermId) -> Self {
        let uses: SecondaryMap<Var, Uses> = count_uses(terms, lambda);
        Reader { terms, uses, aliases: SecondaryMap::new(), inlined: SecondaryMap::new() }.block(lambda)
    }
}

/// How often a function is named.
#[derive(Clone, Copy, Default, PartialEq)]
struct Uses {
    in_all: usize,
    as_block: usize,
}

fn count_uses(terms: &Terms, root: TermId) -> SecondaryMap<Var, Uses> {
    let mut uses: SecondaryMap<Var, Uses> = SecondaryMap::new();
    let mut count = |var: Option<Var>, counter: fn(&mut Uses) -> &mut usize| {
        if let Some(entry) = var.filter(|var| terms.vars[*var].ty == Type::Function).and_then(|var| uses.entry(var)) {
            *counter(entry.or_default()) += 1;
        }
    };
    terms.walk(root, |term| match term {
        Term::Var(var) => count(Some(*var), |uses| &mut uses.in_all),
        Term::If(_, if_true, if_false) => {
            for thunk in [if_true, if_false].into_iter().filter_map(|branch| called_thunk(terms, *branch)) {
                count(terms.var_at(thunk), |uses| &mut uses.as_block);
            }
        }
        Term::Apply(function, args) => {
            for body in args.iter().rev().take(terms.builtin_at(*function).map_or(0, block_operands)) {
                count(terms.var_at(*body), |uses| &mut uses.as_block);
            }
        }
        _ => {}
    });
    uses
}

/// How many of a builtin's last operands are functions that become blocks.
fn block_operands(op: Op) -> usize {
    if op == Op::Closure { 0 } else { op.block_count() }
}

struct Reader<'a> {
    terms: &'a mut Terms,
    uses: SecondaryMap<Var, Uses>,
    aliases: SecondaryMap<Var, Atom>,
    /// The lambdas that wait for their one use.
    inlined: SecondaryMap<Var, TermId>,
}

impl Reader<'_> {
    fn block(&mut self, lambda: TermId) -> Block {
        let Term::Lambda(formals, mut body) = self.terms[lambda].clone() else { panic!("a block is a lambda") };
        let mut statements: Vec<Statement> = Vec::new();
        while let Term::Let(bindings, rest) = self.terms[body].clone() {
            bindings.into_iter().for_each(|(var, step)| self.binding(var, step, &mut statements));
            body = rest;
        }
        let result: Atom = self.atom(body);
        Block { formals, statements, result: if self.type_of(result) == Type::UNIT { Atom::UNIT } else { result } }
    }

    fn binding(&mut self, var: Var, step: TermId, statements: &mut Vec<Statement>) {
        match self.terms[step].clone() {
            Term::Literal(_) | Term::Var(_) => {
                let atom: Atom = self.atom(step);
                self.aliases.insert(var, atom);
            }
            Term::Lambda(..) if self.uses.get(var) == Some(&Uses { in_all: 1, as_block: 1 }) => {
                self.inlined.insert(var, step);
            }
            Term::Lambda(..) => {
                statements.push(Statement { var, op: Op::Closure, args: Vec::new(), blocks: vec![self.block(step)] });
            }
            Term::Apply(function, args) => statements.push(self.application(var, function, args)),
            Term::If(condition, if_true, if_false) => {
                let thunks: [TermId; 2] = [if_true, if_false]
                    .map(|branch| called_thunk(self.terms, branch).expect("in ANF2 a branch calls a thunk"));
                self.conditional(var, condition, thunks, statements);
            }
            Term::Set(..) | Term::Let(..) => panic!("a block is made from boxed ANF2"),
        }
    }

    fn application(&mut self, var: Var, function: TermId, mut operands: Vec<TermId>) -> Statement {
        let op: Op = match self.atom(function).var().and_then(|name| self.terms.as_builtin(name)) {
            Some(Op::Closure) => Op::Copy,
            Some(op) => op,
            None => {
                operands.insert(0, function);
                Op::Call
            }
        };
        let bodies: Vec<TermId> = operands.split_off(operands.len().saturating_sub(block_operands(op)));
        let args: Vec<Atom> = operands.into_iter().map(|operand| self.atom(operand)).collect();
        let index: Option<Type> = args.first().filter(|_| matches!(op, Op::For(_))).map(|count| self.type_of(*count));
        let result: Type = if matches!(op, Op::While(_)) { Type::BOOL } else { Type::UNIT };
        let blocks: Vec<Block> = bodies.into_iter().map(|body| self.inner_block(body, index, result)).collect();
        Statement { var, op, args, blocks }
    }

    fn conditional(&mut self, var: Var, condition: TermId, thunks: [TermId; 2], statements: &mut Vec<Statement>) {
        let ty: Type = self.terms.vars[var].ty;
        let args: Vec<Atom> = vec![self.atom(condition)];
        let mut blocks: Vec<Block> = thunks.into_iter().map(|thunk| self.inner_block(thunk, None, ty)).collect();
        if ty == Type::UNIT {
            return statements.push(Statement { var, op: Op::If, args, blocks });
        }
        let cell: Statement = self.statement(Type::Cell(ty.kind()), Op::Box, vec![Atom::Literal(ty.kind().zero())]);
        for block in &mut blocks {
            let result: Atom = std::mem::replace(&mut block.result, Atom::UNIT);
            block.statements.push(self.statement(Type::UNIT, Op::Put, vec![cell.var.into(), result]));
        }
        let read: Statement = Statement { var, op: Op::Get, args: vec![cell.var.into()], blocks: Vec::new() };
        statements.extend([cell, Statement { blocks, ..self.statement(Type::UNIT, Op::If, args) }, read]);
    }

    /// The body of `function` if this is its one use, and otherwise a block that calls it.
    fn inner_block(&mut self, function: TermId, formal: Option<Type>, result: Type) -> Block {
        let mut block: Block = match self.terms.var_at(function).and_then(|name| self.inlined.remove(name)) {
            Some(lambda) => self.block(lambda),
            None => {
                let formals: Vec<Var> = formal.into_iter().map(|ty| self.terms.variable("", ty)).collect();
                let args: Vec<Atom> =
                    [self.atom(function)].into_iter().chain(formals.iter().map(|&var| var.into())).collect();
                let call: Statement = self.statement(result, Op::Call, args);
                Block { formals, result: call.var.into(), statements: vec![call] }
            }
        };
        if result == Type::UNIT {
            block.result = Atom::UNIT;
        }
        block
    }

    fn statement(&mut self, ty: Type, op: Op, args: Vec<Atom>) -> Statement {
        Statement { var: self.terms.variable("", ty), op, args, blocks: Vec::new() }
    }

    fn atom(&self, term: TermId) -> Atom {
        match self.terms[term] {
            Term::Literal(literal) => Atom::Literal(literal),
            Term::Var(var) => self.aliases.get(var).copied().unwrap_or(Atom::Var(var)),
            _ => panic!("in ANF2 an operand or a result is a name"),
        }
    }

    fn type_of(&self, atom: Atom) -> Type {
        atom.ty(&self.terms.vars)
    }
}
