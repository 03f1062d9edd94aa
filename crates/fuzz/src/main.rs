//! The command line: `cargo run --release -p adjoin-fuzz -- run --count 20000`.

use adjoin_fuzz::{Engine, Profile, Program, Verdict, Workshop, generate, shrink};
use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Compares adjoin's gradients of random Rust programs with a dual number's.
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// What to test.
    #[arg(long, global = true, value_enum, default_value_t = Engine::Macros)]
    engine: Engine,
    /// How to compile the programs.
    #[arg(long, global = true, value_enum, default_value_t = Profile::DebugBulk)]
    profile: Profile,
    /// The optimizations to turn off, as for `ADJOIN_DISABLE`.
    #[arg(long, global = true, default_value = "")]
    disable: String,
    /// Where to build. Programs that fail are saved in `failures` inside it.
    #[arg(long, global = true, default_value = "target/fuzz")]
    directory: PathBuf,
}

#[derive(Subcommand)]
enum Command {
    /// Judges the programs of a range of seeds.
    Run {
        /// The first seed.
        #[arg(long, default_value_t = 0)]
        first: u32,
        /// How many programs.
        #[arg(long, default_value_t = 1000)]
        count: u32,
        /// How many programs go in one crate.
        #[arg(long, default_value = "100")]
        batch: NonZeroUsize,
    },
    /// Prints the program of one seed.
    Show { seed: u64 },
    /// Judges saved programs.
    Judge { files: Vec<PathBuf> },
    /// Prints the smallest form of a saved program that still fails.
    Shrink { file: PathBuf },
}

fn main() -> Result<ExitCode> {
    let Arguments { command, engine, profile, disable, directory } = Arguments::parse();
    let name: &str = if matches!(command, Command::Run { .. }) { "seeded" } else { "saved" };
    let workshop: Workshop =
        Workshop { name: name.into(), target: std::path::absolute(directory)?, engine, profile, disable };
    let mut faults: usize = 0;
    match command {
        Command::Run { first, count, batch } => {
            let seeds: Vec<u64> = (0..count).map(|offset| u64::from(first) + u64::from(offset)).collect();
            faults = run(&workshop, &seeds, batch.get())?;
        }
        Command::Show { seed } => print!("{}", generate(seed)),
        Command::Judge { files } => {
            let programs: Vec<Program> = files.iter().map(|file| read(file)).collect::<Result<_>>()?;
            for (file, verdict) in files.iter().zip(workshop.judge(&programs)?) {
                println!("{}: {verdict:?}", file.display());
                faults += usize::from(verdict.fault().is_some());
            }
        }
        Command::Shrink { file } => {
            let program: Program = read(&file)?;
            let verdict: Verdict = workshop.judge(std::slice::from_ref(&program))?.remove(0);
            verdict.fault().with_context(|| format!("there is no fault to keep: {verdict:?}"))?;
            let (smallest, verdict) = shrink(&workshop, program, verdict)?;
            eprintln!("{verdict:?}");
            print!("{smallest}");
        }
    }
    Ok(if faults == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn read(file: &Path) -> Result<Program> {
    let text: String = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    Program::parse(&text).with_context(|| format!("{} is not Rust", file.display()))
}

/// Gives the number of faults.
fn run(workshop: &Workshop, seeds: &[u64], batch: usize) -> Result<usize> {
    let failures: PathBuf = workshop.target.join("failures");
    fs::create_dir_all(&failures)?;
    let [mut agree, mut in_lanes, mut unjudged, mut faults]: [usize; 4] = [0; 4];
    for seeds in seeds.chunks(batch) {
        let programs: Vec<Program> = seeds.iter().copied().map(generate).collect();
        for ((seed, program), verdict) in seeds.iter().zip(&programs).zip(workshop.judge(&programs)?) {
            match verdict {
                Verdict::Agrees => {
                    agree += 1;
                    in_lanes += usize::from(program.has_lanes() == Some(true));
                }
                Verdict::Inconclusive | Verdict::Invalid(_) | Verdict::Obstacle(_) => unjudged += 1,
                _ => {
                    faults += 1;
                    fs::write(failures.join(format!("{seed}.rs")), program.to_string())?;
                }
            }
            if verdict != Verdict::Agrees {
                println!("seed {seed}: {verdict:?}");
            }
        }
        println!(
            "{agree} agree ({in_lanes} of them are one kernel with lanes), {faults} fail, {unjudged} cannot be judged"
        );
    }
    Ok(faults)
}
