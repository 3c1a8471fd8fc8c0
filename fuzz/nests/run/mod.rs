//! Builds a batch of nests with and without the plugin, runs them, and compares.

mod blame;
mod compile;
mod driver;
mod remarks;
mod settings;

pub use compile::{Build, Compiler};
pub use driver::Driver;
pub use remarks::Remark;
pub use settings::Settings;

use super::{input::Input, model::Nest, print};
use anyhow::Result;
use std::fs;

/// What became of one nest.
#[derive(Default)]
pub struct Verdict {
    /// From the forced build.
    pub remarks: Vec<Remark>,
    /// Runs that the reference defines.
    pub runs: usize,
    /// Runs that took a reordered copy, for each build that was compared with the reference.
    pub reordered: [usize; 2],
    pub faults: Vec<Fault>,
}

#[derive(Clone)]
pub struct Fault {
    pub build: Build,
    /// The number of the input, unless the compiler failed.
    pub input: Option<usize>,
    pub what: String,
}

pub struct Bench<'a> {
    pub compiler: Compiler,
    pub driver: &'a Driver,
}

impl Bench<'_> {
    /// Compares one or two `builds` of each nest with its reference, on that nest's inputs.
    ///
    /// If a compiler fails, only the first nest that makes it fail gets a verdict.
    pub fn judge(&self, nests: &[Nest], inputs: &[Vec<Input>], builds: &[Build]) -> Result<Vec<Verdict>> {
        let folder = tempfile::tempdir()?;
        let mut verdicts: Vec<Verdict> = nests.iter().map(|_| Verdict::default()).collect();
        fs::write(folder.path().join(self.compiler.source_name()), print::file(nests))?;
        for &build in [Build::Reference].iter().chain(builds) {
            if let Some(what) = self.compiler.complaint(build, folder.path())? {
                let (culprit, what) = self.culprit(nests, build, what)?;
                verdicts[culprit].faults.push(Fault { build, input: None, what });
                return Ok(verdicts);
            }
        }
        remarks::read(&folder.path().join("remarks"), &mut verdicts)?;
        self.driver.run(folder.path(), inputs, builds, &mut verdicts)?;
        Ok(verdicts)
    }

    /// Finds by halving the first nest that a compiler complains about, given that it complains about `nests`.
    fn culprit(&self, nests: &[Nest], build: Build, what: String) -> Result<(usize, String)> {
        if nests.len() == 1 {
            return Ok((0, what));
        }
        let (front, back) = nests.split_at(nests.len() / 2);
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join(self.compiler.source_name()), print::file(front))?;
        match self.compiler.complaint(build, folder.path())? {
            Some(what) => self.culprit(front, build, what),
            None => self.culprit(back, build, what).map(|(at, what)| (front.len() + at, what)),
        }
    }
}
