//! Runs a program and keeps what it did.

use anyhow::{Context, Result};
use std::{
    io::{self, IsTerminal, Read, Seek, Write},
    process::{ChildStdin, Command, ExitStatus, Stdio},
    sync::{Arc, Condvar, Mutex, mpsc},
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
        Self { ignored, input: (!io::stdin().is_terminal()).then(Input::spool), longest: Duration::ZERO }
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
        if let Some((pipe, input)) = child.stdin.take().zip(self.input.clone()) {
            thread::spawn(move || input.feed(pipe));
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

/// Our standard input, which each run gets from its start.
///
/// It is read only as a run takes it, since it may never end, or never come.
#[derive(Default)]
struct Input {
    state: Mutex<Spooled>,
    changed: Condvar,
}

#[derive(Default)]
struct Spooled {
    chunks: Vec<Arc<[u8]>>,
    wanted: usize,
    ended: bool,
}

impl Input {
    /// What a pipe holds on Linux.
    const CHUNK: usize = 64 * 1024;

    fn spool() -> Arc<Self> {
        let input = Arc::<Self>::default();
        let shared = input.clone();
        thread::spawn(move || {
            let mut buffer = vec![0; Self::CHUNK];
            loop {
                drop(shared.changed.wait_while(shared.state.lock().ok()?, |state| state.wanted <= state.chunks.len()));
                let count = io::stdin().read(&mut buffer).unwrap_or(0);
                let mut state = shared.state.lock().ok()?;
                state.chunks.extend((count > 0).then(|| buffer[..count].into()));
                state.ended = count == 0;
                shared.changed.notify_all();
                if state.ended {
                    return Some(());
                }
            }
        });
        input
    }

    /// Returns when the input ends or the program is gone.
    fn feed(&self, mut pipe: ChildStdin) -> Option<()> {
        (0..).try_for_each(|index| {
            let mut state = self.state.lock().ok()?;
            state.wanted = state.wanted.max(index + 1);
            self.changed.notify_all();
            let is_awaited = |state: &mut Spooled| !state.ended && state.chunks.len() <= index;
            let chunk = self.changed.wait_while(state, is_awaited).ok()?.chunks.get(index).cloned()?;
            pipe.write_all(&chunk).ok()
        })
    }
}
