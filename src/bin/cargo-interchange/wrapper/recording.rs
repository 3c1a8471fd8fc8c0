//! Keeps the remarks of each compilation, for this `report` and for later ones that compile nothing.
//!
//! They are filed under the contents of the compiler's output. That is the one thing that the wrapper and Cargo's
//! messages have in common, wherever Cargo copies the file, and it cannot lead to the remarks of an older build.

use super::invocation::{Invocation, value_at};
use crate::plugin::digest;
use anyhow::{Context, Result};
use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};
use tempfile::TempDir;

const FOLDER: &str = "remarks";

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
    /// Has a new name each time, so that sccache, which would not bring the remarks back, cannot skip the work.
    scratch: TempDir,
}

impl Recording {
    pub fn start(build_dir: &Path) -> Result<Self> {
        let store = build_dir.join(FOLDER);
        let scratch = fs::create_dir_all(&store).and_then(|()| TempDir::new_in(&store));
        Ok(Self { scratch: scratch.with_context(|| format!("cannot write to {}", store.display()))?, store })
    }

    /// The unit's command line, changed so that every nest gets a remark at a real path. The code stays the same.
    pub fn arguments(&self, unit: &Invocation) -> Result<Vec<OsString>> {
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
        words.push("-Cremark=loop-interchange".into());
        words.push(format!("-Zremark-dir={}", self.scratch.path().display()).into());
        words.extend(absolute_paths()?);
        Ok(words)
    }

    /// Joins the records of all codegen units and files them under each output.
    pub fn finish(self, outputs: &[PathBuf]) -> Result<()> {
        let mut parts = fs::read_dir(&self.scratch)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        parts.sort();
        let records = parts.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?.concat();
        for output in outputs {
            let path = records_in(&self.store, output)?;
            fs::write(&path, &records).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

/// rustc names a file relative to its own folder where it can, so under LTO the `src/lib.rs` of a dependency would
/// pass for the workspace's. Renaming the folder, but nothing in it, leaves absolute paths absolute.
fn absolute_paths() -> Result<Vec<OsString>> {
    let remap = |from: &Path, to: &Path| format!("--remap-path-prefix={}={}", from.display(), to.display()).into();
    let folder = env::current_dir()?;
    let mut flags = vec![remap(&folder, Path::new("/loop-interchange/folder"))];
    for entry in fs::read_dir(&folder)? {
        let path = entry?.path();
        // rustc splits the value at its last `=`.
        if path.to_string_lossy().contains('=') {
            return Ok(Vec::new());
        }
        flags.push(remap(&path, &path));
    }
    Ok(flags)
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
