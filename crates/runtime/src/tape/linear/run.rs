//! Runs a [`LinearMap`] with a direction in each lane.

use super::{Flow, LinearMap, Port, ZERO};
use crate::kernel::Kept;
use crate::{Isa, Job, Lanes, Scalar, dispatch};

/// Sets the entries that a source has in some consecutive directions, given the index of the source and of the first.
pub(crate) type Seed<'call, Inner> = &'call dyn Fn(usize, usize, &mut [Inner]);

/// Takes the entries that a sink has in some consecutive directions, likewise.
pub(crate) type Read<'call, Inner> = &'call mut dyn FnMut(usize, usize, &[Inner]);

impl<Inner: Scalar> LinearMap<Inner> {
    /// Carries some directions from the sources of a flow to its sinks. Entries that `seed` leaves alone are zero.
    pub(crate) fn run(&self, flow: Flow, directions: usize, seed: Seed<'_, Inner>, read: Read<'_, Inner>) {
        dispatch::<Inner, _>(Run { map: self, flow, directions, seed, read });
    }
}

struct Run<'call, Inner: Scalar> {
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
        if self.directions <= Target::Narrow::<Inner>::WIDTH {
            self.run_in::<Target::Narrow<Inner>>();
        } else {
            self.run_in::<Target::Wide<Inner>>();
        }
    }
}

impl<Inner: Scalar> Run<'_, Inner> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run_in<Vector: Lanes<Scalar = Inner>>(self) {
        let (LinearMap { program, inputs, .. }, zero): (&LinearMap<Inner>, Vector) = (self.map, Vector::constant(0.0));
        // A register is written before it is read, so what an earlier call left in it does not matter.
        let mut kept: Kept<Vec<Vector>> = Kept::take();
        kept.resize(self.map.registers, zero);
        let registers: &mut [Vector] = &mut kept;
        registers[ZERO] = zero;
        let entries: &mut [Inner] = &mut [Inner::constant(0.0); crate::kernel::MOST_LANES][..Vector::WIDTH];
        for first in (0..self.directions).step_by(Vector::WIDTH) {
            let width: usize = Vector::WIDTH.min(self.directions - first);
            macro_rules! seeded {
                ($source:expr) => {{
                    zero.store(entries);
                    (self.seed)($source, first, &mut entries[..width]);
                    Vector::load(entries)
                }};
            }
            macro_rules! read {
                ($sink:expr, $register:expr) => {{
                    registers[$register].store(entries);
                    (self.read)($sink, first, &entries[..width]);
                }};
            }
            if self.flow == Flow::Forward {
                for input in 0..*inputs {
                    registers[input + 1] = seeded!(input);
                }
                for (output, steps) in program.stages().rev() {
                    for step in steps.iter().rev() {
                        carry(registers, registers[step.operand.register()], step.weight, step.result);
                    }
                    read!(output.row as usize, output.port.register());
                }
            } else {
                registers[1..=*inputs].fill(zero);
                for (output, steps) in program.stages() {
                    if output.port.register() != ZERO {
                        carry(registers, seeded!(output.row as usize), Inner::constant(1.0), output.port);
                    }
                    for step in steps {
                        carry(registers, registers[step.result.register()], step.weight, step.operand);
                    }
                }
                for input in 0..*inputs {
                    read!(input, input + 1);
                }
            }
        }
    }
}

/// Adds `weight` times `source` to a register, which counts as zero if it is fresh.
#[cfg_attr(not(debug_assertions), inline(always))]
fn carry<Vector: Lanes>(registers: &mut [Vector], source: Vector, weight: Vector::Scalar, to: Port) {
    let base: Vector = registers[if to.is_fresh() { ZERO } else { to.register() }];
    registers[to.register()] = if weight.primal().is_normal() {
        base.add_product(Vector::splat(weight), source)
    } else {
        base + Vector::splat(weight).times_or_zero(source)
    };
}
