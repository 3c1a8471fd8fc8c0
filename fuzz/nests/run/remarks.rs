//! Reads the YAML records of a build.

use std::{fs, path::Path};

pub struct Remark {
    /// The number of the nest that it is about.
    pub kernel: u64,
    pub name: String,
    pub message: String,
    /// What the guard checks and what was done besides interchanging.
    pub features: Vec<String>,
    /// The moves that made the schedule.
    pub moves: Vec<String>,
}

/// A build that has nothing to say leaves no file.
pub fn read(file: &Path) -> Vec<Remark> {
    fs::read_to_string(file).unwrap_or_default().split("--- !").filter_map(remark).collect()
}

fn remark(record: &str) -> Option<Remark> {
    let fields = |key: &'static str| {
        let values = record.lines().filter_map(move |line| line.trim_start_matches([' ', '-']).strip_prefix(key));
        values.map(|value| value.trim().trim_matches(['\'', '"']))
    };
    let list = |key| {
        fields(key).flat_map(|list| list.split(',')).map(|word| word.trim().to_owned()).filter(|word| !word.is_empty())
    };
    let (_, tail) = fields("Function:").next()?.split_once("nest")?;
    Some(Remark {
        kernel: tail.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?,
        name: fields("Name:").next()?.into(),
        message: fields("String:").collect(),
        features: list("Checks:").chain(list("Also:")).collect(),
        moves: list("Moves:").collect(),
    })
}
