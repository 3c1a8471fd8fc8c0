//! `cargo interchange profile`: runs the program with a timer around each nest.

use crate::{
    cargo::Cargo,
    cargo_args::{Argument, CargoArgs},
    program::Program,
    report::{self, Format, Profile},
    shell::{self, Shell},
    wrapper::Mode,
};
use anyhow::{Context, Result};
use clap::Args;
use std::{
    fs, io,
    path::Path,
    process::{ExitCode, ExitStatus},
};

/// The variable that names the file to which an instrumented program appends its profile.
pub const FILE: &str = "LOOP_INTERCHANGE_PROFILE";

#[derive(Args)]
#[command(
    override_usage = crate::cli::usage(&["profile [OPTIONS] [CARGO ARGUMENTS] [-- ARGS]"]),
    after_help = "Other arguments go to `cargo run`. Cargo's profile is `release` unless `--profile` names another."
)]
pub struct Options {
    /// The format of the list; with `json`, the program's output goes to standard error
    #[arg(long, value_name = "FMT", default_value = "human")]
    message_format: Format,
    /// List this many nests
    #[arg(long, value_name = "N", default_value_t = report::TOP)]
    top: usize,
    /// Time only the code that is compiled in your own crates, and take the dependencies from `build` or `report`
    #[arg(long)]
    no_deps: bool,
}

/// Whether `argument` is for [`Options`] and not for Cargo.
pub fn is_own_argument(argument: &Argument) -> bool {
    ["--message-format", "--top", "--no-deps", "--help", "-h"].iter().any(|name| argument.is(name))
}

pub fn run(options: &Options, arguments: &CargoArgs) -> Result<ExitCode> {
    let shell = Shell::new(arguments);
    let cargo = Cargo::prepare(arguments, if options.no_deps { Mode::OwnProfile } else { Mode::Profile })?;
    let program = match cargo.program()? {
        Ok(program) => program,
        Err(status) => return Ok(crate::exit_code(status)),
    };
    shell.status("Profiling", program.path().display());
    let file = cargo.target_dir().join("profile.yaml");
    let status = run_once(&program, &file, options.message_format)?;
    if !status.success() {
        shell::warning(format!("the program ended with {status}"));
    }
    if !file.exists() {
        shell::warning(
            "the program wrote no profile: it is not optimised, or it ended by a signal, `abort` or `_exit`",
        );
        return Ok(crate::exit_code(status));
    }
    Profile::read(&file, &cargo.workspace.root)?.print(options.message_format, options.top)?;
    Ok(crate::exit_code(status))
}

fn run_once(program: &Program, file: &Path, format: Format) -> Result<ExitStatus> {
    // The program appends.
    if file.exists() {
        fs::remove_file(file).with_context(|| format!("cannot remove {}", file.display()))?;
    }
    let mut command = program.command();
    if format == Format::Json {
        command.stdout(io::stderr());
    }
    command.env(FILE, file).status().with_context(|| format!("cannot run {}", program.path().display()))
}
