//! Each pass of `adjoin-ir` on a small example, as text.

use crate::sketch::Sketch;
use adjoin_ir::*;
use adjoin_primitives::Primitive;

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn block_of(terms: &mut Terms, lambda: TermId) -> Block {
    let boxed = box_assigned(terms, lambda);
    assert!(is_anf2(terms, boxed));
    let block = Block::from_term(terms, boxed);
    assert_eq!(verify(&block, &terms.vars), Ok(()));
    block
}

#[test]
fn anf1_names_operands_and_flattens_lets() {
    let sketch = Sketch::default();
    let (x, y) = (sketch.var("x", Type::FLOAT), sketch.var("y", Type::FLOAT));
    let sum = sketch.math(Primitive::Add, &[sketch.read(y), sketch.float(1.0)]);
    let inner = sketch.bind(&[(y, sketch.math(Primitive::Cos, &[sketch.read(x)]))], sum);
    let term = sketch.math(Primitive::Mul, &[sketch.math(Primitive::Sin, &[sketch.read(x)]), inner]);
    let terms = &mut sketch.0.take();

    let anf1 = to_anf1(terms, term);
    assert_eq!(
        print_term(terms, anf1),
        "{\n    let %1 = sin(x);\n    let y = cos(x);\n    let %2 = add(y, 1.0);\n    mul(%1, %2)\n}"
    );
    assert!(!is_anf1(terms, term) && is_anf1(terms, anf1) && !is_anf2(terms, anf1));
    assert_eq!(free_variables(terms, term), [x].into());
    assert_eq!(outermost_binding(terms, term), None);
    let (_, first) = outermost_binding(terms, anf1).unwrap();
    assert_eq!(print_term(terms, first), "sin(x)");
}

#[test]
fn an_operand_is_read_before_a_later_one_assigns_it() {
    let sketch = Sketch::default();
    let x = sketch.var("x", Type::FLOAT);
    let overwrite = sketch.then(sketch.set(x, sketch.float(1.0)), sketch.read(x));
    let term = sketch.lambda(&[x], sketch.math(Primitive::Sub, &[sketch.read(x), overwrite]));
    let terms = &mut sketch.0.take();

    let anf1 = to_anf1(terms, term);
    assert_eq!(one_line(&print_term(terms, anf1)), "|x: float| { let %1 = x; let _ = set x = 1.0; sub(%1, x) }");
    assert_eq!(
        one_line(&print_block(&block_of(terms, term), &terms.vars)),
        "|x: float| { let x.2 = box(x); let %1 = get(x.2); put(x.2, 1.0); let %2 = get(x.2); let %3 = sub(%1, %2); %3 }"
    );
    assert_eq!(terms.vars[x].ty, Type::Cell(Kind::Float));
}

#[test]
fn branches_become_thunks_and_then_blocks() {
    let sketch = Sketch::default();
    let (c, x) = (sketch.var("c", Type::BOOL), sketch.var("x", Type::FLOAT));
    let double = sketch.math(Primitive::Mul, &[sketch.read(x), sketch.float(2.0)]);
    let term = sketch.lambda(&[c, x], sketch.add(Term::If(sketch.read(c), double, sketch.read(x))));
    let terms = &mut sketch.0.take();

    let anf2 = to_anf2(terms, term);
    assert_eq!(
        one_line(&print_term(terms, anf2)),
        "|c: bool, x: float| { let %1 = || { let %2 = 2.0; let %3 = mul(x, %2); %3 }; let %4 = || x; \
         let %5 = if c { %1() } else { %4() }; %5 }"
    );
    let again = to_anf2(terms, anf2);
    assert_eq!(print_term(terms, again), print_term(terms, anf2));
    assert_eq!(
        one_line(&print_block(&block_of(terms, anf2), &terms.vars)),
        "|c: bool, x: float| { let %1 = box(0.0); if(c) { let %2 = mul(x, 2.0); put(%1, %2); } { put(%1, x); }; \
         let %3 = get(%1); %3 }"
    );
}

#[test]
fn a_body_that_is_used_twice_stays_a_closure() {
    let sketch = Sketch::default();
    let (n, i, body) = (sketch.var("n", Type::INDEX), sketch.var("i", Type::INDEX), sketch.var("f", Type::Function));
    let run = || sketch.op(Op::For(Loop::default()), &[sketch.read(n), sketch.read(body)]);
    let definition = (body, sketch.lambda(&[i], sketch.op(Op::Push, &[sketch.read(i)])));
    let once = sketch.lambda(&[n], sketch.bind(&[definition], run()));
    let twice = sketch.lambda(&[n], sketch.bind(&[definition], sketch.then(run(), run())));
    let terms = &mut sketch.0.take();

    assert_eq!(
        one_line(&print_block(&block_of(terms, once), &terms.vars)),
        "|n: usize| { for(n) |i: usize| { push(i); }; }"
    );
    assert_eq!(
        one_line(&print_block(&block_of(terms, twice), &terms.vars)),
        "|n: usize| { let f = closure |i: usize| { push(i); }; for(n) |%1: usize| { call(f, %1); }; \
         for(n) |%2: usize| { call(f, %2); }; }"
    );
}

#[test]
fn a_binding_is_in_scope_only_after_it() {
    let sketch = Sketch::default();
    let (x, y) = (sketch.var("x", Type::FLOAT), sketch.var("y", Type::FLOAT));
    let own_step = sketch.bind(&[(x, sketch.read(x))], sketch.read(x));
    let assigned = sketch.lambda(&[x], sketch.add(Term::Set(y, sketch.read(x))));
    let terms = sketch.0.take();

    assert_eq!(free_variables(&terms, own_step), [x].into());
    assert_eq!(free_variables(&terms, assigned), [y].into());
}

#[test]
fn the_verifier_names_each_fault() {
    let fault_of = |build: &dyn Fn(&mut Builder)| {
        let mut vars = Vars::default();
        let block = Builder::new(&mut vars).block(build);
        verify(&block, &vars).unwrap_err()
    };
    let sine = Op::Float(Primitive::Sin);

    let escaped = fault_of(&|builder| {
        let mut inner = Atom::UNIT;
        let branch = builder.block(|builder| inner = builder.emit(Type::FLOAT, sine, &[Atom::float(1.0)]));
        builder.nest(Type::UNIT, Op::If, &[Atom::bool(true)], vec![branch, Block::default()]);
        builder.emit(Type::FLOAT, sine, &[inner]);
    });
    assert!(matches!(escaped.fault, Fault::Unbound(_)));

    let operands = fault_of(&|builder| _ = builder.emit(Type::FLOAT, sine, &[Atom::index(1)]));
    assert_eq!(one_line(&operands.to_string()), "`sin` does not take (usize) in { let %1 = sin(1); }");
    assert_eq!(fault_of(&|builder| builder.effect(sine, &[Atom::float(1.0)])).fault, Fault::Result(sine, Type::UNIT));
    let endless = fault_of(&|builder| _ = builder.nest(Type::UNIT, Op::While(0), &[], vec![Block::default()]));
    assert_eq!(endless.fault, Fault::Blocks(Op::While(0)));
}

#[test]
fn a_long_function_goes_through_every_pass() {
    let sketch = Sketch::default();
    let (input, total) = (sketch.var("input", Type::FLOAT), sketch.var("total", Type::FLOAT));
    let mut bindings = vec![(total, sketch.read(input))];
    for _ in 0..50_000 {
        let next = sketch.math(Primitive::Add, &[sketch.read(total), sketch.float(1.0)]);
        bindings.push((sketch.var("", Type::UNIT), sketch.add(Term::Set(total, next))));
    }
    let term = sketch.lambda(&[input], sketch.bind(&bindings, sketch.read(total)));
    let terms = &mut sketch.0.take();

    let block = block_of(terms, term);
    assert_eq!(block.statements.len(), 3 * 50_000 + 2);
    let back = block.to_term(terms);
    assert!(is_anf1(terms, back) && free_variables(terms, back).is_empty());
}
