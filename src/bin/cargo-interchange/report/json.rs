//! The report as one JSON object on each line, told apart by `reason` like Cargo's messages.

use super::{
    nest::{Findings, Verdict},
    record::Remark,
};
use anyhow::Result;
use serde::Serialize;
use std::{
    io::{self, Write},
    path::Path,
};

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
        interchanged: usize,
        blocked: usize,
        fine: usize,
    },
}

pub fn print(findings: &Findings, base: &Path) -> Result<()> {
    let nests = findings.notable().map(|nest| Line::Nest {
        verdict: nest.verdict,
        remark: &nest.remark,
        blocked_copy: nest.blocked_copy.as_ref(),
        rendered: anstream::adapter::strip_str(&super::human::render(nest, base)).to_string(),
    });
    let summary = Line::Summary {
        interchanged: findings.count(Verdict::Interchanged),
        blocked: findings.count(Verdict::Blocked),
        fine: findings.count(Verdict::Fine),
    };
    for line in nests.chain([summary]) {
        writeln!(io::stdout(), "{}", serde_json::to_string(&line)?)?;
    }
    Ok(())
}
