use crate::higher::assert_refused;
use adjoin::{
    Differentiable, GradientCheck, Verdict, assert_grad, check_grad, differentiable, primitive, stop_gradient,
    time_grad,
};
use std::collections::BTreeMap;

#[derive(Differentiable)]
struct Layer {
    scale: f32,
    bias: Vec<f64>,
}

#[derive(Differentiable)]
struct Model {
    layers: Vec<Layer>,
    #[adjoin(constant)]
    floor: f64,
}

#[primitive(partials(x = 2.0 * x * 1.00001))]
fn nearly_square(x: f64) -> f64 {
    x * x
}

#[differentiable]
impl Model {
    fn total(&self, power: i32) -> f64 {
        let layer =
            |layer: &Layer| f64::from(layer.scale) * layer.bias.iter().map(|bias| bias.powi(power)).sum::<f64>();
        self.floor + self.layers.iter().map(layer).sum::<f64>()
    }
}

fn model() -> Model {
    Model { layers: (1..3).map(|n| Layer { scale: n as f32, bias: vec![0.1, -0.7, 3.0, 0.4] }).collect(), floor: 2.0 }
}

#[test]
fn it_names_a_component_that_is_slightly_wrong() {
    let check = check_grad!(|model: &Model| model.total(2) + nearly_square(model.layers[1].bias[3]))(&model());
    let wrong: Vec<_> = check.components.iter().filter(|component| component.verdict != Verdict::Agrees).collect();
    assert_eq!((check.verdict(), wrong), (Verdict::Wrong, vec![check.worst().unwrap()]));
    assert!(
        check
            .to_string()
            .starts_with("9 of 10 components agree with finite differences\nworst: model.layers[1].bias[3] = 0.4")
    );
    assert_refused("x = 3.0: gradient 6.00006", || assert_grad!(nearly_square)(3.0));
}

#[differentiable]
fn mixed(
    pair: (f64, [f32; 2]),
    count: usize,
    rates: &BTreeMap<String, f64>,
    #[adjoin(constant)] shift: f64,
) -> Option<f64> {
    (pair.0 > 0.0).then(|| (pair.0 + shift).ln() * f64::from(pair.1[1]) * count as f64 * rates["birth"])
}

#[test]
fn it_takes_whatever_grad_takes() {
    let rates = BTreeMap::from([("birth".to_owned(), 0.5)]);
    let check = check_grad!(mixed)((1e-3, [1.0, 2.0]), 3, &rates, 0.5);
    let paths: Vec<&str> = check.components.iter().map(|component| component.path.as_str()).collect();
    assert_eq!(
        (check.verdict(), paths),
        (Verdict::Agrees, vec!["pair.0", "pair.1[0]", "pair.1[1]", "rates[\"birth\"]"])
    );
    assert_refused("fails at this point", || check_grad!(mixed)((-1.0, [1.0, 2.0]), 3, &rates, 0.5));
    let model = model();
    assert_grad!(Model::total)(&model, 3);
    assert_grad!(move |x: f64| (rates["birth"] * x).sin())(1.0);
}

fn verdict(function: impl Fn(f64) -> f64, at: f64, gradient: f64) -> Verdict {
    GradientCheck::of(&at, |x| function(*x), &gradient).verdict()
}

#[test]
fn it_finds_a_step_on_any_scale() {
    type Case = (fn(f64) -> f64, f64, f64);
    let cases: [Case; 8] = [
        (f64::ln, 1e-200, 1e200),
        (f64::sqrt, 1e200, 0.5e-100),
        (f64::sin, 1e6, 1e6_f64.cos()),
        (|x| (1e7 * x).sin(), 0.0, 1e7),
        (|x| x * (-(1e6 * x).powi(2)).exp(), 0.0, 1.0),
        (|x| 1e6 + x.exp(), 0.0, 1.0),
        (f64::abs, -1e-9, -1.0),
        (f64::acos, 1.0 - 1e-7, -1.0 / (1e-7_f64 * (2.0 - 1e-7)).sqrt()),
    ];
    for (function, at, slope) in cases {
        assert_eq!(verdict(function, at, slope), Verdict::Agrees, "at {at}");
        assert_eq!(verdict(function, at, 1.01 * slope), Verdict::Wrong, "at {at}");
        assert_eq!(verdict(function, at, 0.0), Verdict::Wrong, "at {at}");
    }
}

#[test]
fn a_zero_gradient_agrees_where_it_is_right() {
    assert_eq!(verdict(f64::cos, 0.0, 0.0), Verdict::Agrees);
    assert_eq!(verdict(|_| 5.0, 1.0, 0.0), Verdict::Agrees);
    assert_eq!(verdict(|x| x.max(0.0), -1e-9, 0.0), Verdict::Agrees);
    assert_eq!(verdict(|x| x.max(0.0), -1e-9, 1.0), Verdict::Wrong);
    assert_eq!(verdict(|x| x.max(0.0).powi(2), 0.0, 0.0), Verdict::Agrees);
}

#[test]
fn it_tells_a_kink_from_a_wrong_rule() {
    let bent = |x: f64| x.exp() + (x - 1.0).abs();
    assert_eq!([1.8, 2.7, 3.7].map(|gradient| verdict(bent, 1.0, gradient)), [Verdict::Kink; 3]);
    assert_eq!(verdict(bent, 1.0, 3.8), Verdict::Wrong);
    assert_grad!(|x: &[f64]| x[0].max(x[1]))(&[2.0, 2.0]);
}

#[test]
fn it_tells_noise_from_a_wrong_rule() {
    for seed in 0..200 {
        let noise = |x: f64| fastrand::Rng::with_seed(x.to_bits() ^ seed).f64();
        let at = fastrand::Rng::with_seed(seed).f64();
        assert_eq!(verdict(|x| x.sin() + 1e-3 * noise(x), at, at.cos()), Verdict::Noise);
        assert_eq!(verdict(|x| x.sin() + 1e-9 * noise(x), at, at.cos()), Verdict::Agrees);
        assert_eq!(verdict(|x| x.sin() + 1e-9 * noise(x), at, 1.01 * at.cos()), Verdict::Wrong);
        let rounded = |x: f64| f64::from((10.0 + x.sin()) as f32);
        assert_ne!(verdict(rounded, at, at.cos()), Verdict::Wrong);
        assert_eq!(verdict(rounded, at, 0.0), Verdict::Wrong);
    }
    assert_eq!(verdict(f64::floor, 1.0, 0.0), Verdict::Noise);
    assert_eq!(check_grad!(f64::sqrt)(0.0).verdict(), Verdict::NotFinite);
}

#[primitive(vjp = shifted_rule)]
fn double(x: f64) -> f64 {
    2.0 * x
}

fn shifted_rule(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (2.0 * x + 1.0, |dy| 2.0 * dy)
}

#[test]
fn it_sees_a_stopped_derivative_and_a_rule_with_another_value() {
    assert_eq!(check_grad!(|x: f64| x * stop_gradient(x))(1.0).verdict(), Verdict::Wrong);
    assert_refused("value is 2.0, but 3.0 came", || assert_grad!(double)(1.0));
}

#[test]
fn a_timing_counts_the_calls_that_differences_need() {
    let timing = time_grad!(|model: &Model| model.total(2))(&model());
    assert_eq!(timing.differences(), 20.0 * timing.function);
    assert!(timing.gradient.is_finite() && timing.to_string().contains("for 20 calls"));
}
