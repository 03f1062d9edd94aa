//! An eval/apply interpreter, written as ordinary marked Rust, so that the programs which it runs get gradients.
//!
//! It runs one program under lexical and under dynamic scope. The values differ, and so do the gradients.

use adjoin::{Differentiable, differentiable, value_and_grad};
use std::rc::Rc;

type Name = &'static str;

/// A program.
enum Expr {
    Number(f64),
    Variable(Name),
    Sum(Rc<Expr>, Rc<Expr>),
    Product(Rc<Expr>, Rc<Expr>),
    Lambda(Name, Rc<Expr>),
    Apply(Rc<Expr>, Rc<Expr>),
}

/// Where a function's body looks for its free variables: where the function was made, or where it is called.
#[derive(Clone, Copy, Debug)]
enum Scope {
    Lexical,
    Dynamic,
}

#[derive(Clone, Differentiable)]
enum Value {
    Number(f64),
    Closure { parameter: Name, body: Rc<Expr>, made_in: Environment },
}

/// A chain of bindings, the innermost first.
#[derive(Clone, Differentiable)]
enum Environment {
    Empty,
    Frame(Name, Rc<Value>, Rc<Environment>),
}

#[differentiable]
impl Environment {
    fn with(&self, name: Name, value: Value) -> Environment {
        Environment::Frame(name, Rc::new(value), Rc::new(self.clone()))
    }

    fn look_up(&self, wanted: Name) -> Value {
        match self {
            Environment::Frame(name, value, _) if *name == wanted => Value::clone(value),
            Environment::Frame(_, _, outer) => outer.look_up(wanted),
            Environment::Empty => panic!("`{wanted}` is not bound"),
        }
    }
}

#[differentiable]
fn eval(expr: &Expr, environment: &Environment, scope: Scope) -> Value {
    match expr {
        Expr::Number(constant) => Value::Number(*constant),
        Expr::Variable(name) => environment.look_up(name),
        Expr::Sum(left, right) => Value::Number(number(left, environment, scope) + number(right, environment, scope)),
        Expr::Product(left, right) => {
            Value::Number(number(left, environment, scope) * number(right, environment, scope))
        }
        Expr::Lambda(parameter, body) => Value::Closure { parameter, body: body.clone(), made_in: environment.clone() },
        Expr::Apply(function, argument) => {
            apply(eval(function, environment, scope), eval(argument, environment, scope), environment, scope)
        }
    }
}

#[differentiable]
fn apply(function: Value, argument: Value, called_in: &Environment, scope: Scope) -> Value {
    let Value::Closure { parameter, body, made_in } = function else { panic!("a number is no function") };
    let outer: &Environment = match scope {
        Scope::Lexical => &made_in,
        Scope::Dynamic => called_in,
    };
    eval(&body, &outer.with(parameter, argument), scope)
}

#[differentiable]
fn number(expr: &Expr, environment: &Environment, scope: Scope) -> f64 {
    match eval(expr, environment, scope) {
        Value::Number(number) => number,
        Value::Closure { .. } => panic!("a function is no number"),
    }
}

#[differentiable]
fn run(program: &Expr, scope: Scope, a: f64, b: f64) -> f64 {
    number(program, &Environment::Empty.with("a", Value::Number(a)).with("b", Value::Number(b)), scope)
}

/// `let k = a in let scale = |x| k * x in let k = b in scale(k + 1)`
fn program() -> Rc<Expr> {
    let variable = |name: Name| Rc::new(Expr::Variable(name));
    let bind =
        |name: Name, value: Rc<Expr>, body: Rc<Expr>| Rc::new(Expr::Apply(Rc::new(Expr::Lambda(name, body)), value));
    let scale: Rc<Expr> = Rc::new(Expr::Lambda("x", Rc::new(Expr::Product(variable("k"), variable("x")))));
    let successor: Rc<Expr> = Rc::new(Expr::Sum(variable("k"), Rc::new(Expr::Number(1.0))));
    let call: Rc<Expr> = Rc::new(Expr::Apply(variable("scale"), successor));
    bind("k", variable("a"), bind("scale", scale, bind("k", variable("b"), call)))
}

fn main() {
    let (program, a, b): (&Expr, f64, f64) = (&program(), 2.0, 5.0);
    println!("let k = a in let scale = |x| k * x in let k = b in scale(k + 1), at a = {a} and b = {b}");
    // `scale` sees the first `k` under lexical scope, and the second under dynamic scope.
    let lexical: (f64, (f64, f64)) = (a * (b + 1.0), (b + 1.0, a));
    let dynamic: (f64, (f64, f64)) = (b * (b + 1.0), (0.0, 2.0 * b + 1.0));
    for (scope, expected) in [(Scope::Lexical, lexical), (Scope::Dynamic, dynamic)] {
        let (value, (by_a, by_b)): (f64, (f64, f64)) = value_and_grad!(run)(program, scope, a, b);
        println!("{scope:?} scope: {value}, with slopes {by_a} by a and {by_b} by b");
        assert_eq!((value, (by_a, by_b)), expected);
    }
}

#[test]
fn the_two_scopes_differ_as_they_should() {
    main();
}
