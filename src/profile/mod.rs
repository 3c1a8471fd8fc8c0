//! The option `profile`: a timer and counters around each nest, changed or not.
//!
//! ```text
//! preheader: enter ─▶ switch ─▶ guard ─holds─▶ copy ─────▶ exit: leave
//!                       └─────────┴────fails─▶ original ───┘
//! ```
//!
//! It works on the finished function, so nests are planned and built as they are without it. At exit, the program
//! writes the remark of each nest that ran, with its counts as further arguments.

mod hardening;
pub mod runtime;
mod sites;

use crate::llvm::{Block, Builder, Function, Host, Opcode, Remark, Value, records};
use crate::model::Reason;
use crate::remarks::check_name;
use crate::transform::{loop_location, promises};
use itertools::Itertools;
use runtime::Record;
use rustc_hash::{FxBuildHasher, FxHashSet as HashSet};
use sites::Site;
use std::hash::BuildHasher;

/// The metadata that names what a branch of the guard checks. The branch fails to its false side.
const CHECK: &str = "loop-interchange.check";

/// The ways through a nest. Each check that can fail has one more, from `FIRST_CHECK` on.
const ORIGINAL: i64 = 0;
const COPY: i64 = 1;
const FIRST_CHECK: i64 = 2;

pub fn label_check(function: Function, branch: Value, reason: Reason) {
    function.set_metadata(branch, CHECK, function.tuple(&[function.text_node(check_name(reason))]));
}

/// Instruments the nests of the remarks that the host has kept. Their copies are attached, and nothing is deleted yet.
pub fn instrument(host: &Host, builder: &Builder) {
    let sites = sites::find(host, host.take_kept_remarks());
    let is_main = host.function.name() == "main";
    if sites.is_empty() && !is_main || !runtime::runs_on(&host.function.triple()) {
        return;
    }
    // This call brings in the run-time code, so that a program without a nest still writes its file.
    if is_main {
        builder.move_before(host.function.blocks().flat_map(Block::instructions).next().expect("a body"));
        builder.set_location(None);
        Record::enter(builder);
    }
    for (index, site) in sites.iter().enumerate() {
        instrument_site(builder, site, &id(host.function, &site.remark, index));
        sites::mark_timed(host, site.timed);
    }
    promises::withdraw(host.function);
}

/// The same for all inlined copies of a nest, where there are line tables.
fn id(function: Function, remark: &Remark, index: usize) -> String {
    let place = remark.location.map(|at| (at.file(), at.line(), at.column()));
    format!("{:016x}", FxBuildHasher.hash_one(place.ok_or_else(|| (function.name(), index))))
}

fn instrument_site(builder: &Builder, site: &Site, id: &str) {
    let (function, int) = (builder.function, builder.function.int_type(32));
    let branches = guard_branches(function, site);
    // Of several copies, one may fail one of these only to leave the work to the next.
    let is_choice = |name: &&str| {
        [Reason::Size, Reason::Strides, Reason::Processor].map(check_name).iter().position(|own| own == name)
    };
    let checks = branches.iter().map(|(_, name)| name.as_str()).unique().sorted_by_key(is_choice);
    let checks: Vec<_> = checks.take(runtime::WAYS - FIRST_CHECK as usize).collect();

    let location = loop_location(function, site.timed);
    let position = |before: Value| {
        builder.move_before(before);
        builder.set_location(location);
    };
    position(site.preheader.terminator());
    let record = Record::new(builder, &format(function, &site.remark, id, &checks), id);
    let (way, failed) = (builder.variable(int), builder.variable(int));
    builder.store(int.int(if site.fallback.is_some() { COPY } else { ORIGINAL }), way);
    builder.store(int.int(runtime::WAYS as i64), failed);
    let entered = Record::enter(builder);

    for (branch, name) in &branches {
        let Some(index) = checks.iter().position(|check| check == name) else { continue };
        position(*branch);
        let before = builder.load(int, failed);
        let first = builder.intrinsic("umin", &[int], &[before, int.int(FIRST_CHECK + index as i64)]);
        builder.store(builder.select(branch.operand(0), before, first), failed);
    }
    if let Some(fallback) = site.fallback {
        position(fallback.terminator());
        // Where no check has failed, this gives `ORIGINAL`.
        let failed = builder.binary(Opcode::URem, builder.load(int, failed), int.int(runtime::WAYS as i64));
        builder.store(failed, way);

        let (switch, guard) = (builder.new_block(c"interchange.switch"), site.preheader.successors()[0]);
        site.preheader.redirect(switch);
        builder.move_to(switch);
        builder.branch(record.may_copy(builder), guard, fallback);
    }
    // An inner nest comes later, and so gets to leave first where it shares an exit.
    for exit in &site.exits {
        let is_body = |value: &Value| !matches!(value.opcode(), Some(Opcode::Phi | Opcode::LandingPad));
        position(exit.instructions().find(is_body).expect("a terminator"));
        record.leave(builder, entered, builder.load(int, way));
    }
}

/// The checks of the nest's guards, each with its name.
fn guard_branches(function: Function, site: &Site) -> Vec<(Value, String)> {
    let mut seen: HashSet<Block> = site.exits.iter().copied().chain([site.timed.header()]).collect();
    let (mut work, mut branches) = (site.preheader.successors(), Vec::new());
    while let Some(block) = work.pop() {
        let Some(end) = block.end().filter(|_| seen.insert(block)) else { continue };
        branches.extend(function.metadata(end, CHECK).and_then(|label| label.key(function)).map(|name| (end, name)));
        work.extend(block.successors());
    }
    branches
}

/// The remark as a YAML record, with places for the counts.
fn format(function: Function, remark: &Remark, id: &str, checks: &[&str]) -> String {
    let record = records::unfinished(&function.name(), remark).replace('%', "%%");
    let failed: String = checks.iter().map(|check| format!("  - Failed: '%lld {check}'\n")).collect();
    format!("{record}  - Id: '{id}'\n  - Nanoseconds: %lld\n  - Original: %lld\n  - Copy: %lld\n{failed}...\n")
}
