//! Every operator on every kind of input, as multiples of the plain function's time.
//!
//! `cargo bench --bench table` prints the table. After `--`, a word picks the rows that contain it, and `--chart`
//! redraws `docs/speed.svg`. `ADJOIN_ISA=avx2` caps the instruction set, and `--features ndarray` adds its rows.

mod chart;
#[path = "../common/data.rs"]
mod data;
mod kinds;
#[path = "../../examples/gradbench/objectives/mod.rs"]
#[allow(dead_code, reason = "the GradBench tool uses the rest")]
mod objectives;
mod programs;
mod report;
#[path = "../common/sums.rs"]
mod sums;
#[path = "../common/timing.rs"]
mod timing;
mod vectors;

use report::Report;
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, words): (Vec<String>, Vec<String>) = std::env::args().skip(1).partition(|word| word.starts_with("--"));
    let mut report: Report = Report::start(words);
    programs::time(&mut report);
    if flags.iter().any(|flag| flag == "--chart") {
        chart::draw(report.rows(), concat!(env!("CARGO_MANIFEST_DIR"), "/docs/speed.svg"))?;
    }
    kinds::time(&mut report);
    vectors::time(&mut report);
    Ok(())
}
