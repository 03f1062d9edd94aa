//! Makes a [`LinearMap`] in one pass backwards over a tape.

use super::{LinearMap, Output, Port, Program, Register, Step, ZERO, Zeros};
use crate::kernel::Kept;
#[cfg(feature = "ndarray")]
use crate::tape::block::{Block, Store};
use crate::tape::{CONSTANT, Code, Edge, Pullback, PullbackCode, Records, Slot, Tape, stray_value};
use crate::{Reverse, Scalar};

/// Marks a slot that has no register yet, but is the result of the row in the other bits.
const AWAITED: u32 = 1 << 31;

#[derive(Default)]
struct Tables {
    /// The register of each slot, or [`ZERO`] while nothing later uses it.
    assigned: Vec<u32>,
    /// For each awaited row, what its slot was assigned before: another row with the same result, or nothing.
    repeats: Vec<u32>,
    free: Vec<u32>,
}

struct Allocator<'kept, Inner> {
    program: &'kept mut Program<Inner>,
    tables: &'kept mut Tables,
    registers: usize,
    zeros: Zeros,
}

impl<Inner: Scalar> Allocator<'_, Inner> {
    /// The register of a slot, which is fresh if this is its last use.
    #[inline(always)]
    fn port(&mut self, slot: Slot) -> Port {
        let Some(assigned) = self.tables.assigned.get_mut(slot as usize) else { stray_value() };
        let mut rows: u32 = *assigned;
        if (rows != 0 && rows < AWAITED) || slot == CONSTANT {
            return Port::new(rows as Register, false);
        }
        *assigned = self.tables.free.pop().unwrap_or_else(|| {
            self.registers += 1;
            self.registers as u32 - 1
        });
        let (register, mut is_fresh): (Register, bool) = (*assigned as Register, true);
        while let Some(row) = rows.checked_sub(AWAITED) {
            self.output(row, Port::new(register, is_fresh));
            (rows, is_fresh) = (self.tables.repeats[row as usize], false);
        }
        Port::new(register, is_fresh)
    }

    #[inline(always)]
    fn output(&mut self, row: u32, port: Port) {
        self.program.outputs.push(Output { steps_after: self.program.steps.len(), row, port });
    }

    #[inline(always)]
    fn add(&mut self, edge: Edge<Inner>, is_definition: bool) {
        let is_dropped: bool = edge.weight.vanishes() && self.zeros == Zeros::Drop;
        if self.tables.assigned[edge.result as usize] == 0 || (is_dropped && !is_definition) {
            return;
        }
        let result: Register = self.port(edge.result).register();
        let operand: Port = if is_dropped { Port::ZERO } else { self.port(edge.operand) };
        self.program.steps.push(Step { result: Port::new(result, is_definition), operand, weight: edge.weight });
        if is_definition {
            self.tables.free.push(result as u32);
        }
    }

    /// Adds edges that lie at consecutive slots.
    #[inline(always)]
    fn add_edges(&mut self, first_slot: usize, edges: &[Edge<Inner>]) {
        for (index, &edge) in edges.iter().enumerate().rev() {
            self.add(edge, edge.result as usize == first_slot + index);
        }
    }

    /// Adds the edges that a block stands for.
    #[cfg(feature = "ndarray")]
    fn add_block(&mut self, results: std::ops::Range<usize>, block: &Block, store: &Store<Inner>) {
        let is_used: Vec<bool> = self.tables.assigned[results.clone()].iter().map(|&assigned| assigned != 0).collect();
        block.for_each_edge(store, &is_used, &mut |index, operand, weight| {
            self.add(Edge { result: (results.start + index) as Slot, operand, weight }, false);
        });
        for slot in results.rev() {
            self.add(Edge { result: slot as Slot, operand: CONSTANT, weight: Inner::constant(0.0) }, true);
        }
    }

    /// Turns reverse code into edges, by one call for each result that is used. Its zeros tell nothing of a pattern.
    #[inline(never)]
    fn add_pullback(&mut self, pullback: &Pullback<Inner>, code: &PullbackCode<Inner>, operands: &[Slot]) {
        let zero: Inner = Inner::constant(0.0);
        let mut seed: Vec<Inner> = vec![zero; pullback.results.len()];
        let mut row: Vec<Inner> = vec![zero; operands.len()];
        for (index, slot) in pullback.results.clone().enumerate() {
            if self.tables.assigned[slot] as Register == ZERO {
                continue;
            }
            row.fill(zero);
            seed[index] = Inner::constant(1.0);
            code(&seed, &mut row);
            seed[index] = zero;
            let result: Slot = slot as Slot;
            for (&operand, &weight) in operands.iter().zip(&row) {
                if operand != CONSTANT && !weight.vanishes() {
                    self.add(Edge { result, operand, weight }, false);
                }
            }
            self.add(Edge { result, operand: CONSTANT, weight: zero }, true);
        }
    }
}

impl<Inner: Scalar> Tape<Inner> {
    pub(crate) fn linear_map(&self, results: &[Reverse<Inner>], zeros: Zeros) -> LinearMap<Inner> {
        let records: &Records<Inner> = &self.0.records;
        assert!(
            records.slots().max(results.len()) < AWAITED as usize,
            "adjoin: a matrix's tape is past its limit of 2^31 operands; differentiate in smaller pieces"
        );
        let (mut program, mut tables): (Kept<Program<Inner>>, Kept<Tables>) = (Kept::take(), Kept::take());
        program.steps.clear();
        program.outputs.clear();
        tables.repeats.clear();
        tables.free.clear();
        tables.assigned.clear();
        tables.assigned.extend(0..records.first_result as u32);
        tables.assigned.resize(records.slots(), 0);
        let mut allocator: Allocator<Inner> =
            Allocator { program: &mut program, tables: &mut tables, registers: records.first_result, zeros };

        for (row, &Reverse { slot, .. }) in (0..).zip(results) {
            let Some(assigned) = allocator.tables.assigned.get_mut(slot as usize) else { stray_value() };
            allocator.tables.repeats.push(*assigned);
            if slot as usize >= records.first_result {
                *assigned = AWAITED | row;
            } else {
                allocator.output(row, Port::new(slot as Register, false));
            }
        }
        let mut edges: &[Edge<Inner>] = &records.edges;
        for pullback in records.pullbacks.iter().rev() {
            allocator.add_edges(pullback.results.end, &edges[pullback.position..]);
            edges = &edges[..pullback.position];
            match &pullback.code {
                Code::Rule(code) => {
                    allocator.add_pullback(pullback, code, &records.operands[pullback.operands.clone()])
                }
                #[cfg(feature = "ndarray")]
                Code::Block(block) => allocator.add_block(pullback.results.clone(), block, &records.store),
                #[cfg(feature = "rayon")]
                Code::Fork(fork) => {
                    fork.check_independence();
                    fork.for_each_block(&mut |first_slot, edges| allocator.add_edges(first_slot, edges));
                }
            }
        }
        allocator.add_edges(records.first_result, edges);
        // Only a value from another tape can have a slot that no edge defines.
        if allocator.program.outputs.len() != results.len() {
            stray_value();
        }
        LinearMap { registers: allocator.registers, inputs: self.input_count(), program }
    }
}
