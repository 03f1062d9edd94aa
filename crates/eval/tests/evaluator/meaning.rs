//! Scope, the builtins, errors and limits.

use crate::sketch::Sketch;
use adjoin_eval::{Error, ErrorKind, Evaluator, Limits, Value};
use adjoin_ir::{Comparison, IntOp, Kind, Literal, Loop, Op, Term, TermId, Terms, Type};
use adjoin_primitives::Primitive::{Add, Mul, Sin, Sub};

fn within(limits: Limits, build: impl FnOnce(&Sketch) -> TermId) -> Result<Value, Error> {
    let sketch = Sketch::default();
    let term = build(&sketch);
    Evaluator::with_limits(&sketch.0.take(), limits).evaluate(term)
}

/// The value or the error, as text.
fn outcome(build: impl FnOnce(&Sketch) -> TermId) -> String {
    within(Limits::default(), build).map_or_else(|error| error.to_string(), |value| value.to_string())
}

fn builtin(op: Op, operands: &[Value]) -> String {
    let result = Evaluator::new(&Terms::default()).call(&Value::Builtin(op), operands.to_vec());
    result.map_or_else(|error| error.to_string(), |value| value.to_string())
}

fn forever(sketch: &Sketch, effect: TermId) -> TermId {
    sketch.op(Op::While(0), &[sketch.lambda(&[], sketch.then(effect, sketch.add(Term::Literal(Literal::Bool(true)))))])
}

/// `let f = (); set f = |n| body(f, n); f(start)`
fn recursive(sketch: &Sketch, start: f64, body: impl FnOnce(TermId, TermId) -> TermId) -> TermId {
    let (function, n) = (sketch.var("f", Type::Function), sketch.var("n", Type::FLOAT));
    let tie = sketch.set(function, sketch.lambda(&[n], body(sketch.read(function), sketch.read(n))));
    let call = sketch.call(sketch.read(function), &[sketch.float(start)]);
    sketch.bind(&[(function, sketch.add(Term::Literal(Literal::Unit)))], sketch.then(tie, call))
}

#[test]
fn a_closure_sees_the_definitions_before_it() {
    let seen = outcome(|sketch| {
        let (x, function) = (sketch.var("x", Type::FLOAT), sketch.var("f", Type::Function));
        let bindings =
            [(x, sketch.float(1.0)), (function, sketch.lambda(&[], sketch.read(x))), (x, sketch.float(10.0))];
        sketch.bind(&bindings, sketch.math(Add, &[sketch.call(sketch.read(function), &[]), sketch.read(x)]))
    });
    assert_eq!(seen, "11.0");

    let too_early = outcome(|sketch| {
        let (x, function) = (sketch.var("x", Type::FLOAT), sketch.var("f", Type::Function));
        let bindings = [(function, sketch.lambda(&[], sketch.read(x))), (x, sketch.float(1.0))];
        sketch.bind(&bindings, sketch.call(sketch.read(function), &[]))
    });
    assert_eq!(too_early, "`x` is not defined");
}

#[test]
fn a_counter_outlives_the_scope_that_made_it() {
    let product = outcome(|sketch| {
        let (count, next) = (sketch.var("count", Type::FLOAT), sketch.var("next", Type::Function));
        let step = sketch.set(count, sketch.math(Add, &[sketch.read(count), sketch.float(1.0)]));
        let counter = sketch.lambda(&[], sketch.then(step, sketch.read(count)));
        let call = sketch.call(sketch.read(next), &[]);
        sketch.bind(&[(next, sketch.bind(&[(count, sketch.float(1.0))], counter))], sketch.math(Mul, &[call, call]))
    });
    assert_eq!(product, "6.0");
}

#[test]
fn recursion_goes_through_an_assigned_name() {
    let factorial = outcome(|sketch| {
        recursive(sketch, 5.0, |function, n| {
            let smaller = sketch.call(function, &[sketch.math(Sub, &[n, sketch.float(1.0)])]);
            let is_last = sketch.op(Op::Compare(Comparison::Less), &[n, sketch.float(2.0)]);
            sketch.add(Term::If(is_last, n, sketch.math(Mul, &[n, smaller])))
        })
    });
    assert_eq!(factorial, "120.0");
}

#[test]
fn misuse_is_a_clear_error() {
    assert_eq!(outcome(|sketch| sketch.call(sketch.float(2.0), &[])), "2.0 is not a function");
    assert_eq!(
        outcome(|sketch| sketch.call(sketch.lambda(&[], sketch.float(1.0)), &[sketch.float(2.0)])),
        "the function takes 0 arguments but got 1"
    );
    assert_eq!(outcome(|sketch| sketch.set(sketch.var("y", Type::FLOAT), sketch.float(1.0))), "`y` is not defined");
    assert_eq!(
        outcome(|sketch| sketch.add(Term::If(sketch.index(1), sketch.index(2), sketch.index(3)))),
        "a condition is true or false, not 1"
    );
    assert_eq!(builtin(Op::Float(Sin), &[1.0.into(), true.into()]), "`sin` does not take (1.0, true)");
    assert_eq!(builtin(Op::Int(IntOp::Sub), &[0.into(), 1.into()]), "`int_sub(0, 1)` overflows or divides by zero");
    assert_eq!(builtin(Op::Load, &[Value::array(&[1.0]), 1.into()]), "the index is 1 but the length is 1");
    assert_eq!(builtin(Op::Check, &[false.into()]), "a check failed");
    assert_eq!(builtin(Op::Pop, &[]), "the tape is empty");
    assert_eq!(builtin(Op::Opaque(3), &[]), "opaque step 3 cannot be evaluated");
}

#[test]
fn an_error_names_the_innermost_binding() {
    let mut culprit = None;
    let error = within(Limits::default(), |sketch| {
        let inner = *culprit.insert(sketch.var("inner", Type::FLOAT));
        sketch.then(sketch.bind(&[(inner, sketch.op(Op::Pop, &[]))], sketch.read(inner)), sketch.float(0.0))
    });
    assert_eq!(error.unwrap_err(), Error { kind: ErrorKind::EmptyTape, binding: culprit });
}

#[test]
fn a_table_may_be_ragged() {
    let table = Value::from(vec![vec![1.0, 2.0], vec![], vec![3.0, 4.0, 5.0]]);
    let read = |op, indices: &[usize]| {
        builtin(op, &[table.clone()].into_iter().chain(indices.iter().map(|&index| index.into())).collect::<Vec<_>>())
    };
    assert_eq!([read(Op::Length, &[]), read(Op::Length, &[1]), read(Op::Load, &[2, 1])], ["3", "0", "4.0"]);
    assert_eq!([read(Op::Position, &[2, 1]), read(Op::Position, &[1, 0]), read(Op::Position, &[3])], ["3", "2", "5"]);
    assert_eq!(read(Op::Load, &[1, 0]), "the index is 0 but the length is 0");
}

#[test]
fn arrays_change_in_place_and_the_tape_keeps_copies() {
    let terms = Terms::default();
    let mut evaluator = Evaluator::new(&terms).with_opaque(|number, _| Some(Literal::float(number.into())));
    let mut run = |op, operands: &[Value]| evaluator.call(&Value::Builtin(op), operands.to_vec()).unwrap();
    let (first, second, total) = (run(Op::Zeros, &[2.into()]), Value::array(&[7.0]), Value::cell(1.0));

    run(Op::Store, &[first.clone(), 1.into(), 2.0.into()]);
    run(Op::Push, &[true.into(), first.clone()]);
    run(Op::AccumulateAt, &[first.clone(), 1.into(), 3.0.into()]);
    run(Op::Grow, &[first.clone(), 3.into()]);
    run(Op::Grow, &[first.clone(), 1.into()]);
    run(Op::Swap, &[first.clone(), second.clone()]);
    let four = run(Op::Opaque(4), &[]);
    run(Op::Accumulate, &[total.clone(), four]);

    assert_eq!(
        [first, second, total].map(|value| value.floats().unwrap()),
        [vec![7.0], vec![0.0, 5.0, 0.0], vec![5.0]]
    );
    assert_eq!(run(Op::Pop, &[]).floats().unwrap(), [0.0, 2.0]);
    assert_eq!(evaluator.tape().len(), 1);
}

#[test]
fn an_array_has_the_zero_of_its_variable() {
    let zero = outcome(|sketch| {
        let counts = sketch.var("counts", Type::Array(Kind::INDEX));
        let load = sketch.op(Op::Load, &[sketch.read(counts), sketch.index(0)]);
        sketch.bind(&[(counts, sketch.op(Op::Zeros, &[sketch.index(1)]))], load)
    });
    assert_eq!(zero, "0");
}

#[test]
fn a_backward_loop_ends_at_zero() {
    let last = outcome(|sketch| {
        let i = sketch.var("i", Type::INDEX);
        let body = sketch.lambda(&[i], sketch.op(Op::Push, &[sketch.read(i)]));
        let run = sketch.op(Op::For(Loop { backwards: true, ..Loop::default() }), &[sketch.index(3), body]);
        sketch.then(run, sketch.op(Op::Pop, &[]))
    });
    assert_eq!(last, "0");
}

#[test]
fn each_limit_stops_a_runaway() {
    let limits = Limits { steps: 100_000, memory: 10_000, ..Limits::default() };
    let stop = |build: &dyn Fn(&Sketch) -> TermId| within(limits, build).unwrap_err().kind;

    assert_eq!(stop(&|sketch| forever(sketch, sketch.float(0.0))), ErrorKind::TooManySteps(100_000));
    let push = |sketch: &Sketch| forever(sketch, sketch.op(Op::Push, &[sketch.float(0.0)]));
    assert_eq!(stop(&push), ErrorKind::TooMuchMemory(10_000));
    assert_eq!(stop(&|sketch| sketch.op(Op::Zeros, &[sketch.index(usize::MAX)])), ErrorKind::TooMuchMemory(10_000));
}

#[test]
fn a_scope_gives_its_memory_back() {
    let churn = within(Limits { steps: 100_000, memory: 10_000, ..Limits::default() }, |sketch| {
        let array = (sketch.var("array", Type::Array(Kind::Float)), sketch.op(Op::Zeros, &[sketch.index(100)]));
        let thunk = (sketch.var("thunk", Type::Function), sketch.lambda(&[], sketch.read(array.0)));
        forever(sketch, sketch.bind(&[array, thunk], sketch.float(0.0)))
    });
    assert_eq!(churn.unwrap_err().kind, ErrorKind::TooManySteps(100_000));
}

#[test]
fn endless_recursion_does_not_overflow_a_small_stack() {
    let recurse = || {
        let direct = outcome(|sketch| recursive(sketch, 0.0, |function, n| sketch.call(function, &[n])));
        let looping =
            outcome(|sketch| recursive(sketch, 0.0, |function, n| forever(sketch, sketch.call(function, &[n]))));
        [direct, looping]
    };
    let errors = std::thread::Builder::new().stack_size(2 << 20).spawn(recurse).unwrap().join().unwrap();
    assert_eq!(errors, ["evaluation nests more than 800 levels deep"; 2]);
}

#[test]
fn a_long_chain_of_closures_is_freed_without_recursion() {
    let chain = outcome(|sketch| {
        let (last, link) = (sketch.var("last", Type::Function), sketch.var("link", Type::Function));
        let longer = sketch.bind(&[(link, sketch.read(last))], sketch.lambda(&[], sketch.read(link)));
        let body = sketch.lambda(&[sketch.var("i", Type::INDEX)], sketch.set(last, longer));
        let run = sketch.op(Op::For(Loop::default()), &[sketch.index(50_000), body]);
        sketch.bind(&[(last, sketch.lambda(&[], sketch.float(0.0)))], sketch.then(run, sketch.read(last)))
    });
    assert_eq!(chain, "a closure");
}
