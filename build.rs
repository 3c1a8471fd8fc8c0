//! Compiles the C++ shim against the headers of the LLVM that the Cargo features select.

use anyhow::{Context, Result, bail};
use std::{env, path::PathBuf, process::Command};

fn main() -> Result<()> {
    let major = [20, 21, 22]
        .into_iter()
        .find(|major| env::var_os(format!("CARGO_FEATURE_LLVM{major}")).is_some())
        .context("enable one of the features llvm20, llvm21 and llvm22")?;
    let config = llvm_config(major)?;
    let headers = ask(&config, "--includedir").context("llvm-config names no include folder")?;
    println!("cargo::rerun-if-changed=shim");
    println!("cargo::rustc-env=LOOP_INTERCHANGE_LLVM_MAJOR={major}");
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .flags(["-isystem", &headers, "-fno-rtti", "-fno-exceptions"])
        .define("NDEBUG", None)
        .debug(false)
        .file("shim/shim.cpp")
        .try_compile("shim")
        .context("cannot compile the C++ shim")
}

fn llvm_config(major: u32) -> Result<PathBuf> {
    let variable = format!("LLVM_SYS_{major}1_PREFIX");
    println!("cargo::rerun-if-env-changed={variable}");
    let candidates = match env::var_os(&variable) {
        Some(prefix) => vec![PathBuf::from(prefix).join("bin/llvm-config")],
        None => vec![format!("llvm-config-{major}").into(), "llvm-config".into()],
    };
    let wanted = format!("{major}.");
    for path in candidates {
        if ask(&path, "--version").is_some_and(|version| version.starts_with(&wanted)) {
            return Ok(path);
        }
    }
    bail!(
        "no llvm-config for LLVM {major} was found. Install it (on Debian: `apt-get install llvm-{major}-dev`), \
         or set {variable} to the folder that holds bin/llvm-config"
    )
}

fn ask(config: &PathBuf, question: &str) -> Option<String> {
    let output = Command::new(config).arg(question).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
