//! Builds programs many to a crate, since compiling is nearly all of the cost, and runs each in a process of its own.

use crate::Program;
use adjoin_fuzz_harness::{INCONCLUSIVE, WRONG};
use adjoin_stages::Subject;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// The values of `ADJOIN_ISA`. One that the machine lacks falls back to the best that it has.
const INSTRUCTION_SETS: [&str; 3] = ["portable", "avx2", "avx512"];

/// The lengths of the programs' slices: none, and just under, at and over each number of lanes.
const LENGTHS: [usize; 17] = [0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 70];
/// The evaluator has no lanes, and is slow.
const SHORT_LENGTHS: [usize; 4] = [0, 1, 3, 6];

const PROFILES: &str = r#"
[profile.dev]
debug = "line-tables-only"

[profile.debug-bulk]
inherits = "dev"
debug = false
incremental = false
package."*" = { opt-level = 1, incremental = true }

[profile.release.build-override]
opt-level = 1
"#;

/// How a batch is compiled.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Profile {
    /// As the workspace's tests are, so that their dependencies serve.
    Dev,
    /// Unoptimized programs from an optimized macro: the most programs a minute.
    DebugBulk,
    /// Optimized.
    Release,
}

/// What differentiates the programs.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Engine {
    /// The code that the macros generate.
    Macros,
    /// The evaluator, after each pass, with each optimization on and off. It takes only programs that are one kernel.
    Evaluator,
}

/// What came of one program.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// adjoin and the dual number agree.
    Agrees,
    /// The program overflows, runs too long or amplifies rounding on every input.
    Inconclusive,
    /// The program does not compile even without adjoin.
    Invalid(String),
    /// The program is not one kernel, so the evaluator cannot run it.
    Obstacle(String),
    /// The program compiles only without adjoin.
    Rejected(String),
    /// The gradient panics, crashes or hangs.
    Crashes(String),
    /// The value or the gradient is wrong.
    Wrong(String),
}

impl Verdict {
    /// What adjoin did wrong, if anything.
    pub fn fault(&self) -> Option<&str> {
        match self {
            Self::Agrees | Self::Inconclusive | Self::Invalid(_) | Self::Obstacle(_) => None,
            Self::Rejected(message) | Self::Crashes(message) | Self::Wrong(message) => Some(message),
        }
    }
}

/// A scratch crate and how to build it.
pub struct Workshop {
    /// The name of the crate. Workshops that run at one time need different names.
    pub name: String,
    /// Cargo's target directory. The crate is written inside it.
    pub target: PathBuf,
    /// What is tested.
    pub engine: Engine,
    /// How to compile.
    pub profile: Profile,
    /// The value of `ADJOIN_DISABLE`.
    pub disable: String,
}

/// The programs that are still in a batch, by their index.
type Batch<'a> = BTreeMap<usize, &'a Program>;

impl Workshop {
    /// The verdict on each program.
    pub fn judge(&self, programs: &[Program]) -> Result<Vec<Verdict>> {
        let mut verdicts: Vec<Verdict> = vec![Verdict::Agrees; programs.len()];
        let mut batch: Batch = programs.iter().enumerate().collect();
        if self.engine == Engine::Evaluator {
            batch.retain(|&index, program| {
                // A panic of the frontend is left to happen again in the program's own process.
                let text: String = program.to_string();
                let lowered = std::panic::catch_unwind(|| Subject::lower(&text, "objective").err());
                lowered.unwrap_or(None).map(|obstacle| verdicts[index] = Verdict::Obstacle(obstacle.what)).is_none()
            });
        }
        let rejected: BTreeMap<usize, String> = self.compile(&mut batch, true)?;
        for (position, index) in batch.keys().enumerate() {
            verdicts[*index] = self.run(position)?;
        }
        let mut suspects: Batch = rejected.keys().map(|&index| (index, &programs[index])).collect();
        rejected.into_iter().for_each(|(index, error)| verdicts[index] = Verdict::Rejected(error));
        for (index, error) in self.compile(&mut suspects, false)? {
            verdicts[index] = Verdict::Invalid(error);
        }
        Ok(verdicts)
    }

    /// The indices of the programs that compile without adjoin. This is much quicker than judging them.
    pub(crate) fn valid(&self, programs: &[Program]) -> Result<Vec<usize>> {
        let mut batch: Batch = programs.iter().enumerate().collect();
        self.compile(&mut batch, false)?;
        Ok(batch.into_keys().collect())
    }

    /// Takes programs out of the batch until it compiles, and gives the first error of each.
    fn compile(&self, batch: &mut Batch, with_adjoin: bool) -> Result<BTreeMap<usize, String>> {
        let mut errors: BTreeMap<usize, String> = BTreeMap::new();
        while !batch.is_empty() {
            self.write(batch, with_adjoin)?;
            let output: Output = Command::new(env!("CARGO"))
                .args([if with_adjoin { "build" } else { "check" }, "--quiet", "--offline", "--message-format=short"])
                .args(["--profile", self.profile.name_and_directory().0, "--target-dir"])
                .arg(&self.target)
                .current_dir(self.directory())
                .env("ADJOIN_DISABLE", &self.disable)
                .output()
                .context("cannot start cargo")?;
            if output.status.success() {
                break;
            }
            let log: String = String::from_utf8_lossy(&output.stderr).into_owned();
            let count: usize = batch.len();
            for (index, line) in log.lines().filter_map(|line| Some((culprit(line)?, line))) {
                if batch.remove(&index).is_some() {
                    errors.insert(index, line.to_owned());
                }
            }
            ensure!(batch.len() < count, "the batch does not build, and no program is to blame:\n{log}");
        }
        Ok(errors)
    }

    fn directory(&self) -> PathBuf {
        self.target.join("fuzz").join(&self.name)
    }

    fn write(&self, batch: &Batch, with_adjoin: bool) -> Result<()> {
        let sources: PathBuf = self.directory().join("src");
        fs::create_dir_all(&sources)?;
        let mut modules: String = String::new();
        let mut cases: String = String::new();
        for (index, &program) in batch {
            let subject: Program = if with_adjoin { program.clone() } else { program.plain() };
            fs::write(sources.join(format!("program_{index}.rs")), subject.to_string())?;
            fs::write(sources.join(format!("oracle_{index}.rs")), program.oracle().to_string())?;
            modules += &format!("mod oracle_{index};\n");
            if self.engine == Engine::Macros {
                modules += &format!("mod program_{index};\n");
            }
            let gradient: String = match self.engine {
                _ if !with_adjoin => continue,
                Engine::Macros => format!("program_{index}::gradient"),
                Engine::Evaluator => {
                    let is_whole: bool = program.differentiates_observations();
                    format!(
                        "|input, _| harness::stages::answer(include_str!(\"program_{index}.rs\"), {is_whole}, input)"
                    )
                }
            };
            cases += &format!("harness::Case {{ gradient: {gradient}, oracle: oracle_{index}::oracle }},\n");
        }
        let lengths: &[usize] = if self.engine == Engine::Macros { &LENGTHS } else { &SHORT_LENGTHS };
        let main: String =
            format!("fn main() -> std::process::ExitCode {{\nharness::main(&{lengths:?}, &[\n{cases}])\n}}\n");
        fs::write(sources.join("main.rs"), format!("#![allow(warnings)]\n#![forbid(unsafe_code)]\n{modules}{main}"))?;

        let here: &Path = Path::new(env!("CARGO_MANIFEST_DIR"));
        let (tested, features): (String, &[&str]) = match self.engine {
            Engine::Macros => (format!("adjoin.path = {:?}", here.join("../adjoin")), &[]),
            Engine::Evaluator => (String::new(), &["stages"]),
        };
        let manifest: String = format!(
            "[workspace]\n\n[package]\nname = {:?}\nedition = \"2024\"\n\n[dependencies]\n{tested}\n\
             harness = {{ package = \"adjoin-fuzz-harness\", features = {features:?}, path = {:?} }}\n{PROFILES}",
            self.name,
            here.join("harness"),
        );
        fs::write(self.directory().join("Cargo.toml"), manifest)?;
        fs::copy(here.join("../../Cargo.lock"), self.directory().join("Cargo.lock"))?;
        Ok(())
    }

    fn run(&self, position: usize) -> Result<Verdict> {
        let binary: PathBuf = self.target.join(self.profile.name_and_directory().1).join(&self.name);
        for instruction_set in &INSTRUCTION_SETS[..if self.engine == Engine::Macros { 3 } else { 1 }] {
            let output: Output = Command::new(&binary)
                .arg(position.to_string())
                .env("ADJOIN_ISA", instruction_set)
                .env("RUST_BACKTRACE", "0")
                .output()
                .with_context(|| format!("cannot start {}", binary.display()))?;
            let message = || format!("{instruction_set}: {}", String::from_utf8_lossy(&output.stderr).trim());
            match output.status.code().and_then(|code| u8::try_from(code).ok()) {
                Some(0) => {}
                Some(INCONCLUSIVE) => return Ok(Verdict::Inconclusive),
                Some(WRONG) => return Ok(Verdict::Wrong(message())),
                _ => return Ok(Verdict::Crashes(message())),
            }
        }
        Ok(Verdict::Agrees)
    }
}

impl Profile {
    fn name_and_directory(self) -> (&'static str, &'static str) {
        match self {
            Self::Dev => ("dev", "debug"),
            Self::DebugBulk => ("debug-bulk", "debug-bulk"),
            Self::Release => ("release", "release"),
        }
    }
}

/// The program that a line such as `src/program_7.rs:3:5: error: …` is about.
fn culprit(line: &str) -> Option<usize> {
    let (file, rest) = line.strip_prefix("src")?.split_once(".rs:")?;
    rest.contains(": error").then(|| file.rsplit_once('_')?.1.parse().ok())?
}
