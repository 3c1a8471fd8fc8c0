//! Shared by the end-to-end tests: compile a program with or without the plugin, run it, and read what both said.

#![allow(dead_code, unused_imports, reason = "each test binary uses a part of this module")]

mod build;
mod process;
mod remark;
mod source;
mod trace;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub use build::{Build, Language, Program};
pub use process::{Output, execute, succeed, tool};
pub use remark::{Argument, Location, Remark, read_remarks};
pub use source::{comment, flags_in};
pub use trace::Trace;

/// A path inside the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The programs directly inside a folder of the repository, in the order of their names.
pub fn programs_in(folder: &str) -> Vec<PathBuf> {
    let entries = in_repository(folder).read_dir().unwrap_or_else(|error| panic!("cannot list {folder}: {error}"));
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| Language::of(path).is_some());
    paths.sort();
    assert!(!paths.is_empty(), "{folder} holds no program");
    paths
}

/// The last part of a path.
pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The plugin: the file that `LOOP_INTERCHANGE_PLUGIN` names, or else a fresh release build.
pub fn plugin() -> &'static Path {
    static PLUGIN: LazyLock<PathBuf> = LazyLock::new(|| {
        let path = env::var_os("LOOP_INTERCHANGE_PLUGIN").map_or_else(build_plugin, PathBuf::from);
        path.canonicalize().unwrap_or_else(|error| panic!("no plugin at {}: {error}", path.display()))
    });
    &PLUGIN
}

/// `cargo test` does not build a `cdylib`, so the tests ask for it themselves.
fn build_plugin() -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--lib", "--target-dir"]).arg(target);
    succeed(cargo.current_dir(env!("CARGO_MANIFEST_DIR")));
    target.join("release/libloop_interchange.so")
}
