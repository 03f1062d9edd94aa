//! The terms that adjoin's compiler passes work on.

mod block;
mod fold;
mod op;
mod term;
mod types;

pub use block::{Atom, Block, Builder, Statement};
pub use op::{Comparison, Guard, IntOp, Loop, Op, Width};
pub use term::{Term, TermId, Terms};
pub use types::{IntType, Kind, Literal, Type, Var, VarInfo, Vars};
