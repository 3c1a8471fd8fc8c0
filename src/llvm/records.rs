//! Appends remarks to the file that `LOOP_INTERCHANGE_RECORDS` names, as LLVM's YAML records with absolute paths.
//!
//! With several codegen units, rustc optimises loops in a ThinLTO step whose remarks it neither prints nor saves.
//! `cargo interchange report` gets them this way, and `-Cremark` is honoured here too.

use super::{Location, Remark};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// The file is created even if no remark follows, which tells the command that a cache has not skipped the plugin.
static PATH: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let path = std::env::var_os("LOOP_INTERCHANGE_RECORDS").filter(|path| !path.is_empty())?;
    _ = File::options().create(true).append(true).open(&path);
    Some(path.into())
});

/// Whether the host is rustc and was asked to print this pass's remarks.
static RUSTC_PRINTS: LazyLock<bool> = LazyLock::new(|| {
    let arguments: Vec<_> = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let mut passes =
        arguments.iter().filter_map(|argument| argument.trim_start_matches("-C").trim().strip_prefix("remark="));
    passes.any(|passes| passes.split_whitespace().any(|pass| pass == "all" || pass == "loop-interchange"))
        && !arguments.iter().any(|argument| argument.contains("remark-dir="))
});

pub fn wanted() -> bool {
    PATH.is_some() || *RUSTC_PRINTS
}

/// Prints a remark that rustc was asked for and would drop, in its words.
pub fn print_for_rustc(remark: &Remark) {
    if *RUSTC_PRINTS {
        let place = |at: Location| format!("{}:{}:{}", at.file().1, at.line(), at.column());
        let place = remark.location.map_or("<unknown file>:0:0".to_owned(), place);
        let kind = if remark.passed { "success" } else { "missed" };
        eprintln!("note: {place} loop-interchange ({kind}): {}\n", remark.message);
    }
}

pub fn append(function: &str, remark: &Remark) {
    let Some(path) = &*PATH else { return };
    let record = unfinished(function, remark) + "...\n";
    // One write in append mode keeps the records of parallel threads apart.
    let written =
        File::options().create(true).append(true).open(path).and_then(|mut file| file.write_all(record.as_bytes()));
    if let Err(error) = written {
        eprintln!("warning: loop-interchange cannot write to {}: {error}", path.display());
    }
}

/// The record without the line that ends it, so that more arguments can follow.
pub fn unfinished(function: &str, remark: &Remark) -> String {
    let Remark { name, message, .. } = remark;
    let kind = if remark.passed { "Passed" } else { "Missed" };
    let mut record = format!("--- !{kind}\nPass: loop-interchange\nName: {name}\n{}", place("", remark.location));
    record += &format!("Function: {}\nArgs:\n  - String: {}\n", quoted(function), quoted(message));
    for (key, text, location) in &remark.extra {
        record += &format!("  - {key}: {}\n{}", quoted(text), place("    ", *location));
    }
    record
}

fn place(indent: &str, location: Option<Location>) -> String {
    let Some(location) = location else { return String::new() };
    let (folder, name) = location.file();
    let file = quoted(&Path::new(&folder).join(name).to_string_lossy());
    format!("{indent}DebugLoc: {{ File: {file}, Line: {}, Column: {} }}\n", location.line(), location.column())
}

/// A scalar in double quotes, the one style of YAML that holds any text on one line and in any context.
fn quoted(text: &str) -> String {
    // The library chooses the style, and only this one can hold a NUL.
    let scalar = serde_norway::to_string(&format!("\0{text}")).expect("YAML holds any string");
    scalar.trim_end_matches('\n').replacen(r"\0", "", 1)
}

#[cfg(test)]
mod tests {
    use super::quoted;
    use std::collections::BTreeMap;

    #[test]
    fn any_text_is_read_back_from_one_line() {
        let every_character: String = ('\0'..='\u{ffff}').chain(['\u{10ffff}']).collect();
        for text in [&every_character, "", "1", "a: {b}, 'c' # d\n\n", r"\0", &"long words ".repeat(50)] {
            let line = format!("{{ File: {} }}", quoted(text));
            assert!(line.starts_with("{ File: \"") && !line.contains('\n'));
            assert_eq!(serde_norway::from_str::<BTreeMap<String, String>>(&line).unwrap()["File"], text);
        }
    }
}
