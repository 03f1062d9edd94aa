//! Follows a differentiated value through the body of a plain function, by the names of its variables.

use super::callee::{Callee, macro_mentions};
use super::fate::{Carry, Fate, Fates, Reach, Taint, joined};
use crate::opaque::syntax::{
    bare, bindings, formatted_names, is_all_capitals, is_assigning, is_capitalized, is_comparing, is_unique_reference,
    last_name, place_root,
};
use crate::opaque::types::flow_of;
use crate::opaque::vocabulary::{self as words, Method, is_in};
use crate::opaque::{Meaning, Names};
use std::collections::{HashMap, HashSet};
use std::path::Path;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprCall, ExprMethodCall, Macro, Pat, Stmt, Token};

/// Methods that give a float's bits or text.
const SPELLING: &[&str] = &["to_bits", "to_le_bytes", "to_be_bytes", "to_ne_bytes", "to_string", "integer_decode"];

/// Methods that give unique access through a shared reference.
const UNLOCKING: &[&str] = &["lock", "try_lock", "write", "borrow_mut", "try_borrow_mut", "with_borrow_mut", "as_ptr"];

/// Methods whose result borrows nothing.
const OWNING: &[&str] = &["clone", "to_vec", "to_owned", "collect", "sum", "product"];

/// The tracing of one body.
pub(super) struct Tracer<'search> {
    fates: &'search mut Fates,
    file: &'search Path,
    variables: HashMap<String, Taint>,
    /// The variables that have been borrowed mutably, which a store through a reference may reach.
    lent: HashSet<String>,
    has_grown: bool,
    is_unsafe: bool,
    /// What the parts of the current expression hold.
    found: Taint,
    /// What the values of `break` hold.
    broken: Taint,
    fate: Fate,
}

impl<'search> Tracer<'search> {
    pub(super) fn new(fates: &'search mut Fates, file: &'search Path) -> Self {
        Tracer {
            fates,
            file,
            variables: HashMap::new(),
            lent: HashSet::new(),
            has_grown: true,
            is_unsafe: false,
            found: Taint::default(),
            broken: Taint::default(),
            fate: Fate::default(),
        }
    }

    /// Traces a body until its variables hold no more.
    pub(super) fn run(mut self, body: impl Fn(&mut Self) -> Taint) -> Fate {
        while std::mem::take(&mut self.has_grown) {
            let result: Taint = body(&mut self);
            self.fate.gives = self.fate.gives.max(result.carry);
        }
        self.fate
    }

    pub(super) fn bind_name(&mut self, name: String, taint: Taint) {
        let known: &mut Taint = self.variables.entry(name).or_default();
        self.has_grown |= known.join(taint) != *known;
        *known = known.join(taint);
    }

    pub(super) fn bind(&mut self, pattern: &Pat, taint: Taint) {
        let taint: Taint = if let Pat::Type(typed) = pattern { taint.as_type(&typed.ty) } else { taint };
        bindings(pattern).into_iter().for_each(|binding| self.bind_name(binding.ident.to_string(), taint));
    }

    /// The name of the variable that an expression is a part of, or borrows from.
    fn variable(&self, expr: &Expr) -> Option<String> {
        match place_root(expr) {
            Expr::Reference(reference) => self.variable(&reference.expr),
            Expr::MethodCall(call) => self.variable(&call.receiver),
            Expr::Path(named) => {
                Some(named.path.get_ident()?.to_string()).filter(|name| self.variables.contains_key(name))
            }
            _ => None,
        }
    }

    pub(super) fn block(&mut self, block: &Block, is_unsafe: bool) -> Taint {
        let was_unsafe: bool = self.is_unsafe;
        self.is_unsafe |= is_unsafe;
        let mut value: Taint = Taint::default();
        for statement in &block.stmts {
            value = Taint::default();
            match statement {
                Stmt::Local(local) => {
                    let initial: Option<Taint> = local.init.as_ref().map(|init| self.trace(&init.expr));
                    local.init.iter().flat_map(|init| &init.diverge).for_each(|(_, other)| _ = self.trace(other));
                    self.bind(&local.pat, initial.unwrap_or_default());
                }
                Stmt::Expr(expr, None) => value = self.trace(expr),
                Stmt::Expr(expr, Some(_)) => _ = self.trace(expr),
                Stmt::Macro(called) => value = self.macro_call(&called.mac),
                Stmt::Item(_) => {}
            }
        }
        self.is_unsafe = was_unsafe;
        if is_unsafe { spelled(value) } else { value }
    }

    fn trace(&mut self, expr: &Expr) -> Taint {
        match expr {
            Expr::Path(named) => {
                let reach: Reach = if is_all_capitals(last_name(&named.path)) { Reach::Shared } else { Reach::Local };
                self.variable(expr).map_or(Taint { reach, ..Taint::default() }, |name| self.variables[&name])
            }
            Expr::Assign(assignment) => self.assign(&assignment.left, &assignment.right),
            Expr::Binary(binary) if is_assigning(&binary.op) => self.assign(&binary.left, &binary.right),
            Expr::Binary(binary) => {
                let operands: Taint = self.parts(expr).owned();
                if is_comparing(&binary.op) { Taint::default() } else { operands }
            }
            Expr::Cast(cast) if flow_of(&cast.ty).is_discrete() => self.trace(&cast.expr).as_type(&cast.ty),
            Expr::Index(index) => (self.trace(&index.index), self.trace(&index.expr)).1,
            Expr::Reference(reference) => {
                self.lent.extend(reference.mutability.and_then(|_| self.variable(&reference.expr)));
                self.trace(&reference.expr)
            }
            Expr::Struct(_) | Expr::Array(_) | Expr::Repeat(_) | Expr::Range(_) => self.parts(expr).owned(),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method(call),
            Expr::Macro(called) => self.macro_call(&called.mac),
            Expr::Closure(_) => self.callback(expr, Taint { carry: Carry::Number, reach: Reach::Local }),
            Expr::Unsafe(inner) => self.block(&inner.block, true),
            _ => self.control(expr),
        }
    }

    fn control(&mut self, expr: &Expr) -> Taint {
        match expr {
            Expr::Let(test) => {
                let subject: Taint = self.trace(&test.expr);
                self.bind(&test.pat, subject);
            }
            Expr::ForLoop(each) => {
                let items: Taint = self.trace(&each.expr);
                match (&*each.pat, bare(&each.expr)) {
                    (Pat::Tuple(pair), Expr::MethodCall(call))
                        if call.method == "enumerate" && pair.elems.len() == 2 =>
                    {
                        self.bind(&pair.elems[0], Taint::default());
                        self.bind(&pair.elems[1], items);
                    }
                    (pattern, _) => self.bind(pattern, items),
                }
                self.block(&each.body, false);
            }
            Expr::Match(choice) => {
                let (subject, mut value): (Taint, Taint) = (self.trace(&choice.expr), Taint::default());
                for arm in &choice.arms {
                    self.bind(&arm.pat, subject);
                    arm.guard.iter().for_each(|(_, guard)| _ = self.trace(guard));
                    value = value.join(self.trace(&arm.body));
                }
                return value;
            }
            Expr::Return(_) => self.fate.gives = self.parts(expr).carry.max(self.fate.gives),
            Expr::Break(_) => self.broken = self.parts(expr).join(self.broken),
            Expr::Loop(_) | Expr::Block(syn::ExprBlock { label: Some(_), .. }) => {
                return self.parts(expr).join(self.broken);
            }
            _ => return self.parts(expr),
        }
        Taint::default()
    }

    /// What the parts of an expression hold together.
    fn parts(&mut self, expr: &Expr) -> Taint {
        let outer: Taint = std::mem::take(&mut self.found);
        visit::visit_expr(self, expr);
        std::mem::replace(&mut self.found, outer)
    }

    fn assign(&mut self, place: &Expr, value: &Expr) -> Taint {
        let value: Taint = self.trace(value);
        let places: Vec<&Expr> =
            if let Expr::Tuple(all) = bare(place) { all.elems.iter().collect() } else { vec![place] };
        for place in places {
            match (bare(place), self.variable(place)) {
                (Expr::Path(_), Some(name)) => self.bind_name(name, value),
                (Expr::Infer(_), _) => {}
                _ => self.store(place, value.carry, if self.is_unsafe { Reach::Local } else { Reach::Unique }),
            }
        }
        Taint::default()
    }

    /// Notes a store into a place, which is outside the function if it has at least this reach.
    fn store(&mut self, place: &Expr, carry: Carry, outside: Reach) {
        let (reach, variable): (Reach, Option<String>) = (self.trace(place).reach, self.variable(place));
        if carry != Carry::Nothing {
            self.fate.keeps |= reach >= outside || variable.is_none();
            let reached: Vec<String> = self.lent.iter().cloned().chain(variable).collect();
            reached.into_iter().for_each(|name| self.bind_name(name, Taint { carry, reach: Reach::Local }));
        }
    }

    /// Traces an argument. If it is a closure or names a function, that is called with `given`.
    pub(super) fn callback(&mut self, argument: &Expr, given: Taint) -> Taint {
        match bare(argument) {
            Expr::Closure(closure) => {
                closure.inputs.iter().for_each(|input| self.bind(input, given));
                self.trace(&closure.body).owned()
            }
            Expr::Path(named) if self.variable(argument).is_none() && !is_capitalized(last_name(&named.path)) => {
                self.function(&named.path, &[given], &[])
            }
            _ => self.trace(argument),
        }
    }

    /// Traces the operands of a call. A closure among them gets what the others hold.
    fn operands(&mut self, operands: &[&Expr], unlocks: bool) -> Vec<Taint> {
        let is_closure = |operand: &Expr| matches!(bare(operand), Expr::Closure(_));
        let values: Vec<Taint> =
            operands.iter().map(|value| if is_closure(value) { Taint::default() } else { self.trace(value) }).collect();
        let given: Taint = joined(&values);
        let given: Taint = if unlocks { Taint { reach: Reach::Unique, ..given } } else { given };
        let called = |(operand, value): (&&Expr, Taint)| match bare(operand) {
            Expr::Closure(_) | Expr::Path(_) => self.callback(operand, given),
            _ => value,
        };
        operands.iter().zip(values).map(called).collect()
    }

    /// The result of a call of code of the user's or of another crate, which may write to the `lent` operands.
    fn enter(&mut self, callee: &Callee, operands: &[Taint], lent: &[&Expr]) -> Taint {
        let (given, fate): (Taint, Fate) = (joined(operands), self.fates.of(callee, operands));
        if given.carry != Carry::Nothing {
            self.fate.keeps |= fate.keeps || (callee.is_unseen() && given.reach == Reach::Unique && operands.len() > 1);
            self.fate.is_unseen |= fate.is_unseen;
            let written: Vec<String> =
                lent.iter().filter(|lent| is_unique_reference(lent)).filter_map(|lent| self.variable(lent)).collect();
            written.into_iter().for_each(|name| self.bind_name(name, given.owned()));
        }
        if callee.is_unseen() { given } else { Taint { carry: fate.gives, reach: fate.reach } }
    }

    fn call(&mut self, call: &ExprCall) -> Taint {
        let arguments: Vec<&Expr> = call.args.iter().collect();
        let operands: Vec<Taint> = self.operands(&arguments, false);
        match bare(&call.func) {
            Expr::Path(named) if self.variable(&call.func).is_none() => {
                self.function(&named.path, &operands, &arguments)
            }
            // A closure is traced where it is written.
            closure => self.trace(closure).join(joined(&operands)).owned(),
        }
    }

    fn function(&mut self, path: &syn::Path, operands: &[Taint], arguments: &[&Expr]) -> Taint {
        if Fate::reads_bits(path) || is_in(SPELLING, last_name(path)) {
            return spelled(joined(operands));
        }
        let is_standard: bool = !matches!(Names::default().meaning(path, true), Meaning::Unmarked);
        if is_capitalized(last_name(path)) || (is_standard && !is_in(&["swap", "replace"], last_name(path))) {
            return joined(operands).owned();
        }
        self.enter(&Callee::of_path(self.file, path, operands.len()), operands, arguments)
    }

    fn method(&mut self, call: &ExprMethodCall) -> Taint {
        let (name, unlocks): (String, bool) = (call.method.to_string(), is_in(UNLOCKING, &call.method));
        let written: Vec<&Expr> = [&*call.receiver].into_iter().chain(&call.args).collect();
        let operands: Vec<Taint> = self.operands(&written, unlocks);
        let (all, stored): (Taint, Carry) = (joined(&operands), joined(&operands[1..]).carry);
        let (kind, callee): (Method, Callee) = (Method::of(&name, call.args.len()), Callee::of_method(self.file, call));
        self.lent.extend(name.ends_with("_mut").then(|| self.variable(&call.receiver)).flatten());
        let is_known: bool = kind != Method::Unknown || unlocks || is_in(SPELLING, &call.method) || name == "with";
        let result: Taint =
            if is_known && callee.is_unseen() { Taint::default() } else { self.enter(&callee, &operands, &written) };
        if is_in(words::SHARED_STORES, &call.method) && (is_known || callee.is_unseen()) {
            self.store(&call.receiver, stored, Reach::Local);
        } else if kind == Method::Storing {
            self.store(&call.receiver, stored, Reach::Shared);
        } else if !is_known && let Some(receiver) = self.variable(&call.receiver).filter(|name| name != "self") {
            let is_local: bool = self.variables[&receiver].reach == Reach::Local;
            self.bind_name(receiver, if is_local { all.owned() } else { Taint::default() });
        }
        result.join(match kind {
            _ if is_in(SPELLING, &call.method) => spelled(all),
            _ if unlocks => Taint { reach: Reach::Unique, ..all },
            Method::Query | Method::Comparing | Method::Unknown if name != "with" => Taint::default(),
            Method::Unary | Method::Combining => all.owned(),
            _ if name == "contains" => Taint::default(),
            _ if is_in(OWNING, &call.method) => all.owned(),
            _ => all,
        })
    }

    fn macro_call(&mut self, called: &Macro) -> Taint {
        let name: &syn::Ident = last_name(&called.path);
        let arguments: Option<Punctuated<Expr, Token![,]>> = called.parse_body_with(Punctuated::parse_terminated).ok();
        let mut all: Taint = Taint::default();
        match &arguments {
            Some(arguments) => arguments.iter().for_each(|argument| {
                let value: &Expr = if let Expr::Assign(named) = argument { &named.right } else { argument };
                let named = formatted_names(value).into_iter().filter_map(|name| self.variables.get(&name.to_string()));
                all = named.fold(all, |all, &named| all.join(named)).join(self.trace(value));
            }),
            None => {
                _ = crate::opaque::syntax::mentions(&called.tokens, |name| {
                    all = all.join(self.variables.get(&name.to_string()).copied().unwrap_or_default());
                    false
                })
            }
        }
        if is_in(words::REPORTING_MACROS, name) || super::is_print(name) || name == "matches" {
            return Taint::default();
        }
        if let Some(text) = arguments.iter().flatten().next().filter(|_| name == "write" || name == "writeln") {
            self.store(text, spelled(all).carry, Reach::Shared);
            return Taint::default();
        }
        let is_suspect = |word: &syn::Ident| {
            word == "unsafe" || [words::SHARED_STORES, UNLOCKING, SPELLING].iter().any(|table| is_in(table, word))
        };
        self.fate.keeps |= all.carry != Carry::Nothing && macro_mentions(self.file, name, is_suspect);
        self.fate.is_unseen |= all.carry != Carry::Nothing && !is_in(&["vec", "dbg", "format"], name);
        if name == "format" { spelled(all) } else { all.owned() }
    }
}

impl Visit<'_> for Tracer<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let part: Taint = self.trace(expr);
        self.found = self.found.join(part);
    }

    fn visit_block(&mut self, block: &Block) {
        let part: Taint = self.block(block, false);
        self.found = self.found.join(part);
    }
}

/// The bits or the text of a value.
fn spelled(value: Taint) -> Taint {
    Taint { carry: if value.carry == Carry::Nothing { Carry::Nothing } else { Carry::Bits }, ..value }
}
