//! Additions to neighbouring elements of one array, which whole batches make through the runtime's `Stencil`.

use super::{Printer, name};
use adjoin_ad::Stencil;
use adjoin_ir::{Block, Statement};

impl Printer<'_> {
    pub fn open_stencils(&mut self, body: &Block, backwards: bool) {
        self.stencils = Stencil::all_in(body);
        for (number, span) in self.stencils.iter().map(Stencil::span).enumerate().collect::<Vec<_>>() {
            line!(self, "let mut stencil{number} = Stencil::<{}, {span}, {backwards}>::default();", self.vector());
        }
    }

    /// Prints a statement if it is part of a stencil, and says whether it is. The last part stands for all.
    pub fn stencil_part(&mut self, statement: &Statement) -> bool {
        let has_it = |stencil: &Stencil| stencil.parts.iter().any(|part| part.statement == statement.var);
        let Some(number) = self.stencils.iter().position(has_it) else { return false };
        let stencil: &Stencil = &self.stencils[number];
        let Some(last) = stencil.parts.last().filter(|last| last.statement == statement.var) else { return true };
        let terms = |offset: usize| {
            let parts = stencil.parts.iter().filter(|part| part.offset == offset);
            let sum: Option<String> =
                parts.map(|part| self.many(part.term)).reduce(|sum, term| format!("{sum} + {term}"));
            sum.unwrap_or_else(|| format!("{}::constant(0.0)", self.vector()))
        };
        let terms: String = (0..stencil.span()).map(terms).collect::<Vec<String>>().join(", ");
        let base: String = format!("{}.base.wrapping_sub({})", self.stride(statement.args[1]), last.offset);
        line!(self, "stencil{number}.add(&mut {}, {base}, [{terms}]);", name(stencil.array));
        true
    }

    pub fn close_stencils(&mut self) {
        for (number, stencil) in std::mem::take(&mut self.stencils).into_iter().enumerate() {
            line!(self, "stencil{number}.finish(&mut {});", name(stencil.array));
        }
    }
}
