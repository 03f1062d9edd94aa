//! Sets the checks around the calls that hand a differentiated value to plain code, from what that code is seen to do.

use super::closures::closure_literal;
use super::plan::address;
use super::{Analysis, Guard};
use crate::opaque::plain::{Callee, Carry, Fate};
use crate::opaque::syntax::{bare, is_unique_borrow, last_name, mentions};
use crate::opaque::vocabulary::{SHARED_STORES, is_in};
use std::path::PathBuf;
use syn::{Expr, ExprMethodCall, Path};

/// What a call names.
#[derive(Clone, Copy)]
pub(super) enum Called<'ast> {
    Function(&'ast Path),
    Method(&'ast ExprMethodCall),
}

/// A call that may give a differentiated value to plain code.
pub(super) struct Handover<'ast> {
    call: usize,
    called: Called<'ast>,
    /// Each argument, and whether it may be differentiated.
    arguments: Vec<(&'ast Expr, bool)>,
}

impl<'ast> Analysis<'ast> {
    /// Notes a call whose arguments have been visited, and not yet converted.
    pub(super) fn note_handover(
        &mut self,
        expr: &Expr,
        called: Called<'ast>,
        arguments: impl Iterator<Item = &'ast Expr>,
    ) {
        let is_differentiated =
            |argument: &Expr| closure_literal(argument).is_some() || !self.flow(argument).is_plain();
        let arguments: Vec<(&Expr, bool)> = arguments.map(|argument| (argument, is_differentiated(argument))).collect();
        self.handovers.push(Handover { call: address(expr), called, arguments });
    }

    /// Settles the guards, once every flow is known. Gives the calls whose result may be the bits of a float.
    pub(super) fn judge_handovers(&mut self) -> Vec<usize> {
        let mut giving_bits: Vec<usize> = Vec::new();
        for handover in std::mem::take(&mut self.handovers) {
            if self.guard_at(handover.call).is_none() {
                continue;
            }
            let fate: Fate = self.fate_of(&handover);
            let is_harmless: bool = !fate.is_unseen && !fate.keeps;
            if let Some(guard) = self.guard_at(handover.call) {
                guard.may_write = fate.keeps || (guard.may_write && !is_harmless);
                guard.is_harmless = is_harmless;
            }
            giving_bits.extend((fate.gives == Carry::Bits).then_some(handover.call));
        }
        giving_bits
    }

    pub(super) fn guard_at(&mut self, call: usize) -> Option<&mut Guard> {
        self.plan.nodes.get_mut(&call)?.guard.as_mut()
    }

    fn fate_of(&self, Handover { called, arguments, .. }: &Handover) -> Fate {
        let differentiated = arguments.iter().map(|&(_, is_differentiated)| is_differentiated);
        let file: PathBuf = Callee::file_of(match called {
            Called::Function(path) => last_name(path).span(),
            Called::Method(call) => call.method.span(),
        })
        .unwrap_or_default();
        let (callee, mut fate): (Callee, Fate);
        match called {
            Called::Function(path) => {
                let path: Path = self.names.resolve(path);
                callee = Callee::of_path(&file, &path, arguments.len());
                fate = Fate::of(&callee, differentiated);
                fate.gives = if Fate::reads_bits(&path) { Carry::Bits } else { fate.gives };
            }
            Called::Method(call) => {
                callee = Callee::of_method(&file, call);
                fate = Fate::of(&callee.clone().suspects(), [false].into_iter().chain(differentiated));
                fate.keeps |= callee.is_unseen() && is_in(SHARED_STORES, &call.method);
            }
        }
        let may_keep = |&(argument, is_differentiated): &(&Expr, bool)| match self.code_of(argument) {
            Some(code) => Fate::callback_keeps(&file, code),
            None if is_differentiated => false,
            None => callee.is_unseen() && (self.value(argument).resists || mentions(argument, is_unique_borrow)),
        };
        fate.keeps |= arguments.iter().any(may_keep);
        fate
    }

    /// The closure or the name of a function that an argument stands for.
    fn code_of<'expr>(&self, argument: &'expr Expr) -> Option<&'expr Expr>
    where
        'ast: 'expr,
    {
        match (bare(argument), self.variable(argument).map(|index| &self.variables[index])) {
            (Expr::Reference(reference), _) => self.code_of(&reference.expr),
            (_, Some(variable)) if !variable.is_capture => variable.closure,
            (code @ (Expr::Closure(_) | Expr::Path(_)), _) => Some(code),
            _ => None,
        }
    }
}
