//! On seeded random terms, each pass gives its form and keeps the value and the order of effects.

use crate::sketch::Sketch;
use adjoin_eval::{Evaluator, Value};
use adjoin_ir::*;
use adjoin_primitives::Primitive::{Add, Cos, Mul, Sin, Sub};
use fastrand::Rng;

/// Writes well-typed terms that end, with assignments and other effects in every position.
struct Generator {
    sketch: Sketch,
    random: Rng,
    floats: Vec<Var>,
    /// Each takes a float and gives one.
    functions: Vec<Var>,
    arrays: Vec<Var>,
}

impl Generator {
    fn float(&mut self, depth: u32) -> TermId {
        if depth == 0 {
            return match self.random.u8(0..4) {
                0 => self.sketch.float(self.random.f64()),
                _ => self.sketch.read(self.floats[self.random.usize(..self.floats.len())]),
            };
        }
        let inner = self.random.u32(depth.saturating_sub(2)..depth);
        match self.random.u8(0..12) {
            0 => {
                let operand = self.float(inner);
                self.sketch.math(self.random.choice([Sin, Cos]).unwrap(), &[operand])
            }
            1..=3 => {
                let depths = [self.random.u32(..depth), inner];
                let operands = depths.map(|depth| self.float(depth));
                self.sketch.math(self.random.choice([Add, Sub, Mul]).unwrap(), &operands)
            }
            4 => {
                let branch = Term::If(self.condition(inner), self.float(inner), self.float(inner));
                self.sketch.add(branch)
            }
            5 | 6 => {
                let (function, arg) = (self.function(inner), self.float(inner));
                self.sketch.call(function, &[arg])
            }
            7 if !self.arrays.is_empty() => {
                let place = self.element();
                self.sketch.op(Op::Load, &place)
            }
            _ => self.scope(inner, Self::float),
        }
    }

    fn condition(&mut self, depth: u32) -> TermId {
        let operands = [self.float(depth), self.float(0)];
        self.sketch.op(Op::Compare(Comparison::Less), &operands)
    }

    fn element(&mut self) -> [TermId; 2] {
        let array = self.arrays[self.random.usize(..self.arrays.len())];
        [self.sketch.read(array), self.sketch.index(self.random.usize(..2))]
    }

    fn function(&mut self, depth: u32) -> TermId {
        match self.random.u8(0..5) {
            0 | 1 if !self.functions.is_empty() => {
                self.sketch.read(self.functions[self.random.usize(..self.functions.len())])
            }
            2 if depth > 0 => self.scope(depth - 1, Self::function),
            3 if depth > 0 => {
                let branch = Term::If(self.condition(0), self.function(depth - 1), self.function(depth - 1));
                self.sketch.add(branch)
            }
            _ => {
                let formal = self.sketch.var("p", Type::FLOAT);
                self.floats.push(formal);
                let body = self.float(depth);
                self.floats.pop();
                self.sketch.lambda(&[formal], body)
            }
        }
    }

    fn effect(&mut self, depth: u32) -> TermId {
        let inner = depth.saturating_sub(1);
        match self.random.u8(0..10) {
            0 if depth > 0 => {
                let branch = Term::If(self.condition(inner), self.effect(inner), self.effect(inner));
                self.sketch.add(branch)
            }
            1 if depth > 0 => {
                let body = self.scope(inner, Self::effect);
                let body = self.sketch.lambda(&[self.sketch.var("i", Type::INDEX)], body);
                self.sketch.op(Op::For(Loop::default()), &[self.sketch.index(self.random.usize(..3)), body])
            }
            2 if depth > 0 => {
                let effect = self.effect(inner);
                self.twice(effect)
            }
            3 if !self.functions.is_empty() => {
                // The new function calls no other, so that assigning it cannot tie a loop.
                let callable = std::mem::take(&mut self.functions);
                let function = self.function(inner);
                self.functions = callable;
                self.sketch.set(self.functions[self.random.usize(..self.functions.len())], function)
            }
            4 if !self.arrays.is_empty() => {
                let ([array, index], value) = (self.element(), self.float(depth));
                self.sketch.op(self.random.choice([Op::Store, Op::AccumulateAt]).unwrap(), &[array, index, value])
            }
            5 => {
                let values = [self.float(0), self.float(depth)];
                self.sketch.op(Op::Push, &values)
            }
            _ => {
                let value = self.float(depth);
                self.sketch.set(self.floats[self.random.usize(..self.floats.len())], value)
            }
        }
    }

    /// A `while` loop that runs `effect` two times.
    fn twice(&self, effect: TermId) -> TermId {
        let sketch = &self.sketch;
        let turns = sketch.var("turns", Type::INDEX);
        let count = sketch.set(turns, sketch.op(Op::Int(IntOp::Add), &[sketch.read(turns), sketch.index(1)]));
        let goes_on = sketch.op(Op::Compare(Comparison::Less), &[sketch.read(turns), sketch.index(2)]);
        let body = sketch.lambda(&[], sketch.then(effect, sketch.then(count, goes_on)));
        sketch.bind(&[(turns, sketch.index(0))], sketch.op(Op::While(0), &[body]))
    }

    fn scope(&mut self, depth: u32, body: fn(&mut Self, u32) -> TermId) -> TermId {
        let outer = (self.floats.clone(), self.functions.clone(), self.arrays.clone());
        let bindings: Vec<_> = (0..self.random.u8(0..4)).map(|_| self.binding(depth)).collect();
        let body = body(self, depth);
        (self.floats, self.functions, self.arrays) = outer;
        self.sketch.bind(&bindings, body)
    }

    fn binding(&mut self, depth: u32) -> (Var, TermId) {
        let (step, ty, in_scope) = match self.random.u8(0..8) {
            0 | 1 => (self.float(depth), Type::FLOAT, &mut self.floats),
            2 | 3 => (self.function(depth), Type::Function, &mut self.functions),
            4 => (self.sketch.op(Op::Zeros, &[self.sketch.index(2)]), Type::Array(Kind::Float), &mut self.arrays),
            _ => return (self.sketch.var("_", Type::UNIT), self.effect(depth)),
        };
        let var = self.sketch.var("v", ty);
        in_scope.push(var);
        (var, step)
    }
}

fn random_lambda(seed: u64) -> (Terms, TermId) {
    let sketch = Sketch::default();
    let formals = vec![sketch.var("x", Type::FLOAT), sketch.var("y", Type::FLOAT)];
    let mut generator =
        Generator { sketch, random: Rng::with_seed(seed), floats: formals.clone(), functions: vec![], arrays: vec![] };
    let body = generator.scope(5, Generator::float);
    let lambda = generator.sketch.lambda(&formals, body);
    (generator.sketch.0.take(), lambda)
}

/// The result and the tape.
fn observe(terms: &Terms, lambda: TermId) -> String {
    let mut evaluator = Evaluator::new(terms);
    let result = evaluator.run(lambda, vec![Value::from(0.3), Value::from(-1.2)]).unwrap();
    format!("{result} {:?}", evaluator.tape())
}

#[test]
fn each_pass_keeps_the_value_and_gives_its_form() {
    for seed in 0..1_000 {
        let (mut terms, source) = random_lambda(seed);
        let terms = &mut terms;
        let expected = observe(terms, source);

        let anf1 = to_anf1(terms, source);
        let anf2 = anf1_to_anf2(terms, anf1);
        let boxed = box_assigned(terms, anf2);
        assert!(is_anf1(terms, anf1) && is_anf2(terms, anf2) && is_anf2(terms, boxed), "seed {seed}");
        terms.walk(boxed, |term| assert!(!matches!(term, Term::Set(..)), "seed {seed}"));

        let block = Block::from_term(terms, boxed);
        verify(&block, &terms.vars).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
        let written = block.to_term(terms);
        let normalized = to_anf2(terms, written);
        assert_eq!(Block::from_term(terms, normalized), block, "seed {seed}");

        for stage in [anf1, anf2, boxed, written] {
            assert!(free_variables(terms, stage).is_empty(), "seed {seed}");
            assert_eq!(observe(terms, stage), expected, "seed {seed}: {}", print_term(terms, stage));
        }
    }
}
