//! What happens when Cargo runs this executable in place of rustc.
//!
//! Only an optimised compilation that Cargo itself asked for gets the plugin. Everything else, including the probes
//! with which build scripts look for nightly features, reaches rustc untouched.

mod compile;
mod dep_info;
mod invocation;
mod recording;
mod reuse;
mod settings;
mod sizes;
mod target_features;

pub use recording::Records;
pub use settings::{MISSED, Mode, Settings, timing_variable};
pub use sizes::dependencies;

use crate::plugin;
use anyhow::{Context, Result};
use compile::Outcome;
use invocation::Invocation;
use recording::Recording;
use std::{
    env,
    ffi::{OsStr, OsString},
    fs::File,
    io::Write,
    os::unix::process::CommandExt,
    path::Path,
    process::{Command, ExitCode},
};

const BOOTSTRAP: &str = "RUSTC_BOOTSTRAP";
/// The folders in which the wrapper keeps notes on the crates of a build folder.
pub const NOTES: [&str; 3] = [recording::FOLDER, sizes::FOLDER, target_features::MACROS];

/// `words` are the compiler, perhaps behind a workspace wrapper, and its arguments.
pub fn run(settings: &Settings, words: &[OsString]) -> Result<ExitCode> {
    if let Some(unit) = Invocation::of_cargo(words) {
        if !unit.is_built_in(&settings.build_dir) {
            note_missed(settings, &unit);
        } else if !unit.is_optimised() {
            if unit.is_asked_for() {
                unit.warn(
                    "this profile is not optimised, so no loop nest is interchanged",
                    "pass `--release`, or set `opt-level` in the profile",
                );
            }
        } else {
            if let Some((message, help)) = unit.bypass() {
                unit.warn(message, help);
            }
            match with_plugin(settings, words, &unit)? {
                Ok(code) => return Ok(code),
                Err(reason) => unit.warn(
                    &format!("`{}` {reason}, so it is compiled without the plugin", unit.crate_name),
                    "stable rustc loads a plugin only under RUSTC_BOOTSTRAP, and the crate would take it for a nightly one",
                ),
            }
        }
    }
    let mut untouched = command(settings, words);
    Err(untouched.exec()).with_context(|| cannot_run(&untouched))
}

/// Lets `exec` know of a build that its command has sent elsewhere.
fn note_missed(settings: &Settings, unit: &Invocation) {
    let is_elsewhere = unit.is_optimised() && !unit.dep_info().starts_with(&settings.build_dir);
    if let Some(file) = env::var_os(MISSED).filter(|_| is_elsewhere) {
        // The file is gone if the build outlives `exec`.
        _ = File::options().append(true).open(file).and_then(|mut file| writeln!(file, "{}", unit.crate_name));
    }
}

/// Gives up, with the reason, if the crate would notice how the plugin is let in.
fn with_plugin(settings: &Settings, words: &[OsString], unit: &Invocation) -> Result<Result<ExitCode, String>> {
    let unlocked = !may_use_nightly(env::var(BOOTSTRAP).ok().as_deref(), settings.nightly, &unit.crate_name);
    let loaded = |words: &[OsString], records: Option<&Path>| -> Result<Command> {
        let mut rustc = command(settings, words);
        plugin::load_into(&mut rustc, &settings.plugin)?;
        let mut options = env::var_os(plugin::OPTIONS);
        if settings.mode.times(unit) {
            let options = options.get_or_insert_default();
            options.push(";profile");
            rustc.env(plugin::OPTIONS, options);
            // The line tables tell `profile` which dependency a sample is in.
            rustc.arg("-Cstrip=none");
        }
        rustc.args(options.as_deref().map(cache_key));
        if let Some(file) = records {
            recording::record_to(file, settings.mode, &mut rustc);
        }
        if unlocked {
            // The crate's name lets this rustc take `-Z` flags, and no other that a macro may start.
            // The empty list then forbids every `#![feature]`.
            rustc.env(BOOTSTRAP, &unit.crate_name).arg("-Zallow-features=");
        }
        Ok(rustc)
    };

    let recording =
        recording::is_wanted(settings.mode, unit).then(|| Recording::start(&settings.build_dir)).transpose()?;
    let mut rustc = match &recording {
        Some(recording) => loaded(&recording::arguments(unit), Some(&recording.records.built))?,
        None if settings.mode != Mode::Build => loaded(&recording::arguments(unit), None)?,
        None => loaded(words, None)?,
    };
    let notices = || if unlocked { way_to_notice(settings, words, unit) } else { None };
    let outputs = match compile::run(&mut rustc, notices).with_context(|| cannot_run(&rustc))? {
        Outcome::Abandoned(reason) => return Ok(Err(reason)),
        Outcome::Finished { status, .. } if !status.success() => return Ok(Ok(crate::exit_code(status))),
        Outcome::Finished { outputs, .. } => outputs,
    };

    let mut has_remarks = false;
    if let Some(recording) = recording {
        if settings.mode == Mode::Report && unit.is_own_library() {
            let words = recording::standalone_arguments(unit, recording.scratch.path());
            // Cargo has heard this crate's messages, and a failure costs only the extra remarks.
            loaded(&words, Some(&recording.records.standalone))?.output()?;
        }
        // Without a cache in between, the plugin has run even if it saw no function.
        has_remarks = recording.has_started() || settings.inner_wrapper.is_none();
        recording.finish(&settings.build_dir, unit, &outputs).context("cannot keep the remarks")?;
    }
    let timing = timing_variable(&unit.crate_name);
    let mut variables = vec![plugin::OPTIONS, settings::PLUGIN];
    variables.extend(reuse::unserved(settings.mode, unit, has_remarks).into_iter().map(|mode| mode.variable()));
    if !unit.is_local() {
        variables.extend((!settings.mode.times(unit)).then_some(&*timing));
        sizes::note(&settings.build_dir, &unit.crate_name, &outputs).context("cannot note the crate's size")?;
    }
    dep_info::depend_on(&unit.dep_info(), &variables)?;
    Ok(Ok(ExitCode::SUCCESS))
}

fn way_to_notice(settings: &Settings, words: &[OsString], unit: &Invocation) -> Option<String> {
    match target_features::tested(unit, words, &settings.build_dir) {
        Some(feature) => Some(format!("may test for the unstable target feature `{feature}`")),
        None => dep_info::mentions(&unit.dep_info(), BOOTSTRAP).then(|| format!("reads {BOOTSTRAP}")),
    }
}

/// sccache and incremental compilation both take this argument into their keys.
fn cache_key(value: &OsStr) -> String {
    format!("-Cllvm-args={}", plugin::cache_key(value))
}

fn command(settings: &Settings, words: &[OsString]) -> Command {
    let (program, arguments) = match &settings.inner_wrapper {
        Some(wrapper) => (wrapper.as_os_str(), words),
        None => (words[0].as_os_str(), &words[1..]),
    };
    let mut command = Command::new(program);
    command.args(arguments);
    command
}

fn cannot_run(command: &Command) -> String {
    format!("cannot run `{}`", command.get_program().display())
}

/// Whether the user's own set-up gives this crate nightly features, by rustc's rules.
fn may_use_nightly(bootstrap: Option<&str>, nightly: bool, crate_name: &str) -> bool {
    match bootstrap {
        Some("1") => true,
        Some("-1") => false,
        names => nightly || names.is_some_and(|names| names.split(',').any(|name| name == crate_name)),
    }
}

#[cfg(test)]
mod tests {
    use super::may_use_nightly;

    #[test]
    fn nightly_features_follow_the_users_own_set_up() {
        assert!(!may_use_nightly(None, false, "a"));
        assert!(!may_use_nightly(Some("b,c"), false, "a"));
        assert!(!may_use_nightly(Some("-1"), true, "a"));
        assert!(may_use_nightly(Some("b,a"), false, "a"));
        assert!(may_use_nightly(Some("1"), false, "a"));
        assert!(may_use_nightly(None, true, "a"));
    }
}
