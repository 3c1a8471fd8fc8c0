//! Finds the nest behind a difference.
//!
//! In the build that `profile` uses, a variable says which nests may take their copy. So the search costs one build,
//! however many nests and crates there are.

use super::{builds::Builds, expected::Expected, runner::Runner};
use crate::{
    cargo_args::CargoArgs,
    profile,
    report::{Location, Profile},
    shell::Shell,
};
use anyhow::{Context, Result};
use serde::Serialize;
use std::fmt::{self, Display};

/// The variable that lists the nests whose copies may run.
const COPIES: &str = "LOOP_INTERCHANGE_COPIES";

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Cause {
    Nest {
        location: Option<Location>,
        function: String,
        message: String,
    },
    /// The difference is there with every nest in its written order.
    NoNest,
    /// The build for the search does not show it, or not in every run.
    NotReproduced,
    /// The executable that was given wrote no profile, so it cannot be searched.
    NoSwitches,
}

pub fn cause(
    arguments: &CargoArgs,
    builds: Builds,
    expected: &Expected,
    runner: &Runner,
    shell: &Shell,
) -> Result<Cause> {
    let is_given = !builds.is_from_cargo;
    let (program, base) = builds.with_switches(arguments, shell)?;
    let folder = tempfile::tempdir().context("cannot create a temporary folder")?;
    let file = folder.path().join("profile.yaml");
    let run_with = |ids: &[&str]| {
        let mut command = program.command();
        command.env(profile::FILE, &file).env(COPIES, ids.join(","));
        runner.run(command)
    };

    // Up to the first wrong result every run is like this one, so the nest is among those that it reaches.
    let written = run_with(&[])?;
    if is_given && !file.exists() {
        return Ok(Cause::NoSwitches);
    }
    let profile = file.exists().then(|| Profile::read(&file, &base)).transpose()?;
    let nests = profile.as_ref().map(Profile::changed_nests).unwrap_or_default();
    let ids: Vec<_> = nests.iter().map(|(id, _)| *id).collect();

    let steps = ids.len().next_power_of_two().ilog2() as usize;
    let progress = shell.progress("Bisecting", steps + 3);
    let differs = |count: usize| -> Result<bool> {
        let run = run_with(&ids[..count])?;
        progress.inc(1);
        Ok(expected.between(&written, &run).is_some())
    };
    if !differs(ids.len())? {
        return Ok(if expected.difference(&written).is_some() { Cause::NoNest } else { Cause::NotReproduced });
    }
    let (mut good, mut bad) = (0, ids.len());
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        if differs(middle)? { bad = middle } else { good = middle }
    }
    // A difference that comes and goes would lead to any nest.
    if differs(good)? || !differs(bad)? || good == bad {
        return Ok(Cause::NotReproduced);
    }
    let remark = nests[good].1;
    Ok(Cause::Nest {
        location: remark.location.clone(),
        function: remark.function.clone(),
        message: remark.message.clone(),
    })
}

impl Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const TIME: &str = "if the line holds a time or a path, leave it out with `--ignore TEXT`";
        match self {
            Self::Nest { location, function, message } => {
                let place = location.as_ref().map(|at| format!(" at {}:{}", at.file.display(), at.line));
                writeln!(out, "the nest{} in `{function}`\n{message}", place.unwrap_or_default())?;
                writeln!(out, "help: {TIME}")?;
                write!(
                    out,
                    "help: otherwise look for undefined behaviour, such as `&mut` slices that overlap, or report a bug \
                     of the plugin; LOOP_INTERCHANGE=skip=FUNCTION leaves the nest alone"
                )
            }
            Self::NoNest => {
                writeln!(out, "no reordered nest: the difference stays when all run as written\nhelp: {TIME}")?;
                write!(out, "help: otherwise try LOOP_INTERCHANGE=no-widen, which leaves single loops alone")
            }
            Self::NoSwitches => write!(
                out,
                "unknown: the second executable has no switches on its nests\n\
                 help: {TIME}; otherwise build it with `-g` and LOOP_INTERCHANGE=profile, and compare again"
            ),
            Self::NotReproduced => write!(
                out,
                "unknown: the build with switches does not show the difference, or not in every run\n\
                 help: {TIME}; otherwise narrow it down with LOOP_INTERCHANGE=only=FUNCTION"
            ),
        }
    }
}
