//! Sensitivity of a spreadsheet: formulas compiled to a stack machine and evaluated in dependency order.

use std::collections::{BTreeMap, HashMap};

pub const POINT: &[f64] = &[120.0, 0.07, 0.35, 0.09, 2.0];

const SHEET: &[(&str, &str)] = &[
    ("value", "flows rate npv debt -"),
    ("flows", "sales growth 5 series margin *"),
    ("debt", "sales 0.4 * leverage ln 1 + * 30 max"),
];

#[derive(Clone, Debug, PartialEq, adjoin::Differentiable)]
enum Value {
    Number(f64),
    List(Vec<f64>),
}

#[derive(Clone, Debug, adjoin::Differentiable)]
enum Instruction {
    Push(f64),
    Load(String),
    Unary(fn(f64) -> f64),
    Binary(Operator),
    Series,
    PresentValue,
}

#[derive(Clone, Copy, Debug, adjoin::Differentiable)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Maximum,
}

#[derive(Debug, adjoin::Differentiable)]
enum Error {
    Underflow,
    Unknown(String),
    Expected(&'static str, Value),
}

type Result<T> = std::result::Result<T, Error>;

#[adjoin::differentiable]
impl Operator {
    fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Maximum => a.max(b),
        }
    }
}

#[adjoin::differentiable]
impl From<f64> for Value {
    fn from(number: f64) -> Value {
        Value::Number(number)
    }
}

#[adjoin::differentiable]
impl Value {
    fn number(self) -> Result<f64> {
        if let Value::Number(number) = self { Ok(number) } else { Err(Error::Expected("a number", self)) }
    }

    fn broadcast(self, other: Value, f: impl Fn(f64, f64) -> f64) -> Value {
        use Value::{List, Number};
        match (self, other) {
            (Number(a), Number(b)) => f(a, b).into(),
            (List(a), Number(b)) => List(a.into_iter().map(|a| f(a, b)).collect()),
            (Number(a), List(b)) => List(b.into_iter().map(|b| f(a, b)).collect()),
            (List(a), List(b)) => List(a.iter().zip(&b).map(|(&a, &b)| f(a, b)).collect()),
        }
    }
}

#[adjoin::differentiable]
fn compile(source: &str) -> Vec<Instruction> {
    let instruction = |word: &str| match word {
        "+" => Instruction::Binary(Operator::Add),
        "-" => Instruction::Binary(Operator::Subtract),
        "*" => Instruction::Binary(Operator::Multiply),
        "max" => Instruction::Binary(Operator::Maximum),
        "ln" => Instruction::Unary(f64::ln),
        "series" => Instruction::Series,
        "npv" => Instruction::PresentValue,
        _ => word.parse().map_or_else(|_| Instruction::Load(word.to_owned()), Instruction::Push),
    };
    source.split_whitespace().map(instruction).collect()
}

#[derive(adjoin::Differentiable)]
struct Sheet {
    formulas: BTreeMap<String, Vec<Instruction>>,
    values: HashMap<String, Value>,
}

#[adjoin::differentiable]
impl Sheet {
    fn get(&mut self, name: &str) -> Result<Value> {
        if !self.values.contains_key(name) {
            let program = self.formulas.remove(name).ok_or_else(|| Error::Unknown(name.into()))?;
            let value = self.run(&program)?;
            self.values.insert(name.to_string(), value);
        }
        Ok(self.values[name].clone())
    }

    fn run(&mut self, program: &[Instruction]) -> Result<Value> {
        let mut stack: Vec<Value> = Vec::new();
        for instruction in program {
            let mut pop = || stack.pop().ok_or(Error::Underflow);
            let result = match instruction {
                Instruction::Push(number) => Value::from(*number),
                Instruction::Load(name) => self.get(name)?,
                Instruction::Unary(f) => pop()?.broadcast(0.0.into(), |a, _| f(a)),
                Instruction::Binary(operator) => {
                    let right = pop()?;
                    pop()?.broadcast(right, |a, b| operator.apply(a, b))
                }
                Instruction::Series => {
                    let (count, growth, first) = (pop()?.number()?, pop()?.number()?, pop()?.number()?);
                    let terms = std::iter::successors(Some(first), |term| Some(term * (1.0 + growth)));
                    Value::List(terms.take(count as usize).collect())
                }
                Instruction::PresentValue => match (pop()?.number()?, pop()?) {
                    (rate, Value::List(flows)) => {
                        Value::Number(flows.iter().rfold(0.0, |later, flow| (flow + later) / (1.0 + rate)))
                    }
                    (_, other) => return Err(Error::Expected("a list", other)),
                },
            };
            stack.push(result);
        }
        stack.pop().ok_or(Error::Underflow)
    }
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let inputs = ["sales", "growth", "margin", "rate", "leverage"];
    let mut sheet = Sheet {
        formulas: SHEET.iter().map(|(name, source)| (name.to_string(), compile(source))).collect(),
        values: inputs.iter().map(|name| name.to_string()).zip(x.iter().map(|&v| v.into())).collect(),
    };
    match sheet.get("value").and_then(Value::number) {
        Ok(value) => value,
        Err(Error::Underflow) => panic!("a formula lacks an operand"),
        Err(Error::Unknown(name)) => panic!("no cell is called {name}"),
        Err(Error::Expected(kind, found)) => panic!("expected {kind}, found {found:?}"),
    }
}
