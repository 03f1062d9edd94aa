//! Appends let-bindings to the blocks under construction.

mod inference;
mod scalar;

pub use scalar::{Holder, Operand, Scalar, Sort};

use super::Lowered;
use adjoin_ir::{Comparison, IntOp, IntType, Kind, Literal, Op, Term, TermId, Terms, Type, Var};
use adjoin_primitives::Primitive;
use inference::Hole;
use proc_macro2::Span;
use scalar::Class;
use std::collections::HashMap;

/// A block under construction.
#[derive(Default)]
struct Open {
    bindings: Vec<(Var, TermId)>,
    /// For the rest of a block after an exit: the condition of that exit, and the branch that took it.
    unless: Option<(Scalar, TermId)>,
}

/// The blocks that were open, and how long the outermost was.
pub struct Suspended(Vec<Open>, usize);

pub struct Emitter {
    pub terms: Terms,
    /// The expression that is being lowered, and that of each binding so far, if they are asked for.
    pub site: Span,
    pub sites: Option<Vec<(Var, Span)>>,
    open: Vec<Open>,
    /// The block of each variable.
    depths: HashMap<Var, usize>,
    parents: Vec<usize>,
    /// The integers whose width decides a result.
    bitwise: Vec<Sort>,
    holes: Vec<(Hole, Class)>,
    /// The variables and arrays that have been written, in order. Keys of the arena grow with age.
    writes: Vec<Var>,
}

impl Emitter {
    pub fn new() -> Self {
        let parents: Vec<usize> = (0..Class::FIXED).collect();
        Self {
            terms: Terms::default(),
            site: Span::call_site(),
            sites: None,
            open: vec![Open::default()],
            depths: HashMap::new(),
            parents,
            bitwise: Vec::new(),
            holes: Vec::new(),
            writes: Vec::new(),
        }
    }

    /// How many blocks enclose the current one.
    pub fn depth(&self) -> usize {
        self.open.len() - 1
    }

    /// The depth of the block that declares a variable.
    pub fn depth_of(&self, var: Var) -> usize {
        self.depths.get(&var).copied().unwrap_or(0)
    }

    /// Goes back to the outermost block, until [`Self::resume`].
    pub fn suspend(&mut self) -> Suspended {
        Suspended(self.open.split_off(1), self.open[0].bindings.len())
    }

    pub fn resume(&mut self, Suspended(inner, len): Suspended, keeps: bool) {
        self.open.truncate(1);
        if !keeps {
            self.open[0].bindings.truncate(len);
        }
        self.open.extend(inner);
    }

    pub fn variable(&mut self, name: &str, holder: fn(Kind) -> Type, sort: Sort) -> Holder {
        let var: Var = self.terms.variable(name, holder(if sort == Sort::Bool { Kind::Bool } else { Kind::Float }));
        if let Sort::Int(class) = sort {
            self.holes.push((Hole::Variable(var, holder), class));
        }
        Holder { var, sort }
    }

    fn term(&mut self, scalar: Scalar) -> TermId {
        let term: TermId = self.terms.add(match scalar.operand {
            Operand::Var(var) => Term::Var(var),
            Operand::Whole(value) => Term::Literal(Literal::Bool(value != 0)),
            Operand::Float(value) => Term::Literal(Literal::float(value)),
        });
        match (scalar.operand, scalar.sort) {
            (Operand::Whole(value), Sort::Int(class)) => self.holes.push((Hole::Literal(term, value), class)),
            (Operand::Float(_), Sort::Float(class)) => self.holes.push((Hole::Rounding(term), class)),
            _ => {}
        }
        term
    }

    fn application(&mut self, op: Op, args: &[Scalar], body: Option<TermId>) -> TermId {
        let args: Vec<TermId> = args.iter().map(|&arg| self.term(arg)).chain(body).collect();
        self.terms.apply(op, args)
    }

    fn bind(&mut self, depth: usize, holder: fn(Kind) -> Type, sort: Sort, step: TermId) -> Holder {
        let named: Holder = self.variable("", holder, sort);
        self.append(depth, named.var, step);
        self.depths.insert(named.var, depth);
        named
    }

    fn append(&mut self, depth: usize, var: Var, step: TermId) {
        self.sites.iter_mut().for_each(|sites| sites.push((var, self.site)));
        self.open[depth].bindings.push((var, step));
    }

    fn run(&mut self, step: TermId) {
        let (var, depth): (Var, usize) = (self.terms.variable("", Type::UNIT), self.depth());
        self.append(depth, var, step);
    }

    pub fn apply(&mut self, op: Op, args: &[Scalar], sort: Sort) -> Scalar {
        let step: TermId = self.application(op, args, None);
        self.bind(self.depth(), Type::Value, sort, step).name()
    }

    pub fn effect(&mut self, op: Op, args: &[Scalar]) {
        let targets = args.iter().take(op.written_operands());
        self.writes.extend(targets.filter_map(|target| target.var()));
        let step: TermId = self.application(op, args, None);
        self.run(step);
    }

    /// A new assignable variable, in the enclosing block at `depth`.
    pub fn cell(&mut self, depth: usize, initial: Scalar) -> Holder {
        let step: TermId = self.term(initial);
        self.bind(depth, Type::Value, initial.sort, step)
    }

    pub fn get(&mut self, cell: Holder) -> Scalar {
        self.cell(self.depth(), cell.name()).name()
    }

    pub fn set(&mut self, cell: Holder, value: Scalar) -> Lowered<()> {
        self.unify(cell.sort, value.sort)?;
        self.writes.push(cell.var);
        let value: TermId = self.term(value);
        let step: TermId = self.terms.add(Term::Set(cell.var, value));
        self.run(step);
        Ok(())
    }

    /// Marks the present, for [`Self::has_written_older`].
    pub fn mark(&mut self) -> (Var, usize) {
        (self.terms.variable("", Type::UNIT), self.writes.len())
    }

    /// Whether anything that was there at the mark has been written since.
    pub fn has_written_older(&self, (newest, writes): (Var, usize)) -> bool {
        self.writes[writes..].iter().any(|&written| written < newest)
    }

    /// A new array, in the enclosing block at `depth`.
    pub fn array(&mut self, depth: usize, sort: Sort, len: Scalar) -> Holder {
        let step: TermId = self.application(Op::Allocate, &[len], None);
        self.bind(depth, Type::Array, sort, step)
    }

    /// The result has the sort of the first operand.
    pub fn float(&mut self, primitive: Primitive, args: &[Scalar]) -> Scalar {
        use Primitive::{Abs, Clamp, Copysign, Max, Min, Neg};
        match primitive {
            Abs | Clamp | Copysign | Max | Min | Neg => self.apply(Op::Float(primitive), args, args[0].sort),
            _ => self.rounded(Op::Float(primitive), args, args[0].sort),
        }
    }

    fn rounded(&mut self, op: Op, args: &[Scalar], sort: Sort) -> Scalar {
        let step: TermId = self.application(op, args, None);
        self.holes.extend(sort.class().map(|class| (Hole::Rounding(step), class)));
        self.bind(self.depth(), Type::Value, sort, step).name()
    }

    pub fn int(&mut self, op: IntOp, left: Scalar, right: Scalar) -> Scalar {
        self.int_at(self.depth(), op, left, right)
    }

    pub fn int_at(&mut self, depth: usize, op: IntOp, left: Scalar, right: Scalar) -> Scalar {
        match (op, left.known(), right.known()) {
            (IntOp::And | IntOp::Or, Some(known), _) if left.sort == Sort::Bool => {
                return if (known == 1) == (op == IntOp::And) { right } else { left };
            }
            // Lengths of arrays must be known here. These operations give the same result in any type that holds it.
            (
                IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::Div | IntOp::Rem | IntOp::Min | IntOp::Max | IntOp::Pow,
                Some(a),
                Some(b),
            )
            | (IntOp::Shl, Some(a @ 1), Some(b @ 0..=6))
                if [a, b].iter().all(|&operand| i64::try_from(operand).is_ok())
                    && let Some(Literal::Int(value, _)) =
                        Op::Int(op).fold(&[a, b].map(|n| Literal::Int(n, IntType::I64))) =>
            {
                return left.like(value);
            }
            (IntOp::Shl, Some(1), Some(0..=30)) => {}
            (IntOp::Shl, ..) => self.bitwise.push(left.sort),
            _ => {}
        }
        let step: TermId = self.application(Op::Int(op), &[left, right], None);
        self.bind(depth, Type::Value, left.sort, step).name()
    }

    pub fn not(&mut self, value: Scalar) -> Scalar {
        match (value.sort, value.known()) {
            (Sort::Bool, Some(known)) => return Scalar::bool(known == 0),
            (Sort::Int(_), _) => self.bitwise.push(value.sort),
            _ => {}
        }
        self.apply(Op::Int(IntOp::Not), &[value], value.sort)
    }

    pub fn compare(&mut self, comparison: Comparison, left: Scalar, right: Scalar) -> Scalar {
        match (comparison, left.known().zip(right.known())) {
            (Comparison::Less, Some((left, right))) => Scalar::bool(left < right),
            (Comparison::LessEqual, Some((left, right))) => Scalar::bool(left <= right),
            (Comparison::Equal, Some((left, right))) => Scalar::bool(left == right),
            _ => self.apply(Op::Compare(comparison), &[left, right], Sort::Bool),
        }
    }

    pub fn select(&mut self, condition: Scalar, if_true: Scalar, if_false: Scalar) -> Scalar {
        match condition.known() {
            Some(known) => {
                if known == 1 {
                    if_true
                } else {
                    if_false
                }
            }
            None => self.apply(Op::Select, &[condition, if_true, if_false], if_true.sort),
        }
    }

    /// Fails the kernel unless the comparison holds.
    pub fn require(&mut self, comparison: Comparison, left: Scalar, right: Scalar) {
        let holds: Scalar = self.compare(comparison, left, right);
        self.effect(Op::Check, &[holds]);
    }

    pub fn cast(&mut self, value: Scalar, sort: Sort) -> Scalar {
        let Sort::Int(class) = sort else {
            return self.rounded(if value.sort.is_float() { Op::Copy } else { Op::Cast(Kind::Float) }, &[value], sort);
        };
        if let (Some(known @ 0..=0xffff), Sort::INDEX) = (value.known(), sort) {
            return Scalar::index(known as usize);
        }
        let (function, operand): (TermId, TermId) = (self.terms.add(Term::Literal(Literal::Unit)), self.term(value));
        self.holes.push((Hole::Cast(function), class));
        let step: TermId = self.terms.add(Term::Apply(function, vec![operand]));
        self.bind(self.depth(), Type::Value, sort, step).name()
    }

    /// Starts a block inside the current one.
    pub fn begin(&mut self) {
        self.open.push(Open::default());
    }

    /// Runs `exit` if `condition` holds, and otherwise all that is emitted until [`Self::rejoin`].
    pub fn begin_unless(&mut self, condition: Scalar, exit: Option<TermId>) {
        let exit: TermId = exit.unwrap_or_else(|| self.terms.add(Term::Literal(Literal::Unit)));
        self.open.push(Open { bindings: Vec::new(), unless: Some((condition, exit)) });
    }

    /// Ends the blocks that [`Self::begin_unless`] started, back to `depth`.
    pub fn rejoin(&mut self, depth: usize) {
        while self.depth() > depth {
            let unless: Option<(Scalar, TermId)> = self.open[self.depth()].unless;
            let rest: TermId = self.end(None);
            if let Some((condition, exit)) = unless {
                self.branch(condition, exit, rest);
            }
        }
    }

    /// Ends the current block.
    pub fn end(&mut self, result: Option<Scalar>) -> TermId {
        let result: TermId = match result {
            Some(result) => self.term(result),
            None => self.terms.add(Term::Literal(Literal::Unit)),
        };
        let block: Open = self.open.pop().expect("every block that ends was begun");
        self.terms.add(Term::Let(block.bindings, result))
    }

    pub fn branch(&mut self, condition: Scalar, if_true: TermId, if_false: TermId) {
        let condition: TermId = self.term(condition);
        let step: TermId = self.terms.add(Term::If(condition, if_true, if_false));
        self.run(step);
    }

    /// `let name = cell; body`
    pub fn preceded(&mut self, name: Holder, cell: Holder, body: TermId) -> TermId {
        let current: TermId = self.term(cell.name());
        self.terms.add(Term::Let(vec![(name.var, current)], body))
    }

    pub fn repeat(&mut self, op: Op, args: &[Scalar], formals: Vec<Var>, body: TermId) {
        let body: TermId = self.terms.add(Term::Lambda(formals, body));
        let step: TermId = self.application(op, args, Some(body));
        self.run(step);
    }
}
