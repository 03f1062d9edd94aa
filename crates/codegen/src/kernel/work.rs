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

/// `fn budget(..) -> usize`: how many floats a table may have.
pub fn print(kernel: &Compiled) -> String {
    let bounds: String =
        inputs(kernel).filter(|input| input.is_length).map(|input| kernel.bound(input) + ", ").collect();
    let formals: String =
        inputs(kernel).map(|input| format!("{}: {}, ", name(input.var), kernel.input_type(input))).collect();
    let mut estimate = Estimate { vars: &kernel.vars, known: inputs(kernel).map(|input| input.var).collect() };
    let work: String = estimate.block(&kernel.optimized);
    format!("#[inline(always)] pub fn budget<{bounds}>({formals}) -> usize {{ (16.0 + 4.0 * {work}) as usize }}")
}

struct Estimate<'a> {
    vars: &'a Vars,
    known: BTreeSet<Var>,
}

impl Estimate<'_> {
    fn operand(&self, atom: Atom) -> Option<String> {
        match atom {
            Atom::Var(var) => self.known.contains(&var).then(|| name(var)),
            Atom::Literal(Literal::Int(value, ty)) => Some(format!("({value}_{})", ty.name())),
            Atom::Literal(_) => None,
        }
    }

    /// An `f64` expression for the number of statements that run.
    fn block(&mut self, block: &Block) -> String {
        if !block.any(&|statement| statement.op.is_loop()) {
            return format!("{}.0", block.statements.len());
        }
        let mut text: String = format!("({{ let mut work: f64 = {}.0;", block.statements.len());
        for statement in &block.statements {
            let deciding: Option<String> = statement.args.first().and_then(|&arg| self.operand(arg));
            let inner: Vec<String> = statement.blocks.iter().map(|inner| self.block(inner)).collect();
            text += &match (statement.op, deciding, inner.as_slice()) {
                (Op::For(_), Some(count), [body]) => format!("work += {count} as f64 * {body};"),
                (_, Some(condition), [first, second]) => {
                    format!("work += if {condition} {{ {first} }} else {{ {second} }};")
                }
                (_, None, [first, second]) => format!("work += f64::min({first}, {second});"),
                (_, _, [body]) => format!("work += {body};"),
                _ => self.define(statement).unwrap_or_default(),
            };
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
                IntOp::Sub | IntOp::SaturatingSub => format!("{left}.saturating_sub({right})"),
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
