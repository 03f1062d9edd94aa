// The lanes of one batch take both arms of an `if`, and each arm leaves a record.

#[adjoin::differentiable]
pub fn objective(x: &[f64], a: f64, rows: &[Vec<f64>], data: &[f64], picks: &[usize]) -> f64 {
    let n = x.len();
    (0..n).map(|i| if x[i] < a { x[i].sin() } else { x[picks[i]].exp() }).fold(a, f64::max)
}

pub fn gradient(input: &harness::Input, _: harness::Whole) -> harness::Answer {
    let harness::Input { x, a, rows, data, picks } = input;
    let (value, by) = adjoin::value_and_grad!(objective)(x, *a, rows, data, picks);
    harness::Answer::Gradient(value, by.into())
}
