//! What a printed kernel calls, and the driver that runs one.

/// Inlines in optimized builds, where code on lanes has to end up inside the function that enables their
/// instructions, but not in debug builds, whose frames would grow huge.
macro_rules! inlined {
    ($($function:item)*) => {$(
        #[cfg_attr(debug_assertions, inline)]
        #[cfg_attr(not(debug_assertions), inline(always))]
        $function
    )*};
}

mod access;
mod batch;
mod extents;
mod gate;
mod kinds;
mod memory;
mod stencil;
mod stride;
mod table;
mod transpose;

pub use crate::{Active, Element, Lanes, Mask, Real, Scalar, bridge};
pub use batch::{Batch, Batches};
pub use extents::{Extents, Layout, Room};
pub use gate::{inlined_if_forward, is_allowed, is_forward, suits, suspended};
pub use kinds::{Bools, Floats, Ints, Kind, MOST_LANES};
pub use memory::{Array, Buffer, Kept};
pub use std::cmp::Ordering;
pub use stencil::Stencil;
pub use stride::Stride;
pub use table::{Elements, Rows, Table, whole};

use crate::{Isa, Job, Portable, dispatch};

/// Why a kernel gave no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The user's function panics on these arguments.
    Panics,
    /// Rows that were taken to be equally long are not, or an unguarded product may have been zero times infinity.
    NeedsOneLane,
}

/// A function and its reverse sweep, with its inputs as fields.
pub trait Kernel<Number: Scalar, const ADJOINTS: usize> {
    /// Whether any of its loops runs in lanes.
    const HAS_LANES: bool;

    /// Whether it is sure to do so little that setting up lanes would not pay.
    fn is_tiny(&self) -> bool;

    /// Adds the gradient to `adjoints`, and gives the value. With `GUARDED`, zero times infinity is always zero.
    fn run<Narrow: Lanes<Scalar = Number>, Wide: Lanes<Scalar = Number>, const GUARDED: bool>(
        &self,
        adjoints: [&mut [Number]; ADJOINTS],
    ) -> Result<Number, Halt>;
}

/// Runs a kernel on adjoints that are all zero. `None` means that the user's function panics.
///
/// Guards would slow it down, so it runs without, and in the rare case that this shows, again in one guarded lane.
#[inline(always)]
pub fn run<Number: Scalar, Work: Kernel<Number, ADJOINTS>, const ADJOINTS: usize>(
    kernel: Work,
    mut adjoints: [&mut [Number]; ADJOINTS],
) -> Option<Number> {
    // A mode that records would keep what a first attempt did.
    if const { !Number::HAS_VECTORS } {
        return one_lane(&kernel, &mut adjoints).ok();
    }
    if Work::HAS_LANES && kernel.is_tiny() {
        return one_lane(&kernel, &mut adjoints).ok();
    }
    let attempt: Attempt<Number, Work, ADJOINTS> = (&kernel, &mut adjoints);
    match if const { Work::HAS_LANES } { dispatch::<Number, _>(attempt) } else { attempt.run::<Portable>() } {
        Err(Halt::NeedsOneLane) => {
            std::hint::cold_path();
            adjoints.iter_mut().for_each(|adjoint| adjoint.fill(Number::constant(0.0)));
            one_lane(&kernel, &mut adjoints).ok()
        }
        outcome => outcome.ok(),
    }
}

#[inline(never)]
fn one_lane<Number: Scalar, Work: Kernel<Number, ADJOINTS>, const ADJOINTS: usize>(
    kernel: &Work,
    adjoints: &mut [&mut [Number]; ADJOINTS],
) -> Result<Number, Halt> {
    kernel.run::<Number, Number, true>(adjoints.each_mut().map(|adjoint| &mut **adjoint))
}

/// A run without guards. It is a tuple so that it is compiled with its kernel.
type Attempt<'a, 'b, Number, Work, const ADJOINTS: usize> = (&'a Work, &'a mut [&'b mut [Number]; ADJOINTS]);

impl<Number: Scalar, Work: Kernel<Number, ADJOINTS>, const ADJOINTS: usize> Job
    for Attempt<'_, '_, Number, Work, ADJOINTS>
{
    type Output = Result<Number, Halt>;

    inlined!(
        fn run<Target: Isa>(self) -> Self::Output {
            let (kernel, adjoints) = self;
            if const { Work::HAS_LANES && Target::Wide::<Number>::WIDTH == 1 } {
                return one_lane(kernel, adjoints);
            }
            let borrowed = adjoints.each_mut().map(|adjoint| &mut **adjoint);
            let value: Number = kernel.run::<Target::Narrow<Number>, Target::Wide<Number>, false>(borrowed)?;
            if are_finite::<Target::Narrow<Number>>(adjoints) { Ok(value) } else { Err(Halt::NeedsOneLane) }
        }
    );
}

inlined!(
    fn are_finite<Vector: Lanes>(adjoints: &[&mut [Vector::Scalar]]) -> bool {
        let zero: Vector = Vector::constant(0.0);
        let mut sums: [Vector; 4] = [zero; 4];
        for adjoint in adjoints {
            let mut blocks = adjoint.chunks_exact(sums.len() * Vector::WIDTH);
            for block in &mut blocks {
                for (at, sum) in sums.iter_mut().enumerate() {
                    *sum = sum.add_product(Vector::load(&block[at * Vector::WIDTH..]), zero);
                }
            }
            for rest in blocks.remainder().chunks(Vector::WIDTH) {
                sums[0] = sums[0].add_product(Vector::load(rest), zero);
            }
        }
        ((sums[0] + sums[1]) + (sums[2] + sums[3])).vanishes()
    }

    /// `adjoint * slope`
    pub fn scale<Number: Real, const GUARDED: bool>(adjoint: Number, slope: Number) -> Number {
        if GUARDED { adjoint.times_or_zero(slope) } else { adjoint * slope }
    }

    /// `sum + adjoint * slope`
    pub fn add_scaled<Number: Lanes, const GUARDED: bool>(sum: Number, adjoint: Number, slope: Number) -> Number {
        if GUARDED { sum + adjoint.times_or_zero(slope) } else { sum.add_product(adjoint, slope) }
    }

    /// A division in a slope. Slopes share the reciprocal of a divisor, and if that overflows the kernel runs again.
    pub fn slope_quotient<Number: Real, const GUARDED: bool>(dividend: Number, divisor: Number) -> Number {
        if GUARDED { dividend / divisor } else { dividend * divisor.recip() }
    }

    /// The same numbers, with no derivative at any level.
    pub fn stop<Vector: Lanes>(value: Vector) -> Vector {
        if const { Vector::Scalar::DEPTH == 0 } {
            return value;
        }
        Vector::from_fn(
            #[inline(always)]
            |lane| Real::constant(value.lane(lane).primal()),
        )
    }

    /// Fails the kernel unless the condition holds.
    pub fn check(holds: bool) -> Result<(), Halt> {
        if holds {
            return Ok(());
        }
        std::hint::cold_path();
        Err(Halt::Panics)
    }
);

/// For a kernel that failed although the user's function did not panic.
#[cold]
#[track_caller]
pub fn disagree() -> ! {
    panic!("adjoin: the gradient's run of this function panics, but a plain call does not; is it deterministic?")
}

/// Gives `report!` an answer for a function that has none of its own.
pub trait Unreported {
    /// The answer.
    const REPORT: &str = "This is a primitive: its rule gives its derivative.\n";
}

impl<Companion> Unreported for Companion {}
