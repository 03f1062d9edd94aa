//! Statements that all the lanes of a batch run at once.

use super::{Printer, name};
use adjoin_ad::{RowCopy, Spread};
use adjoin_ir::{Atom, Comparison, IntOp, Kind, Op, Statement, Type, Var};

impl Printer<'_> {
    pub fn across_lanes(&mut self, statement: &Statement) {
        let (var, args): (Var, &[Atom]) = (statement.var, &statement.args);
        let is_shared: bool = !args.iter().any(|&arg| self.differs(arg));
        match statement.op {
            Op::Box => {
                self.note_level(var);
                line!(self, "let mut {}: {} = {};", name(var), self.held_type(var), self.like(var, args[0]));
            }
            Op::Put | Op::Store | Op::Accumulate | Op::AccumulateAt if self.spreads.is_private(statement.target()) => {
                if is_shared {
                    self.in_one_lane(statement)
                } else {
                    self.write_private(statement)
                }
            }
            Op::Accumulate => {
                let sum: String = format!("{}_lanes", name(statement.target()));
                line!(self, "{sum} = batch.blend::<Floats>({}, {sum});", self.plus(&sum, args[1], Self::many));
            }
            Op::Store | Op::AccumulateAt => self.write_shared(statement),
            Op::Check if !is_shared => self.check(args[0]),
            Op::Length if args.len() > 1 && !is_shared && !self.differs(var) => {
                let common: String = format!("batch.common(#[inline(always)] |lane| {})?", self.scalar(statement));
                line!(self, "let {}: usize = {common};", name(var));
            }
            _ => match self.spread(var) {
                Spread::Uniform => self.in_one_lane(statement),
                Spread::Affine(_) => line!(self, "let {}: Stride = {};", name(var), self.affine(statement)),
                Spread::Varying => {
                    line!(self, "let {}: {} = {};", name(var), self.held_type(var), self.varying(statement))
                }
            },
        }
    }

    pub fn note_level(&mut self, var: Var) {
        if let Some(lanes) = &self.lanes {
            self.levels.insert(var, lanes.masks);
        }
    }

    /// Prints a loop that copies a row for each lane as one call, and says whether the statement is one.
    pub fn row_copy(&mut self, statement: &Statement) -> bool {
        let Some(RowCopy { table, first, array }) = RowCopy::of(statement, self.vars) else { return false };
        let is_fit: bool = self.is_across_lanes()
            && !self.differs(statement.args[0])
            && first.iter().any(|&index| self.differs(index))
            && self.is_unmasked(array);
        if is_fit {
            let (first, count): (String, String) = (self.indices(&first), self.one(statement.args[0]));
            line!(
                self,
                "{}.copy_rows(batch, #[inline(always)] |lane| {first}, &mut {}[..{count}]);",
                name(table),
                name(array)
            );
        }
        is_fit
    }

    /// Whether the lanes that are off were off already where the variable was defined, so that they never read it.
    fn is_unmasked(&self, var: Var) -> bool {
        self.spreads.is_private(var) && self.levels.get(var) == self.lanes.as_ref().map(|lanes| &lanes.masks)
    }

    fn check(&mut self, condition: Atom) {
        match condition.var().and_then(|var| self.definitions.get(var)) {
            Some((Op::Compare(Comparison::Less), sides))
                if matches!(self.spread(sides[0]), Spread::Affine(_)) && !self.differs(sides[1]) =>
            {
                line!(self, "batch.check_below({}, {})?;", self.stride(sides[0]), self.one(sides[1]));
            }
            _ => line!(self, "batch.check({})?;", self.many(condition)),
        }
    }

    /// Writes to a cell or an array of which each lane has its own.
    fn write_private(&mut self, statement: &Statement) {
        let (target, value): (Var, Atom) = (statement.target(), statement.args[statement.args.len() - 1]);
        if statement.args.len() == 3 && self.differs(statement.args[1]) {
            return self.in_turn(false, |this| this.in_one_lane(statement));
        }
        let place: String = self.place(statement);
        let is_sum: bool = matches!(statement.op, Op::Accumulate | Op::AccumulateAt);
        let new: String = if is_sum { self.plus(&place, value, Self::many) } else { self.many(value) };
        if self.is_unmasked(target) {
            line!(self, "{place} = {new};");
        } else {
            line!(self, "{place} = batch.blend::<{}>({new}, {place});", self.marker(self.kind(value)));
        }
    }

    /// Writes to an array from outside the loop.
    fn write_shared(&mut self, statement: &Statement) {
        let (array, index, value): (String, Atom, Atom) =
            (self.padded(statement.target()), statement.args[1], statement.args[2]);
        let update = |new: String| {
            let at: String = self.stride(index);
            format!("{{ let old = batch.load(&{array}, {at}); batch.replace(&mut {array}, {at}, old, {new}); }}")
        };
        let text: String = match (statement.op, self.spread(index)) {
            (Op::AccumulateAt, Spread::Uniform) => {
                let place: String = self.place(statement);
                format!("{place} = {place} + batch.terms({}).sum();", self.many(value))
            }
            (Op::AccumulateAt, Spread::Affine(Some(1))) => update(self.plus("old", value, Self::many)),
            (Op::AccumulateAt, Spread::Affine(_)) => {
                format!("batch.add_at(&mut {array}, {}, {});", self.stride(index), self.many(value))
            }
            (Op::AccumulateAt, Spread::Varying) => {
                format!(
                    "batch.scatter(&mut {array}, #[inline(always)] |lane| {}, {});",
                    self.one(index),
                    self.many(value)
                )
            }
            (_, Spread::Affine(Some(1))) if self.kind(value) == Kind::Float => update(self.many(value)),
            _ => return self.in_turn(false, |this| this.in_one_lane(statement)),
        };
        line!(self, "{text}");
    }

    fn affine(&self, statement: &Statement) -> String {
        let args: &[Atom] = &statement.args;
        let last: String = self.stride(args[args.len() - 1]);
        match statement.op {
            Op::Int(IntOp::Add | IntOp::WrappingAdd) => format!("{}.add({last})", self.stride(args[0])),
            Op::Int(IntOp::Sub | IntOp::WrappingSub) => format!("{}.sub({last})", self.stride(args[0])),
            Op::Int(_) => format!("{}.mul({last})", self.stride(args[0])),
            Op::Position => {
                format!("Stride::fixed({}).add({last})", self.position(statement.target(), &self.row(&args[1..])))
            }
            _ => last,
        }
    }

    /// The indices of the first element of the row that these fall in.
    fn row(&self, indices: &[Atom]) -> String {
        self.indices(&[&indices[..indices.len() - 1], &[Atom::index(0)]].concat())
    }

    fn varying(&self, statement: &Statement) -> String {
        let (args, kind): (&[Atom], Kind) = (&statement.args, self.kind(statement.var.into()));
        let operands: Kind = self.kind(args[0]);
        let are_strides: bool = args.iter().all(|&arg| self.spread(arg) != Spread::Varying) && operands == Kind::INDEX;
        match statement.op {
            Op::Copy | Op::Get => self.many(args[0]),
            Op::Load => self.load(statement),
            Op::Length | Op::Position | Op::Opaque(_) => self.gather(kind, &self.scalar(statement)),
            Op::Select if !self.differs(args[0]) => {
                format!("if {} {{ {} }} else {{ {} }}", self.one(args[0]), self.many(args[1]), self.many(args[2]))
            }
            Op::Select => {
                let [condition, chosen, otherwise]: [String; 3] = [0, 1, 2].map(|at| self.many(args[at]));
                format!("{}::select({condition}, {chosen}, {otherwise})", self.lanes_of(kind))
            }
            Op::Int(op) => self.varying_integer(op, args),
            Op::Cast(Kind::Float) if are_strides => format!("{}.to_float::<{}>()", self.stride(args[0]), self.vector()),
            Op::Compare(comparison) if are_strides => {
                let test: &str = ["is_lt", "is_le", "is_eq"][comparison as usize];
                format!(
                    "{}.compare::<{}>({}, Ordering::{test})",
                    self.stride(args[0]),
                    self.vector(),
                    self.stride(args[1])
                )
            }
            Op::Cast(_) => self.each_lane(kind, &self.scalar(statement)),
            Op::Compare(_) if operands != Kind::Float => self.each_lane(kind, &self.scalar(statement)),
            _ => self.on_floats(statement, Self::many),
        }
    }

    /// The lanes that are off hold anything, so an operation on all of them must not panic.
    fn varying_integer(&self, op: IntOp, args: &[Atom]) -> String {
        let kind: Kind = self.kind(args[0]);
        let is_safe_literal: bool = args[args.len() - 1].int().is_some_and(|value| value > 0);
        let total: IntOp = match op {
            IntOp::Not if kind == Kind::Bool => return format!("!{}", self.many(args[0])),
            IntOp::And if kind == Kind::Bool => return format!("{} & {}", self.many(args[0]), self.many(args[1])),
            IntOp::Or if kind == Kind::Bool => return format!("{} | {}", self.many(args[0]), self.many(args[1])),
            IntOp::Add => IntOp::WrappingAdd,
            IntOp::Sub => IntOp::WrappingSub,
            IntOp::Mul => IntOp::WrappingMul,
            IntOp::Div | IntOp::Rem | IntOp::Shl | IntOp::Shr | IntOp::RemEuclid | IntOp::DivCeil
                if is_safe_literal =>
            {
                op
            }
            IntOp::Div | IntOp::Rem | IntOp::Shl | IntOp::Shr | IntOp::RemEuclid | IntOp::DivCeil | IntOp::Pow => {
                return self.gather(kind, &self.integer(op, args));
            }
            _ => op,
        };
        self.each_lane(kind, &self.integer(total, args))
    }

    fn load(&self, statement: &Statement) -> String {
        let (source, indices): (Var, &[Atom]) = (statement.target(), &statement.args[1..]);
        let (last, rows): (Atom, &[Atom]) = (indices[indices.len() - 1], &indices[..indices.len() - 1]);
        let is_run: bool = matches!(self.spread(last), Spread::Affine(_)) && !rows.iter().any(|&row| self.differs(row));
        match self.vars[source].ty {
            Type::Table(Kind::Float) if is_run => {
                format!("{}.along(batch, {}, {})", name(source), self.row(indices), self.stride(last))
            }
            Type::Array(_) if !self.differs(last) => self.place(statement),
            Type::Array(Kind::Float) if is_run && !self.differs(source) => {
                format!("batch.load(&{}, {})", self.padded(source), self.stride(last))
            }
            ty => self.gather(ty.kind(), &self.scalar(statement)),
        }
    }
}
