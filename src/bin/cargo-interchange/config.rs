//! The few keys of Cargo's configuration that the command overrides, and so has to honour itself.
//!
//! `cargo-config2` knows neither `include` nor `--config`. Malformed files are skipped, since Cargo reports them.

use crate::cargo_args::CargoArgs;
use anyhow::{Context, Result};
use cargo_config2::Walk;
use std::{
    env, fs,
    path::{Path, PathBuf},
};
use toml::{Table, Value};

pub struct Config {
    /// From `--config`, strongest first.
    arguments: Vec<Layer>,
    /// From the files that Cargo finds by itself, strongest first.
    files: Vec<Layer>,
}

struct Layer {
    table: Table,
    /// Where its relative paths start.
    base: PathBuf,
}

impl Config {
    pub fn load(arguments: &CargoArgs) -> Result<Self> {
        let here = env::current_dir().context("cannot find the current folder")?;
        let mut given = Vec::new();
        for value in arguments.values("--config").collect::<Vec<_>>().into_iter().rev() {
            let file = here.join(value);
            if file.is_file() {
                given.extend(file_layers(&file, &[]));
            } else if let Some(table) = value.to_str().and_then(|text| text.parse().ok()) {
                given.extend(with_includes(Layer { table, base: here.clone() }, &here, &[]));
            }
        }
        Ok(Self { arguments: given, files: Walk::new(&here).flat_map(|file| file_layers(&file, &[])).collect() })
    }

    /// The value of a key such as `["build", "rustc"]`, and the folder that paths in it start from.
    fn get(&self, key: &[&str]) -> Option<(Value, PathBuf)> {
        let find = |layers: &[Layer]| {
            layers.iter().find_map(|layer| {
                let value = key[1..].iter().try_fold(layer.table.get(key[0])?, |table, part| table.get(part))?;
                Some((value.clone(), layer.base.clone()))
            })
        };
        let from_variable = || Some((env::var(variable(key)).ok()?.into(), env::current_dir().ok()?));
        find(&self.arguments).or_else(from_variable).or_else(|| find(&self.files))
    }

    pub fn has(&self, key: &[&str]) -> bool {
        self.get(key).is_some()
    }

    /// A string, or the first of a list of them.
    pub fn text(&self, key: &[&str]) -> Option<String> {
        let (value, _) = self.get(key)?;
        value.get(0).unwrap_or(&value).as_str().map(str::to_owned)
    }

    pub fn folder(&self, key: &[&str]) -> Option<PathBuf> {
        let (value, base) = self.get(key)?;
        Some(base.join(value.as_str()?))
    }

    pub fn program(&self, key: &[&str]) -> Option<PathBuf> {
        let (value, base) = self.get(key)?;
        Some(program_path(value.as_str()?, &base))
    }
}

/// The variable that sets a key.
pub fn variable(key: &[&str]) -> String {
    format!("CARGO_{}", key.join("_").to_uppercase().replace(['-', '.'], "_"))
}

/// A bare name is looked up in `PATH`.
fn program_path(name: &str, base: &Path) -> PathBuf {
    if name.contains('/') { base.join(name) } else { name.into() }
}

/// `open` are the files that include this one; Cargo rejects a cycle.
fn file_layers(file: &Path, open: &[PathBuf]) -> Vec<Layer> {
    let read = || {
        let identity = file.canonicalize().ok().filter(|identity| !open.contains(identity))?;
        let table = fs::read_to_string(file).ok()?.trim_start_matches('\u{feff}').parse().ok()?;
        let folder = file.parent()?;
        let base = folder.parent().unwrap_or(folder).to_owned();
        Some(with_includes(Layer { table, base }, folder, &[open, &[identity]].concat()))
    };
    read().unwrap_or_default()
}

/// A layer goes before those that it includes, and a later one of those before an earlier one.
fn with_includes(layer: Layer, folder: &Path, open: &[PathBuf]) -> Vec<Layer> {
    let entries = layer.table.get("include").and_then(Value::as_array).cloned().unwrap_or_default();
    let paths = entries.iter().rev().filter_map(|entry| entry.get("path").unwrap_or(entry).as_str());
    [layer].into_iter().chain(paths.flat_map(|path| file_layers(&folder.join(path), open))).collect()
}
