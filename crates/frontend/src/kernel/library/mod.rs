//! The standard library, in terms of the core language. No later pass knows any of these names.
//!
//! What can be said in Rust is in `prelude`, which is lowered like the user's code. The modules here are the rest.

mod adaptor;
mod compare;
mod constant;
mod consumer;
mod conversion;
mod function;
mod iteration;
mod macros;
mod number;
mod range;
mod slice;
mod text;

pub use constant::{mathematical_constant, standard_constant};
pub use iteration::Iteration;

use super::method::Request;
use super::shape::Shape;
use super::value::{Access, Value};
use super::{Lowered, Lowerer, unsupported};

pub const PRELUDE_TEXT: &str = concat!(
    include_str!("prelude/collections.rs"),
    include_str!("prelude/iterator.rs"),
    include_str!("prelude/map.rs"),
    include_str!("prelude/number.rs"),
    include_str!("prelude/outcome.rs"),
    include_str!("prelude/range.rs"),
    include_str!("prelude/slice.rs"),
);

/// The methods that values of any type may have.
const UNIVERSAL: &str = "as_mut as_ref borrow cmp eq ge gt into into_iter le lt ne partial_cmp to_owned try_into";

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

impl Lowerer<'_> {
    /// A method that no `impl` in sight has.
    pub fn library_method(&mut self, request: Request, receiver: Value, args: Vec<Value>) -> Lowered<Value> {
        let (name, target): (&str, Value) = (request.name, self.target(&receiver)?);
        match (name, args.as_slice(), &target) {
            ("unwrap" | "expect", _, Value::Choice(_)) => self.unwrap(&target),
            ("into_iter", [], _) => self.items_of(receiver).map(Value::Iteration),
            ("into" | "try_into", [], _) => self.converted(receiver, request),
            ("as_ref" | "borrow" | "deref", [], _) => Ok(target.borrowed(Access::Shared)),
            ("as_mut" | "deref_mut", [], _) => Ok(target.borrowed(Access::Exclusive)),
            (_, _, Value::Iteration(_)) => self.iterator_method(request, receiver, args),
            ("cmp" | "partial_cmp", [other], _) => self.ordering(name == "cmp", &target, other),
            ("eq" | "ne" | "lt" | "le" | "gt" | "ge", [other], _) => {
                self.comparison(name, &target, other).map(Value::from)
            }
            (_, _, Value::Scalar(_) | Value::Cell(_) | Value::Element(..)) => self.number_method(request, target, args),
            (_, _, Value::Sequence(sequence)) => self.slice_method(request, sequence, args),
            ("to_owned", [], _) => self.clone_of(target),
            _ if self.is_iterator(&target)? => self.iterator_method(request, receiver, args),
            (_, [], _) if let Some(text) = self.known_text(&target) => self.text_method(name, &text),
            _ => self.call_provided("Ord", request, target, args),
        }
    }

    /// Whether std gives a built-in type a method of this name.
    pub fn has_library_method(&self, owner: &Shape, name: &str) -> bool {
        let (provider, built_in): (&str, &str) = match owner.referent() {
            Shape::Scalar(sort) => return self.has_number_method(*sort, name),
            Shape::Sequence(..) => ("Slice", slice::METHODS),
            other if self.is_standard_type(other, "Iteration") => ("Iterator", adaptor::METHODS),
            _ => return false,
        };
        is_among(built_in, name) || self.provided(provider, name).is_some()
    }

    /// Whether a struct or an enum has the method without the help of `Deref`.
    pub fn has_derived_method(&mut self, target: &Value, name: &str) -> Lowered<bool> {
        Ok(is_among(UNIVERSAL, name) && !matches!(name, "as_ref" | "as_mut" | "into_iter")
            || self.is_iterator(target)?)
    }

    fn call_provided(&mut self, provider: &str, request: Request, receiver: Value, args: Vec<Value>) -> Lowered<Value> {
        let Some(member) = self.provided(provider, request.name) else { return unknown(request.name) };
        let callee = self.callee(&member, request.generics)?;
        self.invoke(&callee, [vec![receiver], args].concat(), request.want)
    }
}

fn unknown<T>(method: &str) -> Lowered<T> {
    unsupported(format!("the method `{method}` on this type"))
}
