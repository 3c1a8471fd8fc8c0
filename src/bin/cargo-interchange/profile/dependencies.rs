//! Chooses the dependencies that get timers. Each must be compiled again for that, with all that depends on it.

use super::{crates::Crates, sampler::Sample};
use crate::wrapper;
use anyhow::{Context, Result};
use itertools::Itertools;
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

/// Libraries of so many bytes in all take a few seconds to compile, which is not worth a second run.
const FEW_BYTES: u64 = 1 << 20;
/// The share of the samples from which a dependency is timed, and the samples below which that is chance.
const HOT: f64 = 0.05;
const LEAST_SAMPLES: usize = 3;

pub struct Dependencies {
    build_dir: PathBuf,
    /// The names of their crates.
    pub timed: BTreeSet<String>,
}

impl Dependencies {
    /// Starts from the choice of the last profile.
    pub fn load(build_dir: &Path) -> Self {
        let names = fs::read_to_string(Self::file(build_dir)).unwrap_or_default();
        Self { build_dir: build_dir.to_owned(), timed: names.lines().map(str::to_owned).collect() }
    }

    fn file(build_dir: &Path) -> PathBuf {
        build_dir.join("timed-crates")
    }

    /// Those that have been compiled so far.
    pub fn untimed(&self) -> Vec<String> {
        wrapper::dependencies(&self.build_dir).into_keys().filter(|name| !self.timed.contains(name)).collect()
    }

    pub fn are_small(&self) -> bool {
        wrapper::dependencies(&self.build_dir).values().sum::<u64>() < FEW_BYTES
    }

    pub fn time(&mut self, names: Vec<String>) -> Result<()> {
        let file = Self::file(&self.build_dir);
        self.timed.extend(names);
        fs::write(&file, self.timed.iter().join("\n")).with_context(|| format!("cannot write {}", file.display()))
    }

    /// The untimed ones that held much of the time.
    pub fn hot(&self, samples: &[Sample], executable: &Path) -> Result<Vec<String>> {
        let crates = Crates::read(executable)?;
        let by_crate = samples.iter().filter_map(|it| Some((crates.at(it.offset?)?, it.time))).into_group_map();
        let least = samples.iter().map(|sample| sample.time).sum::<Duration>().mul_f64(HOT);
        let is_hot = |times: &Vec<Duration>| times.len() >= LEAST_SAMPLES && times.iter().sum::<Duration>() >= least;
        Ok(self.untimed().into_iter().filter(|name| by_crate.get(name.as_str()).is_some_and(is_hot)).collect())
    }
}
