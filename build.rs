//! Compiles the C++ shim, and tells `cargo-interchange` where to find the plugin that it embeds.

#[path = "build/embed.rs"]
mod embed;
#[path = "build/llvm.rs"]
mod llvm;
#[path = "src/versions.rs"]
mod versions;

use anyhow::{Context, Result};
use std::fs;

fn main() {
    if let Err(error) = build() {
        // Cargo shows these lines as its own errors, where a failed script is buried in its whole output.
        for line in format!("{error:#}").lines() {
            println!("cargo::error={line}");
        }
    }
}

fn build() -> Result<()> {
    let major = llvm::chosen_major()?;
    llvm::warn_of_other_rustc(major);
    compile_shim(major, &llvm::headers(major)?)?;
    println!("cargo::rustc-env=LOOP_INTERCHANGE_LLVM_MAJOR={major}");
    println!("cargo::rustc-env=LOOP_INTERCHANGE_EMBEDDED={}", embed::plugin_path(major)?.display());
    Ok(())
}

fn compile_shim(major: u32, headers: &str) -> Result<()> {
    println!("cargo::rerun-if-changed=shim");
    let mut sources = fs::read_dir("shim")?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "cpp"));
    sources.sort();
    let mut build = cc::Build::new();
    for name in versions::shim_macros(major) {
        build.define(name, None);
    }
    build
        .cpp(true)
        .std("c++17")
        // The LLVM inside rustc exports neither type information nor the symbols of a debug build.
        .flags(["-isystem", headers, "-fno-rtti", "-fno-exceptions"])
        .define("NDEBUG", None)
        .debug(false)
        .files(sources)
        .try_compile("shim")
        .context("cannot compile the C++ shim, which needs a C++17 compiler (on Debian: `apt-get install g++`)")
}
