//! What a checkpointed loop needs to run again: copies of the variables that it uses, and logs of its effects' results.

use super::effects::Purity;
use super::plan::address;
use super::{Analysis, Checkpoint, Effect};
use crate::opaque::syntax::{
    bare, bare_type, bindings, is_assigning, is_loop, is_unique_borrow, mentions, mentions_any, place_root,
};
use crate::opaque::types::resists_conversion;
use crate::opaque::vocabulary::Method;
use crate::opaque::{Names, Operator};
use proc_macro2::Ident;
use quote::ToTokens;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprMethodCall, Lifetime, Type};

/// A loop with the annotation.
pub(super) struct Annotated<'ast> {
    expr: &'ast Expr,
    /// The variables before this index are from around it.
    first_variable: usize,
    /// Those of them that an operator in it names.
    in_operators: Vec<usize>,
}

/// The methods with a known kind that change their receiver, besides those that store or whose name ends in `_mut`.
#[rustfmt::skip]
const WRITING_METHODS: &[&str] = &[
    "next", "next_back", "nth", "next_if", "peek", "pop", "pop_front", "pop_back", "take", "reverse", "clear", "dedup",
    "dedup_by", "remove", "swap_remove", "drain", "split_off", "truncate", "sort_by", "sort_unstable_by", "sort_by_key",
    "sort_unstable_by_key", "retain", "rotate_left", "rotate_right", "reserve", "entry", "swap", "copy_within", "by_ref",
    "select_nth_unstable_by", "make_contiguous", "par_sort_by", "par_sort_unstable_by",
];

/// How some code uses variables, and where it has effects.
struct Uses<'search, 'ast> {
    analysis: &'search Analysis<'ast>,
    /// The calls that are not looked into.
    skipped: &'search HashSet<usize>,
    /// Each variable, and whether it may be written to.
    variables: BTreeMap<usize, bool>,
    /// The outermost calls that have an effect.
    effects: Vec<&'ast Expr>,
}

impl<'search, 'ast> Uses<'search, 'ast> {
    fn new(analysis: &'search Analysis<'ast>, skipped: &'search HashSet<usize>) -> Self {
        Uses { analysis, skipped, variables: BTreeMap::new(), effects: Vec::new() }
    }

    /// Notes a write to a place. If it `is_guess`, only a variable that can be written to counts.
    fn write(&mut self, place: &Expr, is_guess: bool) {
        match place_root(place) {
            Expr::Tuple(places) => places.elems.iter().for_each(|place| self.write(place, is_guess)),
            Expr::Array(places) => places.elems.iter().for_each(|place| self.write(place, is_guess)),
            root => {
                let is_written = |index: &usize| !is_guess || self.analysis.variables[*index].source.is_mutable;
                self.variables.extend(self.analysis.variable(root).filter(is_written).map(|index| (index, true)));
            }
        }
    }

    /// A `&mut` that is named alone is borrowed again.
    fn pass(&mut self, argument: &Expr) {
        if self.analysis.variable(argument).is_some_and(|index| self.analysis.variables[index].source.is_reference) {
            self.write(argument, true);
        }
    }

    fn method(&mut self, call: &ExprMethodCall) {
        let name: String = call.method.to_string();
        let kind: Method = Method::of(&name, call.args.len());
        if name.ends_with("_mut") {
            self.write(&call.receiver, false);
        } else if matches!(kind, Method::Storing | Method::Unknown) || WRITING_METHODS.contains(&name.as_str()) {
            self.write(&call.receiver, true);
        }
        call.args.iter().for_each(|argument| self.pass(argument));
    }
}

impl<'ast> Visit<'ast> for Uses<'_, 'ast> {
    fn visit_item(&mut self, _: &'ast syn::Item) {}

    fn visit_expr(&mut self, expr: &'ast Expr) {
        if self.skipped.contains(&address(expr)) {
            return;
        }
        match expr {
            Expr::Path(_) => {
                self.analysis.variable(expr).into_iter().for_each(|index| _ = self.variables.entry(index).or_default())
            }
            Expr::Assign(assignment) => self.write(&assignment.left, false),
            Expr::Binary(binary) if is_assigning(&binary.op) => self.write(&binary.left, false),
            Expr::Reference(reference) if reference.mutability.is_some() => self.write(&reference.expr, false),
            Expr::MethodCall(call) => self.method(call),
            Expr::Call(call) => call.args.iter().for_each(|argument| self.pass(argument)),
            _ => {}
        }
        let earlier: usize = self.effects.len();
        visit::visit_expr(self, expr);
        if self.analysis.plan.nodes.get(&address(expr)).is_some_and(|node| node.effect.is_some()) {
            self.effects.truncate(earlier);
            self.effects.push(expr);
        }
    }
}

/// A search for a jump that leaves a loop for anywhere but its end, or that takes a value along.
struct Jumps<'ast> {
    own_label: Option<&'ast Lifetime>,
    inner_labels: Vec<&'ast Lifetime>,
    inner_loops: usize,
    found: bool,
}

impl<'ast> Visit<'ast> for Jumps<'ast> {
    fn visit_item(&mut self, _: &'ast syn::Item) {}

    fn visit_label(&mut self, label: &'ast syn::Label) {
        self.inner_labels.push(&label.name);
    }

    fn visit_expr(&mut self, expr: &'ast Expr) {
        let (label, has_value): (Option<&Lifetime>, bool) = match expr {
            Expr::Closure(_) => return,
            Expr::Break(jump) => (jump.label.as_ref(), jump.expr.is_some()),
            Expr::Continue(jump) => (jump.label.as_ref(), false),
            _ => (None, false),
        };
        let stays_inside: bool = label.map_or(self.inner_loops > 0, |label| self.inner_labels.contains(&label));
        let goes_further: bool = has_value || (label.is_some() && label != self.own_label);
        self.found |= matches!(expr, Expr::Return(_) | Expr::Try(_)) || (!stays_inside && goes_further);
        let is_loop: usize = is_loop(expr).into();
        self.inner_loops += is_loop;
        visit::visit_expr(self, expr);
        self.inner_loops -= is_loop;
    }
}

impl<'ast> Analysis<'ast> {
    /// Takes note of an expression that has been visited, before which there were this many variables.
    pub(super) fn note_for_checkpoints(&mut self, expr: &'ast Expr, first_variable: usize) {
        match expr {
            Expr::Call(_) | Expr::MethodCall(_) => self.calls.push(expr),
            Expr::Loop(_) | Expr::ForLoop(_) if crate::checkpoint::annotation_of(expr).is_some() => {
                struct Operators(Vec<Ident>);
                impl Visit<'_> for Operators {
                    fn visit_macro(&mut self, call: &syn::Macro) {
                        let mut note = |name: &Ident| {
                            self.0.push(name.clone());
                            false
                        };
                        Operator::of(call).map(|_| mentions(&call.tokens, &mut note));
                    }
                }
                let mut names: Operators = Operators(Vec::new());
                names.visit_expr(expr);
                let in_operators: Vec<usize> = names.0.iter().filter_map(|name| self.look_up(name)).collect();
                self.annotated.push(Annotated { expr, first_variable, in_operators });
            }
            _ => {}
        }
    }

    /// Plans the effects and the annotated loops, once every flow is known.
    pub(super) fn plan_checkpoints(&mut self) {
        let mut purity: Purity = Purity::default();
        for call in std::mem::take(&mut self.calls) {
            self.node(call).may_parse = self.may_parse(call);
            self.node(call).effect = self.effect_of(call, &mut purity);
        }
        for (number, annotated) in std::mem::take(&mut self.annotated).iter().enumerate() {
            if self.outer_variables.is_some() {
                let message: &str =
                    "adjoin: a checkpoint cannot stand in an operator's closure: move it to a marked function";
                self.refuse(annotated.expr, message);
            }
            let checkpoint: Result<Checkpoint, String> = self.plan_checkpoint(annotated, number);
            self.node(annotated.expr).checkpoint = Some(Box::new(checkpoint));
        }
    }

    fn plan_checkpoint(&mut self, annotated: &Annotated<'ast>, number: usize) -> Result<Checkpoint, String> {
        let (label, body, items): (&Option<syn::Label>, &Block, Vec<Ident>) = match bare(annotated.expr) {
            Expr::ForLoop(each) if self.source_of(&each.expr).is_writable && mentions(&each.expr, is_unique_borrow) => {
                return Err("writes through its items: loop over indices".to_owned());
            }
            Expr::ForLoop(each) => {
                (&each.label, &each.body, bindings(&each.pat).iter().map(|bound| bound.ident.clone()).collect())
            }
            Expr::Loop(repeated) => (&repeated.label, &repeated.body, Vec::new()),
            _ => unreachable!("only loops are noted"),
        };
        let own_label: Option<&Lifetime> = label.as_ref().map(|label| &label.name);
        let mut jumps: Jumps = Jumps { own_label, inner_labels: Vec::new(), inner_loops: 0, found: false };
        jumps.visit_block(body);
        if jumps.found {
            return Err(
                "is left by `return`, `?`, or a `break` with a value or an outer label: set a variable and `break`"
                    .to_owned(),
            );
        }
        let logged: Vec<&Expr> = self.logged_effects(body)?;
        let skipped: HashSet<usize> = logged.iter().map(|effect| address(*effect)).collect();
        let mut uses: Uses = Uses::new(self, &skipped);
        uses.variables.extend(annotated.in_operators.iter().map(|&index| (index, false)));
        uses.visit_block(body);
        let mut checkpoint: Checkpoint = Checkpoint { number, logs: logged.len(), items, ..Checkpoint::default() };
        for (&index, &is_written) in uses.variables.range(..annotated.first_variable) {
            let variable: &super::Variable = &self.variables[index];
            if variable.value.resists || variable.source.is_entangled {
                return Err(format!(
                    "uses `{}`, which may hold code, a cell or a borrow, and so cannot be copied: make it inside the loop, or use a value that owns its data",
                    variable.name
                ));
            }
            if is_written { &mut checkpoint.state } else { &mut checkpoint.fixed }.push(variable.name.clone());
        }
        logged.into_iter().enumerate().for_each(|(log, effect)| self.node(effect).logs.push((number, log)));
        Ok(checkpoint)
    }

    /// The calls in a body that run only once. What they write to must be of no other use to the loop.
    fn logged_effects(&self, body: &'ast Block) -> Result<Vec<&'ast Expr>, String> {
        let nothing: HashSet<usize> = HashSet::new();
        let mut all: Uses = Uses::new(self, &nothing);
        all.visit_block(body);
        let skipped: HashSet<usize> = all.effects.iter().map(|effect| address(*effect)).collect();
        let mut rest: Uses = Uses::new(self, &skipped);
        rest.visit_block(body);
        let mut needed: BTreeSet<usize> = rest.variables.into_keys().collect();
        let mut logged: Vec<&Expr> = all.effects;
        loop {
            let uses_of = |effect: &'ast Expr| {
                let mut uses: Uses = Uses::new(self, &nothing);
                uses.visit_expr(effect);
                uses.variables
            };
            let clash = |(position, effect): (usize, &&'ast Expr)| {
                let clashing =
                    uses_of(effect).into_iter().find(|(index, is_written)| *is_written && needed.contains(index));
                clashing.map(|(index, _)| (position, index))
            };
            let Some((position, variable)) = logged.iter().enumerate().find_map(clash) else { return Ok(logged) };
            let effect: &Expr = logged.remove(position);
            if let Some(Effect::Call(name)) = &self.plan.nodes[&address(effect)].effect {
                let variable: &Ident = &self.variables[variable].name;
                return Err(format!(
                    "lets `{name}` write to `{variable}`, and cannot do that again: mark `{name}`, or have it return its result"
                ));
            }
            needed.extend(uses_of(effect).into_keys());
        }
    }
}

/// Whether a type may hold code or borrow something, behind its outermost reference.
pub(super) fn is_entangled(names: &Names, ty: &Type) -> bool {
    let target: &Type = if let Type::Reference(reference) = bare_type(ty) { &reference.elem } else { ty };
    let may_borrow = |name: &Ident| {
        name == "str" || name.to_string().contains("View") || (name != "Self" && names.is_type_parameter(name))
    };
    target.to_token_stream().to_string().contains(['&', '\''])
        || mentions_any(target, &["impl"])
        || resists_conversion(target)
        || mentions(target, may_borrow)
}
