//! Assignments, which make what they write to a twin.

use super::plan::address;
use super::wants::Want;
use super::{Analysis, Crossing, Guard, Value};
use crate::opaque::Flow;
use crate::opaque::syntax::bare;
use syn::Expr;

impl<'ast> Analysis<'ast> {
    /// Promotes what an assignment to this place writes to. Gives false if that stays plain.
    pub(super) fn promote_assigned(&mut self, place: &Expr) -> bool {
        match self.variable(place) {
            Some(index) if !self.variables[index].is_capture => {
                self.promote(index, false);
                true
            }
            _ => self.promote_target(place),
        }
    }

    pub(super) fn assign(&mut self, place: &'ast Expr, stored: &'ast Expr) {
        let (target, value): (Flow, Value) = (self.flow(place), self.value(stored));
        let places: Vec<&Expr> = match (bare(place), bare(stored)) {
            (Expr::Tuple(places), Expr::Tuple(values)) if places.elems.len() == values.elems.len() => {
                return places.elems.iter().zip(&values.elems).for_each(|(place, value)| self.assign(place, value));
            }
            (Expr::Tuple(places), _) => places.elems.iter().collect(),
            (Expr::Array(places), _) => places.elems.iter().collect(),
            _ => vec![place],
        };
        if target.is_plain() && value.flow.is_plain() {
            self.variable(place).into_iter().for_each(|target| self.note_feeding(target, stored));
            return self.note_store(place, &value);
        }
        if target.is_discrete() {
            return;
        }
        let promoted: Vec<bool> = places.iter().map(|place| self.promote_assigned(place)).collect();
        if places.len() > 1
            || (promoted.contains(&true)
                && (target.is_twin() || self.variable(place).is_some() || self.is_array_entry(place)))
        {
            self.want(stored, Want::Twin(None));
        } else {
            self.want(stored, Want::Either);
            let refusal: String = "adjoin: a differentiated value was stored in a static, a capture, or a field of a \
                type that does not derive `Differentiable`: derive it, or wrap the value in `stop_gradient`"
                .to_owned();
            if !value.flow.is_plain() && self.has_pass(stored) {
                self.node(stored).store_guard = Some(Guard::new(refusal, true));
            }
        }
    }

    /// Whether the expression or a part of its tuple goes to code that may want plain floats.
    pub(super) fn has_pass(&self, expr: &Expr) -> bool {
        self.plan.nodes.get(&address(expr)).is_some_and(|node| node.crossing == Some(Crossing::Pass))
            || matches!(bare(expr), Expr::Tuple(tuple) if tuple.elems.iter().any(|part| self.has_pass(part)))
    }
}
