//! The folders that the command builds in.

use crate::wrapper::Mode;
use anyhow::{Context, Result};
use std::{
    fs,
    path::{Path, PathBuf},
};

/// Backup programs skip a folder with this file, and `cargo clean --target-dir` refuses one without it.
const TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n# This file is a cache directory tag.\n";

/// Cargo's own folders. Each mode has a subfolder in them, so that no build disturbs another.
pub struct Folders {
    pub target: PathBuf,
    /// Where intermediate files go; the same as `target` unless `build.build-dir` is set.
    pub build: PathBuf,
}

impl Folders {
    pub fn target_of(&self, mode: Mode) -> PathBuf {
        self.target.join(name(mode))
    }

    pub fn build_of(&self, mode: Mode) -> PathBuf {
        self.build.join(name(mode))
    }

    /// Cargo tags only a folder that it creates itself, and not that folder's parents.
    pub fn create(&self, mode: Mode) -> Result<()> {
        [&self.target, &self.build, &self.target_of(mode), &self.build_of(mode)]
            .into_iter()
            .try_for_each(|folder| create_tagged(folder))
    }
}

fn name(mode: Mode) -> &'static str {
    match mode {
        Mode::Build => "interchange",
        Mode::Report => "interchange-report",
        Mode::OwnProfile => "interchange-profile-no-deps",
        Mode::Profile => "interchange-profile",
        Mode::FullProfile => "interchange-profile-all",
    }
}

/// A folder that exists may hold the user's files, and gets no tag.
fn create_tagged(folder: &Path) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    fs::create_dir_all(folder)
        .and_then(|()| fs::write(folder.join("CACHEDIR.TAG"), TAG))
        .with_context(|| format!("cannot create {}", folder.display()))
}
