//! Runs a command and keeps what it printed.

use std::ffi::OsStr;
use std::process::{Command, ExitStatus};

use super::Trace;

/// Far above what any tool or test program needs. It turns a hang into a failure.
const TIME_LIMIT: &str = "300s";

/// What a finished command left behind.
#[derive(Debug)]
pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    /// Without the lines of the `trace` option.
    pub stderr: String,
    pub traces: Vec<Trace>,
}

impl Output {
    /// All that a user can see of a run. The plugin must change none of it.
    pub fn behaviour(&self) -> (ExitStatus, &str, &str) {
        (self.status, &self.stdout, &self.stderr)
    }

    /// Whether some nest ran its reordered copy.
    pub fn ran_reordered(&self) -> bool {
        self.traces.iter().any(|trace| trace.reordered)
    }

    /// Whether some changed nest fell back on its original copy.
    pub fn ran_original(&self) -> bool {
        self.traces.iter().any(|trace| !trace.reordered)
    }
}

/// A command with a time limit that ignores the options in the caller's environment.
pub fn tool(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("timeout");
    command.arg(TIME_LIMIT).arg(program).env_remove("LOOP_INTERCHANGE").env_remove("RUST_BACKTRACE");
    command
}

/// Runs a command to its end, whatever its exit status.
pub fn execute(command: &mut Command) -> Output {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let (mut stderr, mut traces) = (String::new(), Vec::new());
    for line in String::from_utf8_lossy(&output.stderr).split_inclusive('\n') {
        match Trace::parse(line.trim_end()) {
            Some(trace) => traces.push(trace),
            None => stderr.push_str(line),
        }
    }
    Output { status: output.status, stdout: String::from_utf8_lossy(&output.stdout).into_owned(), stderr, traces }
}

/// Runs a command, and fails the test unless it succeeds.
#[track_caller]
pub fn succeed(command: &mut Command) -> Output {
    let output = execute(command);
    assert!(output.status.success(), "{command:?}\n{}\n{}{}", output.status, output.stdout, output.stderr);
    output
}
