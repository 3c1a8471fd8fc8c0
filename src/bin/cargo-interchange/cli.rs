//! The command line.

use crate::{cargo_args::CargoArgs, compare, doctor, exec, launch, profile, report};
use clap::{Args, CommandFactory, Parser, Subcommand};
use itertools::Itertools;
use std::{env, ffi::OsString, path::Path};

/// What the packages for C, C++ and Fortran call this executable.
const OWN_NAME: &str = "loop-interchange";

const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (LLVM ", env!("LOOP_INTERCHANGE_LLVM_MAJOR"), ")");
const ENVIRONMENT: &str = "\
The plugin takes its options from LOOP_INTERCHANGE, as in LOOP_INTERCHANGE='trace;only=blur'.
See `cargo help build` for Cargo's arguments.";

/// Build with loop nests reordered so that they walk memory in order
#[derive(Parser)]
#[command(name = if has_own_name() { OWN_NAME } else { "cargo-interchange" }, bin_name = name(), version = VERSION, after_help = ENVIRONMENT)]
#[command(styles = clap_cargo::style::CLAP_STYLING)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Like `cargo build`, with the plugin loaded
    #[command(alias = "b")]
    Build(Forwarded),
    /// Like `cargo run`, with the plugin loaded
    #[command(alias = "r")]
    Run(Forwarded),
    /// Like `cargo test`, with the plugin loaded
    #[command(alias = "t")]
    Test(Forwarded),
    /// Like `cargo bench`, with the plugin loaded
    Bench(Forwarded),
    /// Run any command with the plugin in its Cargo builds
    Exec(exec::Options),
    /// Show which loop nests are reordered, and what holds the others back
    Report(report::Options),
    /// Run the program, and list its loop nests by time with what became of each
    Profile(profile::Options),
    /// Run the program with and without the plugin, and compare speed and output
    Compare(compare::Options),
    /// Print the path of the plugin, for opt, clang, flang, Make and CMake
    Path,
    /// Run clang or flang with the plugin, so that ccache and lld's cache notice its options
    Launch(launch::Options),
    /// Check that the plugin fits this rustc or another compiler, loads and reorders a nest
    Doctor(doctor::Options),
}

#[derive(Args)]
struct Forwarded {
    /// Passed on to Cargo; add `--release`, since only optimised code is reordered
    #[arg(value_name = "CARGO ARGUMENTS", trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub enum Action {
    Forward(&'static str, CargoArgs),
    Report(report::Options, CargoArgs),
    Profile(profile::Options, CargoArgs),
    Compare(compare::Options, CargoArgs),
    Exec(exec::Options),
    Path,
    Launch(launch::Options),
    Doctor(doctor::Options, CargoArgs),
}

pub fn has_own_name() -> bool {
    env::args_os().next().is_some_and(|path| Path::new(&path).ends_with(OWN_NAME))
}

/// How the user calls this command.
pub fn name() -> &'static str {
    if has_own_name() { OWN_NAME } else { "cargo interchange" }
}

/// The forms of a subcommand, for `--help`.
pub fn usage(forms: &[&str]) -> String {
    forms.iter().map(|form| format!("{} {form}", name())).join("\n       ")
}

/// Whether a person wrote these arguments. When Cargo runs us as its wrapper, the first one is a compiler.
pub fn is_for_us(arguments: &[OsString]) -> bool {
    arguments.first().map(|first| first.to_string_lossy()).is_none_or(|first| {
        first.starts_with('-') || first == "interchange" || Cli::command().find_subcommand(&*first).is_some()
    })
}

/// Exits on `--help`, `--version` and mistakes.
pub fn parse(arguments: &[OsString]) -> Action {
    // Cargo repeats the name of the subcommand; someone who runs the executable directly does not.
    let arguments = arguments.strip_prefix(&["interchange".into()]).unwrap_or(arguments);
    let (name, rest) = arguments.split_at(arguments.len().min(1));

    // Cargo gets its arguments as they were typed: clap would drop a leading `--`, and knows none of its options.
    let mut cargo = CargoArgs::new(rest);
    let subcommand = name.first().and_then(|name| name.to_str());
    let runs_program = match subcommand {
        Some("compare") => !compare::takes_executables(&cargo),
        other => matches!(other, Some("run" | "r" | "profile")),
    };
    if runs_program {
        cargo = cargo.ending_at_free_word();
    }
    let mut cargo = cargo.spelled_out();
    let ours = match subcommand {
        Some("report") => cargo.extract(report::is_own_argument),
        Some("profile") => cargo.extract(profile::is_own_argument),
        Some("compare") => cargo.extract(compare::is_own_argument),
        _ => rest.to_vec(),
    };

    match Cli::parse_from([&["cargo-interchange".into()], name, &ours].concat()).command {
        Command::Build(_) => Action::Forward("build", cargo),
        Command::Run(_) => Action::Forward("run", cargo),
        Command::Test(_) => Action::Forward("test", cargo),
        Command::Bench(_) => Action::Forward("bench", cargo),
        Command::Report(options) => Action::Report(options, cargo),
        Command::Profile(options) => Action::Profile(options, cargo),
        Command::Compare(options) => Action::Compare(options, cargo),
        Command::Exec(options) => Action::Exec(options),
        Command::Path => Action::Path,
        Command::Launch(options) => Action::Launch(options),
        Command::Doctor(options) => Action::Doctor(options, cargo),
    }
}
