//! The gradient checker catches a wrong rule, names the parameter that it spoils, and tells it from a kink.

use adjoin::{Differentiable, GradientCheck, Verdict, check_grad, differentiable, primitive, time_grad};

#[derive(Differentiable)]
struct Layer {
    weight: f64,
    bias: Vec<f64>,
}

#[derive(Differentiable)]
struct Model {
    layers: Vec<Layer>,
}

/// The rule forgets that the function turns linear beyond 1.
#[primitive(partials(x = x))]
fn huber(x: f64) -> f64 {
    if x.abs() < 1.0 { 0.5 * x * x } else { x.abs() - 0.5 }
}

#[differentiable]
fn penalty(model: &Model) -> f64 {
    model.layers.iter().map(|layer| layer.weight.abs() + layer.bias.iter().map(|&bias| huber(bias)).sum::<f64>()).sum()
}

fn model(last_weight: f64, last_bias: f64) -> Model {
    let first: Layer = Layer { weight: 0.3, bias: vec![0.1, -0.2] };
    Model { layers: vec![first, Layer { weight: last_weight, bias: vec![0.5, -0.6, 0.7, last_bias] }] }
}

fn main() {
    for (model, expected) in
        [(model(1.0, 0.8), Verdict::Agrees), (model(0.0, 0.8), Verdict::Kink), (model(1.0, 1.5), Verdict::Wrong)]
    {
        let check: GradientCheck = check_grad!(penalty)(&model);
        println!("{check}\n");
        assert_eq!(check.verdict(), expected);
    }
    println!("{}", time_grad!(penalty)(&model(1.0, 0.8)));
}

#[test]
fn the_checker_gives_each_verdict() {
    main();
}
