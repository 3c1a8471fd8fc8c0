//! Where the timers go: around each nest that got a remark.

use crate::llvm::{Block, Host, Location, Loop, Opcode, Remark};
use crate::read::survey;
use crate::remarks::WIDENED;
use crate::transform::loop_location;
use itertools::Itertools;
use std::iter::successors;

/// The loop property by which a second run, as under LTO, knows that a nest has its timer.
const TIMED: &str = "loop-interchange.timed";

pub struct Site {
    pub remark: Remark,
    pub timed: Loop,
    pub preheader: Block,
    pub exits: Vec<Block>,
    pub location: Option<Location>,
}

/// Outer nests come first. No copy is attached yet.
pub fn find(host: &Host, mut remarks: Vec<Remark>) -> Vec<Site> {
    // A timer would take longer than many a single loop.
    remarks.retain(|remark| remark.name != WIDENED);
    let root_of = |remark: &Remark| host.loop_of(remark.block).filter(|root| root.header() == remark.block);
    let changed: Vec<_> = remarks.iter().filter(|remark| remark.passed).filter_map(root_of).collect();
    let judged: Vec<_> = remarks.iter().filter_map(root_of).collect();
    let site = |remark: Remark| {
        let root = root_of(&remark).filter(|&root| !ancestors(root).any(|outer| changed.contains(&outer)))?;
        let timed = if remark.passed { root } else { widened(root, &judged) };
        let preheader = timed.preheader()?;
        let exits: Vec<_> = timed.exits().into_iter().map(|(_, to)| to).unique().collect();
        let is_closed = exits.iter().all(|&exit| host.dominates(timed.header(), exit));
        let fits = remark.passed || timed.has_dedicated_exits() && !survey::has_property(timed, host, TIMED);
        let location = loop_location(host.function, timed);
        (is_closed && fits && !exits.is_empty()).then_some(Site { remark, timed, preheader, exits, location })
    };
    let sites = remarks.into_iter().filter_map(site).unique_by(|site| site.timed);
    sites.sorted_by_key(|site| ancestors(site.timed).count()).collect()
}

fn ancestors(inner: Loop) -> impl Iterator<Item = Loop> {
    successors(inner.parent(), |outer| outer.parent())
}

/// The outermost loop that does little but run the nest. A timer costs more than the window of a filter, say.
fn widened(root: Loop, judged: &[Loop]) -> Loop {
    let only_holds = |outer: &Loop| {
        let [inner] = outer.children()[..] else { return false };
        let mut own = outer.blocks().into_iter().filter(|&block| !inner.contains(block)).flat_map(Block::instructions);
        !judged.contains(outer)
            && !outer.exits().is_empty()
            && !own.any(|value| {
                matches!(value.opcode(), Some(Opcode::Call | Opcode::Invoke)) && value.intrinsic().is_none()
            })
    };
    ancestors(root).take_while(only_holds).last().unwrap_or(root)
}

pub fn mark_timed(host: &Host, timed: Loop) {
    let function = host.function;
    let mark = function.tuple(&[function.text_node(TIMED)]);
    let id = function.identity(&[timed.properties(function), vec![mark]].concat());
    timed.back_edges().for_each(|branch| function.set_metadata(branch, "llvm.loop", id));
}
