//! The code blocks of the documentation.

use crate::project::repository;
use std::fs;

pub struct Block {
    /// The heading that it stands under.
    pub heading: String,
    pub language: String,
    pub code: String,
}

pub fn text_of(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
}

pub fn blocks(page: &str) -> Vec<Block> {
    let text = text_of(page);
    let mut lines = text.lines();
    let mut heading = "";
    let mut blocks = Vec::new();
    while let Some(line) = lines.next() {
        if line.starts_with('#') {
            heading = line.trim_matches(['#', ' ', '`']);
        } else if let Some(language) = line.strip_prefix("```") {
            let code = lines.by_ref().take_while(|line| *line != "```").flat_map(|line| [line, "\n"]).collect();
            blocks.push(Block { heading: heading.to_owned(), language: language.to_owned(), code });
        }
    }
    blocks
}
