//! Keeps the remarks of each compilation, so that `report` need not compile a crate that any mode has compiled.
//!
//! They are filed under the contents of the compiler's output. That is the one thing that the wrapper and Cargo's
//! messages have in common, wherever Cargo copies the file, and it cannot lead to the remarks of an older build.

use super::{
    Mode,
    invocation::{Invocation, value_at},
};
use crate::plugin::digest;
use anyhow::{Context, Result};
use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::TempDir;

pub const FOLDER: &str = "remarks";
/// The variable that names the file to which the plugin appends its remarks.
const RECORDS: &str = "LOOP_INTERCHANGE_RECORDS";

/// What rustc uses for an incremental build.
const INCREMENTAL_UNITS: u32 = 256;

/// The files with the remarks of one crate. One that would be empty may be missing.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Records {
    /// About the code that was built.
    pub built: PathBuf,
    /// About a library's functions on their own; see [`standalone_arguments`].
    pub standalone: PathBuf,
}

impl Records {
    /// Those of the compilation that wrote `output`.
    pub fn of(build_dir: &Path, output: &Path) -> Result<Self> {
        let bytes = fs::read(output).with_context(|| format!("cannot read {}", output.display()))?;
        Ok(Self::named(&build_dir.join(FOLDER).join(digest(&bytes))))
    }

    pub fn files(&self) -> [&Path; 2] {
        [&self.built, &self.standalone]
    }

    fn named(stem: &Path) -> Self {
        Self { built: stem.with_extension("yaml"), standalone: stem.with_extension("standalone.yaml") }
    }
}

pub struct Recording {
    pub records: Records,
    pub scratch: TempDir,
}

impl Recording {
    pub fn start(build_dir: &Path) -> Result<Self> {
        let store = build_dir.join(FOLDER);
        let scratch = fs::create_dir_all(&store).and_then(|()| TempDir::new_in(&store));
        let scratch = scratch.with_context(|| format!("cannot write to {}", store.display()))?;
        Ok(Self { records: Records::named(&scratch.path().join("records")), scratch })
    }

    /// Whether the plugin has run and seen a function.
    pub fn has_started(&self) -> bool {
        self.records.built.exists()
    }

    /// Files the records under each output, in place of those of the unit's last compilation.
    pub fn finish(self, build_dir: &Path, unit: &Invocation, outputs: &[PathBuf]) -> Result<()> {
        let store = build_dir.join(FOLDER);
        let list = store.join(digest(unit.dep_info().strip_prefix(build_dir)?.as_os_str().as_encoded_bytes()));
        for name in fs::read_to_string(&list).unwrap_or_default().lines() {
            _ = fs::remove_file(store.join(name));
        }
        let mut names = String::new();
        for output in outputs {
            let filed = Records::of(build_dir, output)?;
            for (from, to) in self.records.files().into_iter().zip(filed.files()).filter(|(from, _)| from.exists()) {
                fs::copy(from, to)?;
                names += &format!("{}\n", to.strip_prefix(&store)?.display());
            }
        }
        Ok(fs::write(list, names)?)
    }
}

/// Only `report` overrides a file that the user has named for the records.
pub fn is_wanted(mode: Mode, unit: &Invocation) -> bool {
    let is_taken = env::var_os(RECORDS).is_some_and(|file| !file.is_empty());
    match mode {
        Mode::Build => !is_taken && leaves_no_trace(unit),
        Mode::Report => true,
        Mode::OwnProfile | Mode::Profile | Mode::FullProfile => !is_taken,
    }
}

/// Whether [`arguments`] adds nothing but line tables that the linker strips again, as in Cargo's release profile.
pub fn leaves_no_trace(unit: &Invocation) -> bool {
    let is_stripped = matches!(unit.codegen("strip"), Some("debuginfo" | "symbols"));
    (has_line_tables(unit) || is_stripped) && !unit.has("--remap-path-prefix") && unit.codegen("incremental").is_none()
}

fn has_line_tables(unit: &Invocation) -> bool {
    !matches!(unit.codegen("debuginfo"), None | Some("0" | "none" | "line-directives-only"))
}

/// Makes the plugin write its remarks to `file`, since rustc drops those of its ThinLTO step.
pub fn record_to(file: &Path, mode: Mode, rustc: &mut Command) {
    rustc.env(RECORDS, file);
    if mode == Mode::Report {
        // The name is new each time, so sccache, which would not bring the records back, cannot skip the work.
        rustc.arg(super::cache_key(file.as_os_str()));
    }
}

/// A command line that compiles a library once more, into `scratch`, only for its remarks.
///
/// rustc leaves a library's small functions to the crates that call them, so one that has no caller yet would be
/// missing from the report. Turning that off in the real compilation would change what gets inlined.
pub fn standalone_arguments(unit: &Invocation, scratch: &Path) -> Vec<OsString> {
    let mut words = without(&arguments(unit), "--out-dir", "");
    words.extend(["--out-dir".into(), scratch.into(), "-Zcross-crate-inline-threshold=never".into()]);
    // Under LTO, a library's loops would be left to the linker.
    without(&words, "-C", "linker-plugin-lto")
}

/// The unit's command line, changed so that every nest gets a remark at a real path. The code stays the same.
pub fn arguments(unit: &Invocation) -> Vec<OsString> {
    let mut words = without(&unit.words, "--remap-path-prefix", "");
    // Code that an incremental build reuses is not optimised again, and so has no remarks.
    if unit.codegen("incremental").is_some() {
        words = without(&words, "-C", "incremental=");
        if unit.codegen("codegen-units").is_none() {
            words.push(format!("-Ccodegen-units={INCREMENTAL_UNITS}").into());
        }
    }
    if !has_line_tables(unit) {
        words.push("-Cdebuginfo=line-tables-only".into());
    }
    words
}

/// `words` without each `flag` whose value starts with `prefix`.
fn without(words: &[OsString], flag: &str, prefix: &str) -> Vec<OsString> {
    let unwanted = |index| value_at(words, index, flag).is_some_and(|value| value.starts_with(prefix));
    let is_its_value = |index: usize| index > 0 && words[index - 1] == flag && unwanted(index - 1);
    (0..words.len())
        .filter(|index| !unwanted(*index) && !is_its_value(*index))
        .map(|index| words[index].clone())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_is_removed_with_its_value() {
        let words: Vec<OsString> = ["-C", "incremental=a", "-C", "lto", "-Cincremental=b"].map(OsString::from).into();
        assert_eq!(without(&words, "-C", "incremental="), ["-C", "lto"]);
    }
}
