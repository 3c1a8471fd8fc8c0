//! Appends remarks to the file that `LOOP_INTERCHANGE_RECORDS` names, as LLVM's YAML records with absolute paths.
//!
//! With several codegen units, rustc optimises loops in a ThinLTO step whose remarks it neither prints nor saves.
//! `cargo interchange report` gets them this way.

use super::{Location, Remark};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

static PATH: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os("LOOP_INTERCHANGE_RECORDS").filter(|path| !path.is_empty()).map(PathBuf::from));

pub fn wanted() -> bool {
    PATH.is_some()
}

pub fn append(function: &str, remark: &Remark) {
    let Some(path) = &*PATH else { return };
    let Remark { name, message, .. } = remark;
    let kind = if remark.passed { "Passed" } else { "Missed" };
    let mut record = format!("--- !{kind}\nPass: loop-interchange\nName: {name}\n{}", place("", remark.location));
    record += &format!("Function: {}\nArgs:\n  - String: {}\n", quoted(function), quoted(message));
    for (key, text, location) in &remark.extra {
        record += &format!("  - {key}: {}\n{}", quoted(text), place("    ", *location));
    }
    record += "...\n";
    // One write in append mode keeps the records of parallel threads apart.
    let written =
        File::options().create(true).append(true).open(path).and_then(|mut file| file.write_all(record.as_bytes()));
    if let Err(error) = written {
        eprintln!("warning: loop-interchange cannot write to {}: {error}", path.display());
    }
}

fn place(indent: &str, location: Option<Location>) -> String {
    let Some(location) = location else { return String::new() };
    let (folder, name) = location.file();
    let file = quoted(&Path::new(&folder).join(name).to_string_lossy());
    format!("{indent}DebugLoc: {{ File: {file}, Line: {}, Column: {} }}\n", location.line(), location.column())
}

/// A JSON string is also a YAML string.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
