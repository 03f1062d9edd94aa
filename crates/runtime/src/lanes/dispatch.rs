//! Chooses the instruction set, and runs a job that is generic over it.

use super::Lanes;
use crate::Scalar;
use std::sync::LazyLock;

/// An instruction set, as the lane types that it gives each mode.
///
/// Only [`Portable`] has a public name. Any other reaches user code through [`dispatch`] alone, so having the type
/// proves that the processor supports it.
pub trait Isa: 'static {
    /// One native vector.
    type Narrow<Mode: Scalar>: Lanes<Scalar = Mode>;
    /// Several native vectors in flight, which hides the latency of a recurrence.
    type Wide<Mode: Scalar>: Lanes<Scalar = Mode>;
}

/// No vectors: each scalar is its own single lane.
pub struct Portable;

impl Isa for Portable {
    type Narrow<Mode: Scalar> = Mode;
    type Wide<Mode: Scalar> = Mode;
}

/// Work that can run on any instruction set.
pub trait Job {
    /// What it gives.
    type Output;

    /// Does the work. It should be `#[inline(always)]` in optimized builds, as should all that it calls on lanes.
    fn run<Target: Isa>(self) -> Self::Output;
}

/// rustc compiles a method with the module of the first type in `Self`, so the jobs of several kernels build in parallel.
trait Apart: Sized {
    #[inline(never)]
    fn apart<Output>(self, call: impl FnOnce(Self) -> Output) -> Output {
        call(self)
    }
}

impl<Work: Job> Apart for Work {}

/// An instruction set, as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InstructionSet {
    /// Scalar code, on any processor.
    Portable,
    /// Two lanes, on 64-bit Arm.
    Neon,
    /// Four lanes, with fused multiply-add.
    Avx2,
    /// Eight lanes, from Ice Lake and Zen 4.
    Avx512,
}

impl InstructionSet {
    /// Those that this processor has, the narrowest first.
    pub fn available() -> impl Iterator<Item = InstructionSet> {
        [Self::Portable, Self::Neon, Self::Avx2, Self::Avx512].into_iter().filter(|set| set.is_available())
    }

    fn is_available(self) -> bool {
        match self {
            Self::Portable => true,
            #[cfg(target_arch = "aarch64")]
            Self::Neon => fearless_simd::Level::new().as_neon().is_some(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => fearless_simd::Level::new().as_avx2().is_some(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => fearless_simd::Level::new().as_avx512().is_some(),
            _ => false,
        }
    }

    /// The one that [`dispatch`] uses: the widest available, capped by the environment variable `ADJOIN_ISA`.
    ///
    /// # Panics
    /// If `ADJOIN_ISA` is not empty and names no instruction set.
    #[inline]
    pub fn selected() -> InstructionSet {
        static SELECTED: LazyLock<Result<InstructionSet, String>> = LazyLock::new(|| {
            InstructionSet::capped(&std::env::var_os("ADJOIN_ISA").unwrap_or_default().to_string_lossy())
        });
        match &*SELECTED {
            Ok(set) => *set,
            Err(message) => panic!("{message}"),
        }
    }

    fn capped(name: &str) -> Result<InstructionSet, String> {
        let cap: InstructionSet = match name {
            "" | "avx512" => Self::Avx512,
            "avx2" => Self::Avx2,
            "neon" => Self::Neon,
            "portable" => Self::Portable,
            _ => return Err(format!("adjoin: ADJOIN_ISA is {name:?}; set it to avx512, avx2, neon or portable")),
        };
        Ok(Self::available().filter(|set| *set <= cap).max().unwrap_or(Self::Portable))
    }
}

/// Runs a job on the [selected](InstructionSet::selected) instruction set.
///
/// `Mode` is the scalar that the job computes in. If it has no vector form, only the portable job is compiled.
#[inline]
pub fn dispatch<Mode: Scalar, Work: Job>(job: Work) -> Work::Output {
    if const { Mode::HAS_VECTORS } { run_on(InstructionSet::selected(), job) } else { job.run::<Portable>() }
}

/// Runs a job on one instruction set.
///
/// # Panics
/// If this processor lacks it.
pub fn dispatch_on<Work: Job>(set: InstructionSet, job: Work) -> Work::Output {
    assert!(set.is_available(), "adjoin: this processor does not have {set:?}");
    run_on(set, job)
}

/// `set` must be available.
#[inline(always)]
fn run_on<Work: Job>(set: InstructionSet, job: Work) -> Work::Output {
    match set {
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx512 => job.apart(vectors::run::<fearless_simd::Avx512, Work>),
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx2 => job.apart(vectors::run::<fearless_simd::Avx2, Work>),
        #[cfg(target_arch = "aarch64")]
        InstructionSet::Neon => job.apart(vectors::run::<fearless_simd::Neon, Work>),
        _ => job.apart(Work::run::<Portable>),
    }
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod vectors {
    use super::{Isa, Job, Scalar};
    use crate::lanes::{bundle::Bundle, level::Level, native::Native};

    pub struct Vectors<Token>(Token);

    impl<Token: Level> Isa for Vectors<Token> {
        type Narrow<Mode: Scalar> = Mode::Vector<Native<Token>>;
        type Wide<Mode: Scalar> = Mode::Vector<Bundle<Native<Token>>>;
    }

    #[inline(always)]
    pub fn run<Token: Level, Work: Job>(job: Work) -> Work::Output {
        Token::detected().vectorize(
            #[inline(always)]
            || job.run::<Vectors<Token>>(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::InstructionSet;

    #[test]
    fn the_environment_caps_the_instruction_set() {
        assert_eq!(InstructionSet::capped("portable"), Ok(InstructionSet::Portable));
        assert_eq!(InstructionSet::capped("").ok(), InstructionSet::available().last());
        assert!(InstructionSet::capped("avx2").unwrap() <= InstructionSet::Avx2);
        assert!(InstructionSet::capped("sse").unwrap_err().starts_with("adjoin: ADJOIN_ISA is \"sse\""));
    }
}
