//! The protocol, and each task at a point where its answer is known in closed form.

use super::answer;
use serde_json::{Value, json};

fn evaluate(module: &str, function: &str, mut input: Value) -> Value {
    if input.is_object() {
        input["min_seconds"] = json!(0);
    }
    let message = json!({ "id": 7, "kind": "evaluate", "module": module, "function": function, "input": input });
    answer(message.to_string().as_bytes())
}

fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values().flat_map(numbers).collect(),
        number => vec![number.as_f64().unwrap()],
    }
}

#[track_caller]
fn assert_output(module: &str, function: &str, input: Value, expected: &[f64]) {
    let answer = evaluate(module, function, input);
    assert_eq!(answer["success"], true, "{answer}");
    let found = numbers(&answer["output"]);
    let close = |(found, expected): (&f64, &f64)| (found - expected).abs() <= 1e-9 * expected.abs();
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(close), "{found:?} is not {expected:?}");
}

#[test]
fn gradients_match_closed_forms() {
    assert_output("hello", "double", json!(3), &[6.0]);
    assert_output("lse", "gradient", json!({ "x": [0.0, 3_f64.ln()] }), &[0.25, 0.75]);
    assert_output("llsq", "gradient", json!({ "x": [1, 3], "n": 3 }), &[3.0, 4.0]);
    assert_output("ode", "gradient", json!({ "x": [3, 5], "s": 2 }), &[10.0, 6.0]);
    assert_output("det", "gradient", json!({ "A": [1, 2, 3, 4], "ell": 2 }), &[4.0, -3.0, -2.0, 1.0]);
}

#[test]
fn a_newton_step_reaches_the_mean_of_each_cluster() {
    assert_output("kmeans", "dir", json!({ "points": [[0], [2], [9]], "centroids": [[3], [8]] }), &[2.0, -1.0]);
}

#[test]
fn every_pair_of_modes_finds_the_same_optimum() {
    for modes in ["ff", "fr", "rf", "rr"] {
        assert_output("particle", modes, json!({ "w": 0 }), &[0.2071918746486116]);
        assert_output("saddle", modes, json!({ "start": [1, 1] }), &[8.246324826140356e-6; 4]);
    }
}

#[test]
fn each_run_is_timed() {
    let answer = evaluate("lse", "primal", json!({ "x": [1], "min_runs": 3 }));
    assert_eq!((&answer["id"], answer["timings"].as_array().unwrap().len()), (&json!(7), 3));
}

#[test]
fn a_malformed_message_gets_an_error() {
    let answers = [
        answer(b"{ not json"),
        answer(b"\xff"),
        answer(b"[1]"),
        answer(br#"{"id": 1, "kind": "define", "module": "unknown"}"#),
        answer(br#"{"id": 1, "kind": "evaluate"}"#),
        evaluate("lse", "unknown", json!({ "x": [1] })),
        evaluate("lse", "primal", json!({ "x": "text" })),
        evaluate("det", "primal", json!({ "A": [1], "ell": 2 })),
        evaluate("ode", "gradient", json!({ "x": [1], "s": u64::MAX })),
    ];
    for answer in answers {
        assert!(answer["success"] == false && answer["error"].is_string(), "{answer}");
    }
    assert_eq!(answer(br#"{"id": 4, "kind": "analysis", "of": 3, "valid": true}"#), json!({ "id": 4 }));
}
