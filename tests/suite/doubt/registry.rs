//! Every built-in rule, under the public checker, in both widths.

use adjoin::__private::{Active, Real, Reverse, Scalar, Tape, Width};
use adjoin::{Differentiable, GradientCheck, Verdict, check_grad};
use adjoin_primitives::Primitive;

/// The primitive as a function of its free operands. The others hold an integer or follow from those.
fn applied<Number: Real>(primitive: Primitive, free: &[Number]) -> Number {
    let mut operands = free.to_vec();
    match primitive {
        Primitive::Powi | Primitive::Polygamma => operands[1] = Number::constant(3.0),
        Primitive::PowerBelow => operands[2] = free[0].powf(free[1]),
        Primitive::SechSquared => operands[1] = free[0].tanh(),
        _ => {}
    }
    primitive.apply(&operands)
}

/// Checks the primitive at a point, if that is well inside its domain.
fn checked<Float: Width + Differentiable<Gradient = Float> + PartialEq>(
    primitive: Primitive,
    point: Vec<Float>,
) -> Option<GradientCheck> {
    let function = |point: &Vec<Float>| Float::nearest(applied(primitive, &point.to_flat()));
    function(&point).widen().is_finite().then_some(())?;
    let mut tape = Tape::new();
    let inputs: Vec<Reverse<f64>> = tape.inputs(point.to_flat().into_iter()).collect();
    let result = tape.record(|| Active::<_, Float>::from_scalar(applied(primitive, &inputs)).scalar());
    assert_eq!(result.primal(), function(&point).widen());
    let gradient = tape.sweep(|seeds| seeds.add(result, 1.0)).iter().copied().map(Float::nearest).collect();
    Some(GradientCheck::of(&point, function, &gradient))
}

#[test]
fn every_entry_of_the_registry_agrees_with_differences() {
    let mut random = fastrand::Rng::with_seed(4);
    for &primitive in Primitive::ALL {
        let mut agreements = 0;
        for _ in 0..60 {
            let point: Vec<f64> = (0..primitive.arity()).map(|_| 6.0 * random.f64() - 3.0).collect();
            let narrow: Vec<f32> = point.iter().map(|&float| float as f32).collect();
            for check in checked(primitive, point).into_iter().chain(checked(primitive, narrow)) {
                assert!(check.verdict() <= Verdict::Noise, "{primitive:?}: {check}");
                agreements += usize::from(check.verdict() == Verdict::Agrees);
            }
        }
        assert!(agreements >= 20, "{primitive:?} agrees at only {agreements} points");
    }
}

macro_rules! check_libm {
    ($($wide:ident $narrow:ident |$($operand:ident),+| $arguments:tt $(.$part:tt)?;)*) => {$(
        let [$($operand),+, ..] = [0.7, 0.3];
        let wide = check_grad!(|$($operand: f64),+| libm::$wide $arguments $(.$part)?)($($operand),+);
        let narrow = check_grad!(|$($operand: f32),+| libm::$narrow $arguments $(.$part)?)($($operand as f32),+);
        assert_eq!([wide.verdict(), narrow.verdict()], [Verdict::Agrees; 2], "{}: {wide}\n{narrow}", stringify!($wide));
    )*};
}

#[test]
fn the_functions_of_libm_that_have_rules_of_their_own_agree_too() {
    check_libm! {
        exp10 exp10f |x| (x); fdim fdimf |x, y| (x, y); fmaximum fmaximumf |x, y| (x, y); fminimum fminimumf |x, y| (x, y);
        fmaximum_num fmaximum_numf |x, y| (x, y); remainder remainderf |x, y| (x, y); remquo remquof |x, y| (x, y).0;
        ldexp ldexpf |x| (x, 3); scalbn scalbnf |x| (x, -3); frexp frexpf |x| (x).0; modf modff |x| (x).0;
        nextafter nextafterf |x, y| (x, y); sincos sincosf |x| (x).1; lgamma_r lgammaf_r |x| (x).0;
        j0 j0f |x| (x); j1 j1f |x| (x); jn jnf |x| (3, x); y0 y0f |x| (x); y1 y1f |x| (x); yn ynf |x| (3, x);
    }
}
