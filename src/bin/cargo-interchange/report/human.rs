//! The report as diagnostics, in rustc's manner.

use super::{
    Report,
    nest::{Nest, Verdict},
    record::{Location, Mark, Remark},
    source::{Shape, Source},
};
use crate::shell::counted;
use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};
use anyhow::Result;
use clap_cargo::style::HEADER;
use itertools::Itertools;
use std::{io::Write, path::Path};

/// A note beside a place in the source.
struct Label<'a> {
    at: &'a Location,
    shape: Shape,
    kind: AnnotationKind,
    text: String,
}

pub fn print(report: &Report) -> Result<()> {
    let mut out = anstream::stdout().lock();
    for nest in report.findings.up_to(report.last).sorted_by_key(|nest| nest.rank()) {
        writeln!(out, "{}\n", render(nest, &report.base))?;
    }
    let mut line = |subject: &str, text: &str| writeln!(out, "{HEADER}{subject:>12}{HEADER:#} {text}");
    let [interchanged, blocked, not_analysed, widened, fine] =
        Verdict::ALL.map(|verdict| report.findings.count(verdict));
    let mut summary =
        format!("{} interchanged, {blocked} blocked, {fine} fine as written", counted(interchanged, "nest"));
    if not_analysed > 0 {
        let hint = if report.last < Verdict::NotAnalysed { " (see them with `--include-not-analysed`)" } else { "" };
        summary += &format!(", {not_analysed} not analysed{hint}");
    }
    if widened > 0 {
        summary += &format!(", {widened} widened");
    }
    line("Summary", &summary)?;
    let [interchanged, blocked, ..] = Verdict::ALL.map(|verdict| report.dependencies.count(verdict));
    if interchanged + blocked > 0 {
        let interchanged = counted(interchanged, "nest");
        line(
            "Dependencies",
            &format!("{interchanged} interchanged, {blocked} blocked (see them with `--include-deps`)"),
        )?;
    }
    Ok(())
}

/// Relative paths start at `base`.
pub fn render(nest: &Nest, base: &Path) -> String {
    let remark = &nest.remark;
    let title = match nest.verdict {
        Verdict::Interchanged if keeps_order(remark) => Level::NOTE.primary_title("loop nest rescheduled"),
        Verdict::Interchanged => Level::NOTE.primary_title("loop nest interchanged"),
        Verdict::Blocked => Level::WARNING.primary_title(format!("loop nest {}", remark.message)).id(&remark.name),
        verdict => {
            let cause = remark.message.trim_start_matches("not interchanged: ");
            Level::NOTE.primary_title(format!("loop nest {verdict}: {cause}")).id(&remark.name)
        }
    };

    let labels = labels(remark);
    let mut files: Vec<&Path> = Vec::new();
    for label in &labels {
        if !files.contains(&label.at.file.as_path()) {
            files.push(&label.at.file);
        }
    }
    let excerpts = files.iter().flat_map(|file| {
        excerpt(file, base, &labels.iter().filter(|label| label.at.file == *file).collect::<Vec<_>>())
    });

    let notes = notes(nest).into_iter().map(|note| Level::NOTE.message(note));
    let mut help = remark.help.iter().map(|help| Level::HELP.message(help)).collect::<Vec<_>>();
    if remark.location.is_none() {
        help.push(Level::HELP.message("compile with `-g` to see the source lines"));
    }
    Renderer::styled().render(&[title.elements(excerpts).elements(notes).elements(help)])
}

/// Whether the nest was only tiled, say.
fn keeps_order(remark: &Remark) -> bool {
    !remark.new_order.is_empty() && remark.old_order == remark.new_order
}

pub fn sizes_note(sizes: &str) -> String {
    format!("the original runs {sizes}")
}

/// The outermost loop comes first.
fn labels(remark: &Remark) -> Vec<Label<'_>> {
    fn label(mark: &Mark, shape: Shape, kind: AnnotationKind, text: String) -> Option<Label<'_>> {
        Some(Label { at: mark.location.as_ref()?, shape, kind, text })
    }

    let mut labels = Vec::new();
    for mark in &remark.loops {
        let kind = if labels.is_empty() { AnnotationKind::Primary } else { AnnotationKind::Context };
        let text = if remark.passed { loop_label(&mark.what, remark) } else { String::new() };
        labels.extend(label(mark, Shape::Loop, kind, text));
    }
    if let Some(at) = remark.location.as_ref().filter(|_| labels.is_empty()) {
        labels.push(Label { at, shape: Shape::Loop, kind: AnnotationKind::Primary, text: String::new() });
    }
    if let Some(access) = &remark.access {
        labels.extend(label(access, Shape::Expression, AnnotationKind::Context, access_label(access, remark)));
    }
    for obstacle in &remark.obstacles {
        let text = format!("this {} is in the way", obstacle.what);
        labels.extend(label(obstacle, Shape::Expression, AnnotationKind::Primary, text));
    }
    labels
}

fn loop_label(number: &str, remark: &Remark) -> String {
    let position = |order: &[u32]| order.iter().position(|other| other.to_string() == number);
    let place = match position(&remark.new_order).filter(|new| Some(*new) != position(&remark.old_order)) {
        Some(0) => ", now outermost",
        Some(new) if new + 1 == remark.new_order.len() => ", now innermost",
        _ => "",
    };
    format!("loop {number}{place}")
}

fn access_label(access: &Mark, remark: &Remark) -> String {
    let verb = if remark.passed { "jumped" } else { "jumps" };
    match &remark.stride {
        Some(stride) => format!("this {} {verb} {stride} on each step", access.what),
        None => format!("this {} {verb} through memory", access.what),
    }
}

/// The labelled lines of one file, or only their numbers if the file is no longer what was compiled.
fn excerpt<'a>(file: &'a Path, base: &Path, labels: &[&Label]) -> Vec<Element<'a>> {
    let name = file.to_string_lossy();
    let problem = match Source::read(&base.join(file)) {
        Ok(source) => {
            let annotation = |label: &&Label| {
                let span = source.span(label.at.line, label.at.column, label.shape)?;
                Some(label.kind.span(span).label(Some(label.text.clone()).filter(|text| !text.is_empty())))
            };
            match labels.iter().map(annotation).collect::<Option<Vec<_>>>() {
                Some(annotations) => {
                    return vec![Snippet::source(source.text).path(name).annotations(annotations).into()];
                }
                None => "it has changed since it was compiled".to_owned(),
            }
        }
        Err(error) => format!("{error}; has it moved since it was compiled?"),
    };
    let origin = Origin::path(name.clone()).line(labels[0].at.line).char_column(labels[0].at.column.max(1));
    let mut elements = vec![origin.into(), Level::NOTE.message(format!("cannot show {name}: {problem}")).into()];
    for label in labels.iter().filter(|label| !label.text.is_empty()) {
        elements.push(Level::NOTE.message(format!("line {}: {}", label.at.line, label.text)).into());
    }
    elements
}

fn notes(nest: &Nest) -> Vec<String> {
    let remark = &nest.remark;
    let order = |order: &[u32]| order.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
    let mut notes = Vec::new();
    if remark.location.is_none() {
        notes.push(format!("in `{}`", remark.function));
    }
    if let Some(access) = remark.access.as_ref().filter(|access| access.location.is_none()) {
        notes.push(access_label(access, remark).replacen("this", "a", 1));
    }
    for obstacle in remark.obstacles.iter().filter(|obstacle| obstacle.location.is_none()) {
        notes.push(format!("in the way: {}", obstacle.what));
    }
    if remark.passed && remark.new_order.is_empty() {
        notes.push(remark.message.clone());
    } else if remark.passed {
        if !keeps_order(remark) {
            notes.push(format!("the order was {} and is now {}", order(&remark.old_order), order(&remark.new_order)));
        }
        if !remark.also.is_empty() {
            notes.push(format!(
                "{}: {}",
                if keeps_order(remark) { "it is now" } else { "also" },
                remark.also.join(", ")
            ));
        }
        notes.push(match &remark.checks[..] {
            [] => "nothing is checked at run time".to_owned(),
            checks => format!("checked at run time: {}; otherwise the original runs", checks.join(", ")),
        });
        notes.extend(remark.sizes.as_deref().map(sizes_note));
    }
    if let Some(copy) = &nest.blocked_copy {
        notes.push(format!("a copy in `{}` was {}", copy.function, copy.message));
    }
    notes
}
