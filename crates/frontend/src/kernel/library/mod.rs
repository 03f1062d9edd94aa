//! The standard library, in terms of the core language. No later pass knows any of these names.

mod adaptor;
mod constant;
mod consumer;
mod function;
mod macros;
mod number;
mod option;
mod slice;

pub use adaptor::Iteration;
pub use constant::{mathematical_constant, standard_constant};

use super::value::Value;
use super::{Lowered, Lowerer, unsupported};

impl Lowerer<'_> {
    pub fn library_method(&mut self, name: &str, receiver: Value, args: Vec<Value>) -> Lowered<Value> {
        match receiver.referent() {
            Value::Scalar(_) | Value::Cell(_) | Value::Element(..) => self.number_method(name, &receiver, &args),
            Value::Iteration(_) if name == "clone" => Ok(receiver.referent()),
            _ if name == "clone"
                && args.is_empty()
                && !matches!(receiver, Value::Ref(_, ref inner) if matches!(**inner, Value::Ref(..))) =>
            {
                self.clone_of(receiver.referent())
            }
            _ if name == "into_iter" => self.items_of(receiver).map(Value::Iteration),
            Value::Sequence(sequence) => self.slice_method(name, &sequence, args),
            Value::Optional(optional) => self.option_method(name, &optional, args),
            Value::Range(range) if name == "contains" => self.range_contains(range, &args),
            Value::Range(_) | Value::Iteration(_) if !matches!(receiver, Value::Ref(..)) => {
                let items: Iteration = self.items_of(receiver)?;
                self.iterator_method(name, items, args)
            }
            _ => unknown(name),
        }
    }

    /// A copy, unless some struct inside may have a `Clone` of its own.
    pub fn clone_of(&mut self, place: Value) -> Lowered<Value> {
        if !self.items.impls_with("clone").is_empty() || matches!(place, Value::Foreign) {
            return unsupported("`clone` on this type");
        }
        self.copy(place)
    }
}

fn unknown<T>(method: &str) -> Lowered<T> {
    unsupported(format!("the method `{method}` on this type"))
}
