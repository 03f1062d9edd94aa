//! Prints the functions of a file at each stage of differentiation.
//!
//! ```text
//! cargo run --example explain -- file.rs [function]
//! ```
//!
//! Every function in the file counts as marked. With no file, it explains a small sum of its own.

use adjoin_ad::Options;
use adjoin_codegen::kernel::Compiled;
use adjoin_frontend::kernel::Obstacle;
use adjoin_stages::{Stage, Subject};
use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

const SAMPLE: &str = "
fn likelihood(x: &[f64], rate: f64) -> f64 {
    let mut total = 0.0;
    for value in x {
        total += (-rate * value).exp();
    }
    total.ln()
}";

fn main() -> ExitCode {
    match run(&std::env::args().skip(1).collect::<Vec<String>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("explain: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    let (path, text): (&str, String) = match arguments {
        [] => ("sample", SAMPLE.to_owned()),
        [path] | [path, _] => (path, std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?),
        _ => return Err("usage: explain [file.rs [function]]".into()),
    };
    let mut functions: Vec<(String, Result<Subject, Obstacle>)> = Subject::lower_all(&text).map_err(|error| {
        format!("{path}:{}:{}: {error}", error.span().start().line, error.span().start().column + 1)
    })?;
    functions.retain(|(name, _)| arguments.get(1).is_none_or(|wanted| name == wanted));
    if functions.is_empty() {
        return Err(format!("{path} has no function {}", arguments.get(1).map_or("to explain", String::as_str)).into());
    }
    let out: &mut dyn Write = &mut io::stdout().lock();
    for (name, subject) in functions {
        writeln!(out, "# {name}\n")?;
        match subject {
            Ok(subject) => explain(out, subject)?,
            Err(obstacle) => write_obstacle(out, &obstacle)?,
        }
    }
    Ok(())
}

fn explain(out: &mut dyn Write, subject: Subject) -> Result<(), Box<dyn Error>> {
    let passes: [Stage; 5] = subject.passes(&subject.parameters(), Options::default());
    for stage in subject.normal_forms().iter().skip(1).chain(&passes) {
        writeln!(out, "## {}\n\n{}\n", stage.name, stage.printed())?;
    }
    let compiled: Compiled = match Compiled::of(|| Ok(subject.kernel)) {
        Ok(compiled) => compiled,
        Err(obstacle) => return Ok(write_obstacle(out, &obstacle)?),
    };
    writeln!(out, "## generated Rust\n\n{}", prettyplease::unparse(&syn::parse_file(&compiled.text())?))?;
    for (line, account) in compiled.loops() {
        writeln!(out, "The loop at line {line}: {account}.\n")?;
    }
    Ok(())
}

fn write_obstacle(out: &mut dyn Write, Obstacle { what, line }: &Obstacle) -> io::Result<()> {
    let place: String = if *line == 0 { String::new() } else { format!(" near line {line}") };
    writeln!(out, "This is not a kernel by itself, because of {what}{place}. Its twin differentiates it.\n")
}
