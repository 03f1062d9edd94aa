//! Compares a gradient with central differences.

pub fn assert_agreement(plain: impl Fn(&[f64]) -> f64, both: impl Fn(&[f64]) -> (f64, Vec<f64>), point: &[f64]) {
    let (value, gradient) = both(point);
    assert!((value - plain(point)).abs() <= 1e-10 * value.abs(), "{value} is not {}", plain(point));
    assert!(gradient.iter().any(|&slope| slope != 0.0), "the gradient is zero");
    let largest = gradient.iter().fold(0.0, |largest: f64, slope| largest.max(slope.abs()));
    for (index, slope) in gradient.into_iter().enumerate() {
        let step = 1e-6 * point[index].abs().max(0.1);
        let shifted = |shift: f64| {
            let mut moved = point.to_vec();
            moved[index] += shift;
            plain(&moved)
        };
        let estimate = (shifted(step) - shifted(-step)) / (2.0 * step);
        let tolerance = 1e-5 * estimate.abs() + 1e-7 * largest + 1e-14 * value.abs() / step;
        assert!((slope - estimate).abs() <= tolerance, "component {index} is {slope}, and by differences {estimate}");
    }
}
