//! Plans and refusals in the user's words, at the user's lines.

mod cures;
mod nouns;
mod passed;
mod places;
mod reasons;

use crate::llvm::{Block, Host, Location, Loop, Remark};
use crate::model::{Nest, Reason, Refusal};
use crate::profitability::stride::Stride;
use crate::profitability::worst_access;
use crate::read::{Origin, Reading, survey};
use places::Places;
use reasons::Explanation;

pub use passed::passed;

type Extra = Vec<(&'static str, String, Option<Location>)>;

pub fn missed(host: &Host, root: Loop, refusal: Refusal, reading: Option<&Reading>) {
    if !host.remarks_wanted() {
        return;
    }
    let places = Places::new(host, root);
    let culprit = reading.map_or_else(Vec::new, |reading| culprit(&places, &reading.nest, &reading.origin));
    let explanation = reasons::explain(refusal, reading.map(|reading| &reading.origin), &places, !culprit.is_empty());
    let is_strided = !culprit.is_empty() && refusal != Refusal::NotProfitable;
    let loops = loops(&places, reading.map_or(&[root], |reading| &reading.origin.loops));
    emit_missed(host, root.header(), &places, explanation, [loops, culprit].concat(), is_strided);
}

fn emit_missed(
    host: &Host,
    block: Block,
    places: &Places,
    explanation: Explanation,
    mut extra: Extra,
    is_strided: bool,
) {
    extra.extend(explanation.obstacles.into_iter().map(|(what, location)| ("Obstacle", what, location)));
    extra.extend(explanation.help.map(|help| ("Help", help.to_owned(), None)));
    extra.push(("Walk", if is_strided { "strided" } else { "fine" }.to_owned(), None));
    let message = format!("not interchanged: {}", explanation.cause);
    host.emit(&Remark { passed: false, name: explanation.name, message, location: places.nest, block, extra });
}

/// Remarks on cycles that are no nests and so would get none: irreducible ones, and single loops with no exit.
pub fn odd_cycles(host: &Host) {
    let roots = host.top_loops();
    for &root in roots.iter().filter(|root| root.children().is_empty() && root.exits().is_empty()) {
        missed(host, root, Refusal::NoExit, None);
    }
    let in_nest = |block| host.loop_of(block).is_some_and(|own| own.parent().is_some() || !own.children().is_empty());
    if let Some(block) = survey::irreducible_block(host, in_nest) {
        let places = Places::at(Location::of(block.terminator()));
        let explanation = reasons::explain(Refusal::Irreducible, None, &places, false);
        emit_missed(host, block, &places, explanation, Vec::new(), false);
    }
}

/// How the option `trace` names a nest.
pub fn trace_label(host: &Host, root: Loop) -> String {
    let (file, line) =
        Places::new(host, root).nest.map_or(("?".to_owned(), 0), |location| (location.file().1, location.line()));
    format!("{} {file}:{line}", host.function.name())
}

pub fn warn_of_bug(panic: &std::panic::PanicHookInfo) {
    let what = panic.to_string().replace('\n', " ");
    eprintln!(
        "warning: loop-interchange left a loop nest as it was after an internal error; please report this bug: {what}"
    );
}

fn loops(places: &Places, loops: &[Loop]) -> Extra {
    loops.iter().enumerate().map(|(at, &own)| ("Loop", (at + 1).to_string(), places.of_loop(own))).collect()
}

/// The access that walks memory badly, if one does.
fn culprit(places: &Places, nest: &Nest, origin: &Origin) -> Extra {
    let Some((access, stride)) = worst_access(nest) else { return Vec::new() };
    let stride = match stride {
        Stride::Constant(bytes) => format!("{bytes} bytes"),
        Stride::Row => "a whole row".to_owned(),
        Stride::RunTime(_) | Stride::Unknown => "a run-time number of bytes".to_owned(),
    };
    vec![
        ("Access", if access.write { "store" } else { "load" }.to_owned(), places.of(origin.value(access.source))),
        ("Stride", stride, None),
    ]
}

pub fn check_name(reason: Reason) -> &'static str {
    match reason {
        Reason::Bounds => "bounds",
        Reason::IndexWrap => "index wrap",
        Reason::Overlap => "overlap",
        Reason::RowPitch => "row pitch",
        Reason::RowTable => "row table",
        Reason::Strides => "strides",
        Reason::Size => "size",
        Reason::TripCounts => "trip counts",
        Reason::Processor => "processor",
    }
}
