//! Indices as linear functions of a loop's counter.

use adjoin_ir::{Atom, Block, Builder, IntOp, IntType, Op, Statement, Var};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// `stride * counter + Σ factor * variable + constant`, where the variables come from outside the loop.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Linear {
    pub stride: i64,
    pub terms: BTreeMap<Var, i64>,
    pub constant: i64,
}

impl Linear {
    /// `self + factor * other`, modulo 2⁶⁴ as indices are.
    pub fn plus(mut self, factor: i64, other: &Self) -> Self {
        let add = |own: &mut i64, added: i64| *own = own.wrapping_add(factor.wrapping_mul(added));
        add(&mut self.stride, other.stride);
        add(&mut self.constant, other.constant);
        other.terms.iter().for_each(|(&var, &added)| add(self.terms.entry(var).or_default(), added));
        self.terms.retain(|_, factor| *factor != 0);
        self
    }

    /// How many iterations after `other` it reaches the same element, if both move by one and that is a constant.
    pub fn iterations_after(&self, other: &Self) -> Option<i64> {
        let is_parallel: bool = self.stride.abs() == 1 && (self.stride, &self.terms) == (other.stride, &other.terms);
        is_parallel.then(|| other.constant.wrapping_sub(self.constant).wrapping_mul(self.stride))
    }

    /// Emits its value at a given counter.
    pub fn at(&self, builder: &mut Builder, counter: Atom) -> Atom {
        let terms = self.terms.iter().map(|(&var, &factor)| (var.into(), factor)).chain([(counter, self.stride)]);
        let terms = terms.filter(|&(_, factor): &(Atom, i64)| factor != 0);
        terms.fold(Atom::index(self.constant as usize), |sum, (term, factor)| {
            let product: Atom = builder.int(IntOp::WrappingMul, &[term, Atom::index(factor as usize)]);
            builder.int(IntOp::WrappingAdd, &[sum, product])
        })
    }
}

/// What is known of the indices in the body of one counted loop.
pub struct Indices {
    inner: BTreeSet<Var>,
    forms: HashMap<Var, Linear>,
    /// Whether a form may have terms that change from one iteration to the next.
    has_inner_terms: bool,
}

impl Indices {
    pub fn of(body: &Block) -> Self {
        Self::new(body, false)
    }

    /// Forms in which whatever is not linear in the counter stands as a term of its own.
    pub fn with_inner_terms(body: &Block) -> Self {
        Self::new(body, true)
    }

    fn new(body: &Block, has_inner_terms: bool) -> Self {
        let counter: Var = body.formals[0];
        let forms: HashMap<Var, Linear> = HashMap::from([(counter, Linear { stride: 1, ..Linear::default() })]);
        let mut indices = Self { inner: BTreeSet::from([counter]), forms, has_inner_terms };
        body.walk(&mut |statement| {
            indices.inner.insert(statement.var);
            indices.inner.extend(statement.blocks.iter().flat_map(|block| &block.formals));
            if let Some(form) = indices.derive(statement) {
                indices.forms.insert(statement.var, form);
            }
        });
        indices
    }

    pub fn is_inner(&self, var: Var) -> bool {
        self.inner.contains(&var)
    }

    /// The form of an index.
    pub fn form(&self, index: Atom) -> Option<Linear> {
        match index {
            Atom::Var(var) if let Some(form) = self.forms.get(&var) => Some(form.clone()),
            Atom::Var(var) if self.is_inner(var) && !self.has_inner_terms => None,
            Atom::Var(var) => Some(Linear { terms: BTreeMap::from([(var, 1)]), ..Linear::default() }),
            literal => Some(Linear { constant: IntType::I64.wrap(literal.int()?) as i64, ..Linear::default() }),
        }
    }

    fn derive(&self, statement: &Statement) -> Option<Linear> {
        let (Op::Int(op), &[left, right]) = (statement.op, &statement.args[..]) else { return None };
        let (left_form, right_form): (Linear, Linear) = (self.form(left)?, self.form(right)?);
        match op {
            IntOp::Add | IntOp::WrappingAdd => Some(left_form.plus(1, &right_form)),
            IntOp::Sub | IntOp::WrappingSub => Some(left_form.plus(-1, &right_form)),
            IntOp::Mul | IntOp::WrappingMul if right.int().is_some() => {
                Some(Linear::default().plus(right_form.constant, &left_form))
            }
            IntOp::Mul | IntOp::WrappingMul if left.int().is_some() => {
                Some(Linear::default().plus(left_form.constant, &right_form))
            }
            _ => None,
        }
    }
}
