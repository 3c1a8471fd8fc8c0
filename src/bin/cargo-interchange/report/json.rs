//! The report as one JSON object on each line, told apart by `reason` like Cargo's messages.

use super::{
    Report,
    nest::{Findings, Verdict},
    record::Remark,
    timing::{Counts, Profile},
};
use anyhow::Result;
use serde::Serialize;
use std::io::{self, Write};

#[derive(Serialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum Line<'a> {
    Nest {
        verdict: Verdict,
        #[serde(flatten)]
        remark: &'a Remark,
        blocked_copy: Option<&'a Remark>,
        rendered: String,
    },
    Summary {
        #[serde(flatten)]
        counts: Tally<usize>,
        dependencies: Tally<usize>,
    },
    TimedNest {
        verdict: Verdict,
        share: f64,
        #[serde(flatten)]
        counts: &'a Counts,
        #[serde(flatten)]
        remark: &'a Remark,
    },
    ProfileSummary {
        seconds: f64,
        shares: Tally<f64>,
    },
}

/// A number for each verdict.
#[derive(Serialize)]
struct Tally<T> {
    interchanged: T,
    blocked: T,
    fine: T,
    not_analysed: T,
    widened: T,
}

impl<T> Tally<T> {
    fn new(number: impl Fn(Verdict) -> T) -> Self {
        let [interchanged, blocked, not_analysed, widened, fine] = Verdict::ALL.map(number);
        Self { interchanged, blocked, fine, not_analysed, widened }
    }
}

pub fn print(report: &Report) -> Result<()> {
    let nests = report.findings.up_to(report.last).map(|nest| Line::Nest {
        verdict: nest.verdict,
        remark: &nest.remark,
        blocked_copy: nest.blocked_copy.as_ref(),
        rendered: anstream::adapter::strip_str(&super::human::render(nest, &report.base)).to_string(),
    });
    let tally = |findings: &Findings| Tally::new(|verdict| findings.count(verdict));
    write(nests.chain([Line::Summary { counts: tally(&report.findings), dependencies: tally(&report.dependencies) }]))
}

pub fn print_profile(profile: &Profile) -> Result<()> {
    let nests = profile.nests.iter().map(|nest| Line::TimedNest {
        verdict: nest.verdict,
        share: nest.share,
        counts: &nest.counts,
        remark: &nest.remark,
    });
    let shares = Tally::new(|verdict| profile.share(verdict));
    write(nests.chain([Line::ProfileSummary { seconds: profile.seconds, shares }]))
}

fn write<'a>(lines: impl Iterator<Item = Line<'a>>) -> Result<()> {
    for line in lines {
        writeln!(io::stdout(), "{}", serde_json::to_string(&line)?)?;
    }
    Ok(())
}
