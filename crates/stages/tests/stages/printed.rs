//! What the passes make of small functions, as text.

use adjoin_ad::Options;
use adjoin_ir::Op;
use adjoin_stages::{Stage, Subject};

fn passes(text: &str, options: Options) -> [Stage; 5] {
    Subject::lower(text, "f").unwrap().passes(&[0, 1], options)
}

fn records(stage: &Stage) -> usize {
    let mut count = 0;
    stage.block.as_ref().unwrap().walk(&mut |statement| {
        count += if statement.op == Op::Push { statement.args.len() } else { 0 };
    });
    count
}

#[test]
fn a_dot_product_records_nothing() {
    for body in [
        "x.iter().zip(y).map(|(a, b)| a * b).sum()",
        "let mut total = 0.0; for i in 0..x.len() { total += x[i] * y[i]; } total",
        "(0..x.len()).fold(0.0, |total, i| total + x[i] * y[i])",
    ] {
        let text = format!("fn f(x: &[f64], y: &[f64]) -> f64 {{ {body} }}");
        assert_eq!(records(&passes(&text, Options::default())[4]), 0, "{body}");
        assert_ne!(
            records(&passes(&text, Options { recompute: false, eager: false, ..Options::default() })[4]),
            0,
            "{body}"
        );
    }
}

#[test]
fn a_product_and_a_sine() {
    let stages = passes("fn f(x: f64, y: f64) -> f64 { (x * y).sin() }", Options::default());
    insta::assert_snapshot!(stages[1..].iter().map(Stage::printed).collect::<Vec<_>>().join("\n\n"));
}

#[test]
fn a_recurrence_records_its_state_alone() {
    let text = "fn f(x: &[f64], a: f64) -> f64 { x.iter().fold(0.0, |state, v| state * a + v * v) }";
    let [.., reduced, first_order] = passes(text, Options::default());
    assert_eq!(records(&first_order), 1);
    insta::assert_snapshot!([reduced.printed(), first_order.printed()].join("\n\n"));
}
