//! A tape as a linear map from its inputs to some results, which runs either way on many directions at once.
//!
//! Only the edges that the results depend on are kept, and slots become registers that are reused, so that a vector
//! per register stays in cache.

use super::{CONSTANT, Edge, Pullback, Records, Tape, stray_value};
use crate::{Isa, Job, Lanes, Reverse, Scalar, dispatch};

type Register = u32;

/// The register that is always zero. The inputs come next.
const ZERO: Register = 0;

/// An edge between registers.
struct Step<Inner> {
    result: Register,
    operand: Register,
    weight: Inner,
    /// Whether no earlier step has this result.
    is_definition: bool,
    /// Whether no later step has this operand.
    is_last_use: bool,
}

/// Which way a [`LinearMap`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    /// From the inputs to the results: each direction gives a sum of columns of the Jacobian.
    Forward,
    /// From the results to the inputs: each direction gives a sum of rows.
    Backward,
}

/// What to do with an edge whose weight is zero at this point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Zeros {
    Drop,
    Keep,
}

pub(crate) struct LinearMap<Inner> {
    /// The last step first.
    steps: Vec<Step<Inner>>,
    registers: usize,
    inputs: Vec<Register>,
    results: Vec<Register>,
}

/// Assigns registers while it goes backwards over a tape.
struct Allocator<Inner> {
    map: LinearMap<Inner>,
    /// The register of each slot, or [`ZERO`] while no later step uses it.
    assigned: Vec<Register>,
    free: Vec<Register>,
}

impl<Inner: Scalar> Allocator<Inner> {
    /// The register of a slot, and whether this is its last use.
    #[inline]
    fn register(&mut self, slot: u32) -> (Register, bool) {
        let Some(register) = self.assigned.get_mut(slot as usize) else { stray_value() };
        let is_new: bool = *register == ZERO && slot != CONSTANT;
        if is_new {
            *register = self.free.pop().unwrap_or_else(|| {
                self.map.registers += 1;
                self.map.registers as Register - 1
            });
        }
        (*register, is_new)
    }

    #[inline]
    fn add(&mut self, edge: Edge<Inner>, is_definition: bool, zeros: Zeros) {
        let result: Register = self.assigned[edge.result as usize];
        let is_dropped: bool = zeros == Zeros::Drop && edge.weight.vanishes();
        if result == ZERO || (is_dropped && !is_definition) {
            return;
        }
        let (operand, is_last_use): (Register, bool) = self.register(if is_dropped { CONSTANT } else { edge.operand });
        self.map.steps.push(Step { result, operand, weight: edge.weight, is_definition, is_last_use });
        if is_definition {
            self.free.push(result);
        }
    }

    /// Turns reverse code into edges, by one call for each result that is used.
    fn add_pullback(&mut self, pullback: &Pullback<Inner>, operands: &[u32]) {
        let zero: Inner = Inner::constant(0.0);
        let mut seed: Vec<Inner> = vec![zero; pullback.results.len()];
        let mut row: Vec<Inner> = vec![zero; operands.len()];
        for (index, slot) in pullback.results.clone().enumerate() {
            if self.assigned[slot] == ZERO {
                continue;
            }
            row.fill(zero);
            seed[index] = Inner::constant(1.0);
            (pullback.code)(&seed, &mut row);
            seed[index] = zero;
            let result: u32 = slot as u32;
            for (&operand, &weight) in operands.iter().zip(&row).filter(|(operand, _)| **operand != CONSTANT) {
                self.add(Edge { result, operand, weight }, false, Zeros::Drop);
            }
            self.add(Edge { result, operand: CONSTANT, weight: zero }, true, Zeros::Drop);
        }
    }
}

impl<Inner: Scalar> Tape<Inner> {
    /// Whether one sweep per result is cheaper than a [`LinearMap`].
    pub(crate) fn prefers_sweeps(&self, results: usize) -> bool {
        results <= 2 + self.0.records.pullbacks.iter().map(|pullback| pullback.results.len()).sum::<usize>()
    }

    pub(crate) fn linear_map(&self, results: &[Reverse<Inner>], zeros: Zeros) -> LinearMap<Inner> {
        let records: &Records<Inner> = &self.0.records;
        let inputs: Vec<Register> = (1..records.first_result as Register).collect();
        let mut assigned: Vec<Register> = vec![ZERO; records.slots()];
        assigned[1..records.first_result].copy_from_slice(&inputs);
        let steps: Vec<Step<Inner>> = Vec::with_capacity(records.edges.len());
        let map: LinearMap<Inner> = LinearMap { steps, registers: records.first_result, inputs, results: Vec::new() };
        let mut allocator: Allocator<Inner> = Allocator { map, assigned, free: Vec::new() };
        allocator.map.results = results.iter().map(|result| allocator.register(result.slot).0).collect();

        let mut pullbacks = records.pullbacks.iter().rev().peekable();
        for (index, &edge) in records.edges.iter().enumerate().rev() {
            let slot: usize = records.first_result + index;
            if edge.result != CONSTANT {
                allocator.add(edge, edge.result as usize == slot, zeros);
            } else if let Some(pullback) = pullbacks.next_if(|pullback| pullback.results.start == slot) {
                allocator.add_pullback(pullback, &records.operands[pullback.operands.clone()]);
            }
        }
        allocator.map
    }
}

/// Sets the entries that a source has in some consecutive directions, given the index of the source and of the first.
pub(crate) type Seed<'call, Inner> = &'call dyn Fn(usize, usize, &mut [Inner]);

/// Takes the entries that a sink has in some consecutive directions, likewise.
pub(crate) type Read<'call, Inner> = &'call mut dyn FnMut(usize, usize, &[Inner]);

impl<Inner: Scalar> LinearMap<Inner> {
    /// Carries some directions from the sources of a flow to its sinks. Entries that `seed` leaves alone are zero.
    pub(crate) fn run(&self, flow: Flow, directions: usize, seed: Seed<'_, Inner>, read: Read<'_, Inner>) {
        dispatch::<Inner, _>(Run { map: self, flow, directions, seed, read });
    }

    /// For each result, the inputs that it depends on, in any order and perhaps more than once.
    pub(crate) fn dependencies(&self) -> impl Iterator<Item = Vec<usize>> {
        let mut sets: Vec<Dependencies> = vec![Dependencies::default(); self.registers];
        for (index, &input) in self.inputs.iter().enumerate() {
            sets[input as usize].inputs.push(index);
        }
        for step in self.steps.iter().rev() {
            let Ok([result, operand]) = sets.get_disjoint_mut([step.result as usize, step.operand as usize]) else {
                stray_value()
            };
            if step.is_definition {
                result.inputs.clear();
                result.distinct = 0;
            }
            // Taking over the longer list keeps a long sum linear.
            if step.is_last_use && operand.inputs.len() > result.inputs.len() {
                std::mem::swap(result, operand);
            }
            result.extend(&operand.inputs);
        }
        self.results.iter().map(move |&result| sets[result as usize].inputs.clone())
    }
}

#[derive(Clone, Default)]
struct Dependencies {
    inputs: Vec<usize>,
    /// How many there were when repeats were last removed.
    distinct: usize,
}

impl Dependencies {
    fn extend(&mut self, inputs: &[usize]) {
        self.inputs.extend_from_slice(inputs);
        if self.inputs.len() > 2 * self.distinct + 8 {
            self.inputs.sort();
            self.inputs.dedup();
            self.distinct = self.inputs.len();
        }
    }
}

struct Run<'call, Inner> {
    map: &'call LinearMap<Inner>,
    flow: Flow,
    directions: usize,
    seed: Seed<'call, Inner>,
    read: Read<'call, Inner>,
}

impl<Inner: Scalar> Job for Run<'_, Inner> {
    type Output = ();

    #[inline(always)]
    fn run<Target: Isa>(self) {
        if self.directions <= 2 * Target::Narrow::<Inner>::WIDTH {
            self.run_in::<Target::Narrow<Inner>>();
        } else {
            self.run_in::<Target::Wide<Inner>>();
        }
    }
}

impl<Inner: Scalar> Run<'_, Inner> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_in<Vector: Lanes<Scalar = Inner>>(self) {
        let LinearMap { steps, registers, inputs, results } = self.map;
        let (sources, sinks): (&[Register], &[Register]) =
            if self.flow == Flow::Forward { (inputs, results) } else { (results, inputs) };
        let mut registers: Vec<Vector> = vec![Vector::constant(0.0); *registers];
        let mut entries: Vec<Inner> = vec![Inner::constant(0.0); Vector::WIDTH];
        for first in (0..self.directions).step_by(Vector::WIDTH) {
            let width: usize = Vector::WIDTH.min(self.directions - first);
            if first > 0 {
                registers.fill(Vector::constant(0.0));
            }
            for (source, &register) in sources.iter().enumerate().filter(|(_, register)| **register != ZERO) {
                Vector::constant(0.0).store(&mut entries);
                (self.seed)(source, first, &mut entries[..width]);
                registers[register as usize] = registers[register as usize] + Vector::load(&entries);
            }
            if self.flow == Flow::Forward {
                for step in steps.iter().rev() {
                    carry(&mut registers, step.operand, step.result, step.weight, step.is_definition);
                }
            } else {
                for step in steps {
                    carry(&mut registers, step.result, step.operand, step.weight, step.is_last_use);
                }
            }
            for (sink, &register) in sinks.iter().enumerate() {
                registers[register as usize].store(&mut entries);
                (self.read)(sink, first, &entries[..width]);
            }
        }
    }
}

/// Adds `weight` times one register to another, which counts as zero if this `is_first` write to it.
#[cfg_attr(not(debug_assertions), inline(always))]
fn carry<Vector: Lanes>(
    registers: &mut [Vector],
    from: Register,
    to: Register,
    weight: Vector::Scalar,
    is_first: bool,
) {
    let (base, source): (Vector, Vector) =
        (registers[if is_first { ZERO } else { to } as usize], registers[from as usize]);
    registers[to as usize] = if weight.primal().is_normal() {
        base.add_product(Vector::splat(weight), source)
    } else {
        base + Vector::splat(weight).times_or_zero(source)
    };
}
