//! An eval/apply evaluator for adjoin's terms. It defines what the terms of every stage mean.
//!
//! ```
//! use adjoin_eval::{Evaluator, Value};
//! use adjoin_ir::{Op, Term, Terms, Type};
//! use adjoin_primitives::Primitive;
//!
//! let mut terms = Terms::default();
//! let x = terms.variable("x", Type::FLOAT);
//! let read = terms.add(Term::Var(x));
//! let product = terms.apply(Op::Float(Primitive::Mul), vec![read, read]);
//! let square = terms.add(Term::Lambda(vec![x], product));
//!
//! let nine = Evaluator::new(&terms).run(square, vec![Value::from(3.0)])?;
//! assert_eq!(nine.as_float(), Some(9.0));
//! # Ok::<(), adjoin_eval::Error>(())
//! ```

mod builtins;
mod environment;
mod error;
mod evaluator;
mod limits;
mod value;

pub use error::{Error, ErrorKind};
pub use evaluator::Evaluator;
pub use limits::Limits;
pub use value::{Array, Closure, Table, Value};
