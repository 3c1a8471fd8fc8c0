//! What all runs without the plugin agree on. Only that is asked of the other build.

use super::runner::Run;
use itertools::Itertools;
use serde::Serialize;
use std::fmt::{self, Display};

/// The characters of a line that are shown on each side of the first one that differs.
const CONTEXT: usize = 40;

pub struct Expected<'a> {
    model: &'a Run,
    ending_is_stable: bool,
    length_is_stable: bool,
    /// For each line of the model, whether every run has it there.
    stable: Vec<bool>,
}

#[derive(Serialize)]
pub struct Difference {
    /// The first line of output that differs, or `None` if it is how the program ends.
    line: Option<usize>,
    without_plugin: String,
    with_plugin: String,
}

/// What differs between runs without the plugin.
#[derive(Serialize)]
pub struct Variation {
    exit_code: bool,
    first_line: Option<usize>,
    lines_compared: usize,
    lines: usize,
}

impl<'a> Expected<'a> {
    pub fn of(runs: &'a [Run]) -> Self {
        let model = &runs[0];
        let length_is_stable = runs.iter().map(|run| run.lines.len()).all_equal();
        let agree = |index| runs.iter().map(|run| text(run, index)).all_equal();
        let mut stable: Vec<_> = (0..model.lines.len()).map(agree).collect();
        // Behind a line that comes and goes, lines agree only by chance.
        if let Some(first) = stable.iter().position(|stable| !stable).filter(|_| !length_is_stable) {
            stable[first..].fill(false);
        }
        Self { model, ending_is_stable: runs.iter().map(|run| run.status).all_equal(), length_is_stable, stable }
    }

    pub fn difference(&self, run: &Run) -> Option<Difference> {
        self.between(self.model, run)
    }

    /// The first difference between two runs in what does not vary by itself.
    pub fn between(&self, model: &Run, run: &Run) -> Option<Difference> {
        if run.status != model.status && (self.ending_is_stable || !run.ended()) {
            return Some(Difference { line: None, without_plugin: model.ending(), with_plugin: run.ending() });
        }
        let is_compared = |index: &usize| self.stable.get(*index).copied().unwrap_or(self.length_is_stable);
        let count = model.lines.len().max(run.lines.len());
        let index = (0..count).filter(is_compared).find(|&index| text(model, index) != text(run, index))?;
        let line = model.lines.get(index).or(run.lines.get(index)).map(|(number, _)| *number);
        let [without_plugin, with_plugin] = excerpts([text(model, index), text(run, index)]);
        Some(Difference { line, without_plugin, with_plugin })
    }

    pub fn variation(&self) -> Option<Variation> {
        let lines = &self.model.lines;
        let behind_the_last = || (!self.length_is_stable).then(|| lines.last().map_or(1, |(number, _)| number + 1));
        let first_line = self.stable.iter().position(|stable| !stable).map(|at| lines[at].0).or_else(behind_the_last);
        let lines_compared = self.stable.iter().filter(|stable| **stable).count();
        let variation = Variation { exit_code: !self.ending_is_stable, first_line, lines_compared, lines: lines.len() };
        (variation.exit_code || first_line.is_some()).then_some(variation)
    }
}

fn text(run: &Run, index: usize) -> Option<&[u8]> {
    run.lines.get(index).map(|(_, line)| &line[..])
}

/// The parts of two lines around where they first differ, fit for a terminal.
fn excerpts(lines: [Option<&[u8]>; 2]) -> [String; 2] {
    let [a, b] = lines.map(Option::unwrap_or_default);
    let start = a.iter().zip(b).take_while(|(a, b)| a == b).count().saturating_sub(CONTEXT);
    let both_end = a.ends_with(b"\n") && b.ends_with(b"\n");
    lines.map(|line| {
        let Some(line) = line else { return "(no such line)".to_owned() };
        let line = &line[..line.len() - usize::from(both_end)];
        let end = line.len().min(start + 2 * CONTEXT);
        let dots = |is_cut| if is_cut { "..." } else { "" };
        let shown = match str::from_utf8(&line[start..end]) {
            Ok(text) if !text.contains(char::is_control) => text.to_owned(),
            _ => line[start..end].escape_ascii().to_string(),
        };
        format!("{}{shown}{}", dots(start > 0), dots(end < line.len()))
    })
}

impl Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let what = self.line.map_or("how the program ends".to_owned(), |line| format!("standard output, line {line}"));
        write!(out, "{what}\nwithout the plugin: {}\n   with the plugin: {}", self.without_plugin, self.with_plugin)
    }
}

impl Display for Variation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let output = self.first_line.map(|line| format!("standard output (first in line {line})"));
        let what = self.exit_code.then(|| "the exit code".to_owned()).into_iter().chain(output).join(" and ");
        let (compared, lines) = (self.lines_compared, self.lines);
        write!(out, "even without the plugin: {what}; {compared} of {lines} lines could be compared")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differing_line(plain: &[&str], changed: &str) -> Option<usize> {
        let runs: Vec<_> = plain.iter().map(|output| Run::printing(output)).collect();
        Expected::of(&runs).difference(&Run::printing(changed))?.line
    }

    #[test]
    fn a_line_that_varies_does_not_hide_the_others() {
        let plain = ["3 ms\nsum 1\n", "4 ms\nsum 1\n"];
        assert_eq!(differing_line(&plain, "1 ms\nsum 1\n"), None);
        assert_eq!(differing_line(&plain, "1 ms\nsum 2\n"), Some(2));
    }

    #[test]
    fn missing_and_extra_output_differs() {
        assert_eq!(differing_line(&["a\nb\n"; 2], "a\n"), Some(2));
        assert_eq!(differing_line(&["a\n"; 2], "a\nb\n"), Some(2));
        assert_eq!(differing_line(&["a\n"; 2], "a"), Some(1));
    }

    #[test]
    fn output_of_varying_length_is_compared_up_to_where_it_varies() {
        let plain = ["a\nx\nb\n", "a\ny\nb\nb\n"];
        assert_eq!(differing_line(&plain, "a\nb\n"), None);
        assert_eq!(differing_line(&plain, "b\n"), Some(1));
    }

    #[test]
    fn a_long_or_binary_line_is_shown_around_the_difference() {
        let [a, b] = [b"\xff1", b"\xff2"].map(|middle| [&[b'x'; 500][..], middle, &[b'x'; 500]].concat());
        let [a, b] = excerpts([Some(&a), Some(&b)]);
        assert!(a.contains(r"x\xff1x") && b.contains(r"x\xff2x") && a.starts_with("...") && a.len() < 100, "{a}");
    }
}
