//! The forms that a Jacobian comes in: dense, in a given pattern, or in a detected one.

mod dense;
mod probe;
mod sparse;

pub use dense::Dense;

use super::Point;
use crate::convert::Convert;
use crate::{Dual, Reverse, Tape};

/// How many directions fit in one forward pass. With more, recording is cheaper than carrying them through the twin.
const FEW: usize = 4;

/// The mode of a forward pass that gives a whole Jacobian.
pub type FewDirections<Outer> = Dual<Outer, FEW>;

/// Where the derivatives of some results go.
#[diagnostic::on_unimplemented(message = "adjoin: the last argument must be a `&Pattern` or `Detect`, not `{Self}`")]
pub trait Form {
    /// The result.
    type Matrix<Entry>;
    /// See [`forward`](Self::forward).
    type Forward: Compression;

    /// How one forward pass gives the whole matrix at this point, if it can.
    #[track_caller]
    fn forward(&self, point: &impl Point) -> Option<Self::Forward>;

    /// Runs the function that is being recorded.
    #[inline(always)]
    fn observe<Output>(&self, function: impl FnOnce() -> Output) -> Output {
        function()
    }

    /// The Jacobian of some recorded results.
    #[track_caller]
    fn read<At: Point>(&self, tape: &mut Tape<At::Scalar>, results: &[Reverse<At::Scalar>]) -> Self::Matrix<At::Float>;
}

/// A way to fit all columns of a Jacobian in a few directions.
pub trait Compression {
    /// The result.
    type Matrix<Entry>;

    /// The tangents that the input of a column starts with.
    fn tangents(&self, column: usize) -> [f64; FEW];

    /// The Jacobian, from the tangents of a result.
    #[track_caller]
    fn expand<At: Point>(&self, result: &impl Convert<FewDirections<At::Scalar>>) -> Self::Matrix<At::Float>;
}
