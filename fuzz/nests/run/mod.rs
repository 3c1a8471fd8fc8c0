//! Builds a batch of nests with and without the plugin, runs them, and compares.
//!
//! The measure of a build with the plugin is the plain build, which has the same flags. An unoptimised reference says
//! which runs are defined, and shows where LLVM is wrong by itself.

mod compile;
mod driver;
mod remarks;
mod settings;
mod traces;

pub use compile::{Build, Compiler};
pub use driver::Driver;
pub use remarks::Remark;
pub use settings::{Settings, Variant};

use super::model::{Language, Nest};
use super::{input::Input, print};
use anyhow::Result;
use driver::Outcome;
use std::{fs, slice};

/// What became of one nest.
#[derive(Default)]
pub struct Verdict {
    pub builds: Vec<Tally>,
    /// Runs that the reference defines.
    pub runs: usize,
    /// The first thing that the plugin broke.
    pub fault: Option<Fault>,
    /// The first thing that the plain build got wrong, and the plugin's builds either did not or got wrong alike.
    pub fault_of_llvm: Option<String>,
}

/// What one build with the plugin made of one nest.
pub struct Tally {
    pub build: Build,
    pub remarks: Vec<Remark>,
    /// Runs that took a reordered copy.
    pub reordered: usize,
}

#[derive(Clone)]
pub struct Fault {
    pub build: Build,
    /// A description of the input, unless the compiler failed.
    pub input: Option<String>,
    pub what: String,
}

impl Tally {
    /// A widened loop counts, but its copy is not traced, so its runs never count as reordered.
    pub fn changed(&self) -> bool {
        self.remarks.iter().any(|remark| matches!(&*remark.name, "Interchanged" | "Widened"))
    }
}

impl Verdict {
    pub fn changed(&self) -> bool {
        self.builds.iter().any(Tally::changed)
    }

    pub fn broke_compiler(&self) -> bool {
        self.fault.as_ref().is_some_and(|fault| fault.input.is_none())
    }

    /// Takes in one run: the outcome of the plain build, and that of each build with the plugin.
    fn add(&mut self, nest: &Nest, input: &Input, plain: &Outcome, others: &[Outcome]) {
        // LLVM assumes the usual mode. Where that shows without the plugin, the run has no right result.
        if plain.digest != 0 && !input.has_usual_mode() {
            return;
        }
        self.runs += 1;
        if plain.digest != 0 {
            self.fault_of_llvm.get_or_insert_with(|| plain.difference.clone());
        }
        for (tally, outcome) in self.builds.iter_mut().zip(others) {
            tally.reordered += usize::from(outcome.reordered);
            let what = match outcome.digest {
                digest if digest == plain.digest => traces::find(nest, input, tally.build, outcome, plain),
                0 => None,
                _ => Some(outcome.difference.clone()),
            };
            if let (None, Some(what)) = (&self.fault, what) {
                self.fault = Some(Fault { build: tally.build, input: Some(input.describe(nest)), what });
            }
        }
    }
}

#[derive(Clone)]
pub struct Bench<'a> {
    pub compiler: Compiler,
    pub driver: &'a Driver,
}

/// Makes the inputs of a nest, given whether the plugin changed it.
pub type Inputs<'a> = &'a dyn Fn(&Nest, bool) -> Vec<Input>;

impl Bench<'_> {
    /// Compares the `builds` of each nest with its plain build.
    ///
    /// If a compiler fails, only the first nest that makes it fail gets a verdict.
    pub fn judge(&self, nests: &[Nest], inputs: Inputs, builds: &[Build]) -> Result<Vec<Verdict>> {
        if self.compiler.language != Language::Ir {
            return self.compare(nests, inputs, builds, true);
        }
        // Few passes run on IR, so its plain build is all but the reference. Only a suspect is worth building so.
        let mut verdicts = self.compare(nests, inputs, builds, false)?;
        for (nest, verdict) in nests.iter().zip(&mut verdicts) {
            if verdict.fault.is_some() && !verdict.broke_compiler() {
                self.look_again(nest, inputs, builds, verdict)?;
            }
        }
        Ok(verdicts)
    }

    fn look_again(&self, nest: &Nest, inputs: Inputs, builds: &[Build], verdict: &mut Verdict) -> Result<()> {
        let alone =
            |bench: &Bench, plain| anyhow::Ok(bench.compare(slice::from_ref(nest), inputs, builds, plain)?.remove(0));
        let second = alone(&self.careful(), true)?;
        // A fault that shows only among the other nests of its batch stands.
        if second.fault.is_some() || alone(self, false)?.fault.is_some() {
            *verdict = second;
        }
        Ok(())
    }

    /// The same without the back end's fast selector, which no optimised build uses. With AVX, that of LLVM 22 selects
    /// between two floats by loading a whole vector.
    pub fn careful(&self) -> Self {
        let mut careful = self.clone();
        careful.compiler.settings.fast_selector = false;
        careful
    }

    /// Without `has_plain`, the reference stands in for the plain build.
    pub fn compare(&self, nests: &[Nest], inputs: Inputs, builds: &[Build], has_plain: bool) -> Result<Vec<Verdict>> {
        let folder = tempfile::tempdir()?;
        let mut verdicts: Vec<Verdict> = nests.iter().map(|_| Verdict::default()).collect();
        fs::write(folder.path().join(self.compiler.source_name()), print::file(nests))?;
        let compared = [&[Build::Plain][..usize::from(has_plain)], builds].concat();
        for &build in [Build::Reference].iter().chain(&compared) {
            if let Some(what) = self.compiler.complaint(build, folder.path())? {
                let (culprit, what) = self.culprit(nests, build, what)?;
                let alone = &nests[culprit..=culprit];
                let build = if self.complaint(alone, Build::Plain)?.is_some() { Build::Plain } else { build };
                verdicts[culprit].fault = Some(Fault { build, input: None, what });
                return Ok(verdicts);
            }
        }
        for &build in builds {
            verdicts
                .iter_mut()
                .for_each(|verdict| verdict.builds.push(Tally { build, remarks: Vec::new(), reordered: 0 }));
            for remark in remarks::read(&folder.path().join(build.records())) {
                let at = nests.iter().position(|nest| nest.number == remark.kernel);
                if let Some(tally) = at.and_then(|at| verdicts[at].builds.last_mut()) {
                    tally.remarks.push(remark);
                }
            }
        }
        let inputs: Vec<_> =
            nests.iter().zip(&verdicts).map(|(nest, verdict)| inputs(nest, verdict.changed())).collect();
        let runs = || inputs.iter().enumerate().flat_map(|(at, inputs)| inputs.iter().map(move |input| (at, input)));
        let numbered: Vec<_> = runs().map(|(at, input)| (nests[at].number, input)).collect();
        let outcomes = self.driver.run(folder.path(), nests, &numbered, &compared, &self.compiler)?;
        for ((at, input), outcomes) in runs().zip(outcomes).filter(|(_, outcomes)| !outcomes.is_empty()) {
            let (plain, others) = outcomes.split_at(usize::from(has_plain));
            verdicts[at].add(&nests[at], input, plain.first().unwrap_or(&Outcome::default()), others);
        }
        Ok(verdicts)
    }

    fn complaint(&self, nests: &[Nest], build: Build) -> Result<Option<String>> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join(self.compiler.source_name()), print::file(nests))?;
        self.compiler.complaint(build, folder.path())
    }

    /// Finds by halving the first nest that a compiler complains about, given that it complains about `nests`.
    fn culprit(&self, nests: &[Nest], build: Build, what: String) -> Result<(usize, String)> {
        if nests.len() == 1 {
            return Ok((0, what));
        }
        let (front, back) = nests.split_at(nests.len() / 2);
        match self.complaint(front, build)? {
            Some(what) => self.culprit(front, build, what),
            None => self.culprit(back, build, what).map(|(at, what)| (front.len() + at, what)),
        }
    }
}
