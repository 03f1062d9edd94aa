//! Finds which expressions a differentiated value can reach, and where plain values cross to them.
//!
//! One pass visits each expression bottom-up for its [`Flow`]. Where values of different flows meet, the parent then
//! says what it wants of its children. That may show that a variable must be active from its start, so
//! passes repeat until none is found. A wrong guess about a flow is a type error in the twin, never a wrong gradient.

mod arrays;
mod assignments;
mod calls;
mod checkpoint;
mod closures;
mod copies;
mod decisions;
mod effects;
mod expressions;
mod feeding;
mod handovers;
mod loans;
mod macros;
mod methods;
mod own_methods;
mod parallel;
mod patterns;
mod plan;
mod uses;
mod variables;
mod wants;

pub use calls::unmarked_refusal;
pub use plan::{Annotation, Capture, Checkpoint, Crossing, Effect, Guard, Loan, Node, Plan, Reuse};
pub use uses::{Usage, Uses, lone_variable};

use super::arrays::may_use_arrays;
use super::syntax::mentions_any;
use super::types::{Passing, flow_of, is_iterator, is_surely_varied};
use super::{Flow, Names};
use plan::address;
use std::collections::{HashMap, HashSet};
use syn::{Block, Error, Expr, ExprClosure, FnArg, ReturnType, Signature, Type};
use variables::{Source, Variable};
use wants::Want;

/// What a visit finds out about an expression.
#[derive(Clone, Debug, Default)]
struct Value {
    flow: Flow,
    is_iterator: bool,
    /// Its type is left to inference, so no conversion can be chosen by it.
    is_open: bool,
    /// It holds code or cells, so it must be made as a twin rather than converted.
    resists: bool,
    /// It holds a tuple with an integer literal, whose type a conversion would leave open.
    has_open_integer: bool,
    /// It is computed from a parameter alone, so it has a derivative if the operator is applied right here.
    is_varied: bool,
}

impl From<Flow> for Value {
    fn from(flow: Flow) -> Value {
        Value { flow, ..Value::default() }
    }
}

impl Value {
    /// Whether converting it would fail, so that what it comes from must be a twin.
    fn must_be_built(&self) -> bool {
        self.resists || self.is_open || (self.has_open_integer && matches!(self.flow, Flow::Tuple(_)))
    }

    fn with(&self, flow: Flow) -> Value {
        Value { flow, ..self.clone() }
    }
}

/// A closure, a loop or a labelled block, with the expressions that give its value.
struct Exit<'ast> {
    label: Option<&'ast syn::Lifetime>,
    is_loop: bool,
    values: Vec<&'ast Expr>,
}

/// The state of the analysis of one function.
struct Analysis<'ast> {
    names: &'ast Names,
    plan: Plan,
    /// Whether a free name may be a variable from around the code, and which of those are active there.
    outer_variables: Option<&'ast HashSet<String>>,
    variables: Vec<Variable<'ast>>,
    /// The variables in scope under each name, the innermost last.
    scope: HashMap<String, Vec<usize>>,
    declared: Vec<String>,
    exits: Vec<Exit<'ast>>,
    returns: Vec<Vec<&'ast Expr>>,
    /// The expressions that give the value of each closure, loop and labelled block.
    results: HashMap<usize, Vec<&'ast Expr>>,
    loop_depth: usize,
    /// How many `move` closures lie around the code.
    move_depth: usize,
    /// Every call, and the loops that have checkpoints, the inner ones first.
    calls: Vec<&'ast Expr>,
    annotated: Vec<checkpoint::Annotated<'ast>>,
    /// The expressions whose value only decides something.
    decisions: HashSet<usize>,
    /// The operands of casts to integers.
    truncated: Vec<&'ast Expr>,
    handovers: Vec<handovers::Handover<'ast>>,
    loans: Vec<loans::Lent<'ast>>,
    /// The expressions whose value a statement drops.
    dropped: HashSet<usize>,
    /// Each variable that is bound alone and never changes, with its value.
    initials: Vec<(usize, &'ast Expr)>,
    /// The calls that give a varied value to an unmarked function with a float result.
    doomed_calls: Vec<(&'ast Expr, &'ast syn::Ident)>,
    /// The local macros that name variables with floats.
    active_macros: HashSet<String>,
    /// The variables and closures that some pass found must be twins. It only grows.
    promoted: HashSet<usize>,
    /// Whether `?` may hand a plain error to a result whose error is a twin.
    lifts_errors: bool,
    refusal: Option<Error>,
}

/// Plans the twin of a function, whose parameters it takes as `passings` says.
///
/// # Errors
/// If the function has something that cannot be differentiated.
pub fn plan_function(names: &Names, signature: &Signature, passings: &[Passing], body: &Block) -> syn::Result<Plan> {
    let has_arrays: bool = may_use_arrays(names, signature) || may_use_arrays(names, body);
    Analysis::run(names, None, &signature.output, |analysis| {
        analysis.plan.has_arrays = has_arrays;
        let mut passings = passings.iter();
        for input in &signature.inputs {
            match input {
                FnArg::Receiver(receiver) => analysis.bind_receiver(receiver),
                FnArg::Typed(parameter) => {
                    let flow: Flow = match passings.next() {
                        Some(Passing::Twin) | None => flow_of(&parameter.ty),
                        Some(_) => flow_of(&parameter.ty).with_floats(&Flow::Table),
                    };
                    let value: Value = Value {
                        flow,
                        is_iterator: is_iterator(&parameter.ty),
                        is_varied: is_surely_varied(parameter),
                        ..Value::default()
                    };
                    analysis.bind(&parameter.pat, &value, &Source::declared(names, &parameter.ty));
                }
            }
        }
        analysis.visit_block(body);
        expressions::tail(body)
    })
}

/// Plans the twin of an operator's closure.
///
/// Inside another twin, `active_captures` names the variables around it that are active there.
///
/// # Errors
/// If the closure has something that cannot be differentiated.
pub fn plan_closure(names: &Names, closure: &ExprClosure, active_captures: &HashSet<String>) -> syn::Result<Plan> {
    let has_arrays: bool = may_use_arrays(names, closure);
    Analysis::run(names, Some(active_captures), &closure.output, |analysis| {
        analysis.plan.has_arrays = has_arrays;
        for input in &closure.inputs {
            let first: usize = analysis.variables.len();
            analysis.bind_twin_parameter(input, Flow::Named);
            if matches!(input, syn::Pat::Type(typed) if is_surely_varied(typed) && !mentions_any(&typed.pat, &["mut"]))
            {
                analysis.variables[first..].iter_mut().for_each(|parameter| parameter.value.is_varied = true);
            }
        }
        analysis.visit(&closure.body);
        Some(&*closure.body)
    })
}

impl<'ast> Analysis<'ast> {
    fn run(
        names: &'ast Names,
        outer_variables: Option<&'ast HashSet<String>>,
        output: &'ast ReturnType,
        visit: impl Fn(&mut Analysis<'ast>) -> Option<&'ast Expr>,
    ) -> syn::Result<Plan> {
        let result: Option<&Type> = closures::declared_result(output);
        let mut promoted: HashSet<usize> = HashSet::new();
        loop {
            let known: usize = promoted.len();
            let mut analysis: Analysis<'ast> = Analysis {
                names,
                plan: Plan::default(),
                outer_variables,
                variables: Vec::new(),
                scope: HashMap::new(),
                declared: Vec::new(),
                exits: Vec::new(),
                returns: vec![Vec::new()],
                results: HashMap::new(),
                loop_depth: 0,
                move_depth: 0,
                calls: Vec::new(),
                annotated: Vec::new(),
                decisions: HashSet::new(),
                truncated: Vec::new(),
                handovers: Vec::new(),
                loans: Vec::new(),
                dropped: HashSet::new(),
                initials: Vec::new(),
                doomed_calls: Vec::new(),
                active_macros: HashSet::new(),
                promoted,
                lifts_errors: result.is_some_and(|ty| !mentions_any(ty, &["Option"])),
                refusal: None,
            };
            let tail: Option<&Expr> = visit(&mut analysis);
            for value in analysis.returns.pop().into_iter().flatten().chain(tail) {
                analysis.want(value, Want::Twin(result));
            }
            if analysis.promoted.len() == known {
                analysis.plan_checkpoints();
            }
            if let Some(refusal) = analysis.refusal {
                return Err(refusal);
            }
            if analysis.promoted.len() == known {
                analysis.note_captures();
                analysis.plan_loans();
                analysis.settle_decisions();
                let is_doomed = |(call, _): &&(&Expr, &syn::Ident)| !analysis.decisions.contains(&plan::address(*call));
                analysis.plan.unmarked_callee =
                    analysis.doomed_calls.iter().find(is_doomed).map(|(_, name)| (*name).clone());
                return Ok(analysis.plan);
            }
            promoted = analysis.promoted;
        }
    }

    fn node(&mut self, expr: &Expr) -> &mut Node {
        self.plan.nodes.entry(address(expr)).or_default()
    }

    fn value(&self, expr: &Expr) -> Value {
        self.plan.nodes.get(&address(expr)).map(|node| node.value.clone()).unwrap_or_default()
    }

    fn flow(&self, expr: &Expr) -> Flow {
        self.value(expr).flow
    }

    fn refuse_bits(&mut self, syntax: impl quote::ToTokens) {
        self.refuse(
            syntax,
            "adjoin: the bits of a differentiated value carry no derivative: wrap it in `stop_gradient`",
        );
    }

    fn refuse(&mut self, syntax: impl quote::ToTokens, message: &str) {
        self.refusal.get_or_insert_with(|| Error::new_spanned(syntax, message));
    }
}
