//! Reads the functions of a test program, and the comments that say what to expect of them.
//!
//! `// form: TEXT` starts a group of functions that must be interchanged, and `// refused REMARK: TEXT` one that must
//! stay and get that remark. A program with lines `// once with: FLAG` is built and tested once for each. A function
//! whose first line ends in the comment `gains beyond the cache` must take its copy only under `force`.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::common::{Language, Location, comment, file_name};

/// One function with a nest in it.
pub struct Form {
    pub source: PathBuf,
    pub function: String,
    /// The name of the remark, if the nest must stay.
    pub refusal: Option<String>,
    /// Whether the size check may turn the large inputs away.
    pub needs_more_data: bool,
    lines: Range<usize>,
}

impl Form {
    /// Whether its inner loop carries a scalar. The end of its name says so.
    pub fn has_accumulator(&self) -> bool {
        self.function.ends_with("_sum")
    }

    pub fn holds(&self, location: &Location) -> bool {
        location.file == file_name(&self.source) && self.lines.contains(&location.line)
    }
}

pub fn with_each_flag(source: PathBuf) -> Vec<(PathBuf, Option<String>)> {
    let text = fs::read_to_string(&source).unwrap();
    let flags = text.lines().filter_map(|line| comment(line)?.strip_prefix("once with: "));
    let builds: Vec<_> = flags.map(|flag| (source.clone(), Some(flag.to_owned()))).collect();
    if builds.is_empty() { vec![(source, None)] } else { builds }
}

/// The functions between the first group's comment and `main`.
pub fn forms_in(source: &Path) -> Vec<Form> {
    let fortran = Language::of(source) == Some(Language::Fortran);
    let mut forms: Vec<Form> = Vec::new();
    let mut group = None;
    for (number, line) in (1..).zip(fs::read_to_string(source).unwrap().lines()) {
        if let Some(started) = comment(line).and_then(group_of) {
            group = Some(started);
        } else if let Some(refusal) = group
            && let Some(function) = defined_function(line, fortran)
        {
            if let Some(previous) = forms.last_mut() {
                previous.lines.end = number;
            }
            if function == "main" {
                break;
            }
            forms.push(Form {
                needs_more_data: line.ends_with("gains beyond the cache"),
                source: source.to_owned(),
                function: function.to_owned(),
                refusal: refusal.map(str::to_owned),
                lines: number..usize::MAX,
            });
        }
    }
    assert!(!forms.is_empty(), "{} holds no form", source.display());
    forms
}

/// If the comment starts a group, the remark that it names, if any.
fn group_of(comment: &str) -> Option<Option<&str>> {
    let (head, _) = comment.split_once(": ")?;
    let refusal = head.strip_prefix("refused ");
    (head == "form" || refusal.is_some()).then_some(refusal)
}

fn defined_function(line: &str, fortran: bool) -> Option<&str> {
    let head = if fortran {
        line.trim_start().strip_prefix("subroutine ").or_else(|| line.strip_prefix("program "))?
    } else {
        line.starts_with(char::is_alphabetic).then_some(line)?
    };
    head.split('(').next()?.rsplit(' ').next()
}
