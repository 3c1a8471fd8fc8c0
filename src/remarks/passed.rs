//! The remark on a nest that has changed.

use super::places::Places;
use super::{check_name, culprit, loops};
use crate::llvm::{Host, Location, Loop, Remark};
use crate::model::{LoopId, Reason, unique};
use crate::profitability::worst_access;
use crate::transform::{Plan, Version};
use itertools::Itertools;

/// The name of the remark on a single loop with a copy.
pub const WIDENED: &str = "Widened";

/// `root` is the user's loop, and the versions may be those of a draft.
pub fn passed(host: &Host, root: Loop, versions: &[Version]) {
    if !host.remarks_wanted() {
        return;
    }
    let Version { nest, origin, plans } = &versions[0];
    let (Plan { summary, program, .. }, places) = (&plans[0], Places::new(host, root));
    if plans[0].only_widens {
        let mut extra = loops(&places, &[root]);
        extra.extend(sizes(&versions[0]).map(|sizes| ("Sizes", sizes, None)));
        let sizes = sizes(&versions[0]).map(|sizes| format!("; the original runs {sizes}")).unwrap_or_default();
        let joined = (!nest.collapsed.is_empty()).then_some("as one with the loop inside it");
        let ways = [joined, summary.has("distribute").then_some("in stages"), plans[0].wider.map(|_| "with AVX2")];
        let ways = ways.into_iter().flatten().map(|way| format!(", {way}")).join("");
        let change = if plans[0].stays_scalar { "keeps its state in registers" } else { "runs in vectors" };
        let message = format!("widened: the loop {change}{ways}{sizes}");
        let location = places.nest;
        return host.emit(&Remark { passed: true, name: WIDENED, message, location, block: root.header(), extra });
    }
    let moved = summary.orders.iter().filter(|(old, new)| old != new).collect_vec();
    let written = nest.groups.iter().map(|group| group.loops.clone()).max_by_key(Vec::len).unwrap_or_default();
    let (old, new) = moved.first().copied().or(summary.orders.first()).cloned().unwrap_or((written.clone(), written));
    let numbers = |order: &[LoopId]| order.iter().map(|id| id.number()).join(", ");
    let lines = |order: &[LoopId]| {
        order.iter().map(|id| places.of_loop(origin.loops[id.index()]).map(Location::line)).collect::<Option<Vec<_>>>()
    };
    let order = |(old, new): &&(Vec<LoopId>, Vec<LoopId>)| {
        let lines = lines(new).filter(|lines| lines.iter().all_unique());
        let lines = lines.map(|lines| format!(" (lines {})", lines.iter().join(", ")));
        format!("loops {} now run in the order {}{}", numbers(old), numbers(new), lines.unwrap_or_default())
    };
    let is_jammed = summary.is_jammed;
    let (change, said) = match () {
        () if summary.fuses_sweeps => {
            (format!("the loops inside loop {} now go down the rows together", old[0].number()), "fused")
        }
        () if !moved.is_empty() => (moved.iter().map(order).join(", and "), ""),
        () if summary.is_tiled => (format!("loops {} now run in tiles", numbers(&old)), "tiled"),
        () if is_jammed => (format!("loops {} now run several iterations side by side", numbers(&old)), "jammed"),
        () => (format!("the work in loops {} is rearranged", numbers(&old)), ""),
    };
    let all = || versions.iter().flat_map(|version| &version.plans);
    let asks_processor = all().any(|plan| plan.wider.is_some());
    let reasons =
        all().flat_map(|plan| plan.program.guard.reasons()).chain(asks_processor.then_some(Reason::Processor));
    let checks = unique(reasons.sorted()).into_iter().map(check_name).join(", ");
    let checks = if checks.is_empty() { "nothing".to_owned() } else { checks };
    let also = [
        (!nest.collapsed.is_empty(), "joined"),
        (summary.has("distribute"), "distributed"),
        (program.scratch_bytes > 0 && !summary.has("pack"), "strips"),
        (summary.fuses_sweeps, "fused"),
        (summary.is_tiled, "tiled"),
        (is_jammed, "jammed"),
        (summary.has("skew"), "skewed"),
        (summary.has("pack"), "packed"),
    ];
    let also = also.into_iter().filter(|(done, _)| *done).map(|(_, word)| word).collect_vec();
    let moves =
        unique(all().flat_map(|plan| plan.summary.moves.iter().copied()).chain(asks_processor.then_some("dispatch")));
    let sizes = sizes(&versions[0]);

    let mut extra = loops(&places, &origin.loops);
    extra.extend([("OldOrder", numbers(&old), None), ("NewOrder", numbers(&new), None)]);
    extra.extend(culprit(&places, worst_access(nest), origin));
    extra.push(("Checks", checks.clone(), None));
    extra.extend((!also.is_empty()).then(|| ("Also", also.join(", "), None)));
    extra.extend(sizes.clone().map(|sizes| ("Sizes", sizes, None)));
    extra.extend([("Moves", moves.join(", "), None), ("Gain", format!("{:.1}", plans[0].worth.gain), None)]);
    let also = also.into_iter().filter(|&word| word != said).join(", ");
    let also = if also.is_empty() { also } else { format!("; also {also}") };
    let sizes = sizes.map(|sizes| format!("; the original runs {sizes}")).unwrap_or_default();
    let message = format!("interchanged: {change}{also}; checked at run time: {checks}{sizes}");
    let (location, block) = (places.nest, root.header());
    host.emit(&Remark { passed: true, name: "Interchanged", message, location, block, extra });
}

/// The remark on a loop with a clone for AVX2.
pub fn cloned(host: &Host, root: Loop, looks_up: bool) {
    let change = if looks_up { "keeps the results of its calls in tables" } else { "runs as written" };
    widened(host, root, &format!("{change}, with AVX2"));
}

pub fn specialised(host: &Host, root: Loop, channels: &[i64]) {
    widened(host, root, &format!("has a clone for each number of channels among {}", channels.iter().join(", ")));
}

fn widened(host: &Host, root: Loop, change: &str) {
    if host.remarks_wanted() {
        let (places, message) = (Places::new(host, root), format!("widened: the loop {change}"));
        let (location, extra) = (places.nest, loops(&places, &[root]));
        host.emit(&Remark { passed: true, name: WIDENED, message, location, block: root.header(), extra });
    }
}

/// The sizes at which no copy runs: those that the least demanding one turns away.
fn sizes(version: &Version) -> Option<String> {
    let plan = version.plans.iter().min_by_key(|plan| plan.worth.least.iter().map(|(_, trips)| trips).sum::<i128>())?;
    let say = |(loops, trips): &(Vec<LoopId>, i128)| match &loops[..] {
        [id] => format!("below {trips} iterations of loop {}", id.number()),
        _ => format!("below {trips} iterations of loops {} together", loops.iter().map(|id| id.number()).join(", ")),
    };
    let always = plan.worth.least.iter().map(say).join(" or ");
    // From these sizes on, every shape passes, whichever layout it has.
    let layouts = version.plans.iter().filter(|it| it.program.guard.reasons().contains(&Reason::Strides));
    let usual = layouts.chain([plan]).flat_map(|it| &it.worth.usual_least);
    let usual = usual.sorted_by_key(|(loops, trips)| (loops.len(), loops.clone(), -trips)).unique_by(|it| &it.0);
    let sometimes = usual.filter(|usual| !plan.worth.least.contains(usual)).map(say).join(" or ");
    match (always.is_empty(), sometimes.is_empty()) {
        (_, true) => Some(always).filter(|always| !always.is_empty()),
        (true, false) => Some(format!("for some shapes {sometimes}")),
        (false, false) => Some(format!("{always}, and for some shapes {sometimes}")),
    }
}
