//! A differentiable function as a problem for argmin's solvers.

use crate::{Differentiable, Matrix};
use argmin::core::{CostFunction, Error, Gradient, Hessian};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A function of a `Vec<f64>` for argmin, which [`argmin_problem!`](crate::argmin_problem) makes.
///
/// It keeps its last cost and gradient, so a solver that asks for both at one point runs the function once.
pub struct Problem<First, Second = ()> {
    value_and_grad: First,
    hessian: Second,
    last: Mutex<Option<Evaluation>>,
}

struct Evaluation {
    point: Vec<f64>,
    cost: f64,
    gradient: Vec<f64>,
}

/// What an operator gives for a function that returns a float, or a `Result` of one.
pub trait Fallible<Derivative> {
    /// The derivative, or an error that stops the solver.
    fn into_result(self) -> Result<Derivative, Error>;
}

impl<Slopes> Fallible<Self> for (f64, Slopes) {
    fn into_result(self) -> Result<Self, Error> {
        Ok(self)
    }
}

impl Fallible<Self> for Matrix {
    fn into_result(self) -> Result<Self, Error> {
        Ok(self)
    }
}

impl<Derivative, Failure: Into<Error>> Fallible<Derivative> for Result<Derivative, Failure> {
    fn into_result(self) -> Result<Derivative, Error> {
        self.map_err(Into::into)
    }
}

fn shaped<Point: Differentiable + Clone>(template: &Point, flat: &[f64]) -> Result<Point, Error> {
    let (mut point, count): (Point, usize) = (template.clone(), template.float_count());
    if flat.len() != count {
        return Err(Error::msg(format!("adjoin: the point has {count} floats, but the solver has {}", flat.len())));
    }
    point.set_flat(flat);
    Ok(point)
}

impl<First, Second> Problem<First, Second> {
    /// The problem with this `value_and_grad!` and this `hessian!`, which is `()` if no solver needs it.
    pub fn new(value_and_grad: First, hessian: Second) -> Self {
        Problem { value_and_grad, hessian, last: Mutex::new(None) }
    }

    /// For a function of a `&Point`: the solver gets its floats in the order of [`Differentiable::to_flat`].
    #[expect(clippy::type_complexity, reason = "closures have no names")]
    pub fn shaped_like<Point: Differentiable + Clone, Slopes, Curvatures>(
        self,
        template: Point,
    ) -> Problem<impl Fn(&[f64]) -> Result<(f64, Vec<f64>), Error>, impl Fn(&[f64]) -> Result<Matrix, Error>>
    where
        First: Fn(&Point) -> Slopes,
        Second: Fn(&Point) -> Curvatures,
        Slopes: Fallible<(f64, Point::Gradient)>,
        Curvatures: Fallible<Matrix>,
    {
        let Problem { value_and_grad, hessian, .. } = self;
        let copy: Point = template.clone();
        let flattened = move |flat: &[f64]| -> Result<(f64, Vec<f64>), Error> {
            let (cost, gradient): (f64, Point::Gradient) = value_and_grad(&shaped(&copy, flat)?).into_result()?;
            Ok((cost, gradient.to_flat()))
        };
        Problem::new(flattened, move |flat: &[f64]| hessian(&shaped(&template, flat)?).into_result())
    }

    /// An entry is replaced whole, so a panic cannot leave half of one.
    fn last(&self) -> MutexGuard<'_, Option<Evaluation>> {
        self.last.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read<Slopes: Fallible<(f64, Vec<f64>)>, Part>(
        &self,
        point: &[f64],
        part: fn(&Evaluation) -> Part,
    ) -> Result<Part, Error>
    where
        First: Fn(&[f64]) -> Slopes,
    {
        let bits = |float: &f64| -> u64 { float.to_bits() };
        if let Some(last) = self.last().as_ref().filter(|last| last.point.iter().map(bits).eq(point.iter().map(bits))) {
            return Ok(part(last));
        }
        let (cost, gradient): (f64, Vec<f64>) = (self.value_and_grad)(point).into_result()?;
        Ok(part(self.last().insert(Evaluation { point: point.to_vec(), cost, gradient })))
    }
}

impl<First: Fn(&[f64]) -> Slopes, Second, Slopes: Fallible<(f64, Vec<f64>)>> CostFunction for Problem<First, Second> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, Error> {
        self.read(point, |evaluation| evaluation.cost)
    }
}

impl<First: Fn(&[f64]) -> Slopes, Second, Slopes: Fallible<(f64, Vec<f64>)>> Gradient for Problem<First, Second> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, point: &Vec<f64>) -> Result<Vec<f64>, Error> {
        self.read(point, |evaluation| evaluation.gradient.clone())
    }
}

impl<First, Second: Fn(&[f64]) -> Curvatures, Curvatures: Fallible<Matrix>> Hessian for Problem<First, Second> {
    type Param = Vec<f64>;
    type Hessian = Vec<Vec<f64>>;

    fn hessian(&self, point: &Vec<f64>) -> Result<Vec<Vec<f64>>, Error> {
        let matrix: Matrix = (self.hessian)(point).into_result()?;
        Ok((0..matrix.nrows()).map(|row| matrix.row(row).to_vec()).collect())
    }
}
