//! A quick timer for tables with many cells. The best batch counts, since other work can only slow one down.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Nanoseconds per call.
pub fn best_time<Output>(mut call: impl FnMut() -> Output) -> f64 {
    const SHORTEST_BATCH: Duration = Duration::from_micros(100);
    const EFFORT: Duration = Duration::from_millis(80);
    let mut batch = |calls: u32| -> Duration {
        let start: Instant = Instant::now();
        for _ in 0..calls {
            black_box(black_box(&mut call)());
        }
        start.elapsed()
    };
    batch(1);
    let mut calls: u32 = 1;
    while batch(calls) < SHORTEST_BATCH {
        calls *= 2;
    }
    let start: Instant = Instant::now();
    let batches = (0..).take_while(|&done| done < 3 || start.elapsed() < EFFORT).map(|_| batch(calls));
    batches.min().unwrap_or_default().as_secs_f64() * 1e9 / f64::from(calls)
}
