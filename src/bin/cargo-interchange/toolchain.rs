//! The user's rustc, and whether the plugin can be loaded into it.

use crate::{
    config::Config,
    plugin::{self, Plugin},
};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::{
    env,
    path::{self, PathBuf},
    process::{Command, Stdio},
};

/// Each supported LLVM, with the releases of Rust that use it and one of those by name.
const RELEASES: [(&str, &str, &str); 3] =
    [("20", "1.87 to 1.90", "1.90"), ("21", "1.91 to 1.94", "1.94"), ("22", "from 1.95", "1.95")];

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
        let output = self
            .optimising(plugin)?
            .args(["--crate-type=lib", "--emit=obj", "-o"])
            .arg(folder.path().join("empty.o"))
            .arg("-")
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

    fn llvm_major(&self) -> &str {
        self.llvm.split('.').next().unwrap_or_default()
    }

    fn check_version(&self, plugin: &Plugin) -> Result<()> {
        let host = self.llvm_major();
        let Some(ours) = plugin.llvm.filter(|ours| *ours != host) else { return Ok(()) };
        let mut message = format!("rustc {} uses LLVM {host}, but the plugin was built for LLVM {ours}", self.release);
        if let Some((_, range, one)) = RELEASES.iter().find(|(llvm, ..)| *llvm == ours) {
            message += &format!("\nhelp: use a Rust with LLVM {ours} ({range}), as in `cargo +{one} interchange`");
        }
        if RELEASES.iter().any(|(llvm, ..)| *llvm == host) {
            bail!(
                "{message}\nhelp: or install the command again for this one: `cargo install --path . --features llvm{host}`"
            );
        }
        bail!("{message}\nnote: this release of loop-interchange supports LLVM 20, 21 and 22")
    }

    fn explain(&self, complaint: &str, plugin: &Plugin) -> String {
        let release = &self.release;
        if complaint.contains("undefined symbol") {
            let other_version = if plugin.llvm.is_none() { ", or the plugin is for another version" } else { "" };
            format!(
                "rustc {release} does not offer the plugin the symbols of LLVM {}: it has no shared LLVM{other_version}\n\
                 help: use a rustc that links libLLVM.so, such as rustup's for x86_64-unknown-linux-gnu",
                self.llvm_major()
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
