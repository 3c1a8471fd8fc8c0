//! Plans and refusals in the user's words, at the user's lines.

mod bottlenecks;
mod collapsed;
mod cures;
mod iterators;
mod nouns;
mod passed;
mod places;
mod reasons;

use crate::llvm::{Block, Host, Location, Loop, Remark};
use crate::model::{Access, Nest, Reason, Refusal};
use crate::profitability::streams::worst_access_in;
use crate::profitability::stride::Stride;
use crate::profitability::worst_access;
use crate::read::{Origin, Reading, survey};
use bottlenecks::BLOCKED;
use places::Places;
use reasons::{Explanation, Subjects};

pub use bottlenecks::Bottleneck;
pub use cures::{Cure, ExitKind};
pub use passed::{WIDENED, cloned, passed, specialised};

type Extra = Vec<(&'static str, String, Option<Location>)>;

/// Some groups of statements of a nest, and the outermost loop that is about them.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub root: Loop,
    pub nest: &'a Nest,
    pub origin: &'a Origin,
    pub groups: &'a [usize],
}

/// Why a part stays.
pub struct Findings<'a> {
    pub refusal: Refusal,
    /// Known only if the part was read whole.
    pub bottleneck: Option<Bottleneck>,
    pub cure: Option<&'a Cure>,
    /// What would be in the way without the refusal, and the nest as it would be then.
    pub next: Option<(Refusal, &'a Reading)>,
}

/// Where the remark on a nest stands.
pub fn place(host: &Host, root: Loop) -> Option<Location> {
    Places::new(host, root).nest
}

/// The remark on a nest that was not read.
pub fn missed(host: &Host, root: Loop, refusal: Refusal) {
    if host.remarks_wanted() {
        let places = Places::new(host, root);
        let explanation = reasons::explain(refusal, None, &places);
        host.emit(&not_interchanged(root.header(), &places, explanation, loops(&places, &[root])));
    }
}

pub fn missed_part(host: &Host, part: &Part, findings: Findings) {
    let (Part { root, nest, origin, groups }, places) = (*part, Places::new(host, part.root));
    let mut access = culprit(&places, groups.iter().find_map(|&group| worst_access_in(nest, group)), origin);
    if let Some((_, next)) = findings.next.filter(|_| access.is_empty()) {
        access = culprit(&places, worst_access(&next.nest), &next.origin);
    }
    let mut explanation = explanation(part, &places, &findings);
    explanation.is_strided = !access.is_empty() && findings.refusal != Refusal::NotProfitable;
    if !access.is_empty() {
        explanation.verdict = BLOCKED;
    }
    let is_whole = groups.len() == nest.groups.len();
    let is_listed = |at: usize| groups.iter().flat_map(|&group| &nest.groups[group].loops).any(|id| id.index() == at);
    let own = origin
        .loops
        .iter()
        .enumerate()
        .filter(|&(at, &own)| own == root || root.contains(own.header()) && (is_whole || is_listed(at)));
    let loops = loops(&places, &own.map(|(_, &own)| own).collect::<Vec<_>>());
    let help = findings.cure.and_then(|cure| cure.words(&places)).map(|help| ("Help", help, None));
    let extra = loops.into_iter().chain(access).chain(help).collect();
    host.emit(&not_interchanged(root.header(), &places, explanation, extra));
}

/// The remark that only a profile has for a loop that is in no nest.
pub fn single_loop(host: &Host, part: &Part, findings: Findings, is_collapsed: bool) {
    let places = Places::new(host, part.root);
    let mut explanation = match findings.bottleneck {
        Some(bottleneck) => reasons::of_bottleneck(bottleneck, Subjects::new(Some(part.origin), &places)),
        None => reasons::explain(findings.refusal, Some(part.origin), &places),
    };
    if is_collapsed && findings.bottleneck.is_some() {
        explanation.name = reasons::COLLAPSED;
    }
    host.keep(&not_interchanged(part.root.header(), &places, explanation, loops(&places, &[part.root])));
}

fn explanation(part: &Part, places: &Places, findings: &Findings) -> Explanation {
    let refused = reasons::explain(findings.refusal, Some(part.origin), places);
    let speed =
        findings.bottleneck.map(|it| (it, reasons::of_bottleneck(it, Subjects::new(Some(part.origin), places))));
    match (findings.next, speed) {
        (Some((next, reading)), _) => {
            refused.followed_by("; even without that, ", reasons::explain(next, Some(&reading.origin), places))
        }
        (None, Some((bottleneck, speed))) if findings.refusal == Refusal::NotProfitable => {
            if bottleneck.is_limit() || matches!(bottleneck, Bottleneck::Repeated(_)) {
                speed
            } else {
                speed.followed_by(", and ", refused)
            }
        }
        // The search has wanted another order, so the nest is not fine whatever its speed.
        (None, Some((bottleneck, _))) if bottleneck.is_limit() || matches!(bottleneck, Bottleneck::Stride(_)) => {
            Explanation { verdict: BLOCKED, ..refused }
        }
        (None, Some((_, speed))) => {
            Explanation { verdict: speed.verdict, ..refused.followed_by("; as written, ", speed) }
        }
        (None, None) => refused,
    }
}

/// Remarks on the single loops that seem to have been nests, and returns them. One copy of a loop speaks for all.
pub fn collapsed_nests(host: &Host, singles: &[Loop]) -> Vec<Loop> {
    let (repeated, mut collapsed) = (collapsed::repeated(host, singles), Vec::new());
    for &single in singles {
        let copies = repeated.iter().find(|copies| copies.contains(&single));
        let Some(sign) = copies.map_or_else(|| collapsed::inner_loop(single), |_| Some(collapsed::OUTER_UNROLLED))
        else {
            continue;
        };
        if copies.is_none_or(|copies| copies[0] == single) {
            let places = Places::new(host, single);
            host.emit(&not_interchanged(single.header(), &places, reasons::collapsed(sign), loops(&places, &[single])));
        }
        collapsed.push(single);
    }
    collapsed
}

fn not_interchanged(block: Block, places: &Places, explanation: Explanation, mut extra: Extra) -> Remark {
    extra.extend(explanation.obstacles.into_iter().map(|(what, location)| ("Obstacle", what, location)));
    extra.push(("Walk", if explanation.is_strided { "strided" } else { "fine" }.to_owned(), None));
    extra.push(("Verdict", explanation.verdict.to_owned(), None));
    let message = format!("not interchanged: {}", explanation.cause);
    Remark { passed: false, name: explanation.name, message, location: places.nest, block, extra }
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
        let explanation = reasons::explain(Refusal::Irreducible, None, &places);
        host.emit(&not_interchanged(block, &places, explanation, Vec::new()));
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
