//! Statements on scalars: outside lanes, on what all lanes share, or in the one lane called `lane`.

use super::{Printer, name, scalar_type};
use adjoin_ir::{Atom, Comparison, Guard, IntOp, Kind, Op, Statement, Type, Var};
use adjoin_primitives::Primitive;

impl Printer<'_> {
    pub fn in_one_lane(&mut self, statement: &Statement) {
        let (var, args): (Var, &[Atom]) = (statement.var, &statement.args);
        match statement.op {
            Op::Check => line!(self, "check({})?;", self.one(args[0])),
            Op::Box => line!(self, "let mut {}: {} = {};", name(var), self.held_type(var), self.one(args[0])),
            Op::Put | Op::Store => self.assign(statement, &self.one(args[args.len() - 1])),
            Op::Accumulate | Op::AccumulateAt => {
                let old: String = self.in_lane(statement.target(), self.place(statement));
                self.assign(statement, &self.plus(&old, args[args.len() - 1], Self::one));
            }
            _ => line!(self, "let {}: {} = {};", name(var), self.held_type(var), self.scalar(statement)),
        }
    }

    /// The cell or the element that a statement reads or writes.
    pub fn place(&self, statement: &Statement) -> String {
        match statement.op {
            Op::Get | Op::Put | Op::Accumulate => name(statement.target()),
            _ => format!("{}[{}]", name(statement.target()), self.one(statement.args[1])),
        }
    }

    fn assign(&mut self, statement: &Statement, value: &str) {
        let (target, place): (Var, String) = (statement.target(), self.place(statement));
        if self.differs(target) {
            let lanes: String = self.lanes_of(self.kind(target.into()));
            line!(self, "{{ let new = {value}; {lanes}::set_lane(&mut {place}, lane, new); }}");
        } else {
            line!(self, "{place} = {value};");
        }
    }

    /// The value of a statement that has no effect.
    pub fn scalar(&self, statement: &Statement) -> String {
        let args: &[Atom] = &statement.args;
        if let Op::Opaque(at) = statement.op {
            return self.primitive(self.formals.primitives[at as usize], args);
        }
        let first: String = self.one(args[0]);
        let is_float: bool = self.kind(args[0]) == Kind::Float;
        match statement.op {
            Op::Copy | Op::Get => first,
            Op::Load | Op::Length | Op::Position => self.read(statement),
            Op::Vanishes => format!("{}.vanishes()", self.like_itself(args[0])),
            Op::AndHasVectors => format!("N::WIDTH > 1 && {first}"),
            Op::Int(op) => self.integer(op, args),
            Op::Compare(comparison) if !is_float => {
                format!("{first} {} {}", comparison.sign(), self.one(args[1]))
            }
            Op::Cast(Kind::Float) if is_float => first,
            Op::Cast(Kind::Float) => format!("S::constant({first} as f64)"),
            Op::Cast(kind) if is_float => format!("{first}.primal() as {}", scalar_type(kind)),
            Op::Cast(kind) => format!("{first} as {}", scalar_type(kind)),
            Op::Select => format!("if {first} {{ {} }} else {{ {} }}", self.one(args[1]), self.one(args[2])),
            _ => self.on_floats(statement, Self::one),
        }
    }

    /// A call of the twin of a user's primitive, which for plain floats is the primitive itself.
    fn primitive(&self, number: u64, args: &[Atom]) -> String {
        let argument = |&arg: &Atom| match self.kind(arg) {
            Kind::Float => format!("Active::from_scalar({}), ", self.one(arg)),
            _ => format!("{}, ", self.one(arg)),
        };
        let arguments: String = args.iter().map(argument).collect();
        format!("<bridge::Id<{number}> as bridge::Names<_>>::Companion::twin::<S>({arguments}).scalar()")
    }

    /// An operation that reads the same on a scalar and on a vector. `print` prints an operand.
    pub fn on_floats(&self, statement: &Statement, print: fn(&Self, Atom) -> String) -> String {
        let args: &[Atom] = &statement.args;
        let rest = || args[1..].iter().map(|&arg| print(self, arg)).collect::<Vec<String>>().join(", ");
        let method = |name: &str| format!("{}.{name}({})", print(self, args[0]), rest());
        let operator = |sign: char| format!("{} {sign} {}", print(self, args[0]), rest());
        match statement.op {
            Op::Float(Primitive::Add) => {
                let addend: usize = usize::from(self.product(args[0]).is_none() || self.product(args[1]).is_some());
                self.plus(&print(self, args[1 - addend]), args[addend], print)
            }
            Op::Float(Primitive::Sub) => operator('-'),
            Op::Float(Primitive::Mul) => operator('*'),
            Op::Float(Primitive::Div) if !self.formals.forward.contains(&statement.var) => {
                format!("slope_quotient::<_, GUARDED>({}, {})", print(self, args[0]), rest())
            }
            Op::Float(Primitive::Div) => operator('/'),
            Op::Float(Primitive::Rem) => operator('%'),
            Op::Float(Primitive::Neg) => format!("-{}", print(self, args[0])),
            Op::Float(primitive) => method(primitive.name()),
            Op::Scale(Guard::Always) => method(Primitive::TimesOrZero.name()),
            Op::Scale(Guard::OnRetry) => format!("scale::<_, GUARDED>({}, {})", print(self, args[0]), rest()),
            Op::Compare(Comparison::Less) => method("less"),
            Op::Compare(Comparison::LessEqual) => method("less_equal"),
            Op::Compare(Comparison::Equal) => method("equal"),
            Op::Chain | Op::Detach => print(self, args[0]),
            Op::Stop => format!("stop({})", print(self, args[0])),
            other => unreachable!("{other:?} is gone once closures are records"),
        }
    }

    fn read(&self, statement: &Statement) -> String {
        let (source, indices): (Var, String) = (statement.target(), self.indices(&statement.args[1..]));
        match (statement.op, self.vars[source].ty) {
            (Op::Position, _) => self.position(source, &indices),
            (Op::Load, Type::Table(Kind::Float)) => format!("{}.at({indices})", name(source)),
            (_, Type::Table(_)) => format!("{}({indices})", name(source)),
            (Op::Length, _) => format!("{}.len()", name(source)),
            _ => self.in_lane(source, self.place(statement)),
        }
    }

    pub fn position(&self, table: Var, indices: &str) -> String {
        let (is_active, fixed) = &self.formals.layouts[table];
        format!("if {is_active} {{ {}_layout.position({indices}, {fixed}) }} else {{ 0 }}", name(table))
    }

    pub fn integer(&self, op: IntOp, args: &[Atom]) -> String {
        let (left, right): (String, String) = (self.one(args[0]), self.one(args[args.len() - 1]));
        let operator = |sign: &str| format!("{left} {sign} {right}");
        let method = |name: &str| format!("{left}.{name}({right})");
        let counted = |name: &str| format!("{left}.{name}({right} as u32)");
        match op {
            IntOp::Add => operator("+"),
            IntOp::Sub => operator("-"),
            IntOp::Mul => operator("*"),
            IntOp::Div => operator("/"),
            IntOp::Rem => operator("%"),
            IntOp::Shl => operator("<<"),
            IntOp::Shr => operator(">>"),
            IntOp::And => operator("&"),
            IntOp::Or => operator("|"),
            IntOp::Xor => operator("^"),
            IntOp::Not => format!("!{left}"),
            IntOp::Min => format!("Ord::min({left}, {right})"),
            IntOp::Max => format!("Ord::max({left}, {right})"),
            IntOp::Pow => counted("pow"),
            IntOp::RemEuclid => method("rem_euclid"),
            IntOp::DivCeil => method("div_ceil"),
            IntOp::SaturatingSub => method("saturating_sub"),
            IntOp::WrappingAdd => method("wrapping_add"),
            IntOp::WrappingSub => method("wrapping_sub"),
            IntOp::WrappingMul => method("wrapping_mul"),
            IntOp::RotateLeft => counted("rotate_left"),
            IntOp::RotateRight => counted("rotate_right"),
        }
    }
}
