//! Gives loops that run as written a clone for AVX2, where that has instructions which the program's processor lacks.
//!
//! A clone needs no model and no guard: it is the same code in the same order, with all its exits. So it also serves
//! nests that cannot be read, and the sizes that a guard turns away. It may keep the results of calls in tables.

use crate::extract::{self, Countdown, Draft};
use crate::llvm::{Block, Builder, Host, Loop, Opcode, Value};
use crate::options::Options;
use crate::read::contraction::can_fuse;
use crate::read::{self, Kind, survey};
use crate::transform::conversions::rounds;
use crate::transform::{self, Detached, Setting, lookups};
use crate::{machine, nests, skip};
use itertools::Itertools;

/// A nest this deep is worth a call at any size. Any other must have some iterations, if they can be counted.
const DEEP: usize = 3;
const LEAST_TRIPS: i64 = 8;
/// With fewer iterations in all, tables meet too few keys again. A nest is taken to be square.
const LEAST_LOOKUPS: i64 = 1024;
/// What one clone may hold.
const MOST_INSTRUCTIONS: usize = 1000;
const MOST_EXITS: usize = 32;
/// How far a value is followed.
const MOST_LINKS: usize = 6;

/// Whether a function may have such loops.
pub fn has_candidates(host: &Host, options: &Options) -> bool {
    let is_checked = host.function.has_attribute("sanitize_memory");
    let is_possible = || options.widen && options.dispatch && options.drafts && !is_checked && !can_fuse(host.function);
    is_possible()
        && host
            .top_loops()
            .into_iter()
            .any(|root| root.tree().into_iter().any(|it| has_lookups(it, host, options)) || gains(root, host))
        && machine::has_avx2_copies(host)
}

/// The loops to clone. `guarded` has the headers of those that a copy has just been put in front of.
pub fn loops(host: &Host, options: &Options, guarded: &[Block]) -> Vec<Loop> {
    let tops = if has_candidates(host, options) { host.top_loops() } else { Vec::new() };
    let roots = tops.into_iter().flat_map(|root| skip::remaining(root, host, options));
    roots.flat_map(|root| outermost(root, host, options, guarded)).collect()
}

/// Whether a loop's clone would do better than vectors, since it makes few of the calls.
pub fn looks_up(root: Loop, host: &Host, options: &Options) -> bool {
    has_lookups(root, host, options) && would_clone(root, host, options)
}

/// Whether a loop gets a clone, unless it gets a copy.
fn would_clone(root: Loop, host: &Host, options: &Options) -> bool {
    has_candidates(host, options) && outermost(root, host, options, &[]) == [root]
}

/// The rest of a body that runs behind its inner loops must not lose what a clone would gain. It can have no tables.
/// What it hands back goes to the clone, which never calls it again.
pub fn with_rest_cloned(mut draft: Draft, root: Loop, host: &Host, options: &Options) -> Option<Draft> {
    if would_clone(root, host, options) {
        draft.frame.hand_back.wait.take_if(|wait| wait.first == 0)?;
        let strips = draft.root().parent().filter(|_| !has_lookups(root, host, options))?;
        strips.children().into_iter().filter(|&it| it != draft.root()).for_each(transform::clones::prepare);
        draft.frame.is_for_avx2 = true;
    }
    Some(draft)
}

pub fn has_lookups(root: Loop, host: &Host, options: &Options) -> bool {
    !lookups::of(root, host, options.stack).is_empty()
}

fn outermost(root: Loop, host: &Host, options: &Options, guarded: &[Block]) -> Vec<Loop> {
    let is_open = guarded.contains(&root.header()) || !survey::has_property(root, host, survey::DONE);
    let is_long = || nests::is_nest(root) || countdown(root, host).is_some();
    let is_open = is_open && survey::depth(root) <= DEEP;
    let looks_up = is_open && has_lookups(root, host, options);
    if is_open && (looks_up || gains(root, host)) && is_long() && can_clone(root, host, looks_up) {
        return vec![root];
    }
    root.children().into_iter().flat_map(|child| outermost(child, host, options, guarded)).collect()
}

fn countdown(root: Loop, host: &Host) -> Option<Countdown> {
    Countdown::of(root, host).filter(|countdown| countdown.reload.is_none())
}

/// Without SSE4.1, rounding is a call, and vectors have no product of 32-bit integers. And a loop that its author has
/// unrolled may scale more elements by one factor than SSE's vectors hold.
fn gains(root: Loop, host: &Host) -> bool {
    let is_unrolled = |own: Loop| {
        let products = own.instructions().filter(|it| matches!(it.opcode(), Some(Opcode::Mul | Opcode::FMul)));
        let is_data = |product: &Value| {
            product.operands().all(|it| !it.is_constant()) && product.operands().any(|it| is_loaded(it, own))
        };
        let factors = products.filter(is_data).flat_map(|product| product.operands()).counts();
        factors.into_iter().any(|(factor, lanes)| match factor.ty().float_bits() {
            Some(bits) => lanes * bits as usize >= 256 && bits <= 64,
            None => lanes >= 4 && factor.ty().int_bits() == Some(32),
        })
    };
    machine::lacks_sse4(host) && root.instructions().any(rounds)
        || root.tree().into_iter().any(|own| own.children().is_empty() && has_side_exits(own) && is_unrolled(own))
}

/// Whether a value is a load of the loop, perhaps converted or added to another.
fn is_loaded(value: Value, own: Loop) -> bool {
    use Opcode::*;
    let first =
        |it: &Value| matches!(it.opcode(), Some(Add | FAdd | ZExt | SExt | UIToFP | SIToFP)).then(|| it.operand(0));
    std::iter::successors(Some(value), first).take(MOST_LINKS).any(|it| it.opcode() == Some(Load) && own.defines(it))
}

fn has_side_exits(own: Loop) -> bool {
    own.exits().len() > 1
}

fn can_clone(root: Loop, host: &Host, looks_up: bool) -> bool {
    // Wider vectors could regroup a sum, call another function of a vector library, or be passed in other registers.
    let keeps_its_bits = |it: Value| {
        let is_library = it.opcode() == Some(Opcode::Call) && it.intrinsic().is_none()
            || read::is_expensive(it) && it.opcode() != Some(Opcode::FDiv) && !read::is_root(it);
        (!is_library || looks_up && !read::may_call_vector_library(it, host) && !read::folding::may_fold(it, host))
            && !it.allows_reassociation()
            && !it.ty().is_vector()
            && it.operands().all(|it| !it.ty().is_vector())
    };
    // The slots of a function must come to life in that function.
    let is_plain = |it: Value| !read::is_obstacle(it) && !matches!(read::classify(it), Kind::Lifetime { .. });
    // A clone with branches gets no vectors across iterations, so the original must have none either.
    let loses_nothing = |own: Loop| {
        let is_scalar = looks_up && !lookups::of(own, host, u64::MAX).is_empty()
            || has_side_exits(own)
            || own.instructions().any(rounds) && machine::lacks_sse4(host);
        !survey::has_pragma(own, host) && (!own.children().is_empty() || own.blocks().len() == 1 || is_scalar)
    };
    // Where rounding is cheap, LLVM may take it out of its branch. Rust leaves the flags that this raises unspecified.
    let is_conditional = |call: Value| {
        let mut users = std::iter::successors(Some(call), |it| it.users().exactly_one().ok()).take(MOST_LINKS);
        call.block().is_some_and(|block| !survey::always_runs(block, root, host))
            || users.any(|it| it.opcode() == Some(Opcode::Select))
    };
    let is_rust = || root.exits().into_iter().any(|exit| read::is_panic(exit, root));
    root.instructions().nth(MOST_INSTRUCTIONS).is_none()
        && (!root.instructions().any(|it| rounds(it) && is_conditional(it)) || is_rust())
        && root.exits().len() <= MOST_EXITS
        && root.instructions().all(|it| is_plain(it) && keeps_its_bits(it))
        && root.tree().into_iter().all(loses_nothing)
        && nests::admit(root, host).is_ok()
}

/// Builds the clone of one of [`loops`].
pub fn clone(root: Loop, host: &Host, options: &Options, setting: Setting) -> Option<Detached> {
    let draft = extract::unchanged(root, host)?;
    let lookups = lookups::of(draft.root(), draft.host(), options.stack);
    lookups::add_tables(draft.root(), &lookups, &Builder::new(draft.host().function));
    draft.host().recompute();
    let least = match (lookups.is_empty(), nests::is_nest(root)) {
        (true, _) => LEAST_TRIPS,
        (_, true) => LEAST_LOOKUPS.isqrt(),
        _ => LEAST_LOOKUPS,
    };
    let trips = |builder: &Builder| (survey::depth(root) < DEEP).then(|| extract::trips(root, host, builder))?;
    Some(transform::clones::detach(root, (draft.root(), &draft.frame), setting, (trips, least)))
}
