//! `cargo interchange`: Cargo with the loop-interchange plugin loaded into rustc.
//!
//! One executable plays two parts. The user runs it as a Cargo subcommand; it then runs Cargo, which runs it again
//! in place of every rustc (see [`wrapper`]). It carries the plugin as bytes and never calls LLVM itself.
//!
//! The packages for C, C++ and Fortran install it as `loop-interchange`.

mod cargo;
mod cargo_args;
mod cli;
mod compare;
mod config;
mod doctor;
mod exec;
mod folders;
mod input;
mod launch;
mod plugin;
mod profile;
mod program;
mod relay;
mod report;
mod sharing;
mod shell;
#[path = "../../symbols.rs"]
mod symbols;
mod toolchain;
#[path = "../../versions.rs"]
mod versions;
mod wrapper;

use anyhow::{Context, Result};
use cargo::Cargo;
use cargo_args::CargoArgs;
use cli::Action;
use plugin::Plugin;
use shell::Shell;
use std::{
    env,
    ffi::OsString,
    io::{self, Write},
    os::unix::{
        ffi::OsStrExt,
        process::{CommandExt, ExitStatusExt},
    },
    process::{ExitCode, ExitStatus},
};
use wrapper::Mode;

/// Cargo's exit code for its own errors.
const FAILURE: u8 = 101;

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let result = match wrapper::Settings::from_environment() {
        _ if arguments.first().is_some_and(|first| first == program::DESCRIBE) => program::describe(&arguments[1..]),
        Some(settings) if !cli::is_for_us(&arguments) => wrapper::run(&settings, &arguments),
        _ => run(cli::parse(&arguments)),
    };
    result.unwrap_or_else(|error| {
        // The reader has seen enough, as in `cargo interchange report | head`.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        shell::error(&error);
        ExitCode::from(FAILURE)
    })
}

fn run(action: Action) -> Result<ExitCode> {
    match action {
        Action::Forward(subcommand, arguments) => forward(subcommand, &arguments),
        Action::Report(options, arguments) => report::run(&options, &arguments),
        Action::Profile(options, arguments) => profile::run(&options, &arguments),
        Action::Compare(options, arguments) => compare::run(&options, &arguments),
        Action::Exec(options) => exec::run(&options),
        Action::Launch(options) => launch::run(&options),
        Action::Doctor(options, arguments) => doctor::run(&options, &arguments),
        Action::Path => {
            io::stdout().write_all(&[Plugin::unpack()?.path.as_os_str().as_bytes(), b"\n"].concat())?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

/// Becomes Cargo, so that exit codes, signals and the terminal are Cargo's own.
fn forward(subcommand: &str, arguments: &CargoArgs) -> Result<ExitCode> {
    let cargo = Cargo::prepare_for(if subcommand == "bench" { "bench" } else { "dev" }, arguments, Mode::Build)?;
    Shell::new(arguments)
        .status("Interchange", format!("building with the plugin in {}", cargo.target_dir().display()));
    Err(cargo.command(subcommand, &[]).exec()).context("cannot run Cargo")
}

/// The code that a shell would report for a child that ended with `status`.
fn exit_code(status: ExitStatus) -> ExitCode {
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    ExitCode::from(code.and_then(|code| u8::try_from(code).ok()).unwrap_or(FAILURE))
}
