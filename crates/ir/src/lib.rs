//! The terms that adjoin's compiler passes work on.
//!
//! A term goes through [`to_anf1`], [`anf1_to_anf2`] and [`box_assigned`], and then [`Block::from_term`] gives it the
//! shape that differentiation reads. These passes are tested in `adjoin-eval`, which runs their input and output.

mod anf1;
mod anf2;
mod block;
mod boxing;
mod fold;
mod from_term;
mod op;
mod print;
mod scope;
mod term;
mod to_term;
mod types;
mod typing;
mod verify;

pub use anf1::{is_anf1, to_anf1};
pub use anf2::{anf1_to_anf2, is_anf2, to_anf2};
pub use block::{Atom, Block, Builder, Statement};
pub use boxing::box_assigned;
pub use op::{Comparison, Guard, IntOp, Loop, Op, Part, Width};
pub use print::{print_block, print_term};
pub use scope::{free_variables, outermost_binding};
pub use term::{Term, TermId, Terms};
pub use types::{IntType, Kind, Literal, Type, Var, VarInfo, Vars};
pub use verify::{Fault, Malformed, verify};
