//! Where the timers go: around each nest or single loop that got a remark, and around the calls in them.

use super::runtime;
use crate::llvm::{Block, Host, Location, Loop, Opcode, Remark, Value};
use crate::read::{is_obstacle, survey};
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
    /// Whether it is a single loop with no switch, which may take less time than a timer.
    pub is_single: bool,
    /// Its own calls, whose time is not its own.
    pub calls: Vec<Value>,
}

/// Outer nests come first. No copy is attached yet.
pub fn find(host: &Host, remarks: Vec<Remark>) -> Vec<Site> {
    let root_of = |remark: &Remark| host.loop_of(remark.block).filter(|root| root.header() == remark.block);
    let rooted = remarks.into_iter().filter_map(|remark| Some((root_of(&remark)?, remark))).collect_vec();
    let changed = rooted.iter().filter(|(_, remark)| remark.passed).map(|(root, _)| *root).collect_vec();
    let judged = rooted.iter().filter(|(_, remark)| remark.name != WIDENED).map(|(root, _)| *root).collect_vec();
    let is_part =
        |root: Loop, remark: &Remark| ancestors(root).any(|outer| remark.name == WIDENED || changed.contains(&outer));
    let (parts, wholes): (Vec<_>, Vec<_>) = rooted.into_iter().partition(|(root, remark)| is_part(*root, remark));
    // A timer would keep the callers' nests from moving calls that they can move now.
    let is_pure = host.function.calls().into_iter().any(|(_, call)| !is_obstacle(call));
    let site = |(root, mut remark): (Loop, Remark)| {
        let timed = if remark.passed { root } else { widened(root, &judged) };
        let is_single = timed.children().is_empty() && (!remark.passed || remark.name == WIDENED);
        let preheader = timed.preheader().filter(|_| !(is_single && is_pure))?;
        let exits: Vec<_> = timed.exits().into_iter().map(|(_, to)| to).unique().collect();
        let is_closed = exits.iter().all(|&exit| host.dominates(timed.header(), exit));
        let fits = remark.passed || timed.has_dedicated_exits() && !survey::has_property(timed, host, TIMED);
        let location = loop_location(host.function, timed);
        let stays = parts.iter().filter(|(part, said)| !said.passed && remark.passed && timed.contains(part.header()));
        remark.extra.extend(stays.map(|(_, said)| ("Part", said.message.clone(), said.location)));
        let calls = if remark.passed { Vec::new() } else { calls(host, timed, &changed) };
        let site = Site { remark, timed, preheader, exits, location, is_single, calls };
        (is_closed && fits && !site.exits.is_empty()).then_some(site)
    };
    // Of two remarks on one loop, the later tells more.
    let sites = wholes.into_iter().rev().filter_map(site).unique_by(|site| site.timed).collect_vec();
    sites.into_iter().rev().sorted_by_key(|site| ancestors(site.timed).count()).collect()
}

/// The calls in a loop that could take long.
fn calls(host: &Host, timed: Loop, changed: &[Loop]) -> Vec<Value> {
    let may_take_long = |&call: &Value| {
        matches!(call.opcode(), Some(Opcode::Call | Opcode::Invoke))
            && is_obstacle(call)
            && call.intrinsic().is_none()
            && !call.calls_assembly()
            && !(host.is_library_call(call) && call.ty().float_bits().is_some())
            && call.callee().is_none_or(|callee| !callee.name().starts_with(runtime::PREFIX))
    };
    let own = timed.blocks().into_iter().filter(|&block| !changed.iter().any(|root| root.contains(block)));
    own.flat_map(Block::instructions).filter(may_take_long).collect()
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
