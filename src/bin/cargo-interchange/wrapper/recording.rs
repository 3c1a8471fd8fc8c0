//! Keeps the remarks of each compilation, for this `report` and for later ones that compile nothing.
//!
//! They are filed under the contents of the compiler's output. That is the one thing that the wrapper and Cargo's
//! messages have in common, wherever Cargo copies the file, and it cannot lead to the remarks of an older build.

use super::invocation::{Invocation, value_at};
use crate::plugin::digest;
use anyhow::{Context, Result};
use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::NamedTempFile;

const FOLDER: &str = "remarks";
/// The variable that names the file to which the plugin appends its remarks.
const RECORDS: &str = "LOOP_INTERCHANGE_RECORDS";

/// What rustc uses for an incremental build.
const INCREMENTAL_UNITS: u32 = 256;

/// The file with the remarks of the compilation that wrote `output`. There is none if the plugin was not loaded.
pub fn records_of(build_dir: &Path, output: &Path) -> Result<PathBuf> {
    records_in(&build_dir.join(FOLDER), output)
}

fn records_in(store: &Path, output: &Path) -> Result<PathBuf> {
    let bytes = fs::read(output).with_context(|| format!("cannot read {}", output.display()))?;
    Ok(store.join(digest(&bytes)).with_extension("yaml"))
}

pub struct Recording {
    store: PathBuf,
    scratch: NamedTempFile,
}

impl Recording {
    pub fn start(build_dir: &Path) -> Result<Self> {
        let store = build_dir.join(FOLDER);
        let scratch = fs::create_dir_all(&store).and_then(|()| NamedTempFile::new_in(&store));
        Ok(Self { scratch: scratch.with_context(|| format!("cannot write to {}", store.display()))?, store })
    }

    /// Makes the plugin write the records itself, since rustc drops the remarks of its ThinLTO step.
    pub fn attach(&self, rustc: &mut Command) {
        // The name is new each time, so sccache, which would not bring the records back, cannot skip the work.
        rustc.env(RECORDS, self.scratch.path()).arg(super::cache_key(self.scratch.path().as_os_str()));
    }

    /// Files the records under each output.
    pub fn finish(self, outputs: &[PathBuf]) -> Result<()> {
        for output in outputs {
            let path = records_in(&self.store, output)?;
            fs::copy(&self.scratch, &path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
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
    if matches!(unit.codegen("debuginfo"), None | Some("0" | "none" | "line-directives-only")) {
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
