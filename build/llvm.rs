//! Chooses the LLVM version and finds its headers.

use anyhow::{Context, Result, bail};
use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Command,
};

/// Oldest first, so that a feature that was asked for wins over the default one.
const SUPPORTED: [u32; 3] = [20, 21, 22];

pub fn chosen_major() -> Result<u32> {
    SUPPORTED
        .into_iter()
        .find(|major| env::var_os(format!("CARGO_FEATURE_LLVM{major}")).is_some())
        .context("no LLVM version is chosen: pass `--features llvm20`, `--features llvm21` or `--features llvm22`")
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
    let fits = |path: &PathBuf| ask(path, "--version").and_then(|version| major_of(&version)) == Some(major);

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
        let mut message = format!(
            "no llvm-config for LLVM {major} was found\n\
             install it (on Debian: `apt-get install llvm-{major}-dev`), \
             or set {variable} to the folder that holds bin/llvm-config"
        );
        if let Some(other) = rustc_major().filter(|other| *other != major && SUPPORTED.contains(other)) {
            message +=
                &format!("\nthis rustc uses LLVM {other}: a plugin for it takes `--features llvm{other}` and no other LLVM feature");
        }
        message
    })
}

fn rustc_major() -> Option<u32> {
    major_of(ask(env::var_os("RUSTC")?, "-vV")?.split_once("LLVM version: ")?.1)
}

fn major_of(version: &str) -> Option<u32> {
    version.split('.').next()?.parse().ok()
}

fn ask(program: impl AsRef<OsStr>, question: &str) -> Option<String> {
    let output = Command::new(program).arg(question).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
