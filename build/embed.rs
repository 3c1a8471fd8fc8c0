//! Names the file that `cargo-interchange` embeds, since `cargo install` copies only executables.
//!
//! Cargo links the plugin before it compiles the command, but has no stable way to say where it put it.
//! Building the plugin a second time always works; the two usual cases get by without that.

use anyhow::{Context, Result, ensure};
use std::{
    env,
    fs::File,
    path::{Path, PathBuf},
    process::Command,
};

const PLUGIN: &str = "libloop_interchange.so";
const SECOND_BUILD: &str = "LOOP_INTERCHANGE_SECOND_BUILD";

pub fn plugin_path(major: u32) -> Result<PathBuf> {
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let path = if env::var_os(SECOND_BUILD).is_some() {
        // Only the library is being built.
        out_dir.join(PLUGIN)
    } else if is_downloaded() {
        redirect_linker(&out_dir)
    } else if let Some(deps) = deps_folder(&out_dir) {
        deps.join(PLUGIN)
    } else {
        build_again(&out_dir, major)?
    };
    // `cargo check` links nothing, and still wants a file to include.
    if !path.exists() {
        File::create(&path).with_context(|| format!("cannot create {}", path.display()))?;
    }
    Ok(path)
}

/// Whether the package came from git or a registry, going by the marks that Cargo leaves in such folders.
fn is_downloaded() -> bool {
    [".cargo-ok", ".cargo-checksum.json"].iter().any(|mark| Path::new(mark).exists())
}

/// The library of a downloaded package has a hash in its name, but nobody looks for it, so it can go elsewhere.
fn redirect_linker(out_dir: &Path) -> PathBuf {
    let path = out_dir.join(PLUGIN);
    for argument in ["-Xlinker", "-o", "-Xlinker", &path.to_string_lossy()] {
        println!("cargo::rustc-link-arg-cdylib={argument}");
    }
    path
}

/// The library of a local package is `PROFILE/deps/NAME` wherever `OUT_DIR` is `PROFILE/build/PACKAGE-HASH/out`.
fn deps_folder(out_dir: &Path) -> Option<PathBuf> {
    let build = out_dir.ancestors().nth(2).filter(|folder| folder.ends_with("build"))?;
    Some(build.with_file_name("deps")).filter(|deps| deps.is_dir())
}

fn build_again(out_dir: &Path, major: u32) -> Result<PathBuf> {
    println!("cargo::rerun-if-changed=src");
    let target = env::var("TARGET")?;
    let target_dir = out_dir.join("plugin");
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--release", "--lib", "--target", &target, "--features", &format!("llvm{major}")])
        .env("CARGO_TARGET_DIR", &target_dir)
        .env("CARGO_BUILD_BUILD_DIR", &target_dir)
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env(SECOND_BUILD, "1")
        .status()
        .context("cannot run Cargo")?;
    ensure!(status.success(), "cannot build the plugin for `cargo-interchange`");
    Ok(target_dir.join(target).join("release").join(PLUGIN))
}
