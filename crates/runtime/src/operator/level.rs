//! Where an operator is called: in plain code, or inside a twin, whose own mode lies under the operator's.

use crate::bridge::rungs;
use crate::convert::{Convert, Lowering, Mapping, Purpose, visit_floats};
use crate::differentiable::in_order;
use crate::{Active, Differentiable, Real, Scalar};
use std::marker::PhantomData;

/// The differentiated arguments of a call.
pub trait Point {
    /// The caller's mode.
    type Scalar: Scalar;
    /// The gradient by the arguments.
    type Gradient;
    /// A float as the caller has it.
    type Float: Clone;

    /// Hands a scalar to the caller.
    fn float(scalar: Self::Scalar) -> Self::Float;

    /// How many floats are differentiated.
    fn float_count(&self) -> usize;

    /// The gradient with one adjoint per float.
    fn gradient(&self, adjoints: &[Self::Scalar]) -> Self::Gradient;

    /// [`gradient`](Self::gradient) into the memory of another gradient.
    fn refill(&self, gradient: &mut Self::Gradient, adjoints: &[Self::Scalar]) {
        *gradient = self.gradient(adjoints);
    }

    /// The gradient that is all zeros.
    fn zero(&self) -> Self::Gradient;

    /// [`gradient`](Self::gradient), with the shape taken from another gradient.
    fn like(template: &Self::Gradient, adjoints: &[Self::Scalar]) -> Self::Gradient;

    /// Calls `visit` with each float of a direction.
    ///
    /// # Panics
    /// If it has another shape than the arguments.
    fn visit_direction(&self, direction: &Self::Gradient, visit: impl FnMut(Self::Scalar));
}

/// How a result in `Mode` goes back to the operator's caller.
pub trait Level<Mode: Scalar> {
    /// The result as the caller sees it.
    type Output<Twin: Convert<Mode>>;

    /// Drops the derivatives of the operator's own mode.
    fn leave<Twin: Convert<Mode>>(result: &Twin) -> Self::Output<Twin>;
}

/// A call in plain code, with its arguments.
pub struct Top<Arguments = ()>(pub Arguments);

/// A call inside a twin in the mode `Outer`, with an owned copy of its arguments. A gradient has the copy's type.
pub struct Within<Outer, Arguments = ()>(Arguments, PhantomData<Outer>);

impl<Outer, Arguments> Within<Outer, Arguments> {
    /// The call with these arguments.
    #[inline]
    pub fn new(arguments: Arguments) -> Self {
        Within(arguments, PhantomData)
    }
}

impl<Arguments: Differentiable> Point for Top<Arguments> {
    type Scalar = f64;
    type Gradient = Arguments::Gradient;
    type Float = f64;

    #[inline]
    fn float(scalar: f64) -> f64 {
        scalar
    }
    #[inline]
    fn float_count(&self) -> usize {
        self.0.float_count()
    }
    #[inline]
    fn gradient(&self, adjoints: &[f64]) -> Self::Gradient {
        self.0.gradient_from(&mut in_order(adjoints))
    }
    #[inline]
    fn refill(&self, gradient: &mut Self::Gradient, adjoints: &[f64]) {
        self.0.refill(gradient, &mut in_order(adjoints));
    }
    #[inline]
    fn zero(&self) -> Self::Gradient {
        self.0.zero_gradient()
    }
    fn like(template: &Self::Gradient, adjoints: &[f64]) -> Self::Gradient {
        template.gradient_from(&mut in_order(adjoints))
    }
    #[inline]
    #[track_caller]
    fn visit_direction(&self, direction: &Self::Gradient, mut visit: impl FnMut(f64)) {
        check_direction(self.0.fits(direction));
        direction.for_each_float(&mut visit);
    }
}

#[inline]
#[track_caller]
fn check_direction(fits: bool) {
    assert!(fits, "adjoin: the direction has another shape than the arguments: some length, key or variant differs");
}

#[inline]
fn filled<Outer: Scalar, Value: Convert<Outer>>(shape: &Value, mut next: impl FnMut() -> Outer) -> Value::In<Outer> {
    shape.convert(&mut Mapping::new(|_: Outer, varied: bool| if varied { next() } else { Real::constant(0.0) }))
}

impl<Outer: Scalar, Arguments: Convert<Outer, In<Outer> = Arguments>> Point for Within<Outer, Arguments> {
    type Scalar = Outer;
    type Gradient = Arguments;
    type Float = Active<Outer>;

    #[inline]
    fn float(scalar: Outer) -> Active<Outer> {
        Active::exact(scalar)
    }
    #[inline]
    fn float_count(&self) -> usize {
        let mut count: usize = 0;
        visit_floats(&self.0, |_| count += 1);
        count
    }
    #[inline]
    fn gradient(&self, adjoints: &[Outer]) -> Arguments {
        Self::like(&self.0, adjoints)
    }
    #[inline]
    fn zero(&self) -> Arguments {
        filled(&self.0, || Real::constant(0.0))
    }
    #[inline]
    fn like(template: &Arguments, adjoints: &[Outer]) -> Arguments {
        filled(template, in_order(adjoints))
    }
    #[inline]
    #[track_caller]
    fn visit_direction(&self, direction: &Arguments, visit: impl FnMut(Outer)) {
        check_direction(visit_floats(direction, |_| ()) == visit_floats(&self.0, |_| ()));
        visit_floats(direction, visit);
    }
}

impl<Mode: Scalar> Level<Mode> for Top {
    type Output<Twin: Convert<Mode>> = Twin::Plain;

    #[inline]
    fn leave<Twin: Convert<Mode>>(result: &Twin) -> Twin::Plain {
        Lowering::run(result, Purpose::Output).0
    }
}

impl<Mode: Scalar<Inner = Outer>, Outer: Scalar> Level<Mode> for Within<Outer> {
    type Output<Twin: Convert<Mode>> = Twin::In<Outer>;

    #[inline]
    fn leave<Twin: Convert<Mode>>(result: &Twin) -> Twin::In<Outer> {
        result.convert(&mut Mapping::new(|float: Mode, _: bool| float.inner()))
    }
}

/// [`Within`] for a second derivative, whose mode is two levels above `Outer`.
pub struct WithinTwice<Outer>(PhantomData<Outer>);

impl<Mode: Scalar<Inner: Scalar<Inner = Outer>>, Outer: Scalar> Level<Mode> for WithinTwice<Outer> {
    type Output<Twin: Convert<Mode>> = Twin::In<Outer>;

    #[inline]
    fn leave<Twin: Convert<Mode>>(result: &Twin) -> Twin::In<Outer> {
        result.convert(&mut Mapping::new(|float: Mode, _: bool| float.inner().inner()))
    }
}

rungs! {
    "The result for the operator's caller. An error or a second output of a type that has no twin stays as it is."
    Rung0 [Twin: Convert<Mode>] (Twin, ())
    pub fn leave<To: Level<Mode>>(&self, result: Twin) -> To::Output<Twin> {
        To::leave(&result)
    }
    Rung1 [Twin: Convert<Mode>, Error] (Result<Twin, Error>, ())
    pub fn leave<To: Level<Mode>>(&self, result: Result<Twin, Error>) -> Result<To::Output<Twin>, Error> {
        result.map(|result| To::leave(&result))
    }
    Rung2 [Twin: Convert<Mode>, Other] ((Twin, Other), ())
    pub fn leave<To: Level<Mode>>(&self, result: (Twin, Other)) -> (To::Output<Twin>, Other) {
        (To::leave(&result.0), result.1)
    }
    Rung3 [Twin: Convert<Mode>, Other] (Option<(Twin, Other)>, ())
    pub fn leave<To: Level<Mode>>(&self, result: Option<(Twin, Other)>) -> Option<(To::Output<Twin>, Other)> {
        result.map(|result| (To::leave(&result.0), result.1))
    }
    Rung4 [Twin: Convert<Mode>, Other, Error] (Result<(Twin, Other), Error>, ())
    pub fn leave<To: Level<Mode>>(&self, result: Result<(Twin, Other), Error>) -> Result<(To::Output<Twin>, Other), Error> {
        result.map(|result| (To::leave(&result.0), result.1))
    }
    Rung10 [Twin] (Twin, ())
    pub fn leave<To: Level<Mode>>(&self, result: Twin) -> To::Output<Twin>
    where
        Twin: Convert<Mode>,
    {
        To::leave(&result)
    }
}
