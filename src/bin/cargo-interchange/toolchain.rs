//! The user's rustc, and whether the plugin can be loaded into it.

use crate::{
    config::Config,
    plugin::{self, Plugin},
    versions,
};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::{
    env,
    path::{self, PathBuf},
    process::{Command, Stdio},
};

pub struct Toolchain {
    rustc: PathBuf,
    /// The wrapper that the user has configured, such as sccache.
    pub wrapper: Option<PathBuf>,
    /// As in `1.95.0` or `1.97.0-nightly`.
    pub release: String,
    /// As in `22.1.2`.
    pub llvm: String,
    /// As in `x86_64-unknown-linux-gnu`.
    pub host: String,
}

impl Toolchain {
    /// Finds the rustc that Cargo would run.
    pub fn find(config: &Config) -> Result<Self> {
        let rustc = program(config, "RUSTC", "rustc").unwrap_or_else(|| "rustc".into());
        let wrapper = program(config, "RUSTC_WRAPPER", "rustc-wrapper");

        let name = rustc.display();
        let output = Command::new(&rustc).arg("-vV").output().with_context(|| format!("cannot run `{name}`"))?;
        ensure!(output.status.success(), "`{name} -vV` failed: {}", String::from_utf8_lossy(&output.stderr).trim());
        let answer = String::from_utf8_lossy(&output.stdout);
        let field = |key| answer.lines().find_map(|line| line.strip_prefix(key)).map(|value| value.trim().to_owned());
        let release = field("release:").with_context(|| format!("`{name} -vV` names no release"))?;
        let llvm = field("LLVM version:").with_context(|| {
            format!(
                "rustc {release} does not use LLVM, so it cannot load the plugin\nhelp: use a toolchain from rustup"
            )
        })?;
        let host = field("host:").with_context(|| format!("`{name} -vV` names no host"))?;
        Ok(Self { rustc, wrapper, release, llvm, host })
    }

    pub fn is_nightly(&self) -> bool {
        self.release.contains("nightly") || self.release.contains("dev")
    }

    /// Fails with advice where a build would fail with the loader's message, once for each crate.
    pub fn check(&self, plugin: &Plugin) -> Result<()> {
        self.check_version(plugin)?;
        let folder = tempfile::tempdir().context("cannot create a temporary folder")?;
        // The plugin reports a wrong option at the first function.
        let source = folder.path().join("probe.rs");
        std::fs::write(&source, "#[inline(never)] pub fn probe() {}").context("cannot write a temporary file")?;
        let output = self
            .optimising(plugin)?
            .args(["--crate-type=lib", "--emit=obj", "-o"])
            .args([folder.path().join("probe.o"), source])
            .stdin(Stdio::null())
            .output()
            .context("cannot run rustc")?;
        let complaint = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        // A plugin for another LLVM that still loads says so and lets the compilation go on.
        if output.status.success() && !complaint.contains("loop-interchange") {
            return Ok(());
        }
        let advice = self.explain(&complaint, plugin);
        Err(anyhow!(if complaint.is_empty() { output.status.to_string() } else { complaint }).context(advice))
    }

    /// An optimising rustc with the plugin loaded.
    pub fn optimising(&self, plugin: &Plugin) -> Result<Command> {
        let mut command = Command::new(&self.rustc);
        command.env("RUSTC_BOOTSTRAP", "1").arg("-Copt-level=3");
        plugin::load_into(&mut command, &plugin.path)?;
        Ok(command)
    }

    fn check_version(&self, plugin: &Plugin) -> Result<()> {
        let host = versions::major(&self.llvm).with_context(|| format!("`{}` is no version of LLVM", self.llvm))?;
        let ours = plugin.llvm.and_then(versions::major).filter(|ours| *ours != host).and_then(versions::find);
        let Some(versions::Version { llvm, rust, one_rust }) = ours else { return Ok(()) };
        bail!(
            "rustc {} uses LLVM {host}, but the plugin was built for LLVM {llvm}\n\
             help: {}\n\
             help: a Rust with LLVM {llvm} ({rust}) can load it, as in `cargo +{one_rust} interchange`",
            self.release,
            versions::advice(host)
        )
    }

    fn explain(&self, complaint: &str, plugin: &Plugin) -> String {
        let release = &self.release;
        if complaint.contains("undefined symbol") {
            let other_version = if plugin.llvm.is_none() { ", or the plugin is for another version" } else { "" };
            format!(
                "rustc {release} does not offer the plugin the symbols of LLVM {}: it has no shared LLVM{other_version}\n\
                 help: use a rustc that links libLLVM.so, such as rustup's for x86_64-unknown-linux-gnu",
                self.llvm
            )
        } else if let Some(options) = env::var_os(plugin::OPTIONS).filter(|_| complaint.contains("option")) {
            format!("the plugin does not accept {}='{}'", plugin::OPTIONS, options.display())
        } else {
            format!("rustc {release} cannot load the plugin {}", plugin.path.display())
        }
    }
}

/// The program that `variable` names, or else the key `build.KEY`.
fn program(config: &Config, variable: &str, key: &str) -> Option<PathBuf> {
    let path = env::var_os(variable).map(PathBuf::from).or_else(|| config.program(&["build", key]))?;
    match path.components().count() {
        0 => None,
        1 => Some(path),
        // Cargo runs rustc in other folders.
        _ => path::absolute(path).ok(),
    }
}
