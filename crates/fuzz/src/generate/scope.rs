//! What is in scope at a point of the program, and what may be done with it.

use super::Generator;

/// What a variable holds. A length is the text of an expression, and two are equal if their texts are.
#[derive(Clone, PartialEq)]
pub enum Shape {
    /// `is_known` says that rustc has inferred `f64` by now, so that methods can be called.
    Float {
        is_known: bool,
    },
    Index {
        below: String,
    },
    /// A `usize` under 100.
    Counter,
    Flag,
    /// Never empty.
    Sequence {
        length: String,
    },
    Rows,
    Point,
    Option,
    /// A closure from a float to a float.
    Function,
}

impl Shape {
    pub const FLOAT: Self = Self::Float { is_known: true };

    pub fn slice(length: &str) -> Self {
        Self::Sequence { length: length.to_owned() }
    }

    pub fn index(below: &str) -> Self {
        Self::Index { below: below.to_owned() }
    }
}

/// A variable, or a place such as `(*v1)` or `w2[0]`.
#[derive(Clone)]
pub struct Variable {
    pub text: String,
    pub shape: Shape,
    pub is_mutable: bool,
}

impl Variable {
    pub fn is_float(&self) -> bool {
        matches!(self.shape, Shape::Float { .. })
    }

    pub fn length(&self) -> Option<&str> {
        if let Shape::Sequence { length } = &self.shape { Some(length) } else { None }
    }
}

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    /// The enclosing loops, each with its label or an empty string.
    pub loops: Vec<String>,
    /// How many enclosing loops and chains may be long.
    pub long_loops: u32,
    /// Whether `n`, which is at least 3, is in scope.
    pub has_length: bool,
    pub has_picks: bool,
    pub may_return: bool,
}

impl Generator {
    pub fn declare(&mut self, text: &str, shape: Shape, is_mutable: bool) {
        self.scope.variables.push(Variable { text: text.to_owned(), shape, is_mutable });
    }

    /// A variable that passes `test`, more often a recent one.
    pub fn pick(&mut self, test: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let fitting: Vec<&Variable> = self.scope.variables.iter().filter(|variable| test(variable)).collect();
        let last: usize = fitting.len().checked_sub(1)?;
        Some(fitting[self.random.usize(..=last).max(self.random.usize(..=last))].clone())
    }

    pub fn pick_shape(&mut self, shape: &Shape) -> Option<Variable> {
        self.pick(|variable| variable.shape == *shape)
    }

    pub fn pick_sequence(&mut self, must_be_mutable: bool) -> Option<(String, String)> {
        let found: Variable =
            self.pick(|variable| variable.length().is_some() && variable.is_mutable >= must_be_mutable)?;
        Some((found.text.clone(), found.length()?.to_owned()))
    }

    /// Undoes what `write` does to the scope.
    pub fn nested<Text>(&mut self, write: impl FnOnce(&mut Self) -> Text) -> Text {
        let outer: Scope = self.scope.clone();
        let text: Text = write(self);
        self.scope = outer;
        text
    }

    /// Writes code that changes nothing outside and leaves no outer loop: a closure's body, or an index.
    pub fn isolated<Text>(&mut self, write: impl FnOnce(&mut Self) -> Text) -> Text {
        self.nested(|generator| {
            generator.scope.variables.iter_mut().for_each(|variable| variable.is_mutable = false);
            generator.scope.loops.clear();
            generator.scope.may_return = false;
            write(generator)
        })
    }

    /// Takes out of scope a variable that is borrowed mutably, and each place or length that names it.
    pub fn hide(&mut self, name: &str) {
        self.scope.variables.retain(|variable| !variable.text.contains(name));
    }

    /// Forbids changes to each variable that `borrower` names.
    pub fn freeze(&mut self, borrower: &str) {
        for variable in self.scope.variables.iter_mut().filter(|variable| borrower.contains(&variable.text)) {
            variable.is_mutable = false;
        }
    }
}
