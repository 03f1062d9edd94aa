//! A seeded batch of random programs agrees with the dual number.

use adjoin_fuzz::{Engine, Profile, Program, Verdict, Workshop, generate};
use std::path::Path;

fn assert_agreement(name: &str, engine: Engine, disable: &str, programs: &[Program]) {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap().to_owned();
    let workshop = Workshop { name: name.into(), target, engine, profile: Profile::Dev, disable: disable.into() };
    let verdicts = workshop.judge(programs).unwrap();
    for (program, verdict) in programs.iter().zip(&verdicts) {
        assert!(verdict.fault().is_none(), "{verdict:?}\n{program}");
    }
    let agreeing = verdicts.iter().filter(|verdict| **verdict == Verdict::Agrees).count();
    assert!(3 * agreeing > 2 * programs.len(), "too few could be judged: {verdicts:?}");
}

#[test]
fn generated_code() {
    assert_agreement("generated", Engine::Macros, "", &(100..140).map(generate).collect::<Vec<_>>());
}

#[test]
fn every_stage_in_the_evaluator() {
    assert_agreement("evaluated", Engine::Evaluator, "", &(0..40).map(generate).collect::<Vec<_>>());
}
