//! `cargo interchange compare`: the program with and without the plugin, side by side.

mod bisect;
mod builds;
mod expected;
mod runner;
mod speed;

pub use builds::takes_executables;

use crate::{
    cargo_args::{Argument, CargoArgs},
    program::Program,
    report::Format,
    shell::{self, Shell},
};
use anstream::println;
use anyhow::Result;
use bisect::Cause;
use builds::Builds;
use clap::{Args, value_parser};
use clap_cargo::style::{ERROR, HEADER, WARN};
use expected::{Difference, Expected, Variation};
use runner::{Run, Runner};
use serde::Serialize;
use speed::Speed;
use std::{path::PathBuf, process::ExitCode};

/// More runs without the plugin before a difference is believed, in case the output varies only now and then.
const SECOND_LOOK: usize = 5;
/// As for `diff`, and unlike Cargo's code for its own errors.
const DIFFERENT: u8 = 1;

#[derive(Args)]
#[command(
    override_usage = crate::cli::usage(&["compare [OPTIONS] [CARGO ARGUMENTS] [-- ARGS]", "compare [OPTIONS] <WITHOUT> <WITH> [-- ARGS]"]),
    after_help = "Other arguments go to `cargo run`. Cargo's profile is `release` unless `--profile` names another."
)]
pub struct Options {
    /// Compare these two executables, built without and with the plugin, and build nothing
    executables: Vec<PathBuf>,
    /// Run each build this many times
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u16).range(2..))]
    runs: u16,
    /// Do not compare lines of output that contain this text, such as a time; may be repeated
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    ignore: Vec<String>,
    /// The format of the result
    #[arg(long, value_name = "FMT", default_value = "human")]
    message_format: Format,
}

/// Whether `argument` is for [`Options`] and not for Cargo.
pub fn is_own_argument(argument: &Argument) -> bool {
    argument.is_free()
        || ["--runs", "--ignore", "--message-format", "--help", "-h"].iter().any(|name| argument.is(name))
}

/// The fields are also the JSON format.
#[derive(Serialize)]
#[serde(tag = "reason", rename = "comparison")]
struct Comparison {
    result: &'static str,
    speed: Option<Speed>,
    variation: Option<Variation>,
    difference: Option<Difference>,
    cause: Option<Cause>,
}

pub fn run(options: &Options, arguments: &CargoArgs) -> Result<ExitCode> {
    let shell = Shell::new(arguments);
    let builds = match Builds::new(&options.executables, arguments, &shell)? {
        Ok(builds) => builds,
        Err(status) => return Ok(crate::exit_code(status)),
    };

    let mut runner = Runner::new(&options.ignore);
    let [plain_runs, changed_runs] =
        alternate(&mut runner, [&builds.plain, &builds.changed], options.runs.into(), &shell)?;
    let expected = Expected::of(&plain_runs);
    let difference = changed_runs.iter().find_map(|run| expected.difference(run));
    if let Some(complaint) = plain_runs[0].complaint() {
        shell::warning(format!("without the plugin, the program {complaint}"));
    }

    let speed = difference.is_none().then(|| Speed::of(&plain_runs, &changed_runs));
    let cause = match difference {
        Some(_) => Some(bisect::cause(arguments, builds, &expected, &runner, &shell)?),
        None => None,
    };
    let variation = expected.variation();
    let result = match (&difference, &variation) {
        (Some(_), _) => "different",
        (None, Some(_)) => "varies",
        (None, None) => "same",
    };
    let comparison = Comparison { result, speed, variation, difference, cause };
    match options.message_format {
        Format::Human => comparison.print(),
        Format::Json => println!("{}", serde_json::to_string(&comparison)?),
    }
    Ok(if comparison.difference.is_some() { ExitCode::from(DIFFERENT) } else { ExitCode::SUCCESS })
}

/// The builds take turns, so that a change in the machine's load hits both.
fn alternate(runner: &mut Runner, programs: [&Program; 2], count: usize, shell: &Shell) -> Result<[Vec<Run>; 2]> {
    let [plain, changed] = programs;
    let (mut plain_runs, mut changed_runs) = (Vec::new(), Vec::<Run>::new());
    let progress = shell.progress("Running", 2 * count);
    while changed_runs.len() < count && changed_runs.last().is_none_or(Run::ended) {
        progress.set_message("without the plugin");
        plain_runs.push(runner.reference(plain.command())?);
        progress.inc(1);
        progress.set_message("with the plugin");
        changed_runs.push(runner.run(changed.command())?);
        progress.inc(1);
    }
    let expected = Expected::of(&plain_runs);
    if changed_runs.iter().any(|run| expected.difference(run).is_some()) {
        progress.inc_length(SECOND_LOOK as u64);
        progress.set_message("without the plugin");
        for _ in 0..SECOND_LOOK {
            plain_runs.push(runner.reference(plain.command())?);
            progress.inc(1);
        }
    }
    Ok([plain_runs, changed_runs])
}

impl Comparison {
    fn print(&self) {
        if let Some(speed) = &self.speed {
            for (subject, text) in speed.lines() {
                println!("{HEADER}{subject:>12}{HEADER:#} {text}");
            }
        }
        if let Some(variation) = &self.variation {
            println!("{WARN}{:>12}{WARN:#} {variation}", "Varies");
        }
        let indented = |text: String| text.replace('\n', &format!("\n{:13}", ""));
        match &self.difference {
            Some(difference) => println!("{ERROR}{:>12}{ERROR:#} {}", "Different", indented(difference.to_string())),
            None if self.variation.is_none() => {
                println!("{HEADER}{:>12}{HEADER:#} exit code and standard output in all runs", "Same")
            }
            None => {}
        }
        if let Some(cause) = &self.cause {
            println!("{ERROR}{:>12}{ERROR:#} {}", "Cause", indented(cause.to_string()));
        }
    }
}
