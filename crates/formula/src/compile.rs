//! From text to the two terms that the evaluator runs.

use crate::{FormulaError, dialect, read};
use adjoin_ad::Options;
use adjoin_frontend::kernel::{LoweredFormula, lower_formula};
use adjoin_ir::{Block, TermId, Terms, Var, Vars};
use proc_macro2::{LineColumn, Span};
use slotmap::SecondaryMap;
use std::thread;

/// The stack for the passes, whose recursion the limits on nesting bound.
const STACK: usize = 64 << 20;
/// What `syn` takes in a debug build, with room to spare, to parse an open construct and to walk along a chain.
/// Only the pages that it touches take memory.
const STACK_PER_CONSTRUCT: usize = 80 << 10;
const STACK_PER_TOKEN: usize = 2 << 10;

pub struct Compiled {
    pub terms: Terms,
    pub value: TermId,
    pub value_and_gradient: TermId,
    sites: Vec<Site>,
    site_of: SecondaryMap<Var, usize>,
}

/// The token of the text that a step comes from.
pub struct Site {
    pub start: LineColumn,
    pub token: String,
}

impl Compiled {
    pub fn site(&self, var: Var) -> Option<&Site> {
        self.site_of.get(var).map(|&index| &self.sites[index])
    }
}

/// Works on a thread of its own, which has the stack for it, and with which `proc_macro2`'s copy of the text goes.
pub fn compile(text: &str, variables: &[&str]) -> Result<Compiled, FormulaError> {
    let text: &str = text.strip_prefix('\u{feff}').unwrap_or(text);
    let size: usize = read::size(text)?;
    let stack: usize = STACK + STACK_PER_CONSTRUCT * size.min(read::MOST_OPEN) + STACK_PER_TOKEN * size;
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(stack).spawn_scoped(scope, || compile_here(text, variables));
        let worker = worker.map_err(|error| FormulaError::overall(format!("cannot start a thread: {error}")))?;
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn compile_here(text: &str, variables: &[&str]) -> Result<Compiled, FormulaError> {
    let mut body: syn::Block = read::block(text)?;
    let parameters: Vec<String> = dialect::to_plain_rust(&mut body, variables)?;
    let LoweredFormula { mut terms, function, sites } = lower_formula(&parameters, &body)
        .map_err(|(span, what)| FormulaError::on(span, format!("a formula cannot have {what}")))?;

    let boxed: TermId = adjoin_ir::box_assigned(&mut terms, function);
    let function: Block = Block::from_term(&mut terms, boxed);
    // No rustc has checked the types.
    adjoin_ir::verify(&function, &terms.vars).map_err(|malformed| {
        let site: Option<&(Var, Span)> = sites.iter().find(|(var, _)| Some(*var) == malformed.binding);
        FormulaError::on(site.map_or_else(Span::call_site, |site| site.1), malformed.fault.to_string())
    })?;

    let mut runnable: Terms = Terms::default();
    runnable.vars = terms.vars;
    let [value, value_and_gradient]: [TermId; 2] = [&[], function.formals.as_slice()]
        .map(|active| differentiate(function.clone(), active, &mut runnable.vars).to_term(&mut runnable));
    Ok(Compiled {
        terms: runnable,
        value,
        value_and_gradient,
        site_of: sites.iter().enumerate().map(|(index, (var, _))| (*var, index)).collect(),
        sites: sites.iter().map(|(_, span)| site(text, *span)).collect(),
    })
}

/// The passes without those that reshape loops, which gain little in the evaluator and would lose the steps' sites.
fn differentiate(function: Block, active: &[Var], vars: &mut Vars) -> Block {
    let options: Options = Options { lanes: false, eager: false, recompute: false, ..Options::default() };
    adjoin_ad::reverse(function, active, vars, options)
}

fn site(text: &str, span: Span) -> Site {
    Site { start: span.start(), token: text.get(span.byte_range()).unwrap_or_default().to_owned() }
}
