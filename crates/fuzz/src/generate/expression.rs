//! Floats, integers and conditions.

use super::scope::{Shape, Variable};
use super::{Feature, Generator, Helper};

/// An expression of type `f64`, which can be an operand as it stands.
#[derive(Clone)]
pub struct Float {
    pub text: String,
    /// Whether rustc knows the type where it stands. It does not for `1.5`, so `1.5.sin()` is an error.
    pub is_known: bool,
}

impl Float {
    pub fn known(text: String) -> Self {
        Self { text, is_known: true }
    }

    fn method(&self, name: &str, arguments: &str) -> Self {
        let receiver: &str = &self.text;
        Self::known(match (self.is_known, arguments) {
            (true, _) => format!("{receiver}.{name}({arguments})"),
            (false, "") => format!("f64::{name}({receiver})"),
            (false, _) => format!("f64::{name}({receiver}, {arguments})"),
        })
    }

    /// `template` with this in place of the `@`.
    fn inside(&self, template: &str) -> Self {
        Self { text: template.replace('@', &self.text), is_known: self.is_known }
    }

    pub fn combined(&self, operator: &str, other: &Self) -> Self {
        Self { text: format!("({} {operator} {})", self.text, other.text), is_known: self.is_known || other.is_known }
    }
}

impl Generator {
    pub fn float(&mut self, depth: u32) -> Float {
        if depth == 0 || self.chance(12) {
            return self.leaf();
        }
        self.weighted(
            depth - 1,
            &[
                (30, Self::arithmetic),
                (16, Self::common_method),
                (10, Self::rare_method),
                (7, Self::conditional),
                (if self.scope.long_loops > 0 { 12 } else { 0 }, Self::divergent),
                (3, Self::guarded),
                (9, Self::reduction),
                (14, Self::call),
                (8, Self::closure_call),
                (8, Self::struct_method),
                (10, Self::unwrapped),
                (8, Self::with_effect),
                (16, Self::idiom),
            ],
        )
    }

    pub fn literal(&mut self) -> Float {
        let text: &str = self.one_of(&["0.0", "1.0", "2.0", "0.5", "0.3", "1.7", "(-0.8)", "(-1.0)"]);
        Float { text: text.to_owned(), is_known: false }
    }

    fn leaf(&mut self) -> Float {
        self.weighted(
            0,
            &[
                (3, |generator, _| Some(generator.literal())),
                (12, |generator, _| generator.pick(Variable::is_float).map(|variable| generator.summary(&variable))),
                (9, |generator, _| generator.element(false).map(Float::known)),
                (1, |generator, _| Some(Float::known(format!("({} as f64 * 0.1)", generator.integer(1))))),
                (1, Self::pseudorandom),
            ],
        )
    }

    /// An element of a sequence or of a row.
    pub fn element(&mut self, must_be_mutable: bool) -> Option<String> {
        if !must_be_mutable && self.chance(20) && self.pick_shape(&Shape::Rows).is_some() {
            let row: String = format!("rows[{}]", self.index("n"));
            return Some(format!("{row}[{}]", self.index(&format!("{row}.len()"))));
        }
        let (sequence, length) = self.pick_sequence(must_be_mutable)?;
        Some(format!("{sequence}[{}]", self.index(&length)))
    }

    /// An index below `length`.
    pub fn index(&mut self, length: &str) -> String {
        let in_range: Option<String> = self.pick_shape(&Shape::index(length)).map(|variable| variable.text);
        match (in_range, self.random.u32(..20)) {
            (Some(index), 0..=12) => index,
            (Some(index), 13..=15) if length == "n" && self.scope.has_picks => format!("picks[{index}]"),
            (Some(index), 16) => format!("({length} - 1 - {index})"),
            (None, 0..=9) => {
                self.random.usize(..if length == "n" { 3 } else { length.parse().unwrap_or(1) }).to_string()
            }
            _ => format!("({} % {length})", self.integer(1)),
        }
    }

    /// A small `usize`.
    pub fn integer(&mut self, depth: u32) -> String {
        let variable: Option<Variable> =
            self.pick(|variable| matches!(variable.shape, Shape::Index { .. } | Shape::Counter));
        match (variable, self.random.u32(..if depth == 0 { 6 } else { 12 })) {
            (Some(variable), 0..=4) => variable.text,
            (_, 6 | 7) => format!("({} + {})", self.integer(0), self.integer(0)),
            (_, 8) => format!("({} * {})", self.integer(0), self.random.usize(2..4)),
            (_, 9) => format!("({} / 2)", self.integer(0)),
            (_, 10) if self.has(Feature::RareMath) => {
                let wave: Float = self.isolated(|generator| generator.leaf()).method("sin", "");
                format!("(({} * 2.3 + 2.6) as usize)", wave.text)
            }
            _ if self.scope.has_length && self.chance(30) => "n".to_owned(),
            _ => self.random.usize(1..5).to_string(),
        }
    }

    pub fn condition(&mut self, depth: u32) -> String {
        match (self.pick_shape(&Shape::Flag), self.random.u32(..if depth == 0 { 8 } else { 10 })) {
            (Some(flag), 0..=2) => flag.text,
            (_, 3) => format!("({} % {} == 0)", self.integer(1), self.random.usize(2..4)),
            (_, 4) => format!("({} {} {})", self.integer(0), self.one_of(&["<", "!=", ">="]), self.integer(1)),
            (_, 8) => format!("({} {} {})", self.condition(0), self.one_of(&["&&", "||"]), self.condition(0)),
            (_, 9) => format!("(!{})", self.condition(0)),
            _ => {
                let left: Float = self.float(depth.min(1));
                let right: Float = if self.chance(60) { self.literal() } else { self.leaf() };
                left.combined(self.one_of(&["<", ">", "<=", ">="]), &right).text
            }
        }
    }

    fn arithmetic(&mut self, depth: u32) -> Option<Float> {
        let operator: &str = self.one_of(&["+", "+", "-", "-", "*", "*", "*", "/"]);
        let left: Float = self.float(depth);
        let right: Float = if operator == "/" { self.positive(depth) } else { self.float(depth) };
        Some(left.combined(operator, &right))
    }

    fn positive(&mut self, depth: u32) -> Float {
        let operand: Float = self.float(depth.saturating_sub(1));
        match self.random.u32(..3) {
            0 => operand.method("powi", "2").inside("(1.0 + @)"),
            1 => operand.method("cos", "").inside("(@ + 1.5)"),
            _ => operand.method("abs", "").inside("(@ + 0.5)"),
        }
    }

    fn common_method(&mut self, depth: u32) -> Option<Float> {
        Some(match self.random.u32(..10) {
            0..=3 => self.float(depth).method(self.one_of(&["sin", "cos", "tanh", "abs"]), ""),
            4 => self.float(depth).inside("(-@)"),
            5 => self.float(depth).method("powi", self.one_of(&["2", "2", "3", "1", "0"])),
            6 => self.float(depth).method("sin", "").method("exp", ""),
            7 => self.positive(depth).inside("(-@)").method("exp", ""),
            8 => self.positive(depth).method(self.one_of(&["ln", "sqrt"]), ""),
            _ => self.float(depth).method(self.one_of(&["max", "min"]), &self.float(depth).text),
        })
    }

    fn rare_method(&mut self, depth: u32) -> Option<Float> {
        self.needs(Feature::RareMath)?;
        Some(match self.random.u32(..9) {
            0 => self.float(depth).method(self.one_of(&["atan", "asinh", "floor", "fract"]), ""),
            1 => self.float(depth).method("cos", "").method(self.one_of(&["sinh", "exp_m1"]), ""),
            2 => self.positive(depth).method(self.one_of(&["ln_1p", "log2", "cbrt", "recip"]), ""),
            3 => self.positive(depth).method("powf", &self.leaf().method("sin", "").text),
            4 => self.positive(depth).method("powi", &format!("{} as i32 % 4 - 2", self.integer(1))),
            5 => self.float(depth).method(self.one_of(&["hypot", "atan2"]), &self.positive(depth).text),
            6 => self.float(depth).method("mul_add", &format!("{}, {}", self.leaf().text, self.leaf().text)),
            7 => self.float(depth).method("clamp", "-0.45, 0.85"),
            _ => Float::known(format!("({} as f32 as f64)", self.float(depth).method("sin", "").text)),
        })
    }

    fn conditional(&mut self, depth: u32) -> Option<Float> {
        self.needs(Feature::Branches)?;
        let [first, second]: [Float; 2] = [self.float(depth), self.float(depth)];
        let text: String = if self.chance(80) {
            format!("(if {} {{ {} }} else {{ {} }})", self.condition(depth), first.text, second.text)
        } else {
            let [number, last]: [String; 2] = [self.integer(1), self.leaf().text];
            format!("(match {number} % 4 {{ 0 => {}, 1 | 2 => {}, _ => {last} }})", first.text, second.text)
        };
        Some(Float { text, is_known: first.is_known })
    }

    /// A value or a slope that is not finite, on a path that is not chosen.
    fn guarded(&mut self, depth: u32) -> Option<Float> {
        self.needs(Feature::Branches)?;
        let operand: Float = self.isolated(|generator| generator.float(depth.min(1))).inside("(@ - 0.371)");
        let (test, risky): (&str, String) = (&operand.text, operand.method(self.one_of(&["ln", "sqrt"]), "").text);
        Some(match self.random.u32(..3) {
            0 => operand.method("max", "0.0").method("sqrt", ""),
            1 => Float::known(format!("(if {test} > 0.0 {{ {risky} }} else {{ {} }})", self.leaf().text)),
            _ => Float::known(format!("({{ let risky = {risky}; if {test} > 0.0 {{ risky }} else {{ 0.5 }} }})")),
        })
    }

    fn call(&mut self, depth: u32) -> Option<Float> {
        let helper: Helper = self.one_of(&[Helper::Scalar, Helper::Recursive, Helper::Reader]);
        let name: String = self.helper_of(helper)?;
        let first: String = match helper {
            Helper::Scalar => self.float(depth).text,
            Helper::Recursive => format!("{} % 4", self.integer(1)),
            _ if self.scope.long_loops > 1 => return None,
            _ => format!("&{}", self.pick_shape(&Shape::slice("n"))?.text),
        };
        Some(Float::known(format!("{name}({first}, {})", self.isolated(|generator| generator.float(depth)).text)))
    }

    fn closure_call(&mut self, depth: u32) -> Option<Float> {
        let function: Variable = self.pick_shape(&Shape::Function)?;
        let argument: Float = self.nested(|generator| {
            generator.hide(&function.text);
            generator.float(depth)
        });
        Some(Float::known(format!("{}({})", function.text, argument.text)))
    }

    fn struct_method(&mut self, depth: u32) -> Option<Float> {
        self.needs(Feature::Structs)?;
        Some(Float::known(
            self.isolated(|generator| format!("{}.cross({})", generator.point(depth), generator.point(0))),
        ))
    }

    pub fn point(&mut self, depth: u32) -> String {
        match (self.pick_shape(&Shape::Point), self.random.u32(..6)) {
            (Some(point), 0..=2) => point.text,
            (Some(point), 3) => format!("(Point {{ v: {}, ..{} }})", self.float(depth).text, point.text),
            (_, 4) if depth > 0 => format!("({} + {})", self.point(depth - 1), self.point(0)),
            _ => format!("(Point {{ u: {}, v: {} }})", self.float(depth).text, self.leaf().text),
        }
    }

    fn unwrapped(&mut self, depth: u32) -> Option<Float> {
        self.needs(Feature::Options)?;
        let [option, otherwise]: [String; 2] = [self.option(depth), self.leaf().text];
        let name: String = self.fresh("v");
        let inner: String = self.isolated(|generator| {
            generator.declare(&name, Shape::FLOAT, false);
            generator.float(depth).text
        });
        Some(Float::known(match self.random.u32(..4) {
            0 => format!("{option}.unwrap_or({otherwise})"),
            1 => format!("{option}.map_or({otherwise}, |{name}| {inner})"),
            2 => format!("(match {option} {{ Some({name}) => {inner}, None => {otherwise} }})"),
            _ => format!("(if let Some({name}) = {option} {{ {inner} }} else {{ {otherwise} }})"),
        }))
    }

    /// An `Option<f64>`.
    pub fn option(&mut self, depth: u32) -> String {
        match (self.pick_shape(&Shape::Option), self.pick_sequence(false), self.random.u32(..6)) {
            (Some(option), _, 0..=2) => option.text,
            (_, Some((sequence, _)), 3) => format!("{sequence}.get({}).copied()", self.integer(1)),
            (_, Some((sequence, _)), 4) => format!("{sequence}.iter().copied().find(|v| *v > {})", self.literal().text),
            _ => format!("(if {} {{ Some::<f64>({}) }} else {{ None }})", self.condition(0), self.float(depth).text),
        }
    }

    /// An operand that assigns, to test the order of evaluation.
    fn with_effect(&mut self, depth: u32) -> Option<Float> {
        self.needs(Feature::OperandEffects)?;
        let target: Variable = self.pick(|variable| variable.is_float() && variable.is_mutable)?;
        let [change, result]: [Float; 2] = [self.float(depth).method("sin", ""), self.leaf()];
        Some(result.inside(&format!("({{ {} {} {}; @ }})", target.text, self.one_of(&["=", "+="]), change.text)))
    }
}
