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

use crate::llvm::{Block, Builder, Function, Host, IntPredicate, Location, Loop, Opcode, Remark, Value, records};
use crate::options::Options;
use crate::remarks::check_name;
use crate::transform::{Ways, promises};
use itertools::{Either, Itertools};
use runtime::{Brief, Record};
use rustc_hash::FxBuildHasher;
use sites::Site;
use std::hash::BuildHasher;

/// The ways through a nest. Each check that can fail has one more, behind these.
const ORIGINAL: i64 = 0;
const COPY: i64 = 1;

/// A changed nest: its loop, the block that leads past its copies, and where it notes its way.
pub type Changed = (Loop, Block, Option<Ways>);

pub fn is_on(host: &Host, options: &Options) -> bool {
    options.profile && runtime::runs_on(&host.function.triple())
}

/// The nests of the remarks that the host has kept, if they are to be timed. No copy is attached yet.
pub fn sites(host: &Host, options: &Options) -> Option<Vec<Site>> {
    let sites = is_on(host, options).then(|| sites::find(host, host.take_kept_remarks()))?;
    sites.iter().for_each(|site| sites::mark_timed(host, site.timed));
    Some(sites)
}

/// The copies are attached, and nothing is deleted yet.
pub fn instrument(builder: &Builder, sites: Option<Vec<Site>>, changed: &[Changed]) {
    let (function, is_main) = (builder.function, builder.function.name() == "main");
    let Some(sites) = sites.filter(|sites| is_main || !sites.is_empty()) else { return };
    // This call brings in the run-time code, so that a program without a nest still writes its file.
    if is_main {
        builder.move_before(function.blocks().flat_map(Block::instructions).next().expect("a body"));
        builder.set_location(None);
        Record::enter(builder);
    }
    for (index, site) in sites.iter().enumerate() {
        let copies = changed.iter().find(|(root, ..)| *root == site.timed);
        let copies = copies.and_then(|(_, bypass, ways)| Some((*bypass, ways.as_ref()?)));
        instrument_site(builder, site, copies, &id(function, &site.remark, index));
    }
    sites.iter().flat_map(|site| &site.calls).unique().for_each(|&call| set_apart(builder, call));
    promises::withdraw(function);
}

/// Keeps the time of a long call, such as one that waits for other threads, from the nest that makes it.
fn set_apart(builder: &Builder, call: Value) {
    let block = call.block().expect("a call in a loop");
    builder.move_before(call);
    builder.set_location(Location::of(call));
    let timer = Brief::enter(builder);
    let next = block.instructions().skip_while(|&other| other != call).nth(1).unwrap_or_else(|| {
        let (normal, edge) = (block.successors()[0], builder.new_block(c"interchange.returned"));
        block.retarget(normal, edge);
        normal.rename_predecessor(block, edge);
        builder.move_to(edge);
        builder.jump(normal)
    });
    builder.move_before(next);
    builder.set_location(Location::of(call));
    timer.leave(builder, None, builder.function.int_type(32).zero());
}

/// The same for all inlined copies of a nest, where there are line tables.
fn id(function: Function, remark: &Remark, index: usize) -> String {
    let place = remark.location.map(|at| (at.file(), at.line(), at.column()));
    format!("{:016x}", FxBuildHasher.hash_one(place.ok_or_else(|| (function.name(), index))))
}

fn instrument_site(builder: &Builder, site: &Site, copies: Option<(Block, &Ways)>, id: &str) {
    let (function, int) = (builder.function, builder.function.int_type(32));
    let checks = copies.iter().flat_map(|(_, ways)| &ways.checks).map(|&reason| check_name(reason));
    let checks: Vec<_> = checks.take(runtime::WAYS - 1 - COPY as usize).collect();
    let position = |before: Value| {
        builder.move_before(before);
        builder.set_location(site.location);
    };
    position(site.preheader.terminator());
    let record = Record::new(builder, &format(function, &site.remark, id, &checks), id);
    let timer =
        if site.is_single { Either::Left(Brief::enter(builder)) } else { Either::Right(Record::enter(builder)) };
    if let Some((_, ways)) = copies {
        builder.store(int.int(-1), ways.slot);
    }
    if let Some((bypass, _)) = copies.filter(|_| !site.is_single) {
        let (switch, guard) = (builder.new_block(c"interchange.switch"), site.preheader.successors()[0]);
        site.preheader.redirect(switch);
        builder.move_to(switch);
        builder.branch(record.may_copy(builder), guard, bypass);
    }
    let way = |(_, ways): (Block, &Ways)| {
        let noted = builder.load(int, ways.slot);
        let is_known = builder.compare(IntPredicate::ULE, noted, int.int(checks.len() as i64));
        builder.select(is_known, builder.binary(Opcode::Add, noted, int.int(COPY)), int.int(ORIGINAL))
    };
    // An inner nest comes later, and so gets to leave first where it shares an exit.
    for exit in &site.exits {
        let is_body = |value: &Value| !matches!(value.opcode(), Some(Opcode::Phi | Opcode::LandingPad));
        position(exit.instructions().find(is_body).expect("a terminator"));
        let way = copies.map_or(int.int(ORIGINAL), way);
        match timer {
            Either::Left(brief) => brief.leave(builder, Some(record), way),
            Either::Right(entered) => record.leave(builder, entered, way),
        }
    }
}

/// The remark as a YAML record, with places for the counts.
fn format(function: Function, remark: &Remark, id: &str, checks: &[&str]) -> String {
    let record = records::unfinished(&function.name(), remark).replace('%', "%%");
    let failed: String = checks.iter().map(|check| format!("  - Failed: '%lld {check}'\n")).collect();
    format!("{record}  - Id: '{id}'\n  - Nanoseconds: %lld\n  - Original: %lld\n  - Copy: %lld\n{failed}...\n")
}
