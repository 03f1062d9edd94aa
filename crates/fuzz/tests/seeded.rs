//! A seeded batch of random programs agrees with the dual number.

use adjoin_fuzz::{Engine, Profile, Program, Verdict, Workshop, generate};
use std::path::Path;

fn judge(name: &str, engine: Engine, programs: &[Program]) -> Vec<Verdict> {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap().to_owned();
    let workshop = Workshop { name: name.into(), target, engine, profile: Profile::Dev, disable: String::new() };
    workshop.judge(programs).unwrap()
}

fn assert_agreement(name: &str, engine: Engine, programs: &[Program]) {
    let verdicts = judge(name, engine, programs);
    for (program, verdict) in programs.iter().zip(&verdicts) {
        assert!(verdict.fault().is_none(), "{verdict:?}\n{program}");
    }
    let agreeing = verdicts.iter().filter(|verdict| **verdict == Verdict::Agrees).count();
    assert!(3 * agreeing > programs.len(), "too few could be judged: {verdicts:?}");
}

#[test]
fn generated_code() {
    assert_agreement("generated", Engine::Macros, &(100..140).map(generate).collect::<Vec<_>>());
}

#[test]
fn regressions() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/regressions")).unwrap();
    let read = |file: std::fs::DirEntry| Program::parse(&std::fs::read_to_string(file.path()).unwrap()).unwrap();
    let programs: Vec<Program> = files.map(|file| read(file.unwrap())).collect();
    for (program, verdict) in programs.iter().zip(judge("regressions", Engine::Macros, &programs)) {
        assert_eq!(verdict, Verdict::Agrees, "{program}");
    }
}

#[test]
fn every_stage_in_the_evaluator() {
    assert_agreement("evaluated", Engine::Evaluator, &(0..40).map(generate).collect::<Vec<_>>());
}
