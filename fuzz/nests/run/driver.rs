//! The C program that runs kernels.

use super::{Build, compile::I686_FLAGS};
use crate::nests::{input::Input, model::Target};
use anyhow::{Context, Result, ensure};
use std::{fs, path::Path, process::Command};
use tempfile::TempDir;

/// How one build did on one input, beside the reference.
#[derive(Default)]
pub struct Outcome {
    pub reordered: bool,
    /// The bytes of stack that it took, if they were measured.
    pub stack: u64,
    /// The floating-point traps that it raised and the reference did not.
    pub traps: u64,
    /// Zero if it did what the reference did, and otherwise a digest of what it did.
    pub digest: u64,
    pub difference: String,
}

pub struct Driver(TempDir);

impl Driver {
    pub fn build(target: Target) -> Result<Driver> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("driver.c"), include_str!("../../support/driver.c"))?;
        let mut clang = Command::new("clang-22");
        clang.current_dir(&folder).args([
            "-O2",
            "-Wall",
            "-Werror",
            "-rdynamic",
            "driver.c",
            "-o",
            "driver",
            "-Wl,--no-as-needed",
            "-lm",
            // Kernels divide wide numbers through this library.
            "-lgcc_s",
        ]);
        match target {
            Target::Host => clang.args(["-l:libstdc++.so.6", "-fopenmp"]),
            Target::I686 => clang.args(I686_FLAGS.split(' ')),
        };
        ensure!(clang.status().context("cannot start clang-22")?.success(), "cannot build the driver");
        Ok(Driver(folder))
    }

    /// Runs the libraries in `folder` on each input of a kernel. Returns the outcome of each build for each run, or
    /// none if the reference does not define that run.
    pub fn run(
        &self,
        folder: &Path,
        runs: &[(u64, &Input)],
        builds: &[Build],
        stack: bool,
    ) -> Result<Vec<Vec<Outcome>>> {
        let mut words = Vec::new();
        runs.iter().for_each(|(kernel, input)| input.encode(*kernel, &mut words));
        fs::write(folder.join("inputs"), words.into_iter().map(i64::to_le_bytes).collect::<Vec<_>>().as_flattened())?;
        let libraries = [Build::Reference].iter().chain(builds).map(|build| build.library());
        let mut driver = Command::new(self.0.path().join("driver"));
        let output = driver.current_dir(folder).args(["inputs", &stack.to_string()]).args(libraries).output()?;
        let lines = String::from_utf8_lossy(&output.stdout);
        let complete = output.status.success() && lines.lines().count() == runs.len();
        ensure!(complete, "the driver failed ({}): {}", output.status, String::from_utf8_lossy(&output.stderr));
        lines
            .lines()
            .map(|line| line.split('\t').filter(|field| *field != "undefined").map(outcome).collect())
            .collect()
    }
}

fn outcome(field: &str) -> Result<Outcome> {
    let mut parts = field.splitn(5, ' ');
    let mut number =
        || parts.next().and_then(|part| part.parse::<u64>().ok()).context("the driver wrote a broken line");
    let (reordered, stack, traps, digest) = (number()? > 0, number()?, number()?, number()?);
    Ok(Outcome { reordered, stack, traps, digest, difference: parts.collect() })
}
