// The lanes leave each of two loops at different times, and one loop stands directly in the other.

#[adjoin::differentiable]
pub fn objective(x: &[f64], a: f64, rows: &[Vec<f64>], data: &[f64], picks: &[usize]) -> f64 {
    let mut total = 0.0;
    for start in x {
        let mut term = *start;
        'outer: for value in x {
            for _ in 0..4 {
                if value * start > 1.0 {
                    break 'outer;
                }
                term = (term * a + value).sin();
            }
        }
        total += term;
    }
    total
}

pub fn gradient(input: &harness::Input, _: harness::Whole) -> harness::Answer {
    let harness::Input { x, a, rows, data, picks } = input;
    let (value, by) = adjoin::value_and_grad!(objective)(x, *a, rows, data, picks);
    harness::Answer::Gradient(value, by.into())
}
