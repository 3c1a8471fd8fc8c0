//! Reads the command line that Cargo gave rustc.

use clap_cargo::style::WARN;
use serde_json::json;
use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

/// The compilation of one crate of the user's program.
pub struct Invocation {
    /// With argument files spelled out.
    pub words: Vec<OsString>,
    pub crate_name: String,
    out_dir: PathBuf,
}

impl Invocation {
    /// `None` for queries, probes, and code that only runs during the build.
    pub fn of_cargo(words: &[OsString]) -> Option<Self> {
        // Cargo sets this for rustc, and not for the build scripts that imitate its command lines.
        let crate_name = env::var("CARGO_CRATE_NAME").ok()?;
        let words = expand(words);
        let out_dir = PathBuf::from(values(&words, "--out-dir").last()?);
        let is_ours = values(&words, "--crate-name").any(|name| name == crate_name)
            && values(&words, "--emit").any(|kinds| kinds.split(',').any(|kind| kind == "link"))
            && values(&words, "--crate-type").all(|kind| kind != "proc-macro")
            && !crate_name.starts_with("build_script_");
        is_ours.then_some(Self { words, crate_name, out_dir })
    }

    /// Whether the Cargo that we started asked for this, and not one that a build script or a test started.
    pub fn is_built_in(&self, build_dir: &Path) -> bool {
        self.out_dir.strip_prefix(build_dir).is_ok_and(|folder| is_of_outer_cargo(folder, self.has("--target")))
    }

    pub fn has(&self, flag: &str) -> bool {
        values(&self.words, flag).next().is_some()
    }

    /// The last value of `-C name=value`, which is empty for `-C name`.
    pub fn codegen(&self, name: &str) -> Option<&str> {
        let mut found = None;
        for (index, word) in self.words.iter().enumerate() {
            let option = match word.to_str() {
                Some("-O") => Some("opt-level=3"),
                Some("-g") => Some("debuginfo=2"),
                _ => value_at(&self.words, index, "-C").or(value_at(&self.words, index, "--codegen")),
            };
            if let Some((key, value)) = option.map(|option| option.split_once('=').unwrap_or((option, ""))) {
                found = if key.replace('_', "-") == name { Some(value) } else { found };
            }
        }
        found
    }

    pub fn is_optimised(&self) -> bool {
        self.codegen("opt-level").is_some_and(|level| level != "0")
    }

    /// Whether `-C name` is given, with or without a value, and not turned off.
    fn has_switch(&self, name: &str) -> bool {
        !matches!(self.codegen(name), None | Some("n" | "no" | "off" | "false"))
    }

    /// Why the passes that the plugin joins will not run, and what to do about it.
    pub fn bypass(&self) -> Option<(&'static str, &'static str)> {
        let is_linked = values(&self.words, "--crate-type").any(|kind| kind != "lib" && kind != "rlib")
            || self.words.iter().any(|word| word == "--test");
        let rustc_does_lto = self.does_lto() && self.codegen("lto") != Some("thin");
        let linker_loads = self.words.iter().any(|word| word.to_string_lossy().contains("load-pass-plugin"));
        if self.has_switch("linker-plugin-lto") && is_linked && !rustc_does_lto && !linker_loads {
            Some((
                "`-Clinker-plugin-lto` leaves loops to the linker, so no loop nest is interchanged",
                "remove the flag, or have lld load the plugin: \
                 `-Clink-arg=-Wl,--load-pass-plugin=$(cargo interchange path)`",
            ))
        } else if self.has_switch("no-prepopulate-passes") {
            Some((
                "`-Cno-prepopulate-passes` turns off LLVM's passes, so no loop nest is interchanged",
                "remove the flag",
            ))
        } else if values(&self.words, "-Z")
            .any(|flag| flag.strip_prefix("codegen-backend=").is_some_and(|backend| backend != "llvm"))
        {
            Some(("this code generator is not LLVM, so no loop nest is interchanged", "remove `codegen-backend`"))
        } else {
            None
        }
    }

    pub fn is_library(&self) -> bool {
        values(&self.words, "--crate-type").any(|kind| kind == "lib" || kind == "rlib")
    }

    /// Whether the crate is the user's own. Cargo silences the lints of those from git and registries.
    pub fn is_local(&self) -> bool {
        !values(&self.words, "--cap-lints").any(|level| level == "allow")
    }

    pub fn is_own_library(&self) -> bool {
        self.is_library() && self.is_local()
    }

    pub fn does_lto(&self) -> bool {
        self.has_switch("lto")
    }

    /// Whether the user selected this crate. Under `--release`, a selected library may also be built for a build
    /// script, without optimisation and without assertions; that copy does not count.
    pub fn is_asked_for(&self) -> bool {
        env::var_os("CARGO_PRIMARY_PACKAGE").is_some()
            && !(self.is_library() && self.codegen("debug-assertions") == Some("off"))
    }

    pub fn dep_info(&self) -> PathBuf {
        self.out_dir.join(format!("{}{}.d", self.crate_name, self.codegen("extra-filename").unwrap_or_default()))
    }

    /// Speaks as rustc does, so that Cargo shows the warning once and repeats it when the crate is fresh.
    pub fn warn(&self, message: &str, help: &str) {
        let title = if values(&self.words, "--json").any(|json| json.contains("diagnostic-rendered-ansi")) {
            format!("{WARN}warning{WARN:#}")
        } else {
            "warning".to_owned()
        };
        let diagnostic = json!({
            "$message_type": "diagnostic",
            "level": "warning",
            "message": message,
            "code": null,
            "spans": [],
            "children": [{ "level": "help", "message": help, "code": null, "spans": [], "children": [], "rendered": null }],
            "rendered": format!("{title}: {message}\n  |\n  = help: {help}\n\n"),
        });
        eprintln!("{diagnostic}");
    }
}

/// Whether `folder`, within the build folder, is `[TARGET/]PROFILE/deps` or another place where our Cargo builds.
///
/// A Cargo that a build script or a test starts may have its target folder in there too, and so builds deeper down.
fn is_of_outer_cargo(folder: &Path, has_target: bool) -> bool {
    let parts: Vec<_> = folder.iter().skip(1 + usize::from(has_target)).map(|part| part.to_str()).collect();
    // The second is Cargo's newer layout, `build/PACKAGE/HASH/out`.
    matches!(parts[..], [_] | [Some("build"), _, _, _])
}

/// The value of `flag`, if that is the word at `index`: `--flag value`, `--flag=value`, `-C value` or `-Cvalue`.
pub fn value_at<'a>(words: &'a [OsString], index: usize, flag: &str) -> Option<&'a str> {
    match words[index].to_str()?.strip_prefix(flag)? {
        "" => words.get(index + 1)?.to_str(),
        attached if flag.starts_with("--") => attached.strip_prefix('='),
        attached => Some(attached),
    }
}

fn values<'a>(words: &'a [OsString], flag: &'a str) -> impl Iterator<Item = &'a str> {
    (0..words.len()).filter_map(move |index| value_at(words, index, flag))
}

/// Cargo passes `@FILE`, with one argument on each line, when a command line is too long.
fn expand(words: &[OsString]) -> Vec<OsString> {
    let contents = |word: &OsString| fs::read_to_string(word.to_str()?.strip_prefix('@')?).ok();
    let expanded = |word| contents(word).map_or(vec![word.clone()], |text| text.lines().map(OsString::from).collect());
    words.iter().flat_map(expanded).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unit(line: &str) -> Invocation {
        let words = line.split(' ').map(OsString::from).collect();
        Invocation { words, crate_name: "a".to_owned(), out_dir: "out".into() }
    }

    #[test]
    fn the_last_optimisation_level_wins_in_any_spelling() {
        assert!(!unit("rustc a.rs").is_optimised());
        assert!(unit("rustc -C opt-level=s").is_optimised());
        assert!(unit("rustc -Copt-level=0 -O").is_optimised());
        assert!(!unit("rustc -C opt-level=3 --codegen=opt_level=0").is_optimised());
    }

    #[test]
    fn a_nested_target_folder_is_not_ours() {
        let is_ours = |folder: &str, has_target| is_of_outer_cargo(Path::new(folder), has_target);
        assert!(is_ours("release/deps", false) && is_ours("triple/release/examples", true));
        assert!(is_ours("release/build/app/12ab/out", false));
        assert!(!is_ours("release/build/app-12ab/out/release/deps", false) && !is_ours("tmp/release/deps", false));
    }

    #[test]
    fn only_what_the_linker_optimises_is_bypassed() {
        assert!(unit("rustc --crate-type bin -Clinker-plugin-lto -Clto=thin").bypass().is_some());
        assert!(unit("rustc --crate-type bin -Clinker-plugin-lto -Clto").bypass().is_none());
        assert!(unit("rustc --crate-type bin -Clinker-plugin-lto=no").bypass().is_none());
        assert!(unit("rustc --crate-type lib -C linker-plugin-lto").bypass().is_none());
    }

    #[test]
    fn dep_info_is_named_as_rustc_names_it() {
        assert_eq!(unit("rustc -C extra-filename=-12ab").dep_info(), Path::new("out/a-12ab.d"));
    }
}
