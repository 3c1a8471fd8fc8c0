//! What the command tells its wrapper, through Cargo's environment.
//!
//! No name starts with `CARGO_`, since sccache takes all of those into its keys.

use super::invocation::Invocation;
use std::{env, path::PathBuf, process::Command};

/// Cargo rebuilds when this variable changes; see [`super::dep_info`].
pub const PLUGIN: &str = "LOOP_INTERCHANGE_WRAPPER_LIBRARY";
const BUILD_DIR: &str = "LOOP_INTERCHANGE_WRAPPER_BUILD_DIR";
const INNER_WRAPPER: &str = "LOOP_INTERCHANGE_WRAPPER_INNER";
const NIGHTLY: &str = "LOOP_INTERCHANGE_WRAPPER_NIGHTLY";
/// Names a file to which the wrapper adds each crate that is built outside the build folder.
pub const MISSED: &str = "LOOP_INTERCHANGE_WRAPPER_MISSED";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Build,
    /// Makes sure that the plugin's remarks are kept.
    Report,
    /// Puts a timer around each nest in the user's own crates.
    OwnProfile,
    /// The same, and in the dependencies that are chosen.
    Profile,
    /// Puts a timer around each nest.
    FullProfile,
}

/// Set if a dependency is chosen to have timers. Cargo then compiles again one that has none.
pub fn timing_variable(crate_name: &str) -> String {
    format!("LOOP_INTERCHANGE_WRAPPER_TIME_{crate_name}")
}

impl Mode {
    pub const ALL: [Self; 5] = [Self::Build, Self::Report, Self::OwnProfile, Self::Profile, Self::FullProfile];

    /// Whether the crate is compiled with the option `profile`.
    pub(super) fn times(self, unit: &Invocation) -> bool {
        match self {
            Self::Build | Self::Report => false,
            Self::OwnProfile => unit.is_local(),
            Self::Profile => unit.is_local() || env::var_os(timing_variable(&unit.crate_name)).is_some(),
            Self::FullProfile => true,
        }
    }

    /// Set only in this mode. A crate that depends on it being unset is compiled again there.
    pub fn variable(self) -> &'static str {
        match self {
            Self::Build => "LOOP_INTERCHANGE_WRAPPER_BUILD",
            Self::Report => "LOOP_INTERCHANGE_WRAPPER_REPORT",
            Self::OwnProfile => "LOOP_INTERCHANGE_WRAPPER_OWN_PROFILE",
            Self::Profile => "LOOP_INTERCHANGE_WRAPPER_PROFILE",
            Self::FullProfile => "LOOP_INTERCHANGE_WRAPPER_FULL_PROFILE",
        }
    }
}

pub struct Settings {
    pub mode: Mode,
    pub plugin: PathBuf,
    /// The wrapper that Cargo would have used without us.
    pub inner_wrapper: Option<PathBuf>,
    /// Whether rustc is a nightly one.
    pub nightly: bool,
    /// Where rustc's outputs go. A Cargo that a test or a build script starts inherits us, but builds elsewhere.
    pub build_dir: PathBuf,
}

impl Settings {
    pub fn from_environment() -> Option<Self> {
        let path = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let flag = |name| env::var_os(name).is_some_and(|value| value == "true");
        Some(Self {
            mode: Mode::ALL.into_iter().find(|mode| flag(mode.variable()))?,
            plugin: path(PLUGIN)?,
            inner_wrapper: path(INNER_WRAPPER),
            nightly: flag(NIGHTLY),
            build_dir: path(BUILD_DIR)?,
        })
    }

    pub fn export(&self, cargo: &mut Command) {
        for mode in Mode::ALL {
            cargo.env_remove(mode.variable());
        }
        cargo
            .env_remove(MISSED)
            .env(self.mode.variable(), "true")
            .env(PLUGIN, &self.plugin)
            .env(INNER_WRAPPER, self.inner_wrapper.clone().unwrap_or_default())
            .env(NIGHTLY, self.nightly.to_string())
            .env(BUILD_DIR, &self.build_dir);
    }
}
