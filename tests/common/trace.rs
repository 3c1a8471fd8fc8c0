//! Reads the lines that a program built with the `trace` option writes.

use super::Location;

/// One run of a changed nest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    pub function: String,
    pub location: Location,
    /// False when the guard chose the original copy.
    pub reordered: bool,
}

impl Trace {
    /// Reads `loop-interchange: FUNCTION FILE:LINE: reordered`, or the same with `original`.
    pub fn parse(line: &str) -> Option<Self> {
        let (nest, copy) = line.strip_prefix("loop-interchange: ")?.rsplit_once(": ")?;
        let reordered = match copy {
            "reordered" => true,
            "original" => false,
            _ => return None,
        };
        let (function, place) = nest.split_once(' ')?;
        let (file, line) = place.rsplit_once(':')?;
        Some(Self { function: function.to_owned(), location: Location::new(file, line.parse().ok()?), reordered })
    }
}
