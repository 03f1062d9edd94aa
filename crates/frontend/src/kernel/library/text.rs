//! Text, as far as labels need it. A string is the number of a literal, and can be stored and compared.

use super::super::emit::{Scalar, Sort};
use super::super::shape::Shape;
use super::super::value::{Access, Container, Value};
use super::super::{Lowered, Lowerer, unsupported};
use super::unknown;
use adjoin_ir::IntType;
use syn::Lit;

/// The longest literal whose letters become an array.
const LONGEST: usize = 1_024;

fn byte(value: u8) -> Value {
    Sort::int(IntType::U8).zero().like(value.into()).into()
}

impl Lowerer<'_> {
    pub fn text_literal(&mut self, literal: &Lit) -> Lowered<Value> {
        match literal {
            Lit::Str(text) => Ok(self.text(&text.value())),
            Lit::Char(letter) => Ok(self.letter(letter.value())),
            Lit::Byte(value) => Ok(byte(value.value())),
            Lit::ByteStr(bytes) => {
                Ok(self.letters(bytes.value().into_iter().map(byte).collect())?.borrowed(Access::Shared))
            }
            _ => unsupported("a literal of this type"),
        }
    }

    fn wrapped(&self, name: &str, number: Scalar) -> Value {
        Value::Record(Some(self.standard_type(name, [])), vec![(0.into(), number.into())])
    }

    fn letter(&self, letter: char) -> Value {
        self.wrapped("Char", Sort::int(IntType::U32).zero().like(u32::from(letter).into()))
    }

    fn letters(&mut self, letters: Vec<Value>) -> Lowered<Value> {
        if letters.len() > LONGEST {
            return unsupported("so long a text");
        }
        self.attempt(|this| this.list(Container::Array, Shape::open(), letters)).map(Value::frozen)
    }

    pub fn text(&mut self, text: &str) -> Value {
        let number: usize = self.texts.iter().position(|known| known == text).unwrap_or_else(|| {
            self.texts.push(text.to_owned());
            self.texts.len() - 1
        });
        self.wrapped("String", Scalar::index(number))
    }

    /// Text that is made at run time. No kernel that has any may compare text.
    pub fn unknown_text(&mut self) -> Value {
        self.guesses.has_unknown_text = true;
        self.wrapped("String", Scalar::index(usize::MAX))
    }

    pub fn known_text(&self, value: &Value) -> Option<String> {
        match value.field(&0.into()) {
            Ok(Value::Scalar(number)) if self.is_standard_type(value.shape().referent(), "String") => {
                self.texts.get(usize::try_from(number.known()?).ok()?).cloned()
            }
            _ => None,
        }
    }

    pub fn text_method(&mut self, name: &str, text: &str) -> Lowered<Value> {
        let letters: Vec<Value> = match name {
            "len" => return Ok(Scalar::index(text.len()).into()),
            "chars" => text.chars().map(|letter| self.letter(letter)).collect(),
            "bytes" | "as_bytes" => text.bytes().map(byte).collect(),
            _ => return unknown(name),
        };
        let array: Value = self.letters(letters)?;
        if name == "as_bytes" {
            self.coerce(array.borrowed(Access::Shared), &slice())
        } else {
            self.items_of(array).map(Value::Iteration)
        }
    }
}

fn slice() -> Shape {
    Shape::Pointer(Access::Shared, Shape::unsized_sequence(Container::Slice, Shape::Inferred).into())
}
