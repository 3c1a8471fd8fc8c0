//! The user's program, built and ready to be run as often as needed without Cargo in between.
//!
//! Only `cargo run` knows which executable is meant and what its environment holds. So it is run with this executable
//! as the target's runner, which writes down what it was asked to start.

use crate::{
    cargo_args::CargoArgs,
    config::{self, Config},
    relay,
};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::{
    env,
    ffi::OsString,
    io,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{self, Command, ExitCode, ExitStatus, Stdio},
    thread,
};

/// The first argument of this executable as a runner.
pub const DESCRIBE: &str = "--describe-only";

#[derive(Serialize, Deserialize)]
pub struct Program {
    /// The user's own runner, such as an emulator.
    runner: Vec<OsString>,
    executable: OsString,
    /// What the program finds as its name.
    name: OsString,
    arguments: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
}

impl Program {
    /// Runs a `cargo run` as far as the start of the program. The status is that of a build that failed.
    pub fn build(mut run: Command, arguments: &CargoArgs, host: &str) -> Result<Result<Self, ExitStatus>> {
        let target = target(arguments, host)?;
        // Cargo splits the variable at spaces.
        let own = env::current_exe().ok().and_then(|path| path.into_os_string().into_string().ok());
        let own = own.filter(|path| !path.contains(char::is_whitespace));
        let own = own.unwrap_or_else(|| format!("/proc/{}/exe", process::id()));
        let variable = config::variable(&["target", &target, "runner"]);
        run.env(&variable, format!("{own} {DESCRIBE}")).stdin(Stdio::null());
        let mut child = run.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().context("cannot run Cargo")?;
        // Cargo's line "Running" would show the runner, and the program does not run yet.
        let messages = child.stderr.take().expect("stderr is piped");
        let relayed = thread::spawn(|| relay::all_but(DESCRIBE, messages, io::stderr()));
        let output = child.wait_with_output()?;
        relayed.join().expect("relaying does not panic")?;
        if !output.status.success() {
            return Ok(Err(output.status));
        }
        let mut program: Self = serde_json::from_slice(&output.stdout)
            .context("Cargo did not say how it runs the program; is a runner given with `--config`?")?;
        program.environment.retain(|(name, _)| *name != *variable);
        let runner = cargo_config2::Config::load().ok().and_then(|config| config.runner(&*target).ok()?);
        program.runner = runner.map_or_else(Vec::new, |runner| [vec![runner.path.into()], runner.args].concat());
        Ok(Ok(program))
    }

    /// An executable that runs in our own environment. It is not looked for in `PATH`.
    pub fn at(path: &Path, arguments: &[OsString]) -> Self {
        let executable = if path.components().count() > 1 { path.into() } else { Path::new(".").join(path).into() };
        // One that was built with the option `profile` would leave a file behind.
        let environment = env::vars_os().chain([(crate::profile::FILE.into(), "/dev/null".into())]).collect();
        Self { runner: Vec::new(), name: path.into(), executable, arguments: arguments.to_vec(), environment }
    }

    /// Makes the program see the name of another build of it, which a usage message may print.
    pub fn named_as(self, other: &Self) -> Self {
        Self { name: other.name.clone(), ..self }
    }

    pub fn has_runner(&self) -> bool {
        !self.runner.is_empty()
    }

    pub fn path(&self) -> &Path {
        Path::new(&self.executable)
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(self.runner.first().unwrap_or(&self.executable));
        match self.runner.split_first() {
            Some((_, arguments)) => command.args(arguments).arg(&self.executable),
            None => command.arg0(&self.name),
        };
        command.args(&self.arguments).env_clear().envs(self.environment.iter().cloned());
        command
    }
}

/// The part of the runner: `words` are the executable and its arguments.
pub fn describe(words: &[OsString]) -> Result<ExitCode> {
    let (executable, arguments) = words.split_first().with_context(|| format!("`{DESCRIBE}` is for Cargo"))?;
    let program = Program {
        runner: Vec::new(),
        executable: executable.clone(),
        name: executable.clone(),
        arguments: arguments.to_vec(),
        environment: env::vars_os().collect(),
    };
    serde_json::to_writer(io::stdout(), &program)?;
    Ok(ExitCode::SUCCESS)
}

/// The name under which Cargo looks for the runner.
fn target(arguments: &CargoArgs, host: &str) -> Result<String> {
    let asked = arguments.values("--target").last().map(|name| name.to_string_lossy().into_owned());
    Ok(match asked.or(Config::load(arguments)?.text(&["build", "target"])).filter(|name| name != "host-tuple") {
        Some(file) if file.ends_with(".json") => {
            PathBuf::from(file).file_stem().unwrap_or_default().to_string_lossy().into_owned()
        }
        name => name.unwrap_or_else(|| host.to_owned()),
    })
}
