//! Gets the remarks from the YAML files that clang, flang, opt and lld write.

use super::record::{self, Records, Remark};
use crate::shell;
use anyhow::{Context, Result, ensure};
use std::{
    env, fs,
    path::{self, Path, PathBuf},
};

pub fn records(paths: &[PathBuf]) -> Result<Records> {
    let here = env::current_dir()?;
    let mut all = Records::default();
    for path in paths {
        ensure!(
            path.exists() || !path.to_string_lossy().contains("profile"),
            "cannot read {}: there is no such file\n\
             help: a program writes its profile if it was optimised with the plugin and LOOP_INTERCHANGE=profile, \
             and ends by `exit` or by returning from `main`",
            path.display()
        );
        let files = if path.is_dir() { records_under(path)? } else { vec![path.clone()] };
        ensure!(
            !files.is_empty(),
            "there is no `*.opt.yaml` in {}\nhelp: compile with `-fsave-optimization-record`",
            path.display()
        );
        for file in files {
            let Records { mut remarks, processes } = record::read(&file)?;
            for location in remarks.iter_mut().flat_map(Remark::locations_mut) {
                if let Some(source) = find_source(&location.file, &file) {
                    location.file = source.strip_prefix(&here).unwrap_or(&source).to_owned();
                }
            }
            all.remarks.extend(remarks);
            all.processes.extend(processes);
        }
    }
    if all.remarks.is_empty() && all.processes.is_empty() {
        shell::warning("the records hold no remark of loop-interchange; was the plugin loaded, with `-O2` or `-O3`?");
    }
    Ok(all)
}

/// The path is relative to where the compiler ran, which is usually at or above its records, or else here.
fn find_source(source: &Path, records: &Path) -> Option<PathBuf> {
    let records = path::absolute(records).ok()?;
    let folders = records.ancestors().skip(1).chain([Path::new(".")]);
    folders.map(|folder| folder.join(source)).find(|path| path.is_file())?.canonicalize().ok()
}

fn records_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type()?.is_dir() {
            found.extend(records_under(&entry.path())?);
        } else if name.contains(".opt.") && name.ends_with(".yaml") {
            found.push(entry.path());
        }
    }
    found.sort();
    Ok(found)
}
