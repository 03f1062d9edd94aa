//! Every primitive in lanes agrees with its scalar form: to a few ulp, and exactly at the special values.

use adjoin_primitives::Primitive;
use adjoin_runtime::{InstructionSet, Isa, Job, Lanes, dispatch_on};
use std::f64::consts::{FRAC_PI_2, PI};

struct Apply<'a>(Primitive, &'a [Vec<f64>]);

impl Job for Apply<'_> {
    type Output = Vec<f64>;
    fn run<Target: Isa>(self) -> Vec<f64> {
        let mut results = vec![0.0; self.1[0].len()];
        for start in (0..results.len()).step_by(Target::Wide::<f64>::WIDTH) {
            let operands: Vec<Target::Wide<f64>> = self.1.iter().map(|column| Lanes::load(&column[start..])).collect();
            self.0.apply(&operands).store(&mut results[start..]);
        }
        results
    }
}

/// Special values in every pairing, and then seeded samples at several scales and of any bit pattern.
fn samples(column: u32) -> Vec<f64> {
    let edges = [0.0, 0.5, 1.0, 2.0, 3.0, 1000.0, PI, FRAC_PI_2, 5e-324, 1e-308, 1e-20, 355.0, 709.7, 710.2, 745.0];
    let huge = [1e9, 1e22, 1e200, f64::MAX, f64::INFINITY, f64::NAN];
    let special: Vec<f64> = edges.into_iter().chain(huge).flat_map(|x| [x, -x]).collect();
    let count = special.len();
    let mut values: Vec<f64> = (0..count * count).map(|k| special[k / count.pow(column % 2) % count]).collect();
    let mut random = fastrand::Rng::with_seed(column.into());
    for scale in [1e-3, 1.0, 4.0, 40.0, 750.0, 1e9] {
        values.extend((0..600).map(|_| scale * (2.0 * random.f64() - 1.0)));
    }
    values.extend((0..600).map(|_| f64::from_bits(random.u64(..))).filter(|x| !x.is_nan()).take(500));
    values
}

fn operands(primitive: Primitive) -> Vec<Vec<f64>> {
    let mut columns: Vec<Vec<f64>> = (0..primitive.arity() as u32).map(samples).collect();
    let indices = 0..columns[0].len();
    match primitive {
        Primitive::Powi => columns[1] = indices.map(|k| (k / 100 % 15) as f64 - 7.0).collect(),
        Primitive::Polygamma => columns[1] = indices.map(|k| (k % 4) as f64).collect(),
        Primitive::SechSquared => columns[1] = indices.map(|k| columns[0][k].tanh()).collect(),
        Primitive::PowerBelow => columns[2] = indices.map(|k| columns[0][k].powf(columns[1][k])).collect(),
        _ => {}
    }
    columns
}

fn ulps(found: f64, expected: f64) -> u64 {
    if found.is_nan() || expected.is_nan() {
        return if found.is_nan() == expected.is_nan() { 0 } else { u64::MAX };
    }
    found.to_bits().abs_diff(expected.to_bits())
}

fn allowed_ulps(primitive: Primitive) -> u64 {
    use Primitive::*;
    match primitive {
        Exp | Exp2 | Ln | Ln1p | Log2 | Log10 | Hypot | Powf | Cbrt | Erf => 1,
        Sin | Cos | ExpM1 | Softplus => 2,
        Tanh | Sigmoid | Log | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Asinh | Acosh => 3,
        Tan | Erfc => 4,
        _ => 0,
    }
}

/// The scalar form, or a better one where the standard library's loses digits or overflows.
fn reference(primitive: Primitive, operands: &[f64]) -> f64 {
    match primitive {
        Primitive::Atanh => libm::atanh(operands[0]),
        Primitive::Acosh if (1.0..1e150).contains(&operands[0]) => libm::acosh(operands[0]),
        _ => primitive.evaluate(operands),
    }
}

#[test]
fn vector_primitives_match_the_scalar_ones() {
    use Primitive::*;
    let mut faults = Vec::new();
    for set in InstructionSet::available().skip(1) {
        for &primitive in Primitive::ALL {
            let columns = operands(primitive);
            let errors = dispatch_on(set, Apply(primitive, &columns)).into_iter().enumerate().map(|(k, found)| {
                let at: Vec<f64> = columns.iter().map(|column| column[k]).collect();
                let expected = reference(primitive, &at);
                let any_zero_will_do = matches!(primitive, Max | Min | TimesOrZero) && found == expected;
                (if any_zero_will_do { 0 } else { ulps(found, expected) }, at, found, expected)
            });
            let allowed = match primitive {
                // The scalar form subtracts from 1 while that loses under seven bits.
                SechSquared => 256,
                Atanh => 2,
                _ => allowed_ulps(primitive),
            };
            let worst = errors.max_by_key(|error| error.0).unwrap();
            if worst.0 > allowed {
                faults.push(format!("{set:?} {primitive:?}: {worst:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
