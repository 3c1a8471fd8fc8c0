//! Plans and refusals in the user's words, at the user's lines.

mod cures;
mod nouns;
mod places;
mod reasons;

use crate::llvm::{Block, Host, Location, Loop, Remark};
use crate::model::{LoopId, Nest, Reason, Refusal, unique};
use crate::profitability::stride::Stride;
use crate::profitability::{Target, worst_access};
use crate::read::{Origin, Reading, survey};
use crate::transform::Version;
use itertools::Itertools;
use places::Places;
use reasons::Explanation;

type Extra = Vec<(&'static str, String, Option<Location>)>;

pub fn passed(host: &Host, versions: &[Version], target: Target) {
    if !host.remarks_wanted() {
        return;
    }
    let Version { nest, origin, plans } = &versions[0];
    let (plan, places) = (&plans[0], Places::new(host, origin.loops[0]));
    let changed = |&run: &usize| nest.is_leaf(&nest.groups[run]) && plan.schedule.orders[run].len() > 1;
    let leaves: Vec<_> =
        (0..nest.groups.len()).filter(changed).map(|run| (&nest.groups[run].loops, plan.schedule.loops(run))).collect();
    let moved: Vec<_> = leaves.iter().filter(|(old, new)| *old != new).collect();
    let (old, new) = moved.first().copied().unwrap_or(&leaves[0]);
    let numbers = |order: &[LoopId]| order.iter().map(|id| id.number()).join(", ");
    let lines = |order: &[LoopId]| {
        order.iter().map(|id| places.of_loop(origin.loops[id.index()]).map(Location::line)).collect::<Option<Vec<_>>>()
    };
    let order = |(old, new): &&(&Vec<LoopId>, Vec<LoopId>)| {
        let lines = lines(new)
            .filter(|lines| lines.iter().all_unique())
            .map(|lines| format!(" (lines {})", lines.iter().join(", ")));
        format!("loops {} now run in the order {}{}", numbers(old), numbers(new), lines.unwrap_or_default())
    };
    let change = if moved.is_empty() {
        format!("loops {} now run in tiles", numbers(old))
    } else {
        moved.iter().map(order).join(", and ")
    };
    let reasons =
        unique(versions.iter().flat_map(|version| &version.plans).flat_map(|plan| plan.guard.reasons()).sorted());
    let checks = if reasons.is_empty() { "nothing".to_owned() } else { reasons.into_iter().map(check_name).join(", ") };
    let also = [
        (plan.distributed, "distributed"),
        (!plan.slots.is_empty(), "strips"),
        (plan.tiled, "tiled"),
        (plan.jammed, "jammed"),
    ];
    let also = also.into_iter().filter(|(done, _)| *done).map(|(_, word)| word).join(", ");

    let mut extra = loops(&places, &origin.loops);
    extra.extend([("OldOrder", numbers(old), None), ("NewOrder", numbers(new), None)]);
    extra.extend(culprit(&places, nest, origin, target));
    extra.push(("Checks", checks.clone(), None));
    extra.extend((!also.is_empty()).then(|| ("Also", also.clone(), None)));
    let also = if also.is_empty() { also } else { format!("; also {also}") };
    let message = format!("interchanged: {change}{also}; checked at run time: {checks}");
    host.emit(&Remark {
        passed: true,
        name: "Interchanged",
        message,
        location: places.nest,
        block: origin.loops[0].header(),
        extra,
    });
}

pub fn missed(host: &Host, root: Loop, refusal: Refusal, reading: Option<&Reading>, target: Target) {
    if !host.remarks_wanted() {
        return;
    }
    let places = Places::new(host, root);
    let culprit = reading.map_or_else(Vec::new, |reading| culprit(&places, &reading.nest, &reading.origin, target));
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
    let (target, roots) = (Target::new(0, 0, 0, 0), host.top_loops());
    for &root in roots.iter().filter(|root| root.children().is_empty() && root.exits().is_empty()) {
        missed(host, root, Refusal::NoExit, None, target);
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
fn culprit(places: &Places, nest: &Nest, origin: &Origin, target: Target) -> Extra {
    let Some((access, stride)) = worst_access(nest, target) else { return Vec::new() };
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
    }
}
