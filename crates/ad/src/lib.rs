//! Reverse-mode differentiation of adjoin's terms.
//!
//! [`differentiate`] runs the stages in order. Each takes and gives a [`Block`] that the evaluator can run:
//!
//! 1. [`optimize`] tidies the function, writes out the operators inside it, and picks the loops that run in lanes.
//! 2. [`backpropagate`] gives each let-binding a closure that hands its adjoint on to its operands.
//! 3. [`reduce`] merges the closures of a block, and drops from their environments what can be had another way.
//! 4. [`defunctionalize`] turns each environment into a record, and the closures into one reverse sweep.

mod activity;
mod backpropagate;
mod checkpoint;
mod defunctionalize;
mod eager;
mod environment;
mod inner;
mod lanes;
mod linear;
mod merge;
mod optimize;
mod seed;
mod skip;
mod slope;

pub use activity::Activity;
pub use backpropagate::{Backpropagators, backpropagate};
pub use defunctionalize::defunctionalize;
pub use environment::reduce;
pub use lanes::{Part, Refusal, RowCopy, Spread, Spreads, Stencil};
pub use optimize::{optimize, use_counts};

use adjoin_ir::{Block, Var, Vars};

/// The optimizations to make. None changes the gradient by more than rounding.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Fold constants, share common work, unroll short loops and drop dead code.
    pub simplify: bool,
    /// Move work out of loops.
    pub hoist: bool,
    /// Run independent iterations in SIMD lanes.
    pub lanes: bool,
    /// Leave a loop out of lanes where it is estimated to be faster without.
    pub costs: bool,
    /// Reverse each iteration of a sum at once.
    pub eager: bool,
    /// Compute cheap values again in the reverse sweep, in place of recording them.
    pub recompute: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { simplify: true, hoist: true, lanes: true, costs: true, eager: true, recompute: true }
    }
}

/// Gives a function of the same inputs, followed by an adjoint for each of the `active` ones: a cell for a scalar
/// and a flat array for a table. It adds the gradient to those, and returns the value.
pub fn differentiate(function: Block, active: &[Var], vars: &mut Vars, options: Options) -> Block {
    reverse(optimize(function, active, vars, options).0, active, vars, options)
}

/// The stages of [`differentiate`] that follow [`optimize`].
pub fn reverse(function: Block, active: &[Var], vars: &mut Vars, options: Options) -> Block {
    let closures: Backpropagators = backpropagate(function, active, vars, options);
    let reduced: Block = reduce(closures, vars, options);
    let mut records: Block = defunctionalize(reduced, vars);
    if options.simplify {
        skip::idle_loops(&mut records, vars);
    }
    check(&records, vars);
    records
}

/// Runs the verifier in this crate's own tests and debug builds of them. A user's build does not pay for it.
fn check(block: &Block, vars: &Vars) {
    if cfg!(feature = "verify")
        && let Err(fault) = adjoin_ir::verify(block, vars)
    {
        panic!("adjoin: a pass made a malformed program: {fault}\n{}", adjoin_ir::print_block(block, vars));
    }
}
