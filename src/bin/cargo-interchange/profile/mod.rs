//! `cargo interchange profile`: runs the program with a timer around each nest.
//!
//! Timers in all dependencies would take a full build. So the run is sampled, and only if a dependency without timers
//! proves hot does it get them, for a second run.

mod crates;
mod dependencies;
mod sampler;

use crate::{
    cargo::Cargo,
    cargo_args::{Argument, CargoArgs},
    input::Input,
    program::Program,
    report::{self, Format, Profile},
    shell::{self, Shell},
    wrapper::Mode,
};
use anyhow::{Context, Result};
use clap::Args;
use dependencies::Dependencies;
use itertools::Itertools;
use std::{
    fs, io,
    path::PathBuf,
    process::{Child, ExitCode, ExitStatus, Stdio},
    sync::Arc,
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
    /// Time only the code that is compiled in your own crates, and run the program once
    #[arg(long)]
    no_deps: bool,
    /// Time all dependencies and not only the hot ones, and run the program once
    #[arg(long, conflicts_with = "no_deps")]
    all_deps: bool,
}

/// Whether `argument` is for [`Options`] and not for Cargo.
pub fn is_own_argument(argument: &Argument) -> bool {
    ["--message-format", "--top", "--no-deps", "--all-deps", "--help", "-h"].iter().any(|name| argument.is(name))
}

pub fn run(options: &Options, arguments: &CargoArgs) -> Result<ExitCode> {
    let mode = match options {
        Options { no_deps: true, .. } => Mode::OwnProfile,
        Options { all_deps: true, .. } => Mode::FullProfile,
        _ => Mode::Profile,
    };
    let cargo = Cargo::prepare(arguments, mode)?;
    let (shell, file) = (Shell::new(arguments), cargo.target_dir().join("profile.yaml"));
    let runs = Runs { cargo: &cargo, shell, file, format: options.message_format };
    let ran = if mode == Mode::Profile { runs.with_hot_dependencies()? } else { runs.finish(cargo.program()?, None)? };
    let status = match ran {
        Ok(status) => status,
        Err(build) => return Ok(crate::exit_code(build)),
    };
    if !status.success() {
        shell::warning(format!("the program ended with {status}"));
    }
    if runs.file.exists() {
        Profile::read(&runs.file, &cargo.workspace.root)?.print(options.message_format, options.top)?;
    } else {
        shell::warning(
            "the program wrote no profile: it is not optimised, or it ended by a signal, `abort` or `_exit`",
        );
    }
    Ok(crate::exit_code(status))
}

/// The status of the program, or of a build that failed.
type Ran = Result<ExitStatus, ExitStatus>;

struct Runs<'a> {
    cargo: &'a Cargo<'a>,
    shell: Shell,
    file: PathBuf,
    format: Format,
}

impl Runs<'_> {
    fn with_hot_dependencies(&self) -> Result<Ran> {
        let mut dependencies = Dependencies::load(&self.cargo.settings.build_dir);
        let build = |dependencies: &Dependencies| self.cargo.program_with_timers(&dependencies.timed);
        if dependencies.are_small() {
            dependencies.time(dependencies.untimed())?;
        }
        let program = match build(&dependencies)? {
            Ok(program) if !dependencies.untimed().is_empty() => program,
            built => return self.finish(built, None),
        };
        // The samples of a runner, such as an emulator, would say nothing of the program.
        if dependencies.are_small() || program.has_runner() {
            dependencies.time(dependencies.untimed())?;
            return self.finish(build(&dependencies)?, None);
        }

        let input = Input::of_stdin();
        let mut child = self.start(&program, input.as_ref())?;
        let samples = sampler::follow(&child, program.path());
        let status = child.wait()?;
        if !self.file.exists() {
            return Ok(Ok(status));
        }
        let (names, reason) = match samples.and_then(|samples| dependencies.hot(&samples, program.path()).ok()) {
            Some(hot) if hot.is_empty() => return Ok(Ok(status)),
            Some(hot) => (hot.clone(), format!("`{}`, which held much of the time", hot.iter().format("`, `"))),
            None => (dependencies.untimed(), "all dependencies, since the run could not be sampled".to_owned()),
        };
        self.shell.status("Adding", format!("timers to {reason}; the program will run again"));
        dependencies.time(names)?;
        self.finish(build(&dependencies)?, input.as_ref())
    }

    fn finish(&self, built: Result<Program, ExitStatus>, input: Option<&Arc<Input>>) -> Result<Ran> {
        Ok(match built {
            Ok(program) => Ok(self.start(&program, input)?.wait()?),
            Err(status) => Err(status),
        })
    }

    /// Without an `input`, the program has our own.
    fn start(&self, program: &Program, input: Option<&Arc<Input>>) -> Result<Child> {
        self.shell.status("Profiling", program.path().display());
        // The program appends.
        if self.file.exists() {
            fs::remove_file(&self.file).with_context(|| format!("cannot remove {}", self.file.display()))?;
        }
        let mut command = program.command();
        if self.format == Format::Json {
            command.stdout(io::stderr());
        }
        command.env(FILE, &self.file).stdin(input.map_or_else(Stdio::inherit, |_| Stdio::piped()));
        let mut child = command.spawn().with_context(|| format!("cannot run {}", program.path().display()))?;
        input.inspect(|input| input.give_to(&mut child));
        Ok(child)
    }
}
