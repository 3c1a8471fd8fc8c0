//! Turns a line and a column, which is all that a remark has, into a stretch of source to underline.

use std::{fs, io, ops::Range, path::Path};

pub struct Source {
    pub text: String,
    /// rustc counts columns in characters; clang and flang count bytes.
    counts_characters: bool,
}

/// What a location points at.
#[derive(Clone, Copy)]
pub enum Shape {
    /// The head of a loop.
    Loop,
    /// An access or a call.
    Expression,
}

impl Source {
    pub fn read(path: &Path) -> io::Result<Self> {
        let text = String::from_utf8_lossy(&fs::read(path)?).trim_start_matches('\u{feff}').replace("\r\n", "\n");
        Ok(Self { text, counts_characters: path.extension().is_some_and(|extension| extension == "rs") })
    }

    /// `None` if there is no code at that place, as when the file has changed.
    pub fn span(&self, line: usize, column: usize, shape: Shape) -> Option<Range<usize>> {
        let start: usize = self.text.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
        let line = self.text[start..].lines().next()?;
        let code = line.len() - line.trim_start().len()..line.trim_end().len();
        let column = match column.checked_sub(1) {
            Some(column) if self.counts_characters => line.char_indices().nth(column)?.0,
            Some(column) => (0..=column.min(line.len())).rfind(|index| line.is_char_boundary(*index))?,
            None => 0,
        };
        let column = column.max(code.start);
        if column >= code.end {
            return None;
        }
        let line = &line[..code.end];
        let span = match shape {
            Shape::Loop => loop_head(line, column),
            Shape::Expression => expression(line, column),
        };
        let span = span.filter(|span| !span.is_empty()).unwrap_or(code);
        Some(start + span.start..start + span.end)
    }
}

/// From the loop's keyword, at or before `column`, to where its body starts.
fn loop_head(line: &str, column: usize) -> Option<Range<usize>> {
    let lower = line.to_ascii_lowercase();
    let is_keyword_at = |index: &usize| {
        let word = lower[*index..].split(|c| !is_name(c)).next();
        !lower[..*index].ends_with(is_name) && matches!(word, Some("for" | "while" | "loop" | "do"))
    };
    let start = line.char_indices().map(|(index, _)| index).filter(|index| *index <= column).rfind(is_keyword_at)?;
    let head = &line[start..];
    let after_keyword = head.trim_start_matches(is_name).trim_start();
    let end = match closing(after_keyword).filter(|end| !after_keyword[*end..].trim_start().starts_with("in ")) {
        Some(end) => head.len() - after_keyword.len() + end,
        None => head.split('{').next()?.trim_end().len(),
    };
    Some(start..start + end)
}

/// A name with the fields, indices and arguments that follow it, or else what is assigned at `column`.
fn expression(line: &str, column: usize) -> Option<Range<usize>> {
    let mut rest = line[column..].trim_start_matches(['*', '&']);
    if !rest.starts_with(is_name) {
        return assigned(line, column);
    }
    loop {
        let shorter = rest.trim_start_matches(|c| is_name(c) || c == '.');
        let shorter = shorter.strip_prefix("->").or(shorter.strip_prefix("::")).unwrap_or(shorter);
        let group = shorter.strip_prefix('!').unwrap_or(shorter);
        let shorter = closing(group).map_or(shorter, |end| &group[end..]);
        if shorter.len() == rest.len() {
            return Some(column..line.len() - rest.len());
        }
        rest = shorter;
    }
}

/// clang places a store at its `=`; the place that is written stands before it.
fn assigned(line: &str, column: usize) -> Option<Range<usize>> {
    let before = line[..column].trim_end();
    let mut names = before.match_indices(is_name).filter_map(|(start, _)| expression(before, start));
    names.find(|span| span.end == before.len())
}

/// The length of the bracketed group with which `text` starts.
fn closing(text: &str) -> Option<usize> {
    let mut depth = 0;
    for (index, c) in text.char_indices() {
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' if depth == 1 => return Some(index + 1),
            _ if depth == 0 => return None,
            ')' | ']' => depth -= 1,
            _ => {}
        }
    }
    None
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is underlined when the location is at the `^` in `marked`.
    fn underlined(marked: &str, shape: Shape) -> String {
        let column = marked.find('^').unwrap() + 1;
        let source = Source { text: format!("first\n{}\n", marked.replace('^', "")), counts_characters: false };
        source.text[source.span(2, column, shape).unwrap()].to_owned()
    }

    #[test]
    fn loops_are_underlined_up_to_their_body() {
        assert_eq!(underlined("  for j in ^0..cols {", Shape::Loop), "for j in 0..cols");
        assert_eq!(underlined("for (i, x) in ^v.iter() { for k", Shape::Loop), "for (i, x) in v.iter()");
        assert_eq!(underlined("for (;;) ^for (i = 0; f(i); i++) x++;", Shape::Loop), "for (i = 0; f(i); i++)");
        assert_eq!(underlined("^  DO i = 1, n", Shape::Loop), "DO i = 1, n");
        assert_eq!(underlined("  (0..n).^map(f).sum()", Shape::Loop), "(0..n).map(f).sum()");
    }

    #[test]
    fn expressions_are_underlined_with_their_indices() {
        assert_eq!(underlined("x = ^m->rows[f(i)][j].v + 1;", Shape::Expression), "m->rows[f(i)][j].v");
        assert_eq!(underlined("^println!(\"{x}\");", Shape::Expression), "println!(\"{x}\")");
        assert_eq!(underlined("if (é) a[i * n][j] ^+= 1;", Shape::Expression), "a[i * n][j]");
    }

    #[test]
    fn rust_columns_count_characters() {
        let source = Source { text: "é + é + a[i];".to_owned(), counts_characters: true };
        assert_eq!(&source.text[source.span(1, 9, Shape::Expression).unwrap()], "a[i]");
    }

    #[test]
    fn places_without_code_have_no_span() {
        let source = Source { text: "a\n\n".to_owned(), counts_characters: false };
        for (line, column) in [(0, 1), (1, 9), (2, 1), (3, 1)] {
            assert_eq!(source.span(line, column, Shape::Loop), None);
        }
    }
}
