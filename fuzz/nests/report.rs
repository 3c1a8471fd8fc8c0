//! Counts what a campaign did.

use super::model::Language;
use super::run::Verdict;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

#[derive(Default, Clone, Copy)]
pub struct Counts {
    pub nests: usize,
    /// Nests in which the forced build interchanged something.
    pub changed: usize,
    pub runs: usize,
    /// Runs that took a reordered copy.
    pub reordered_by_default: usize,
    pub reordered_by_force: usize,
    pub seconds: f64,
}

#[derive(Default)]
pub struct Report {
    pub languages: BTreeMap<Language, Counts>,
    pub total: Counts,
    /// For each reason, how many unchanged nests were refused for it.
    refusals: BTreeMap<String, usize>,
    /// For each kind of check or transform, how many nests got it.
    features: BTreeMap<String, usize>,
    /// A description of each failure.
    pub failures: Vec<String>,
    /// The flags that replay each nest which only LLVM's vectorizer breaks.
    pub broken_by_llvm: Vec<String>,
}

impl Verdict {
    pub fn changed(&self) -> bool {
        self.remarks.iter().any(|remark| remark.name == "Interchanged")
    }
}

impl Report {
    pub fn add(&mut self, language: Language, verdict: &Verdict, seconds: f64) {
        for counts in [self.languages.entry(language).or_default(), &mut self.total] {
            counts.nests += 1;
            counts.changed += usize::from(verdict.changed());
            counts.runs += verdict.runs;
            counts.reordered_by_default += verdict.reordered[0];
            counts.reordered_by_force += verdict.reordered[1];
            counts.seconds += seconds;
        }
        let (histogram, mut names): (_, BTreeSet<&str>) = match verdict.changed() {
            true => (
                &mut self.features,
                verdict.remarks.iter().flat_map(|remark| &remark.features).map(|name| &**name).collect(),
            ),
            false => (&mut self.refusals, verdict.remarks.iter().map(|remark| &*remark.name).collect()),
        };
        if verdict.remarks.is_empty() {
            names.insert("no remark");
        }
        for name in names {
            *histogram.entry(name.into()).or_default() += 1;
        }
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            out,
            "{:<6}{:>8}{:>17}{:>10}{:>20}{:>20}{:>9}",
            "", "nests", "changed", "runs", "reordered, forced", "reordered, default", "ms/nest"
        )?;
        let rows = self.languages.iter().map(|(language, counts)| (language.name(), counts));
        for (name, counts) in rows.chain([("all", &self.total)]) {
            let Counts { nests, runs, .. } = *counts;
            let share = |part: usize, whole: usize| format!("{part} ({}%)", 100 * part / whole.max(1));
            let changed = share(counts.changed, nests);
            let (forced, default) = (share(counts.reordered_by_force, runs), share(counts.reordered_by_default, runs));
            let time = 1000.0 * counts.seconds / nests.max(1) as f64;
            writeln!(out, "{name:<6}{nests:>8}{changed:>17}{runs:>10}{forced:>20}{default:>20}{time:>9.1}")?;
        }
        for (title, histogram) in
            [("changed nests, by check and transform", &self.features), ("unchanged nests, by remark", &self.refusals)]
        {
            writeln!(out, "\n{title}:")?;
            let mut entries: Vec<_> = histogram.iter().collect();
            entries.sort_by(|a, b| b.1.cmp(a.1));
            for (name, count) in entries {
                writeln!(out, "{count:>8}  {name}")?;
            }
        }
        writeln!(out, "\nbroken by LLVM's vectorizer, also without the plugin: {}", self.broken_by_llvm.len())?;
        for flags in &self.broken_by_llvm {
            writeln!(out, "    {flags}")?;
        }
        writeln!(out, "failures: {}", self.failures.len())
    }
}
