//! Notes each dependency that is compiled with the plugin, so that `profile` can choose among them.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

pub const FOLDER: &str = "dependencies";

pub fn note(build_dir: &Path, crate_name: &str, outputs: &[PathBuf]) -> io::Result<()> {
    let bytes = outputs.iter().map(|output| Ok(fs::metadata(output)?.len())).sum::<io::Result<u64>>()?;
    fs::create_dir_all(build_dir.join(FOLDER))?;
    fs::write(build_dir.join(FOLDER).join(crate_name), bytes.to_string())
}

/// The name of each crate, and the bytes of its library.
pub fn dependencies(build_dir: &Path) -> BTreeMap<String, u64> {
    let noted = |entry: fs::DirEntry| {
        Some((entry.file_name().into_string().ok()?, fs::read_to_string(entry.path()).ok()?.parse().ok()?))
    };
    fs::read_dir(build_dir.join(FOLDER)).into_iter().flatten().flatten().filter_map(noted).collect()
}
