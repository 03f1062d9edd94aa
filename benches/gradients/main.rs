//! Times each gradient beside its plain function: `cargo bench --bench gradients`, with `-- gmm` for one group.

#[path = "../common/data.rs"]
mod data;
mod groups;
#[path = "../../examples/gradbench/objectives/mod.rs"]
#[allow(dead_code, reason = "the GradBench tool uses the rest")]
mod objectives;
#[path = "../common/sums.rs"]
mod sums;

use criterion::Criterion;
use std::time::Duration;

fn main() {
    let mut criterion: Criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .configure_from_args();
    groups::gradbench(&mut criterion);
    groups::other_sums(&mut criterion);
    criterion.final_summary();
}
