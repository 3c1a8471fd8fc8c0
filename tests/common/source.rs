//! What test programs say about themselves in comments.

use std::fs;
use std::path::Path;

/// The compiler flags that a program asks for with `// flags: FLAGS`.
pub fn flags_in(source: &Path) -> Vec<String> {
    let text = fs::read_to_string(source).unwrap();
    let lists = text.lines().filter_map(|line| comment(line)?.strip_prefix("flags: "));
    lists.flat_map(str::split_whitespace).map(str::to_owned).collect()
}

pub fn comment(line: &str) -> Option<&str> {
    let line = line.trim_start();
    ["// ", "! ", "; "].into_iter().find_map(|start| line.strip_prefix(start))
}
