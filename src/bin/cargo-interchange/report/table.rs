//! A profile as a table.

use super::{
    nest::Verdict,
    record::{Location, Remark},
    timing::{Counts, NANOSECOND, Profile, TimedNest},
};
use crate::shell::{counted, seconds};
use anyhow::Result;
use clap_cargo::style::{HEADER, LITERAL, WARN};
use itertools::Itertools;
use std::{
    io::Write,
    path::{Path, PathBuf},
};

/// Reading the clock twice takes some tens of nanoseconds, which distorts calls shorter than this.
const SHORT_CALL: f64 = 200.0 * NANOSECOND;

pub fn print(profile: &Profile, top: usize) -> Result<()> {
    let mut out = anstream::stdout().lock();
    let (shown, rest) = profile.nests.split_at(top.min(profile.nests.len()));
    if !shown.is_empty() {
        writeln!(out, "{HEADER}{:>6} {:>9} {:>9}  Nest{HEADER:#}", "Share", "Time", "Calls")?;
    }
    for nest in shown {
        let (share, time, calls) = (percent(nest.share), seconds(nest.counts.seconds), nest.counts.calls);
        writeln!(out, "{share:>6} {time:>9} {calls:>9}  {LITERAL}{}{LITERAL:#}", place(&nest.remark))?;
        for line in details(nest) {
            writeln!(out, "{:8}{line}", "")?;
        }
    }
    if !rest.is_empty() {
        let share = percent(rest.iter().map(|nest| nest.share).sum());
        writeln!(out, "{share:>6} in {}; `--top N` lists more", counted(rest.len(), "other nest"))?;
    }
    let shares = Verdict::ALL.map(|verdict| profile.share(verdict));
    let in_vain: f64 = profile.nests.iter().filter(|nest| is_in_vain(nest)).map(|nest| nest.share).sum();
    let listed =
        Verdict::ALL.iter().zip(shares).filter(|(verdict, share)| **verdict != Verdict::Widened || *share > 0.0);
    let parts = listed.map(|(verdict, share)| match verdict {
        Verdict::Interchanged if in_vain > 0.0 => {
            format!("{} {verdict} ({} in vain)", percent(share), percent(in_vain))
        }
        _ => format!("{} {verdict}", percent(share)),
    });
    let (parts, outside) = (parts.format(", "), percent((1.0 - shares.iter().sum::<f64>()).max(0.0)));
    Ok(writeln!(
        out,
        "{HEADER}{:>12}{HEADER:#} {}: {parts}, {outside} in no nest",
        "Summary",
        seconds(profile.seconds)
    )?)
}

fn is_in_vain(nest: &TimedNest) -> bool {
    nest.verdict == Verdict::Interchanged && nest.counts.copy_calls == 0
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn place(remark: &Remark) -> String {
    match &remark.location {
        Some(at) => format!("{}:{}", shortened(&at.file).display(), at.line),
        None => format!("in `{}`; compile with `-g` to see the line", remark.function),
    }
}

/// A downloaded package goes by its name and version, and the standard library by its folder.
fn shortened(file: &Path) -> PathBuf {
    let parts: Vec<_> = file.iter().collect();
    let behind = |marks: [&str; 2], more| Some(parts.windows(2).position(|pair| pair == marks)? + more);
    let start = behind(["registry", "src"], 3).or(behind(["git", "checkouts"], 2)).or(behind(["/", "rustc"], 3));
    parts.iter().skip(start.unwrap_or(0)).collect()
}

fn details(nest: &TimedNest) -> Vec<String> {
    let (remark, counts, verdict) = (&nest.remark, &nest.counts, nest.verdict);
    let cause = without_verdict(&remark.message);
    let mut lines = vec![match verdict {
        _ if remark.passed && counts.copy_calls == 0 => format!("{WARN}{verdict}, in vain{WARN:#}: {}", ways(counts)),
        _ if remark.passed => format!("{HEADER}{verdict}{HEADER:#}: {}", ways(counts)),
        Verdict::Blocked | Verdict::NotAnalysed => format!("{WARN}{verdict}{WARN:#} [{}]: {cause}", remark.name),
        _ => format!("{verdict}: {cause}"),
    }];
    if !remark.passed && counts.copy_calls > 0 {
        lines.push(format!("note: it has a copy in other callers; {}", ways(counts)));
    }
    if let Some(sizes) = remark.sizes.as_ref().filter(|_| counts.failed_checks.contains_key("size")) {
        let note = [super::human::sizes_note(sizes)].into_iter().chain(loop_lines(remark)).join("; ");
        lines.push(format!("note: {note}"));
    } else if remark.loops.len() > 2 && remark.passed {
        // The outermost loop may only count time steps around the hot nests.
        lines.extend(loop_lines(remark).map(|lines| format!("note: {lines}")));
    }
    for part in &remark.parts {
        let at = part.location.as_ref().map(|at| format!(" at line {}", at.line)).unwrap_or_default();
        lines.push(format!("note: this includes the loop{at}, which stays: {}", without_verdict(&part.what)));
    }
    if counts.failed_checks.contains_key("trip counts") {
        lines.push("note: `trip counts` also fails where a flag picks a branch or a layout that has no copy".into());
    }
    lines.extend(remark.help.iter().map(|help| format!("help: {help}")));
    if counts.seconds < SHORT_CALL * counts.calls as f64 && nest.share >= 0.01 {
        lines.push("note: its calls are so short that much of this time is the timer's own".to_owned());
    }
    lines
}

fn without_verdict(message: &str) -> &str {
    message.trim_start_matches("not interchanged: ")
}

/// Where the numbered loops are, unless that does not tell them apart.
fn loop_lines(remark: &Remark) -> Option<String> {
    let place = |at: &Location| match at.file.file_name() {
        Some(name) if remark.location.as_ref().is_some_and(|nest| nest.file != at.file) => {
            format!("{}:{}", name.display(), at.line)
        }
        _ => at.line.to_string(),
    };
    let lines: Option<Vec<_>> = remark.loops.iter().map(|mark| mark.location.as_ref().map(place)).collect();
    let lines = lines.filter(|lines| !lines.iter().all_equal());
    lines.map(|lines| format!("the loops are at lines {}", lines.join(", ")))
}

/// Which way the calls went.
fn ways(counts: &Counts) -> String {
    let calls = counted(counts.calls as usize, "call");
    let mut parts = vec![format!("the copy ran in {} of {calls}", counts.copy_calls)];
    let failed = counts.failed_checks.iter().sorted_by_key(|(_, calls)| std::cmp::Reverse(**calls));
    parts.extend(failed.map(|(check, calls)| format!("the {check} check sent {calls} to the original")));
    let others = counts.calls.saturating_sub(counts.copy_calls + counts.failed_checks.values().sum::<u64>());
    parts.extend((others > 0).then(|| format!("{others} ran where the nest has no copy")));
    parts.join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_downloaded_sources_lose_their_folders() {
        let short = |file: &str| shortened(Path::new(file)).to_string_lossy().into_owned();
        assert_eq!(short("/home/a/.cargo/registry/src/index-12ab/image-0.25.1/src/b.rs"), "image-0.25.1/src/b.rs");
        assert_eq!(short("/rustc/12ab/library/core/src/b.rs"), "library/core/src/b.rs");
        assert_eq!(short("/home/a/src/b.rs"), "/home/a/src/b.rs");
    }
}
