//! ndarray in marked code.

/// A test that the gradient of a function of `$count` floats agrees with central differences.
macro_rules! agrees {
    ($($test:ident: $function:path, $count:expr;)*) => {$(
        #[test]
        fn $test() {
            let both = |x: &[f64]| adjoin::value_and_grad!($function)(x);
            crate::differences::assert_agreement($function, both, &crate::arrays::point($count));
        }
    )*};
}

mod catalog;
mod deferred;
mod gaussian_mixture;
mod lanes;
mod layouts;
mod linalg;
mod methods;
mod mlp_classifier;
mod models;
mod operators;
mod signatures;

/// Distinct floats between -0.9 and 0.9.
fn point(count: usize) -> Vec<f64> {
    (0..count).map(|index| 0.9 * (1.0 + 2.399 * index as f64).sin()).collect()
}

#[track_caller]
fn assert_close<'a>(
    found: impl IntoIterator<Item = &'a f64>,
    expected: impl IntoIterator<Item = &'a f64>,
    tolerance: f64,
) {
    let (found, expected): (Vec<_>, Vec<_>) = (found.into_iter().collect(), expected.into_iter().collect());
    assert_eq!(found.len(), expected.len());
    let scale = expected.iter().fold(1e-300, |scale: f64, value| scale.max(value.abs()));
    for (index, (found, expected)) in found.into_iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance * scale, "entry {index} is {found}, not {expected}");
    }
}

agrees! {
    a_mixture_of_gaussians: gaussian_mixture::objective, 40;
    a_perceptron_with_batch_normalization: mlp_classifier::objective, 99;
}
