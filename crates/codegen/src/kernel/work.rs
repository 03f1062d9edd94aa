//! A lower estimate of a kernel's work, from its integers and lengths alone.
//!
//! Entering a kernel from a twin takes a pass over each active table. That must not cost more than the work itself, or
//! a callee that reads one element of a long array would make its caller quadratic.

use super::Compiled;
use super::print::{name, scalar_type};
use adjoin_frontend::kernel::{Input, Root};
use adjoin_ir::{Atom, Block, IntOp, Kind, Literal, Op, Statement, Var, Vars};
use std::collections::BTreeSet;

/// The inputs that the estimate may use, which exist before any call of plain code is made.
pub fn inputs(kernel: &Compiled) -> impl Iterator<Item = &Input> {
    kernel.inputs.iter().filter(|input| {
        kernel.kind(input) != Kind::Float
            && input.origin.rank() == 0
            && !matches!(kernel.roots[input.origin.root], Root::Call(..))
    })
}

/// The most work, in statements, that one lane does sooner than several.
const TINY: usize = 100;
/// The work of `exp` and its like.
const ELEMENTARY: usize = 16;

/// `fn budget(..) -> usize`, which is how many floats a table may have, and `fn is_tiny(..) -> bool`.
pub fn print(kernel: &Compiled) -> String {
    let bounds: String =
        inputs(kernel).filter(|input| input.is_length).map(|input| kernel.bound(input) + ", ").collect();
    let formals: String =
        inputs(kernel).map(|input| format!("{}: {}, ", name(input.var), kernel.input_type(input))).collect();
    let known: BTreeSet<Var> = inputs(kernel).map(|input| input.var).collect();
    let mut estimate = Estimate { vars: &kernel.vars, known, is_complete: true };
    let (work, arguments): (String, String) = (estimate.block(&kernel.optimized), arguments(kernel));
    let is_complete: bool = estimate.is_complete;
    format!(
        "#[inline(always)] fn work<{bounds}>({formals}) -> usize {{ {work} }}
        #[inline(always)] pub fn budget<{bounds}>({formals}) -> usize {{ work({arguments}).saturating_add(4).saturating_mul(4) }}
        #[inline(always)] fn is_tiny<{bounds}>({formals}) -> bool {{ {is_complete} && work({arguments}) <= {TINY} }}"
    )
}

/// The arguments of those functions, inside the kernel.
pub fn arguments(kernel: &Compiled) -> String {
    inputs(kernel).map(|input| name(input.var) + ", ").collect()
}

struct Estimate<'a> {
    vars: &'a Vars,
    known: BTreeSet<Var>,
    /// Whether every loop has been counted in full.
    is_complete: bool,
}

impl Estimate<'_> {
    fn operand(&self, atom: Atom) -> Option<String> {
        match atom {
            Atom::Var(var) => self.known.contains(&var).then(|| name(var)),
            Atom::Literal(Literal::Int(value, ty)) => Some(format!("({value}_{})", ty.name())),
            Atom::Literal(_) => None,
        }
    }

    /// An expression for the number of statements that run.
    fn block(&mut self, block: &Block) -> String {
        let weight = |statement: &Statement| match statement.op {
            Op::Float(primitive) if primitive.is_elementary() => ELEMENTARY,
            _ => 1,
        };
        let own: usize = block.statements.iter().map(weight).sum();
        if block.statements.iter().all(|statement| statement.blocks.is_empty()) {
            return format!("{own}_usize");
        }
        let mut text: String = format!("({{ let mut work: usize = {own};");
        for statement in &block.statements {
            let deciding: Option<String> = statement.args.first().and_then(|&arg| self.operand(arg));
            let inner: Vec<String> = statement.blocks.iter().map(|inner| self.block(inner)).collect();
            let has_loop: bool =
                statement.op.is_loop() || statement.blocks.iter().any(|inner| inner.any(&|inner| inner.op.is_loop()));
            self.is_complete &= deciding.is_some() || !has_loop;
            let more: String = match (deciding, inner.as_slice()) {
                (Some(count), [body]) => format!("{count}.saturating_mul({body})"),
                (None, [body]) => body.clone(),
                (Some(condition), [first, second]) => format!("if {condition} {{ {first} }} else {{ {second} }}"),
                (None, [first, second]) => format!("Ord::min({first}, {second})"),
                _ => {
                    text.extend(self.define(statement));
                    continue;
                }
            };
            text += &format!("work = work.saturating_add({more});");
        }
        text + "work })"
    }

    /// Repeats arithmetic on integers in a form that cannot panic.
    fn define(&mut self, statement: &Statement) -> Option<String> {
        let args: Vec<String> = statement.args.iter().map(|&arg| self.operand(arg)).collect::<Option<_>>()?;
        let value: String = match (statement.op, args.as_slice()) {
            (Op::Length, [lengths]) => format!("{lengths}([])"),
            (Op::Cast(kind @ Kind::Int(_)), [value]) => format!("{value} as {}", scalar_type(kind)),
            (Op::Compare(comparison), [left, right]) => format!("{left} {} {right}", comparison.sign()),
            (Op::Select, [condition, chosen, otherwise]) => {
                format!("if {condition} {{ {chosen} }} else {{ {otherwise} }}")
            }
            (Op::Int(op), [left, right]) if statement.args[0].kind(self.vars) != Kind::Bool => match op {
                IntOp::Add | IntOp::WrappingAdd => format!("{left}.wrapping_add({right})"),
                IntOp::Sub | IntOp::WrappingSub | IntOp::SaturatingSub => format!("{left}.saturating_sub({right})"),
                IntOp::Mul | IntOp::WrappingMul => format!("{left}.wrapping_mul({right})"),
                IntOp::Div | IntOp::DivCeil => format!("{left}.checked_div({right}).unwrap_or(0)"),
                IntOp::Min => format!("Ord::min({left}, {right})"),
                IntOp::Max => format!("Ord::max({left}, {right})"),
                _ => return None,
            },
            _ => return None,
        };
        self.known.insert(statement.var);
        Some(format!("let {} = {value};", name(statement.var)))
    }
}
