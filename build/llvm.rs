//! Chooses the LLVM version and finds its headers.

use crate::versions::{self, SUPPORTED};
use anyhow::{Context, Result, bail};
use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Command,
};

/// The oldest that a feature names, so that one that was asked for wins over the default.
pub fn chosen_major() -> Result<u32> {
    let majors = SUPPORTED.map(|version| version.llvm);
    majors.into_iter().find(|major| env::var_os(format!("CARGO_FEATURE_LLVM{major}")).is_some()).with_context(|| {
        let features = majors.map(|major| format!("`--features llvm{major}`"));
        format!("no LLVM version is chosen: pass {}", features.join(" or "))
    })
}

/// Whoever names a version knows what they want; the default may just not fit.
pub fn warn_of_other_rustc(major: u32) {
    if let Some(note) = other_rustc(major).filter(|_| SUPPORTED.last().is_some_and(|default| default.llvm == major)) {
        println!("cargo::warning={note}");
    }
}

fn other_rustc(major: u32) -> Option<String> {
    let other = rustc_major().filter(|other| *other != major)?;
    Some(format!("this rustc uses LLVM {other} and cannot load a plugin for LLVM {major}: {}", versions::advice(other)))
}

pub fn headers(major: u32) -> Result<String> {
    let config = llvm_config(major)?;
    let headers = ask(&config, "--includedir").with_context(|| format!("{} does not answer", config.display()))?;
    // Debian ships llvm-config without the headers.
    if !Path::new(&headers).join("llvm/IR/PassManager.h").exists() {
        bail!("the headers of LLVM {major} are not in {headers} (on Debian: `apt-get install llvm-{major}-dev`)");
    }
    Ok(headers)
}

fn llvm_config(major: u32) -> Result<PathBuf> {
    let variable = format!("LLVM_SYS_{major}1_PREFIX");
    println!("cargo::rerun-if-env-changed={variable}");
    let fits = |path: &PathBuf| ask(path, "--version").and_then(|version| versions::major(&version)) == Some(major);

    if let Some(prefix) = env::var_os(&variable) {
        let path = PathBuf::from(prefix).join("bin/llvm-config");
        if !fits(&path) {
            bail!("{variable} is set, but {} is not the llvm-config of LLVM {major}", path.display());
        }
        return Ok(path);
    }

    let usual =
        [format!("llvm-config-{major}"), "llvm-config".to_owned(), format!("/usr/lib/llvm-{major}/bin/llvm-config")];
    usual.into_iter().map(PathBuf::from).find(fits).with_context(|| {
        format!(
            "no llvm-config for LLVM {major} was found\n\
             install it (on Debian: `apt-get install llvm-{major}-dev`), \
             or set {variable} to the folder that holds bin/llvm-config\n{}",
            other_rustc(major).unwrap_or_default()
        )
    })
}

fn rustc_major() -> Option<u32> {
    versions::major(ask(env::var_os("RUSTC")?, "-vV")?.split_once("LLVM version: ")?.1)
}

fn ask(program: impl AsRef<OsStr>, question: &str) -> Option<String> {
    let output = Command::new(program).arg(question).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
