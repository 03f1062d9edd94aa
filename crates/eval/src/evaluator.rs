//! `eval` and `apply`, which call each other, and the builtins that call back into them.

use crate::builtins::{Machine, wrong_operands};
use crate::environment::{Captured, Environment, Slots};
use crate::error::Outcome;
use crate::{Closure, Error, ErrorKind, Limits, Value};
use adjoin_ir::{IntType, Kind, Literal, Loop, Op, Term, TermId, Terms, Var};

/// Evaluates terms. Its calls share one tape and one allowance of [`Limits`].
pub struct Evaluator<'a> {
    terms: &'a Terms,
    machine: Machine<'a>,
    slots: Slots,
    captured: Captured,
}

impl<'a> Evaluator<'a> {
    /// An evaluator with the default limits.
    pub fn new(terms: &'a Terms) -> Self {
        Self::with_limits(terms, Limits::default())
    }

    /// An evaluator that stops with an error at `limits`.
    pub fn with_limits(terms: &'a Terms, limits: Limits) -> Self {
        Self { terms, machine: Machine::new(limits), slots: Slots::default(), captured: Captured::default() }
    }

    /// Gives each [`Op::Opaque`] a meaning, as a function of its number and its operands.
    pub fn with_opaque(mut self, meaning: impl FnMut(u32, &[Literal]) -> Option<Literal> + 'a) -> Self {
        self.machine.opaque = Box::new(meaning);
        self
    }

    /// The value of a term in which only builtins are free.
    pub fn evaluate(&mut self, term: TermId) -> Result<Value, Error> {
        self.eval(term, &Environment::default(), Kind::Float).map_err(|error| *error)
    }

    /// Calls a builtin, or a closure that this evaluator made.
    pub fn call(&mut self, function: &Value, args: Vec<Value>) -> Result<Value, Error> {
        self.apply(function, args, Kind::Float).map_err(|error| *error)
    }

    /// Evaluates `lambda` and calls it.
    pub fn run(&mut self, lambda: TermId, args: Vec<Value>) -> Result<Value, Error> {
        let function: Value = self.evaluate(lambda)?;
        self.call(&function, args)
    }

    /// What has been pushed and not yet popped, oldest first.
    pub fn tape(&self) -> &[Value] {
        &self.machine.tape
    }

    /// `kind` is that of the variable which the result goes to. A new array has no other way to know its zero.
    fn eval(&mut self, term: TermId, environment: &Environment, kind: Kind) -> Outcome<Value> {
        let terms: &'a Terms = self.terms;
        match &terms[term] {
            Term::Literal(literal) => Ok(Value::Scalar(*literal)),
            Term::Var(var) => self.look_up(*var, environment),
            Term::Lambda(..) => Ok(Value::Closure(Closure { lambda: term, environment: environment.clone() })),
            compound => self.step(compound, environment, kind),
        }
    }

    fn step(&mut self, term: &'a Term, environment: &Environment, kind: Kind) -> Outcome<Value> {
        self.machine.meter.descend()?;
        let outcome: Outcome<Value> = match term {
            Term::Literal(_) | Term::Var(_) | Term::Lambda(..) => unreachable!("a value takes no step"),
            Term::Apply(function, args) => self.application(*function, args, environment, kind),
            Term::If(condition, if_true, if_false) => self.branch(*condition, [*if_true, *if_false], environment, kind),
            Term::Set(var, value) => self.assign(*var, *value, environment),
            Term::Let(bindings, body) => self
                .in_new_frame(environment, bindings.len(), |this, inner| this.sequence(bindings, *body, inner, kind)),
        };
        self.machine.meter.ascend();
        outcome
    }

    fn apply(&mut self, function: &Value, args: Vec<Value>, kind: Kind) -> Outcome<Value> {
        match function {
            Value::Closure(closure) => self.in_new_frame(&closure.environment, args.len(), |this, inner| {
                this.enter(closure.lambda, args, inner, kind)
            }),
            Value::Builtin(op) if op.block_count() > 0 || *op == Op::Call => {
                // `call(call, call, …)` nests with no `eval` in between.
                self.machine.meter.descend()?;
                let outcome: Outcome<Value> = self.control(*op, &args, kind);
                self.machine.meter.ascend();
                outcome
            }
            Value::Builtin(op) => self.machine.builtin(*op, &args, kind),
            other => Err(ErrorKind::NotAFunction(other.to_string()).into()),
        }
    }

    fn look_up(&self, var: Var, environment: &Environment) -> Outcome<Value> {
        match environment.find(var, &self.slots) {
            Some(place) => Ok(place.clone()),
            None => self.terms.as_builtin(var).map(Value::Builtin).ok_or_else(|| self.unbound(var)),
        }
    }

    fn assign(&mut self, var: Var, value: TermId, environment: &Environment) -> Outcome<Value> {
        let value: Value = self.eval(value, environment, self.terms.vars[var].ty.kind())?;
        *environment.find(var, &self.slots).ok_or_else(|| self.unbound(var))? = value;
        Ok(Value::UNIT)
    }

    fn unbound(&self, var: Var) -> Box<Error> {
        ErrorKind::Unbound(self.terms.vars[var].name.clone()).into()
    }

    fn application(
        &mut self,
        function: TermId,
        args: &[TermId],
        environment: &Environment,
        kind: Kind,
    ) -> Outcome<Value> {
        let function: Value = self.eval(function, environment, Kind::Float)?;
        // Most steps are these, and they need not allocate.
        if let (Value::Builtin(op), [first] | [first, _]) = (&function, args)
            && op.block_count() == 0
            && *op != Op::Call
        {
            let first: Value = self.eval(*first, environment, Kind::Float)?;
            let [_, second] = args else { return self.machine.builtin(*op, &[first], kind) };
            let second: Value = self.eval(*second, environment, Kind::Float)?;
            return self.machine.builtin(*op, &[first, second], kind);
        }
        let mut values: Vec<Value> = Vec::with_capacity(args.len());
        for arg in args {
            values.push(self.eval(*arg, environment, Kind::Float)?);
        }
        self.apply(&function, values, kind)
    }

    fn branch(
        &mut self,
        condition: TermId,
        [if_true, if_false]: [TermId; 2],
        environment: &Environment,
        kind: Kind,
    ) -> Outcome<Value> {
        let holds: bool = truth(&self.eval(condition, environment, Kind::Bool)?)?;
        self.eval(if holds { if_true } else { if_false }, environment, kind)
    }

    fn in_new_frame(
        &mut self,
        environment: &Environment,
        count: usize,
        scope: impl FnOnce(&mut Self, &mut Environment) -> Outcome<Value>,
    ) -> Outcome<Value> {
        let mut inner: Environment = environment.extend(count, &self.machine.meter)?;
        let outcome: Outcome<Value> = scope(self, &mut inner);
        inner.leave(&mut self.captured);
        outcome
    }

    fn sequence(
        &mut self,
        bindings: &[(Var, TermId)],
        body: TermId,
        environment: &mut Environment,
        kind: Kind,
    ) -> Outcome<Value> {
        for &(var, step) in bindings {
            match self.eval(step, environment, self.terms.vars[var].ty.kind()) {
                Ok(value) => environment.define(var, value, &mut self.slots),
                Err(mut error) => {
                    error.binding.get_or_insert(var);
                    return Err(error);
                }
            }
        }
        self.eval(body, environment, kind)
    }

    fn enter(&mut self, lambda: TermId, args: Vec<Value>, environment: &mut Environment, kind: Kind) -> Outcome<Value> {
        let Term::Lambda(formals, body) = &self.terms[lambda] else { unreachable!("a closure is made from a lambda") };
        if formals.len() != args.len() {
            return Err(ErrorKind::ArgumentCount { expected: formals.len(), given: args.len() }.into());
        }
        formals.iter().zip(args).for_each(|(formal, arg)| environment.define(*formal, arg, &mut self.slots));
        self.eval(*body, environment, kind)
    }

    fn control(&mut self, op: Op, operands: &[Value], kind: Kind) -> Outcome<Value> {
        match (op, operands) {
            (Op::Closure, [function]) => Ok(function.clone()),
            (Op::Call, [function, args @ ..]) => self.apply(function, args.to_vec(), kind),
            (Op::Serial, [body]) => self.apply(body, Vec::new(), kind).map(|_| Value::UNIT),
            (Op::If, [condition, if_true, if_false]) => {
                self.apply(if truth(condition)? { if_true } else { if_false }, Vec::new(), kind)
            }
            (Op::For(options), [Value::Scalar(Literal::Int(count, ty)), .., body]) => {
                self.count(options, *count, *ty, body)
            }
            (Op::While(_), [body]) => self.repeat(body),
            _ => Err(wrong_operands(op, operands)),
        }
    }

    fn count(&mut self, options: Loop, count: i128, ty: IntType, body: &Value) -> Outcome<Value> {
        for turn in 0..count {
            self.machine.meter.take_steps(1)?;
            let index: i128 = if options.backwards { count - 1 - turn } else { turn };
            self.apply(body, vec![Literal::Int(index, ty).into()], Kind::Unit)?;
        }
        Ok(Value::UNIT)
    }

    fn repeat(&mut self, body: &Value) -> Outcome<Value> {
        while truth(&self.apply(body, Vec::new(), Kind::Bool)?)? {
            self.machine.meter.take_steps(1)?;
        }
        Ok(Value::UNIT)
    }
}

fn truth(condition: &Value) -> Outcome<bool> {
    match condition {
        Value::Scalar(Literal::Bool(holds)) => Ok(*holds),
        other => Err(ErrorKind::NotACondition(other.to_string()).into()),
    }
}
