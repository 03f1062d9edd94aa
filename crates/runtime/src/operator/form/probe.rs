//! Catches a given pattern that leaves entries out, which would add them to others of their color.
//!
//! One more direction weighs every source at random. Its derivative must be what the entries found add up to.

/// The weight of a source, between 1 and 2.
#[inline]
pub(super) fn weight(source: usize) -> f64 {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let spread: u64 = (source as u64).wrapping_mul(GOLDEN);
    f64::from_bits(1.0_f64.to_bits() | (spread ^ spread >> 32).wrapping_mul(GOLDEN) >> 12)
}

/// The worst disagreement so far.
#[derive(Default)]
pub(super) struct Probe {
    sink: usize,
    error: f64,
    /// The largest sum of magnitudes in any sink, which is what rounding errors scale with.
    scale: f64,
}

impl Probe {
    /// Compares what a sink got in the probe's direction with its entries, each given with its source.
    #[inline]
    pub(super) fn compare(&mut self, sink: usize, probed: f64, entries: impl Iterator<Item = (usize, f64)>) {
        let (mut rest, mut scale): (f64, f64) = (probed, 0.0);
        for (source, entry) in entries {
            rest -= weight(source) * entry;
            scale += entry.abs();
        }
        // Infinities and NaNs tell nothing.
        if rest.is_finite() {
            if scale > self.scale {
                self.scale = scale;
            }
            if rest.abs() > self.error {
                (self.sink, self.error) = (sink, rest.abs());
            }
        }
    }

    /// Panics if the disagreement is more than rounding. `sinks` is "row" or "column".
    #[track_caller]
    pub(super) fn check(&self, sinks: &str) {
        // The floor is for a matrix in which every entry is what cancellation left.
        assert!(
            self.error <= 1e-6 * self.scale + 1e-9,
            "adjoin: {sinks} {} has entries that the pattern leaves out; add them, or pass `Detect`",
            self.sink
        );
    }
}
