//! `cargo interchange report`: remarks, from a Cargo build or from YAML files, as diagnostics.
//!
//! ```text
//! build, files ──▶ record ──▶ nest ──▶ human, json
//! ```

mod build;
mod files;
mod human;
mod json;
mod nest;
mod record;
mod source;

use crate::{
    cargo_args::{Argument, CargoArgs},
    shell::Shell,
};
use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use nest::Findings;
use std::{path::PathBuf, process::ExitCode};

#[derive(Args)]
#[command(
    override_usage = "cargo interchange report [OPTIONS] [CARGO ARGUMENTS]\n       \
                      cargo interchange report [OPTIONS] <RECORDS>...",
    after_help = "Other arguments go to `cargo build`. The profile is `release` unless `--profile` names another."
)]
pub struct Options {
    /// Show these YAML records of clang, flang or opt, or all `*.opt.yaml` in a folder, and build nothing
    records: Vec<PathBuf>,
    /// The format of the report
    #[arg(long, value_name = "FMT", default_value = "human")]
    message_format: Format,
    /// Also show nests in dependencies and in the standard library
    #[arg(long)]
    include_deps: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// Diagnostics with source lines
    Human,
    /// One JSON object on each line
    Json,
}

/// Whether `argument` is for [`Options`] and not for Cargo.
pub fn is_own_argument(argument: &Argument) -> bool {
    argument.is_free() || ["--message-format", "--include-deps", "--help", "-h"].iter().any(|name| argument.is(name))
}

pub fn run(options: &Options, arguments: &CargoArgs) -> Result<ExitCode> {
    Shell::new(arguments);
    let (remarks, base) = if options.records.is_empty() {
        match build::remarks(options, arguments)? {
            Ok(found) => found,
            Err(status) => return Ok(crate::exit_code(status)),
        }
    } else {
        let for_a_build =
            arguments.words(|argument| !["--color", "--quiet", "-q"].iter().any(|name| argument.is(name)));
        let for_a_build: Vec<_> = for_a_build.map(|word| word.to_string_lossy()).collect();
        ensure!(for_a_build.is_empty(), "`{}` does not apply to a report of YAML records", for_a_build.join(" "));
        (files::remarks(&options.records)?, std::env::current_dir()?)
    };
    let findings = Findings::new(remarks);
    match options.message_format {
        Format::Human => human::print(&findings, &base)?,
        Format::Json => json::print(&findings, &base)?,
    }
    Ok(ExitCode::SUCCESS)
}
