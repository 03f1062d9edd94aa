//! The NaN locator finds the line that spoiled a gradient, in the forward pass or the reverse one.

use adjoin::{Culprit, Sweep, differentiable, grad, locate_nan};

/// The negative log-likelihood of counts whose mean grows with the square root of a dose above a threshold.
#[differentiable]
fn loss(base: f64, threshold: f64, #[adjoin(constant)] trials: &[(f64, f64)]) -> f64 {
    let mut total: f64 = 0.0;
    for &(dose, count) in trials {
        let mean: f64 = base + (dose - threshold).max(0.0).sqrt();
        total += mean - count * mean.ln();
    }
    total
}

fn main() {
    let trials: [(f64, f64); 3] = [(1.0, 2.0), (2.0, 3.0), (4.0, 5.0)];
    assert_eq!(locate_nan!(loss)(1.0, 1.5, &trials), None);
    for (base, threshold, expected) in [(0.0, 1.5, ("ln", true)), (1.0, 2.0, ("sqrt", false))] {
        let culprit: Culprit = locate_nan!(loss)(base, threshold, &trials).expect("the gradient is not finite");
        println!("gradient {:?}\n{culprit}\n", grad!(loss)(base, threshold, &trials));
        assert_eq!((culprit.operation, culprit.sweep == Sweep::Forward), expected);
    }
}

#[test]
fn the_locator_finds_both_causes() {
    main();
}
