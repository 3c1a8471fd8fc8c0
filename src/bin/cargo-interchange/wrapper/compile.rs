//! Runs rustc and relays its messages, keeping open the choice to start again.

use serde::Deserialize;
use std::{
    io::{self, BufRead, BufReader, Write},
    path::PathBuf,
    process::{Command, ExitStatus, Stdio},
};

pub enum Outcome {
    Finished {
        status: ExitStatus,
        outputs: Vec<PathBuf>,
    },
    /// With the reason that was given.
    Abandoned(String),
}

/// rustc's notice that it has written a file.
#[derive(Deserialize)]
struct Artifact {
    artifact: PathBuf,
    emit: String,
}

/// Asks `abandon` once, when macros are expanded and the dep-info is written.
///
/// Until then Cargo hears nothing, since it starts dependent crates as soon as it hears of the metadata.
pub fn run(rustc: &mut Command, abandon: impl Fn() -> Option<String>) -> io::Result<Outcome> {
    let mut child = rustc.stderr(Stdio::piped()).spawn()?;
    let mut lines = BufReader::new(child.stderr.take().expect("stderr is piped")).split(b'\n');
    let artifact = |line: &[u8]| serde_json::from_slice::<Artifact>(line).ok();

    let mut held = Vec::new();
    for line in lines.by_ref() {
        let line = line?;
        let is_artifact = artifact(&line).is_some();
        held.push(Ok(line));
        if is_artifact {
            break;
        }
    }
    if let Some(reason) = abandon() {
        // If the child is the user's wrapper, rustc outlives it; the end of the pipe shows that both are gone.
        child.kill()?;
        lines.for_each(drop);
        child.wait()?;
        return Ok(Outcome::Abandoned(reason));
    }

    let mut outputs = Vec::new();
    for line in held.into_iter().chain(lines) {
        let mut line = line?;
        outputs.extend(artifact(&line).filter(|file| file.emit == "link").map(|file| file.artifact));
        line.push(b'\n');
        io::stderr().write_all(&line)?;
    }
    Ok(Outcome::Finished { status: child.wait()?, outputs })
}
