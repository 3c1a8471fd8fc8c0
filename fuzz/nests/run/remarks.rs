//! Reads the YAML remarks of a build.

use super::Verdict;
use anyhow::Result;
use std::{fs, path::Path};

pub struct Remark {
    pub name: String,
    pub message: String,
    /// What the guard checks and what was done besides interchanging.
    pub features: Vec<String>,
}

/// Hands each remark in `folder` to the verdict of the kernel that it is about.
pub fn read(folder: &Path, verdicts: &mut [Verdict]) -> Result<()> {
    for file in fs::read_dir(folder)? {
        for record in fs::read_to_string(file?.path())?.split("--- !") {
            let fields = |key: &'static str| {
                let values =
                    record.lines().filter_map(move |line| line.trim_start_matches([' ', '-']).strip_prefix(key));
                values.map(|value| value.trim().trim_matches('\''))
            };
            let kernel = fields("Function:")
                .find_map(|name| name.strip_prefix("nest")?.trim_end_matches("_body").parse::<usize>().ok());
            let (Some(kernel), Some(name)) = (kernel, fields("Name:").next()) else { continue };
            let features =
                fields("Checks:").chain(fields("Also:")).flat_map(|list| list.split(", ")).map(String::from).collect();
            verdicts[kernel].remarks.push(Remark { name: name.into(), message: fields("String:").collect(), features });
        }
    }
    Ok(())
}
