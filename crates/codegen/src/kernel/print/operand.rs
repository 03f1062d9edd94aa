//! Types and operands, as one scalar or as the lanes of a vector.

use super::Printer;
use adjoin_ad::Spread;
use adjoin_ir::{Atom, Kind, Literal, Var};
use slotmap::Key;

/// What a variable is called in a printed kernel.
pub fn name(var: Var) -> String {
    format!("v{}", var.data().as_ffi() as u32)
}

/// The type of one scalar.
pub fn scalar_type(kind: Kind) -> &'static str {
    match kind {
        Kind::Unit => "()",
        Kind::Bool => "bool",
        Kind::Int(ty) => ty.name(),
        Kind::Float => "S",
    }
}

fn literal(value: Literal) -> String {
    match value {
        Literal::Unit => "()".to_owned(),
        Literal::Bool(truth) => truth.to_string(),
        Literal::Int(whole, ty) if whole < 0 => format!("({whole}_{})", ty.name()),
        Literal::Int(whole, ty) => format!("{whole}_{}", ty.name()),
        Literal::Float(bits) if f64::from_bits(bits).is_finite() => format!("S::constant({:?})", f64::from_bits(bits)),
        Literal::Float(bits) => format!("S::constant(f64::from_bits({bits}))"),
    }
}

impl Printer<'_> {
    pub fn vector(&self) -> &'static str {
        self.lanes.as_ref().map_or("S", |lanes| lanes.vector)
    }

    pub fn kind(&self, atom: Atom) -> Kind {
        atom.kind(self.vars)
    }

    pub fn spread(&self, atom: impl Into<Atom>) -> Spread {
        self.spreads.of_atom(atom.into())
    }

    pub fn differs(&self, atom: impl Into<Atom>) -> bool {
        self.spread(atom) != Spread::Uniform
    }

    /// The runtime's type that stands for a kind.
    pub fn marker(&self, kind: Kind) -> String {
        match kind {
            Kind::Float => "Floats".to_owned(),
            Kind::Int(ty) => format!("Ints<{}>", ty.name()),
            Kind::Bool | Kind::Unit => "Bools".to_owned(),
        }
    }

    /// The path of the functions on lanes of a kind.
    pub fn lanes_of(&self, kind: Kind) -> String {
        format!("<{} as Kind<{}>>", self.marker(kind), self.vector())
    }

    /// The type of a value, or of what a cell or an array holds.
    pub fn held_type(&self, var: Var) -> String {
        match (self.spread(var), self.kind(var.into())) {
            (Spread::Uniform, kind) => scalar_type(kind).to_owned(),
            (Spread::Affine(_), _) => "Stride".to_owned(),
            (Spread::Varying, Kind::Float) => self.vector().to_owned(),
            (Spread::Varying, Kind::Int(ty)) => format!("[{}; MOST_LANES]", ty.name()),
            (Spread::Varying, _) => format!("{}::Mask", self.vector()),
        }
    }

    /// The operand as a scalar. If it differs between lanes, that is its value in `lane`.
    pub fn one(&self, atom: Atom) -> String {
        match atom {
            Atom::Literal(value) => literal(value),
            Atom::Var(var) => self.in_lane(var, name(var)),
        }
    }

    /// The scalar of `lane` in a place that holds what `var` holds.
    pub fn in_lane(&self, var: Var, place: String) -> String {
        match self.spread(var) {
            Spread::Uniform => place,
            Spread::Affine(_) => format!("{place}.at(lane)"),
            Spread::Varying => format!("{}::lane(&{place}, lane)", self.lanes_of(self.kind(var.into()))),
        }
    }

    /// The operand with a value for each lane.
    pub fn many(&self, atom: Atom) -> String {
        match (atom, self.spread(atom)) {
            (Atom::Var(var), Spread::Varying) => name(var),
            (_, Spread::Uniform) if self.kind(atom) == Kind::Float => {
                format!("{}::splat({})", self.vector(), self.one(atom))
            }
            (_, Spread::Uniform) => format!("{}::splat({})", self.lanes_of(self.kind(atom)), self.one(atom)),
            _ => self.each_lane(self.kind(atom), &self.one(atom)),
        }
    }

    /// The operand in the form that `var` holds.
    pub fn like(&self, var: Var, atom: Atom) -> String {
        if self.differs(var) { self.many(atom) } else { self.one(atom) }
    }

    /// The operand in its own form.
    pub fn like_itself(&self, atom: Atom) -> String {
        atom.var().map_or_else(|| self.one(atom), name)
    }

    /// An index that is not varying, as a `Stride`.
    pub fn stride(&self, index: Atom) -> String {
        match index.var().filter(|&var| self.differs(var)) {
            Some(var) => name(var),
            None => format!("Stride::fixed({})", self.one(index)),
        }
    }

    /// Computes an expression in `lane` for every lane.
    pub fn each_lane(&self, kind: Kind, expression: &str) -> String {
        format!("{}::from_fn(#[inline(always)] |lane| {expression})", self.lanes_of(kind))
    }

    /// Computes an expression in `lane` only for the lanes that are on, as it may panic in the others.
    pub fn gather(&self, kind: Kind, expression: &str) -> String {
        format!("batch.gather::<{}>(#[inline(always)] |lane| {expression})", self.marker(kind))
    }

    /// A count or a length as one number: the greatest, if the lanes differ.
    pub fn most(&self, count: Atom) -> String {
        if self.differs(count) && self.is_across_lanes() {
            format!("batch.most(#[inline(always)] |lane| {})", self.one(count))
        } else {
            self.one(count)
        }
    }

    /// `[a, b]`
    pub fn indices(&self, indices: &[Atom]) -> String {
        format!("[{}]", indices.iter().map(|&index| self.one(index)).collect::<Vec<String>>().join(", "))
    }
}
