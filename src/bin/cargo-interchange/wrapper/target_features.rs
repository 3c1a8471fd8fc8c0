//! Finds the crates that could compile other source under `RUSTC_BOOTSTRAP`.
//!
//! The variable makes `cfg(target_feature = "x87")` true, and likewise for every other unstable feature of the
//! target. No flag hides them again, so a crate that names one is compiled without the plugin.

use super::{BOOTSTRAP, dep_info, invocation::Invocation};
use std::{
    collections::BTreeSet,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

/// Holds an empty file `MACRO FEATURE` for each macro that may carry such a test into other crates.
pub const MACROS: &str = "target-feature-macros";

/// An unstable target feature that the crate may test for. `words` are the compiler and its arguments.
pub fn tested(unit: &Invocation, words: &[OsString], build_dir: &Path) -> Option<String> {
    let stable = enabled(&mut rustc(words));
    let unlocked = enabled(rustc(words).env(BOOTSTRAP, &unit.crate_name));
    let folder = build_dir.join(MACROS);
    let macros: Vec<_> = marked_macros(&folder).collect();

    let mut found = None;
    for text in sources(unit).iter().filter_map(|file| fs::read_to_string(file).ok()) {
        let named = unlocked.difference(&stable).find(|feature| names_feature(&text, feature));
        let by_macro = || macros.iter().find(|(name, _)| has_word(&text, name)).map(|(_, feature)| feature);
        let Some(feature) = named.or_else(by_macro) else { continue };
        for name in exported_macros(&text) {
            // A folder that cannot be written to fails the build anyway.
            _ = fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(format!("{name} {feature}")), ""));
        }
        found = Some(feature.clone());
    }
    found
}

fn rustc(words: &[OsString]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).arg("--print=cfg").stdin(Stdio::null());
    command
}

fn enabled(rustc: &mut Command) -> BTreeSet<String> {
    let printed = rustc.output().map(|output| output.stdout).unwrap_or_default();
    let feature = |line: &str| Some(line.strip_prefix("target_feature=")?.trim_matches('"').to_owned());
    String::from_utf8_lossy(&printed).lines().filter_map(feature).collect()
}

/// The crate's root counts even if rustc failed before it listed any file.
fn sources(unit: &Invocation) -> BTreeSet<PathBuf> {
    let roots = unit.words.iter().map(PathBuf::from).filter(|word| word.extension().is_some_and(|kind| kind == "rs"));
    roots.chain(dep_info::files(&unit.dep_info())).collect()
}

fn marked_macros(folder: &Path) -> impl Iterator<Item = (String, String)> {
    fs::read_dir(folder).into_iter().flatten().filter_map(|entry| {
        let file = entry.ok()?.file_name();
        file.to_str()?.split_once(' ').map(|(name, feature)| (name.to_owned(), feature.to_owned()))
    })
}

/// The name as a string anywhere, since a macro may put it into a `cfg`; but not as one of Cargo's features.
fn names_feature(text: &str, feature: &str) -> bool {
    text.match_indices(&format!("\"{feature}\"")).any(|(at, _)| {
        let key = text[..at].trim_end().strip_suffix('=').unwrap_or_default().trim_end();
        key.rsplit(|c| !is_name(c)).next() != Some("feature")
    })
}

fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(is_name) && !text[at + word.len()..].starts_with(is_name))
}

fn exported_macros(text: &str) -> impl Iterator<Item = &str> {
    text.split("macro_export").skip(1).filter_map(|rest| {
        let definition = rest.split_once("macro_rules")?.1.trim_start().strip_prefix('!')?;
        definition.trim_start().split(|c| !is_name(c)).next().filter(|name| !name.is_empty())
    })
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feature_of_cargo_is_no_target_feature() {
        assert!(names_feature("#[cfg(target_feature\r\n=\"neon\")]", "neon"));
        assert!(names_feature("detect!(\"neon\")", "neon"));
        assert!(!names_feature("#[cfg(feature = \"neon\")] mod neon;", "neon"));
    }

    #[test]
    fn only_exported_macros_reach_other_crates() {
        let text = "macro_rules! private {} #[macro_export] macro_rules ! public{}";
        assert_eq!(exported_macros(text).collect::<Vec<_>>(), ["public"]);
    }
}
