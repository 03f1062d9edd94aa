//! Branches and loops. Where the lanes of a batch disagree on a condition, a smaller batch takes each path.

use super::{Lanes, Printer, name};
use adjoin_ir::{Atom, Block, Loop, Op, Statement, Var, Width};
use std::collections::BTreeSet;

/// The most statements in a loop on one vector that gains nothing from being compiled apart.
const SMALL_BODY: usize = 16;

impl Printer<'_> {
    pub fn control(&mut self, statement: &Statement) {
        let body: &Block = &statement.blocks[0];
        let deciding: Atom = statement.args.first().copied().unwrap_or(body.result);
        let diverges: bool = self.is_across_lanes() && self.differs(deciding);
        match statement.op {
            Op::For(Loop { lanes: Some(width), backwards, .. }) => self.batches(statement, width, backwards),
            Op::For(Loop { backwards, .. }) => {
                let (index, order): (String, &str) = (name(body.formals[0]), if backwards { ".rev()" } else { "" });
                if diverges {
                    line!(self, "let counts = batch.counts(#[inline(always)] |lane| {});", self.one(deciding));
                    line!(self, "for {index} in (0..counts.most){order} {{ let batch = counts.beyond({index});");
                    self.under_mask(body);
                } else {
                    line!(self, "for {index} in (0..{}){order} {{", self.one(deciding));
                    self.block(body);
                }
                line!(self, "}}");
            }
            Op::If if diverges => {
                let holds: String = self.many(deciding);
                let mut arms: [(String, &Block); 2] =
                    [(holds.clone(), body), (format!("!{holds}"), &statement.blocks[1])];
                // A batch may take both arms, so their records come off the tape in the opposite order.
                if takes_earlier_records(statement) {
                    arms.reverse();
                }
                arms.iter().for_each(|(condition, arm)| self.masked(condition, arm));
            }
            Op::If => {
                line!(self, "if {} {{", self.one(deciding));
                self.block(body);
                line!(self, "}} else {{");
                self.block(&statement.blocks[1]);
                line!(self, "}}");
            }
            Op::While(_) if diverges => {
                line!(self, "{{ let mut running = Some(batch); while let Some(batch) = running {{");
                self.under_mask(body);
                line!(self, "running = batch.and({}); }} }}", self.many(deciding));
            }
            Op::While(_) => {
                line!(self, "loop {{");
                self.block(body);
                line!(self, "if !{} {{ break; }} }}", self.one(deciding));
            }
            _ => self.in_turn(true, |this| this.block(body)),
        }
    }

    fn masked(&mut self, condition: &str, block: &Block) {
        if !block.statements.is_empty() {
            line!(self, "if let Some(batch) = batch.and({condition}) {{");
            self.under_mask(block);
            line!(self, "}}");
        }
    }

    fn under_mask(&mut self, block: &Block) {
        self.with_lanes(|lanes| lanes.masks += 1, |this| this.block(block));
    }

    /// Has the lanes that are on take turns, in the order of their loop if that matters.
    pub fn in_turn(&mut self, is_ordered: bool, print: impl FnOnce(&mut Self)) {
        if !self.is_across_lanes() {
            return print(self);
        }
        let is_reversed: bool = is_ordered && self.lanes.as_ref().is_some_and(|lanes| lanes.backwards);
        line!(self, "batch.in_turn({is_reversed}, #[inline(always)] |lane| {{");
        self.with_lanes(|lanes| lanes.is_serial = true, print);
        line!(self, "}});");
    }

    fn with_lanes(&mut self, change: impl FnOnce(&mut Lanes), print: impl FnOnce(&mut Self)) {
        let outer: Option<Lanes> = self.lanes.clone();
        self.lanes.as_mut().map(change);
        print(self);
        self.lanes = outer;
    }

    /// A loop in lanes. Its batches start at the same indices in both directions, so that they match their records.
    fn batches(&mut self, repetition: &Statement, width: Width, backwards: bool) {
        let (vector, constructor): (&'static str, &str) = match width {
            Width::Whole => ("N", "whole"),
            Width::Narrow => ("N", "all"),
            Width::NarrowIfLong => ("N", "all_or_none"),
            Width::Wide => ("W", "all"),
            Width::WideIfLong => ("W", "all_or_none"),
        };
        let most: String = repetition.args.get(1).map_or("usize::MAX".to_owned(), |&most| self.one(most));
        line!(self, "{{ let batches = Batches::<{vector}>::{constructor}({}, {most});", self.one(repetition.args[0]));
        let mut vectors: Vec<&'static str> = if constructor == "all" { vec![vector] } else { vec![vector, "S"] };
        if backwards {
            vectors.reverse();
        }
        self.has_lanes = true;
        for vector in vectors {
            self.lanes = Some(Lanes { vector, backwards, masks: 0, is_serial: false });
            self.part(&repetition.blocks[0], width == Width::Whole && vector != "S", backwards);
        }
        self.lanes = None;
        line!(self, "}}");
    }

    /// The batches of a loop, or with `S` for their vector, the iterations that are left.
    fn part(&mut self, body: &Block, is_whole: bool, backwards: bool) {
        let (vector, sums): (&str, BTreeSet<Var>) = (self.vector(), self.outer_sums(body));
        let (numbers, base, batch): (&str, &str, &str) = match vector {
            "S" => ("batches.rest()", "number", "Batch::whole()"),
            _ if is_whole => ("batches.numbers()", "number * N::WIDTH", "Batch::whole()"),
            _ => ("batches.numbers()", "number * batches.size", "batches.at(base)"),
        };
        // A function of its own is optimized before it is inlined, which takes far less time than all loops at once.
        let mut size: usize = 0;
        body.walk(&mut |_| size += 1);
        let is_apart: bool = vector == "W" || vector == "N" && size > SMALL_BODY;
        line!(self, "if !{numbers}.is_empty() {{");
        if is_apart {
            line!(self, "{vector}::vectorize(#[inline(always)] || {{");
        }
        for &sum in &sums {
            line!(self, "let mut {}_lanes: {vector} = {vector}::constant(-0.0);", name(sum));
        }
        if is_whole {
            self.open_stencils(body, backwards);
        }
        line!(self, "for number in {numbers}{} {{", if backwards { ".rev()" } else { "" });
        line!(self, "let base: usize = {base}; let batch: Batch<{vector}> = {batch};");
        line!(self, "let {}: Stride = Stride {{ base, step: 1 }};", name(body.formals[0]));
        self.block(body);
        line!(self, "}}");
        self.close_stencils();
        for sum in sums.into_iter().map(name) {
            line!(self, "{sum} = {sum} + {sum}_lanes.sum();");
        }
        line!(self, "{} }}", if is_apart { "Ok(()) })?;" } else { "" });
    }

    /// The cells from outside that the lanes add to, each into a sum of its own.
    fn outer_sums(&self, block: &Block) -> BTreeSet<Var> {
        let mut sums: BTreeSet<Var> = BTreeSet::new();
        for statement in block.statements.iter().filter(|statement| statement.op != Op::Serial) {
            if statement.op == Op::Accumulate && !self.spreads.is_private(statement.target()) {
                sums.insert(statement.target());
            }
            sums.extend(statement.blocks.iter().flat_map(|inner| self.outer_sums(inner)));
        }
        sums
    }
}

/// Whether a branch pops what was pushed before it. An inner sum that is reversed at once pops only its own records.
fn takes_earlier_records(branch: &Statement) -> bool {
    let (mut pushed, mut takes): (BTreeSet<Var>, bool) = (BTreeSet::new(), false);
    branch.walk(&mut |inner| match inner.op {
        Op::Push => pushed.extend(inner.operands()),
        Op::Pop => takes |= !pushed.contains(&inner.var),
        _ => {}
    });
    takes
}
