//! The profile that an instrumented program writes: the remarks of the nests that ran, each with its counts.

use super::{
    Format, json,
    nest::{self, Verdict},
    record::{self, Records, Remark},
    table,
};
use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;
use std::{collections::BTreeMap, path::Path};

pub const NANOSECOND: f64 = 1e-9;

#[derive(Debug, Default, Serialize)]
pub struct Counts {
    /// Summed over threads, and without the time in other nests that this one contains or calls.
    pub seconds: f64,
    pub calls: u64,
    pub copy_calls: u64,
    /// How many calls each check sent to the original.
    pub failed_checks: BTreeMap<String, u64>,
}

/// What one executable or shared library saw of its process. The times are in seconds.
#[derive(Debug, Default)]
pub struct Process {
    pub id: u64,
    pub start: f64,
    pub end: f64,
    pub cpu: f64,
}

pub struct TimedNest {
    /// The verdict and remark of the copy that held the most time.
    pub verdict: Verdict,
    pub remark: Remark,
    pub counts: Counts,
    pub share: f64,
}

pub struct Profile {
    /// By time, longest first.
    pub nests: Vec<TimedNest>,
    /// What the shares are shares of.
    pub seconds: f64,
    /// The other copies of those nests.
    copies: Vec<Remark>,
}

impl Profile {
    /// Paths under `base` become relative.
    pub fn read(file: &Path, base: &Path) -> Result<Self> {
        let mut records = record::read(file)?;
        record::make_relative(&mut records.remarks, base);
        Ok(Self::new(records))
    }

    pub(super) fn new(records: Records) -> Self {
        let timed = records.remarks.into_iter().filter(|remark| remark.counts.calls > 0);
        let (mut nests, mut copies) = (Vec::new(), Vec::new());
        for mut group in nest::by_source(timed) {
            let counts = total(&group);
            let verdicts = group.iter().map(|copy| (Verdict::of(copy), copy.counts.seconds)).into_grouping_map().sum();
            let weight = |copy: &Remark| (verdicts[&Verdict::of(copy)], copy.counts.seconds);
            group.sort_by(|a, b| weight(b).partial_cmp(&weight(a)).expect("times are numbers"));
            let remark = group.remove(0);
            nests.push(TimedNest { verdict: Verdict::of(&remark), remark, counts, share: 0.0 });
            copies.extend(group);
        }
        nests.sort_by(|a, b| b.counts.seconds.total_cmp(&a.counts.seconds));
        // Threads that wait for a processor or a lock inside nests can outlast both clocks.
        let seconds = run_time(records.processes).max(nests.iter().map(|nest| nest.counts.seconds).sum());
        nests.iter_mut().filter(|_| seconds > 0.0).for_each(|nest| nest.share = nest.counts.seconds / seconds);
        Self { nests, seconds, copies }
    }

    pub fn print(&self, format: Format, top: usize) -> Result<()> {
        if self.nests.is_empty() {
            crate::shell::warning("the program ran no loop nest that was compiled with the option `profile`");
        }
        match format {
            Format::Human => table::print(self, top),
            Format::Json => json::print_profile(self),
        }
    }

    pub fn share(&self, verdict: Verdict) -> f64 {
        self.nests.iter().filter(|nest| nest.verdict == verdict).fold(0.0, |sum, nest| sum + nest.share)
    }

    /// The interchanged nests that were reached, each with the name of its switch.
    pub fn changed_nests(&self) -> Vec<(&str, &Remark)> {
        let changed = self.nests.iter().map(|nest| &nest.remark).chain(&self.copies);
        let changed = changed.filter(|remark| Verdict::of(remark) == Verdict::Interchanged);
        let named = changed.filter_map(|remark| Some((remark.id.as_deref()?, remark)));
        named.unique_by(|(id, _)| *id).sorted_by_key(|(_, remark)| &remark.location).collect()
    }
}

fn total(copies: &[Remark]) -> Counts {
    let mut total = Counts::default();
    for counts in copies.iter().map(|copy| &copy.counts) {
        total.seconds += counts.seconds;
        total.calls += counts.calls;
        total.copy_calls += counts.copy_calls;
        for (check, calls) in &counts.failed_checks {
            *total.failed_checks.entry(check.clone()).or_default() += calls;
        }
    }
    total
}

/// Each process counts once, with its elapsed time or, if its threads used more, its processor time.
fn run_time(mut processes: Vec<Process>) -> f64 {
    processes.sort_by(|a, b| a.id.cmp(&b.id).then(a.start.total_cmp(&b.start)));
    let merged = processes.into_iter().coalesce(|a, b| match a.id == b.id && b.start <= a.end {
        true => Ok(Process { end: a.end.max(b.end), cpu: a.cpu.max(b.cpu), ..a }),
        false => Err((a, b)),
    });
    merged.map(|process| process.cpu.max(process.end - process.start)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Location;

    #[test]
    fn the_libraries_of_a_process_count_once_and_a_reused_number_again() {
        let process = |id, start, end, cpu| Process { id, start, end, cpu };
        let all = vec![process(1, 0.0, 2.0, 1.0), process(1, 0.5, 2.0, 1.0), process(1, 9.0, 10.0, 4.0)];
        assert_eq!(run_time(all), 6.0);
    }

    #[test]
    fn a_nest_has_the_verdict_of_the_copies_that_held_its_time() {
        let copy = |passed, seconds| Remark {
            location: Some(Location { file: "a.rs".into(), line: 1, column: 1 }),
            passed,
            strided: true,
            counts: Counts { seconds, calls: 1, ..Counts::default() },
            ..Remark::default()
        };
        let remarks = vec![copy(true, 3.0), copy(false, 2.0), copy(false, 2.0)];
        let profile = Profile::new(Records { remarks, processes: vec![Process { end: 14.0, ..Process::default() }] });
        let [nest] = &profile.nests[..] else { panic!("not one nest") };
        assert_eq!((nest.verdict, nest.counts.calls, nest.share), (Verdict::Blocked, 3, 0.5));
    }
}
