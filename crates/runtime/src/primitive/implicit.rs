//! The derivatives of a solution, from the equation that it solves.
//!
//! A Newton step from the solution leaves its value alone and gets its first derivative right. With the Jacobian held
//! fixed, each further step gets one more order right, so a mode needs as many steps as it has levels.

use super::elimination::Factors;
use crate::convert::{Convert, Mapping, floats_of};
use crate::differentiable::in_order;
use crate::operator::{Dense, Form, Top};
use crate::{Matrix, Reverse, Scalar, Tape};

/// The Jacobian is dense, and takes 800 MB at this size.
const MOST_UNKNOWNS: usize = 10_000;

/// What a formula says about a solution.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Equation {
    /// It is zero there.
    Root,
    /// It gives the solution back.
    FixedPoint,
}

/// The solution with other floats.
fn with_floats<Mode: Scalar, Solution: Convert<f64>>(solution: &Solution, floats: &[Mode]) -> Solution::In<Mode> {
    let mut next = in_order(floats);
    solution.convert(&mut Mapping::new(|float: f64, varied: bool| if varied { next() } else { Mode::constant(float) }))
}

impl Equation {
    /// The plain solution that the solver `name` found, with its derivatives.
    ///
    /// `linearized` is the formula with every parameter constant, and `formula` has them as they are.
    ///
    /// # Panics
    /// If the equation does not determine the derivative, or has too many unknowns.
    #[track_caller]
    pub fn differentiate<Mode: Scalar, Solution>(
        self,
        name: &str,
        solution: Solution,
        linearized: impl FnOnce(Solution::In<Reverse<f64>>) -> Solution::In<Reverse<f64>>,
        formula: impl Fn(Solution::In<Mode>) -> Solution::In<Mode>,
    ) -> Solution::In<Mode>
    where
        Solution: Convert<f64, In<Mode>: Convert<Mode>> + Convert<f64, In<Reverse<f64>>: Convert<Reverse<f64>>>,
    {
        let values: Vec<f64> = floats_of(&solution).0;
        let mut unknowns: Vec<Mode> = values.iter().copied().map(Mode::constant).collect();
        let mut residuals: Vec<Mode> = self.residuals(&unknowns, &formula(with_floats(&solution, &unknowns)));
        let count: usize = values.len();
        assert!(residuals.len() == count, "adjoin: `{name}` has {count} unknowns but {} equations", residuals.len());
        if residuals.iter().all(|residual| residual.is_constant()) {
            return with_floats(&solution, &unknowns);
        }
        assert!(
            count <= MOST_UNKNOWNS,
            "adjoin: `{name}` has more than {MOST_UNKNOWNS} unknowns: give it a `vjp` rule"
        );

        let mut tape: Tape<f64> = Tape::new();
        let inputs: Vec<Reverse<f64>> = tape.inputs(values.into_iter()).collect();
        let recorded: Vec<Reverse<f64>> =
            tape.record(|| self.residuals(&inputs, &linearized(with_floats(&solution, &inputs))));
        let jacobian: Matrix = Dense.read::<Top>(&mut tape, &recorded);
        let Some(factors) = Factors::of(jacobian) else {
            panic!(
                "adjoin: the solution of `{name}` has no derivative, because the Jacobian of its equation is singular"
            )
        };
        for level in 1..=Mode::DEPTH {
            // What the solver left over is no part of the derivative.
            residuals.iter_mut().for_each(|residual| *residual = *residual - Mode::constant(residual.primal()));
            factors.solve(&mut residuals);
            unknowns.iter_mut().zip(&residuals).for_each(|(unknown, step)| *unknown = *unknown - *step);
            if level < Mode::DEPTH {
                residuals = self.residuals(&unknowns, &formula(with_floats(&solution, &unknowns)));
            }
        }
        with_floats(&solution, &unknowns)
    }

    /// The floats that are zero at the solution.
    fn residuals<Mode: Scalar>(self, unknowns: &[Mode], formula: &impl Convert<Mode>) -> Vec<Mode> {
        let mut residuals: Vec<Mode> = floats_of(formula).0;
        if self == Equation::FixedPoint {
            residuals.iter_mut().zip(unknowns).for_each(|(residual, unknown)| *residual = *residual - *unknown);
        }
        residuals
    }
}
