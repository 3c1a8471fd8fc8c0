//! Runs a program and keeps what it did.

use crate::input::Input;
use anyhow::{Context, Result};
use std::{
    io::{Read, Seek},
    process::{Command, ExitStatus, Stdio},
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

/// A run is taken to hang after this many times the longest one without the plugin, plus [`GRACE`].
const PATIENCE: u32 = 20;
/// Lets a short program sit out a busy machine.
const GRACE: Duration = Duration::from_secs(10);

pub struct Run {
    /// `None` if the program had to be stopped.
    pub status: Option<ExitStatus>,
    /// Standard output with its line ends, each line with its number. Ignored lines are left out.
    pub lines: Vec<(usize, Vec<u8>)>,
    pub time: Duration,
    last_error: Option<String>,
}

impl Run {
    pub fn ended(&self) -> bool {
        self.status.is_some()
    }

    pub fn ending(&self) -> String {
        self.status.map_or(format!("still running after {:.0?}", self.time), |status| status.to_string())
    }

    /// How the run failed, if it did.
    pub fn complaint(&self) -> Option<String> {
        let said = self.last_error.as_ref().map(|line| format!(", after `{line}`")).unwrap_or_default();
        self.status.filter(|status| !status.success()).map(|status| format!("ends with {status}{said}"))
    }

    #[cfg(test)]
    pub fn printing(output: &str) -> Self {
        let lines = lines(output.as_bytes(), &[]);
        Self { status: Some(ExitStatus::default()), lines, time: Duration::ZERO, last_error: None }
    }
}

pub struct Runner<'a> {
    ignored: &'a [String],
    input: Option<Arc<Input>>,
    longest: Duration,
}

impl<'a> Runner<'a> {
    pub fn new(ignored: &'a [String]) -> Self {
        Self { ignored, input: Input::of_stdin(), longest: Duration::ZERO }
    }

    /// A run without the plugin, which may take as long as it likes.
    pub fn reference(&mut self, command: Command) -> Result<Run> {
        let run = self.run_within(command, Duration::MAX)?;
        self.longest = self.longest.max(run.time);
        Ok(run)
    }

    pub fn run(&self, command: Command) -> Result<Run> {
        self.run_within(command, self.longest * PATIENCE + GRACE)
    }

    fn run_within(&self, mut command: Command, limit: Duration) -> Result<Run> {
        let mut errors = tempfile::tempfile().context("cannot create a temporary file")?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors.try_clone()?);
        let start = Instant::now();
        let mut child = command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
        match &self.input {
            Some(input) => input.give_to(&mut child),
            None => drop(child.stdin.take()),
        }
        let (mut pipe, (sender, receiver)) = (child.stdout.take().expect("stdout is piped"), mpsc::channel());
        thread::spawn(move || {
            let mut output = Vec::new();
            sender.send(pipe.read_to_end(&mut output).map(|_| output))
        });
        let output = receiver.recv_timeout(limit).ok().transpose()?;
        if output.is_none() {
            child.kill()?;
        }
        let status = Some(child.wait()?).filter(|_| output.is_some());
        let time = start.elapsed();

        let mut said = Vec::new();
        errors.rewind().and_then(|()| errors.read_to_end(&mut said))?;
        let last_error = String::from_utf8_lossy(&said).trim_end().lines().next_back().map(str::to_owned);
        Ok(Run { status, lines: lines(&output.unwrap_or_default(), self.ignored), time, last_error })
    }
}

fn lines(output: &[u8], ignored: &[String]) -> Vec<(usize, Vec<u8>)> {
    let is_kept = |line: &[u8]| !ignored.iter().any(|text| String::from_utf8_lossy(line).contains(text));
    let numbered = (1..).zip(output.split_inclusive(|byte| *byte == b'\n'));
    numbered.filter(|(_, line)| is_kept(line)).map(|(number, line)| (number, line.to_vec())).collect()
}
