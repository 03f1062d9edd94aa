// Both arms of an `if` in lanes leave a record, and one also has a sum that records and is reversed at once.

#[adjoin::differentiable]
pub fn objective(x: &[f64], a: f64, rows: &[Vec<f64>], data: &[f64], picks: &[usize]) -> f64 {
    let mut product = 1.0;
    let mut total = 0.0;
    for &start in x {
        let term = if start < a {
            let chains = (0..2).map(|k| (0..x.len() % 2 + 2).fold(start, |v, _| (v + k as f64).sin()));
            chains.sum::<f64>().exp()
        } else {
            (start * a).cos().exp()
        };
        product = f64::max(product, term);
        total += term;
    }
    product * total
}

pub fn gradient(input: &harness::Input, _: harness::Whole) -> harness::Answer {
    let harness::Input { x, a, rows, data, picks } = input;
    let (value, by) = adjoin::value_and_grad!(objective)(x, *a, rows, data, picks);
    harness::Answer::Gradient(value, by.into())
}
