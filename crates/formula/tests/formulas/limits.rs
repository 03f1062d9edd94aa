//! No text panics, overflows the stack or runs for ever.

use adjoin_formula::{Formula, FormulaError};

fn outcome(text: &str) -> Result<(f64, Vec<f64>), FormulaError> {
    Formula::parse(text, &["x"])?.with_step_limit(200_000).with_memory_limit(1 << 20).value_and_grad(&[2.0])
}

#[track_caller]
fn refused(text: &str, cause: &str) {
    let error = outcome(text).unwrap_err();
    assert!(error.message().contains(cause), "{}: {error}", &text[..text.len().min(40)]);
}

#[test]
fn a_sum_of_two_thousand_terms_is_ordinary() {
    let terms: Vec<String> = (0..2_000).map(|k| format!("{k} * (x - 1)^2")).collect();
    let formula = Formula::parse(&terms.join(" + "), &["x"]).unwrap();
    assert_eq!(formula.value_and_grad(&[2.0]), Ok((1_999_000.0, vec![3_998_000.0])));
}

#[test]
fn ordinary_nesting_is_taken() {
    assert_eq!(outcome(&format!("{}x{}", "1 + 1 * (".repeat(100), ")".repeat(100))), Ok((102.0, vec![1.0])));
    assert_eq!(outcome(&format!("{}{{ x }}", "if x < 0 { 0 } else ".repeat(100))), Ok((2.0, vec![1.0])));
}

#[test]
fn size_is_limited() {
    refused(&" ".repeat(3 << 20), "longer than");
    refused(&"x+".repeat(200_000), "words and symbols");
    refused(&"9".repeat(100_000), "longer than");
}

#[test]
fn nesting_is_limited() {
    let nested = [("(", ")"), ("[", "]"), ("{", "}"), ("sin(", ")"), ("vec![", "]"), ("if ", " {}")];
    let leading = ["-", "!", "&", "x^", "|a| ", "x = ", "return ", "&mut ", "if x > 0 { 0 } else ", "x as A<"];
    let trailing = [".sin()", "[0]", "()", " as f64", ".0 ", "?", " && x"];
    let leading = leading.map(|before| (before, ""));
    for (before, after) in nested.into_iter().chain(leading).chain(trailing.map(|after| ("", after))) {
        assert!(outcome(&format!("{}x{}", before.repeat(12_000), after.repeat(12_000))).is_err(), "{before}x{after}");
    }
}

#[test]
fn code_that_doubles_is_refused() {
    let calls: String = (0..60).map(|level| format!("fn f{level}() {{ f{0}(); f{0}() }}", level + 1)).collect();
    refused(&format!("{calls} fn f60() {{}} f0(); x"), "so much code");
    refused(&format!("let t = x; {} x", "let t = (t, t);".repeat(60)), "so many fields");
    refused(&format!("let i = 0..2; {} i.sum()", "let i = i.chain(i);".repeat(60)), "so much code");
}

#[test]
fn evaluation_is_limited() {
    refused("let mut s = x; while s > 0 { s = abs(s) } s", "more than");
    refused("let mut n = 0; while n >= 0 { n += 1 } n", "steps");
    refused("fn f(t: f64) -> f64 { if t < 0 { t } else { f(t + 1) } } f(x)", "more than");
    refused("let v = vec![x; 1e15]; v[1]", "bytes");
    refused("loop {}", "never end");
}

/// A longer run: `FORMULA_MUTANTS=1000000 cargo test --release -p adjoin-formula mutants`.
#[test]
fn mutants_of_good_formulas_never_panic() {
    let tokens = |line: &'static str| line.split_whitespace().collect::<Vec<_>>();
    let originals: Vec<Vec<&str>> = include_str!("originals.txt").lines().map(tokens).collect();
    let vocabulary = originals.concat();
    originals.iter().for_each(|original| drop(outcome(&original.join(" ")).unwrap()));
    for seed in 0..std::env::var("FORMULA_MUTANTS").map_or(1_500, |count| count.parse().unwrap()) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut mutant = random.choice(&originals).unwrap().clone();
        for _ in 0..random.u8(1..=3) {
            let (at, other) = (random.usize(..mutant.len()), random.usize(..mutant.len()));
            let is_word = |token: &str| token.starts_with(char::is_alphanumeric);
            match (random.u8(..8), *random.choice(&vocabulary).unwrap()) {
                (0, _) => drop(mutant.remove(at)),
                (1, token) => mutant.insert(at, token),
                (2..=4, token) if is_word(token) == is_word(mutant[at]) => mutant[at] = token,
                _ if is_word(mutant[other]) == is_word(mutant[at]) => mutant[at] = mutant[other],
                _ => {}
            }
        }
        let text = mutant.join(" ");
        assert!(std::panic::catch_unwind(|| outcome(&text)).is_ok(), "{text}");
    }
}
