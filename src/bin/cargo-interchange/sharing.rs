//! Starts the build folder of one mode as a copy of another mode's, so that crates are not compiled again.
//!
//! Cargo takes a build folder that has moved as it finds it, and decides what is fresh. The wrapper has told it which
//! crates do not serve the new mode (see `wrapper::reuse`). From then on the folders are apart, so that going back and
//! forth between commands compiles nothing.
//!
//! A profile is copied whole or not at all: rustc refuses a crate beside another build of one of its dependencies.

use crate::{
    folders::Folders,
    wrapper::{self, Mode},
};
use anyhow::{Context, Result};
use rustix::fs::{FlockOperation, flock};
use std::{
    fs::{self, File},
    io,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

/// `examples` holds finished programs, which may have timers, and `incremental` is large and tied to the options.
const NOT_COPIED: [&str; 2] = ["examples", "incremental"];
/// The marks of a native build tree, which has its own path written into it.
const NATIVE_BUILDS: [&str; 4] = ["CMakeCache.txt", "build.ninja", "config.status", "Makefile"];

/// `profile` is the name of the profile's folder. `settings` stands for all that makes Cargo rebuild every crate.
///
/// Nothing is copied over a folder that was last used with the same settings.
pub fn start(folders: &Folders, mode: Mode, profile: &str, settings: &str) -> Result<()> {
    let stamp = |folder: &Path| folder.join(format!(".{profile}.settings"));
    let is_current = |folder: &PathBuf| {
        fs::read_to_string(stamp(folder)).is_ok_and(|found| found == settings) && !outputs(folder, profile).is_empty()
    };
    let own = folders.build_of(mode);
    if is_current(&own) {
        return Ok(());
    }
    // Modes without timers come first, since more of their crates serve.
    if let Some(other) = Mode::ALL.map(|mode| folders.build_of(mode)).into_iter().find(is_current) {
        copy_profile(&other, &own, profile).with_context(|| format!("cannot copy from {}", other.display()))?;
    }
    fs::write(stamp(&own), settings).with_context(|| format!("cannot write to {}", own.display()))
}

/// The folders `PROFILE` and `TARGET/PROFILE` in which Cargo has built.
fn outputs(build_dir: &Path, profile: &str) -> Vec<PathBuf> {
    let entries = WalkDir::new(build_dir).min_depth(1).max_depth(2).into_iter().flatten();
    let named = entries.filter(|entry| entry.file_name() == profile).map(DirEntry::into_path);
    named.filter(|folder| lock_files(folder).next().is_some()).collect()
}

fn children(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    WalkDir::new(folder).min_depth(1).max_depth(1).into_iter().flatten()
}

fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    children(folder).filter(|entry| entry.file_type().is_dir()).map(DirEntry::into_path)
}

/// `.cargo-lock`, and the others that newer releases of Cargo hold while they build.
fn lock_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_lock = |name: &str| name.starts_with(".cargo-") && name.ends_with("lock");
    children(folder).filter(move |entry| entry.file_name().to_str().is_some_and(is_lock)).map(DirEntry::into_path)
}

/// Does nothing while Cargo is at work in either folder.
fn copy_profile(from: &Path, to: &Path, profile: &str) -> io::Result<()> {
    let (sources, outdated) = (outputs(from, profile), outputs(to, profile));
    let locked =
        |path| File::open(path).ok().filter(|file| flock(file, FlockOperation::NonBlockingLockExclusive).is_ok());
    let locks = sources.iter().chain(&outdated).flat_map(|folder| lock_files(folder));
    let Some(_locks) = locks.map(locked).collect::<Option<Vec<_>>>() else { return Ok(()) };

    // The copies get their names only when all are whole.
    let staging = TempDir::new_in(to)?;
    let parts = sources.iter().flat_map(|folder| subfolders(folder));
    let parts: Vec<_> = parts.filter(|part| !NOT_COPIED.iter().any(|name| part.ends_with(name))).collect();
    let staged = |index: usize| staging.path().join(index.to_string());
    parts.iter().enumerate().try_for_each(|(index, part)| copy_tree(part, &staged(index)))?;
    for notes in wrapper::NOTES.into_iter().filter(|notes| from.join(notes).is_dir()) {
        copy_tree(&from.join(notes), &to.join(notes))?;
    }

    outdated.iter().flat_map(|folder| subfolders(folder)).try_for_each(fs::remove_dir_all)?;
    for (index, part) in parts.iter().enumerate() {
        let place = to.join(part.strip_prefix(from).expect("a folder inside"));
        let folder = place.parent().expect("the profile's folder");
        fs::create_dir_all(folder)?;
        // This marks it as Cargo's, even if Cargo now fails before it builds.
        File::options().create(true).append(true).open(folder.join(".cargo-lock"))?;
        fs::rename(staged(index), place)?;
    }
    Ok(())
}

/// Keeps the times of files, by which Cargo tells what is fresh.
fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    // Without its folder in `build`, a build script runs again.
    let is_movable = |entry: &DirEntry| entry.depth() != 1 || !holds_native_build(entry.path());
    for entry in WalkDir::new(from).into_iter().filter_entry(is_movable) {
        let entry = entry?;
        let (source, copy) = (entry.path(), to.join(entry.path().strip_prefix(from).expect("a file inside")));
        // rustc replaces these files and never writes into them, so two folders can share one.
        let is_library = source.extension().is_some_and(|kind| kind == "rlib" || kind == "rmeta");
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else if entry.file_type().is_symlink() {
            symlink(fs::read_link(source)?, copy)?;
        } else if entry.file_type().is_file() && !(is_library && fs::hard_link(source, &copy).is_ok()) {
            fs::copy(source, &copy)?;
            File::open(copy)?.set_modified(entry.metadata()?.modified()?)?;
        }
    }
    Ok(())
}

fn holds_native_build(folder: &Path) -> bool {
    WalkDir::new(folder).into_iter().flatten().any(|entry| NATIVE_BUILDS.iter().any(|name| entry.file_name() == *name))
}
