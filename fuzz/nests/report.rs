//! Counts what a campaign did.

use super::model::{Family, Language, Nest, Target};
use super::run::{Build, Verdict};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

#[derive(Default, Clone, Copy)]
pub struct Counts {
    pub nests: usize,
    /// Nests that a build with the plugin changed.
    pub changed: usize,
    pub runs: usize,
    /// Runs that took a reordered copy.
    pub reordered: usize,
    /// Of processor time.
    pub seconds: f64,
}

type Histogram = BTreeMap<String, usize>;

#[derive(Default)]
pub struct Report {
    languages: BTreeMap<(Language, Target), Counts>,
    families: BTreeMap<Family, Counts>,
    /// By the name of each build with the plugin.
    pub builds: BTreeMap<&'static str, Counts>,
    pub total: Counts,
    /// For each reason, how many unchanged nests were refused for it.
    refusals: Histogram,
    /// For each kind of check or transform, how many nests got it.
    pub features: Histogram,
    /// For each move, how many nests ran a copy that it made.
    pub moves: Histogram,
    /// A description of each failure.
    pub failures: Vec<String>,
    /// The nests whose plain build is wrong, and in which the plugin adds no fault to that.
    pub wrong_without_plugin: Vec<String>,
}

impl Counts {
    fn add(&mut self, changed: bool, runs: usize, reordered: usize, seconds: f64) {
        self.nests += 1;
        self.changed += usize::from(changed);
        self.runs += runs;
        self.reordered += reordered;
        self.seconds += seconds;
    }
}

impl Report {
    pub fn add(&mut self, nest: &Nest, verdict: &Verdict, seconds: f64) {
        let reordered = verdict.builds.iter().map(|tally| tally.reordered).max().unwrap_or(0);
        let (language, family) = (self.languages.entry((nest.language, nest.target)), self.families.entry(nest.family));
        for counts in [language.or_default(), &mut self.total] {
            counts.add(verdict.changed(), verdict.runs, reordered, seconds);
        }
        family.or_default().add(verdict.changed(), verdict.runs, reordered, 0.0);
        for tally in &verdict.builds {
            self.builds.entry(tally.build.name()).or_default().add(tally.changed(), verdict.runs, tally.reordered, 0.0);
        }
        let remarks = |build: fn(Build, usize) -> bool| {
            let tallies = verdict.builds.iter().filter(move |tally| build(tally.build, tally.reordered));
            tallies.flat_map(|tally| &tally.remarks)
        };
        count(&mut self.moves, remarks(|_, reordered| reordered > 0).flat_map(|remark| &remark.moves));
        if verdict.changed() {
            count(&mut self.features, remarks(|_, _| true).flat_map(|remark| &remark.features));
        } else {
            count(&mut self.refusals, remarks(|build, _| build != Build::Default).map(|remark| &remark.name));
        }
    }

    /// The totals so far, in one line.
    pub fn progress(&self) -> String {
        let Counts { nests, changed, runs, seconds, .. } = self.total;
        format!("{nests} nests, {changed} changed, {runs} runs, {} failures, {seconds:.0} s", self.failures.len())
    }
}

fn count<'a>(histogram: &mut Histogram, names: impl Iterator<Item = &'a String>) {
    for name in names.collect::<BTreeSet<_>>() {
        *histogram.entry(name.clone()).or_default() += 1;
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{:<14}{:>8}{:>17}{:>10}{:>17}{:>9}", "", "nests", "changed", "runs", "took a copy", "ms/nest")?;
        let rows = (self.languages.iter().map(|(key, counts)| (format!("{} {}", key.0.name(), key.1.name()), counts)))
            .chain(self.families.iter().map(|(family, counts)| (family.name(), counts)))
            .chain(self.builds.iter().map(|(build, counts)| (build.to_string(), counts)));
        for (name, counts) in rows.chain([("all".into(), &self.total)]) {
            let Counts { nests, runs, seconds, .. } = *counts;
            let share = |part: usize, whole: usize| format!("{part} ({}%)", 100 * part / whole.max(1));
            let (changed, reordered) = (share(counts.changed, nests), share(counts.reordered, runs));
            let time = if seconds > 0.0 { format!("{:9.1}", 1000.0 * seconds / nests as f64) } else { String::new() };
            writeln!(out, "{name:<14}{nests:>8}{changed:>17}{runs:>10}{reordered:>17}{time}")?;
        }
        for (title, histogram) in [
            ("nests whose copy ran, by move", &self.moves),
            ("changed nests, by check and transform", &self.features),
            ("unchanged nests, by remark", &self.refusals),
        ] {
            writeln!(out, "\n{title}:")?;
            let mut entries: Vec<_> = histogram.iter().collect();
            entries.sort_by(|a, b| b.1.cmp(a.1));
            for (name, count) in entries {
                writeln!(out, "{count:>8}  {name}")?;
            }
        }
        writeln!(out, "\nwrong without the plugin, and no worse with it: {}", self.wrong_without_plugin.len())?;
        for nest in &self.wrong_without_plugin {
            writeln!(out, "    {nest}")?;
        }
        writeln!(out, "processor time: {:.0} s\nfailures: {}", self.total.seconds, self.failures.len())
    }
}
