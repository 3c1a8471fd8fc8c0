//! `cargo interchange report`: remarks, from a Cargo build or from YAML files, as diagnostics.
//!
//! ```text
//! build, files ──▶ record ──▶ nest ────▶ human, json
//!                     └─────▶ timing ──▶ table, json
//! ```

mod build;
mod files;
mod human;
mod json;
mod nest;
mod record;
mod source;
mod table;
mod timing;

pub use record::Location;
pub use timing::Profile;

use crate::{
    cargo_args::{Argument, CargoArgs},
    shell::Shell,
};
use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use nest::{Findings, Verdict};
use std::{path::PathBuf, process::ExitCode};

/// The nests of a profile that are listed by default: as many as fit a screen.
pub const TOP: usize = 7;

#[derive(Args)]
#[command(
    override_usage = crate::cli::usage(&["report [OPTIONS] [CARGO ARGUMENTS]", "report [OPTIONS] <RECORDS>..."]),
    after_help = "Other arguments go to `cargo build`. The profile is `release` unless `--profile` names another."
)]
pub struct Options {
    /// Show these YAML records of clang, flang or opt, all `*.opt.yaml` in a folder, or a profile, and build nothing
    records: Vec<PathBuf>,
    /// The format of the report
    #[arg(long, value_name = "FMT", default_value = "human")]
    message_format: Format,
    /// Also show nests in dependencies and in the standard library
    #[arg(long)]
    include_deps: bool,
    /// Also show the nests that could not be analysed, each with the reason
    #[arg(long, alias = "include-not-analyzed")]
    include_not_analysed: bool,
    /// List this many nests of a profile
    #[arg(long, value_name = "N", default_value_t = TOP)]
    top: usize,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// Diagnostics with source lines
    Human,
    /// One JSON object on each line
    Json,
}

struct Report {
    findings: Findings,
    /// The nests in dependencies, if they are only counted.
    dependencies: Findings,
    /// The last verdict whose nests are shown.
    last: Verdict,
    /// Where relative paths start.
    base: PathBuf,
}

/// Whether `argument` is for [`Options`] and not for Cargo.
pub fn is_own_argument(argument: &Argument) -> bool {
    let flags = ["--include-deps", "--include-not-analysed", "--include-not-analyzed", "--help", "-h"];
    argument.is_free() || ["--message-format", "--top"].iter().chain(&flags).any(|name| argument.is(name))
}

pub fn run(options: &Options, arguments: &CargoArgs) -> Result<ExitCode> {
    Shell::new(arguments);
    let build::Remarks { shown, dependencies, base } = if options.records.is_empty() {
        match build::remarks(options, arguments)? {
            Ok(found) => found,
            Err(status) => return Ok(crate::exit_code(status)),
        }
    } else {
        let for_a_build = arguments.for_a_build();
        ensure!(for_a_build.is_empty(), "`{for_a_build}` does not apply to a report of YAML records");
        let records = files::records(&options.records)?;
        if !records.processes.is_empty() {
            Profile::new(records).print(options.message_format, options.top)?;
            return Ok(ExitCode::SUCCESS);
        }
        build::Remarks { shown: records.remarks, dependencies: Vec::new(), base: std::env::current_dir()? }
    };
    let last = if options.include_not_analysed { Verdict::NotAnalysed } else { Verdict::Blocked };
    let report = Report { findings: Findings::new(shown), dependencies: Findings::new(dependencies), last, base };
    match options.message_format {
        Format::Human => human::print(&report)?,
        Format::Json => json::print(&report)?,
    }
    Ok(ExitCode::SUCCESS)
}
