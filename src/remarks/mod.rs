//! Plans and refusals in the user's words, at the user's lines.

mod collapsed;
mod cures;
mod nouns;
mod passed;
mod places;
mod reasons;

use crate::llvm::{Block, Host, Location, Loop, Remark};
use crate::model::{Access, Nest, Reason, Refusal};
use crate::profitability::streams::worst_access_in;
use crate::profitability::stride::Stride;
use crate::read::{Origin, survey};
use places::Places;
use reasons::Explanation;

pub use passed::{WIDENED, passed};

type Extra = Vec<(&'static str, String, Option<Location>)>;

/// Some groups of statements of a nest, and the outermost loop that is about them.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub root: Loop,
    pub nest: &'a Nest,
    pub origin: &'a Origin,
    pub groups: &'a [usize],
}

/// Where the remark on a nest stands.
pub fn place(host: &Host, root: Loop) -> Option<Location> {
    Places::new(host, root).nest
}

/// The remark on a nest that was not read.
pub fn missed(host: &Host, root: Loop, refusal: Refusal) {
    if host.remarks_wanted() {
        let places = Places::new(host, root);
        let explanation = reasons::explain(refusal, None, &places, false);
        emit_missed(host, root.header(), &places, explanation, loops(&places, &[root]), false);
    }
}

/// `next` is what would be in the way once the refusal is cured.
pub fn missed_part(host: &Host, part: &Part, refusal: Refusal, next: Option<(Refusal, &Origin)>) {
    let (Part { root, nest, origin, groups }, places) = (*part, Places::new(host, part.root));
    let culprit = culprit(&places, groups.iter().find_map(|&group| worst_access_in(nest, group)), origin);
    let explain = |refusal, origin| reasons::explain(refusal, Some(origin), &places, !culprit.is_empty());
    let first = explain(refusal, origin);
    let explanation = match next {
        Some((next, origin)) => first.followed_by(explain(next, origin)),
        None => first,
    };
    let is_strided = !culprit.is_empty() && refusal != Refusal::NotProfitable;
    let is_whole = groups.len() == nest.groups.len();
    let is_listed = |at: usize| groups.iter().flat_map(|&group| &nest.groups[group].loops).any(|id| id.index() == at);
    let own = origin
        .loops
        .iter()
        .enumerate()
        .filter(|&(at, &own)| own == root || root.contains(own.header()) && (is_whole || is_listed(at)));
    let loops = loops(&places, &own.map(|(_, &own)| own).collect::<Vec<_>>());
    emit_missed(host, root.header(), &places, explanation, [loops, culprit].concat(), is_strided);
}

/// Remarks on single loops that seem to have been nests. One copy of a loop speaks for all, unless `each` is timed.
pub fn collapsed_nests(host: &Host, judged: &[Loop], each: bool) {
    if !host.remarks_wanted() {
        return;
    }
    let mut singles = host.top_loops();
    singles.retain(|&root| {
        root.children().is_empty()
            && !judged.contains(&root)
            && !root.exits().is_empty()
            && !survey::has_property(root, host, survey::DONE)
    });
    let repeated = collapsed::repeated(host, &singles);
    for single in singles {
        let sign = match repeated.iter().find(|copies| copies.contains(&single)) {
            Some(copies) => (each || copies[0] == single).then_some(collapsed::OUTER_UNROLLED),
            None => collapsed::inner_loop(single),
        };
        if let Some(sign) = sign {
            let places = Places::new(host, single);
            emit_missed(host, single.header(), &places, reasons::collapsed(sign), loops(&places, &[single]), false);
        }
    }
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
    extra.extend(explanation.help.map(|help| ("Help", help, None)));
    extra.push(("Walk", if is_strided { "strided" } else { "fine" }.to_owned(), None));
    let message = format!("not interchanged: {}", explanation.cause);
    host.emit(&Remark { passed: false, name: explanation.name, message, location: places.nest, block, extra });
}

/// Remarks on cycles that are no nests and so would get none: irreducible ones, and single loops with no exit.
pub fn odd_cycles(host: &Host) {
    let roots = host.top_loops();
    for &root in roots.iter().filter(|root| root.children().is_empty() && root.exits().is_empty()) {
        missed(host, root, Refusal::NoExit);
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
fn culprit(places: &Places, worst: Option<(Access, Stride)>, origin: &Origin) -> Extra {
    let Some((access, stride)) = worst else { return Vec::new() };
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
        Reason::Operands => "operands",
        Reason::Denormals => "denormals",
    }
}
