//! The C program that runs kernels.

use super::{Build, Fault, Verdict, compile::I686_FLAGS};
use crate::nests::{input::Input, model::Target};
use anyhow::{Context, Result, ensure};
use std::{fs, path::Path, process::Command};
use tempfile::TempDir;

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
        ]);
        if target == Target::I686 {
            // Kernels divide 64-bit numbers through this library.
            clang.args(I686_FLAGS.split(' ')).arg("-lgcc_s");
        }
        ensure!(clang.status().context("cannot start clang-22")?.success(), "cannot build the driver");
        Ok(Driver(folder))
    }

    /// Runs the libraries in `folder`, and adds what happened to the verdicts.
    pub fn run(&self, folder: &Path, inputs: &[Vec<Input>], builds: &[Build], verdicts: &mut [Verdict]) -> Result<()> {
        let runs: Vec<(usize, usize)> = inputs
            .iter()
            .enumerate()
            .flat_map(|(kernel, inputs)| (0..inputs.len()).map(move |input| (kernel, input)))
            .collect();
        let mut words = Vec::new();
        for &(kernel, input) in &runs {
            inputs[kernel][input].encode(kernel, &mut words);
        }
        fs::write(folder.join("inputs"), words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>())?;
        let libraries = [Build::Reference].iter().chain(builds).map(|build| build.library());
        let output =
            Command::new(self.0.path().join("driver")).current_dir(folder).arg("inputs").args(libraries).output()?;
        let lines = String::from_utf8_lossy(&output.stdout);
        let complete = output.status.success() && lines.lines().count() == runs.len();
        ensure!(complete, "the driver failed ({}): {}", output.status, String::from_utf8_lossy(&output.stderr));
        for (&(kernel, input), line) in runs.iter().zip(lines.lines()).filter(|(_, line)| *line != "undefined") {
            let verdict = &mut verdicts[kernel];
            verdict.runs += 1;
            for ((field, &build), count) in line.split('\t').zip(builds).zip(&mut verdict.reordered) {
                let (reordered, what) = field.split_once(' ').context("the driver wrote a broken line")?;
                *count += usize::from(reordered != "0");
                if what != "same" {
                    verdict.faults.push(Fault { build, input: Some(input), what: what.into() });
                }
            }
        }
        Ok(())
    }
}
