//! Keeps a loop from copying the same constant table on every trip.

use super::{Analysis, Reuse};
use crate::opaque::syntax::{bare, place_root};
use crate::opaque::{Flow, Mark};
use syn::Expr;

impl Analysis<'_> {
    /// Notes that the value of an expression is converted. A variable that it borrows whole is lifted before the loop.
    pub(super) fn hoist(&mut self, expr: &Expr) {
        let borrowed: Option<usize> = match bare(expr) {
            Expr::Reference(reference) => {
                self.node(expr).reuse = self.reuse_of(&reference.expr).filter(|_| reference.mutability.is_none());
                self.variable(&reference.expr)
            }
            _ => {
                let index: Option<usize> =
                    self.variable(expr).filter(|&index| self.variables[index].source.is_reference);
                self.node(expr).reuse = index.and_then(|index| self.callers_loan(expr, index));
                index
            }
        };
        if let Some(index) = borrowed.filter(|&index| self.variables[index].loop_depth < self.loop_depth) {
            self.promote(index, false);
        }
    }

    /// Where the converted copy of a place can be kept, if it is a static or a constant field that a loop reads.
    pub(super) fn reuse_of(&mut self, place: &Expr) -> Option<Reuse> {
        let root: &Expr = place_root(place);
        let Some(index) = self.variable(root) else {
            let Expr::Path(named) = root else { return None };
            return matches!(self.names.mark(&named.path), Some(Mark::Static)).then_some(Reuse::Static);
        };
        let variable = &self.variables[index];
        let is_constant: bool =
            variable.value.flow == Flow::Plain || variable.source.is_foreign || self.promoted.contains(&variable.key);
        let is_repeated: bool = variable.loop_depth < self.loop_depth && variable.move_depth == self.move_depth;
        let is_field: bool = matches!(bare(place), Expr::Field(_))
            && self.plan.nodes.get(&super::plan::address(place))?.is_variable_part;
        let loan: Option<Reuse> = self.callers_loan(place, index);
        if !is_constant || !is_repeated || !is_field || variable.source.is_writable || variable.name == "self" {
            return loan;
        }
        let owner: Option<usize> = (!variable.is_capture).then_some(variable.key);
        self.plan.cell_count += 1;
        self.plan.cells.entry(owner).or_default().push(self.plan.cell_count);
        Some(Reuse::Cell(self.plan.cell_count, loan.map(Box::new)))
    }

    /// The loan that may cover a place under a parameter, unless the place is sure to be a twin already.
    fn callers_loan(&self, mut place: &Expr, root: usize) -> Option<Reuse> {
        let super::Variable { name, value, source, is_capture, .. } = &self.variables[root];
        let mut field_count: usize = 0;
        loop {
            place = match bare(place) {
                Expr::Field(field) => {
                    field_count += 1;
                    &field.base
                }
                Expr::Index(syn::ExprIndex { expr, .. }) | Expr::Unary(syn::ExprUnary { expr, .. }) => expr,
                _ => break,
            };
        }
        // The fields of a twin are twins, apart from those whose type has none.
        let may_be_plain: bool = value.flow.whole() == Flow::Table || field_count + usize::from(source.is_foreign) > 1;
        (may_be_plain && source.is_lent() && !is_capture).then(|| Reuse::Loan(name.clone()))
    }
}
