//! Rewrites loops that hide a nest into ones that show it. Each rewrite keeps the behaviour on its own.
//!
//! | Rewrite | Hides |
//! |---|---|
//! | `accessors` | Addresses, in a small function that was not inlined |
//! | `pairs` | The parts of a complex number, in one short vector or struct |
//! | `last_error` | That calls may change places, behind the code that they leave in `errno` |
//! | `promotion` | A reduction or a length, in memory |
//! | `updates` | A running maximum, behind a branch that stores its position |
//! | `selection` | That columns are independent, behind one running maximum |
//! | `flat` | Two loops, in one counter |
//! | `room` | A stretch without calls, between two growths of a vector |
//! | `work` | That columns are independent, behind one work array |
//! | `overflow` | That a nest runs to its end, behind checks on sums of its data |
//!
//! They are first made in a draft of the function. Only those after which a nest is changed are made in earnest.
//!
//! `deferral` is another matter: it gains by itself, in a loop that the pass has had to leave.

mod accessors;
mod arrays;
mod copies;
mod counting;
mod coverage;
mod deferral;
mod flat;
mod last_error;
mod magnitudes;
mod overflow;
mod pairs;
mod pointers;
mod promotion;
mod proof;
mod queue;
mod room;
mod selection;
mod stretch;
mod twin;
mod updates;
mod work;

use crate::llvm::{Block, Builder, Draft, Host, Loop, Opcode, Value};
use crate::model::Statement;
use crate::options::Options;
use crate::profitability;
use crate::read::{self, Reading, survey};
use crate::transform::{mark_done, mark_rewritten};
use crate::{remarks, skip};
use rustc_hash::FxHashMap as HashMap;

/// In the order in which they are made, so that a loop is cloned with the earlier ones in it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rewrite {
    Accessors,
    Pairs,
    LastError,
    Promotion,
    Updates,
    Selection,
    Flat,
    Room,
    Work,
    Overflow,
}

const REWRITES: [Rewrite; 10] = [
    Rewrite::Accessors,
    Rewrite::Pairs,
    Rewrite::LastError,
    Rewrite::Promotion,
    Rewrite::Updates,
    Rewrite::Selection,
    Rewrite::Flat,
    Rewrite::Room,
    Rewrite::Work,
    Rewrite::Overflow,
];
/// Of each rewrite in one function. The analyses of the whole function are made anew after each.
const MOST_SITES: usize = 32;

/// A rewrite, and the header of the loop that it is for.
type Site = (Rewrite, Block);

/// The outermost loops of the nests that the pass would change under a loop.
pub type Judge<'a> = &'a dyn Fn(&Host, Loop) -> Vec<Loop>;

/// Whether a function without nests may hide one.
pub fn may_hide_nest(host: &Host) -> bool {
    host.top_loops().into_iter().any(|root| flat::fits(root, host))
}

/// Takes a function whose nests are in normal form, and leaves it so. Returns whether it changed.
pub fn function(host: &Host, judge: Judge) -> bool {
    let is_worth_a_try = REWRITES.into_iter().any(|rewrite| !sites(rewrite, host, &|_, _| Vec::new()).is_empty());
    let paying = if is_worth_a_try { sites_that_pay(host, judge) } else { Vec::new() };
    for &site in &paying {
        make(site, host).and_then(|mark| host.loop_of(mark)).inspect(|&natural| mark_rewritten(natural, host));
    }
    !paying.is_empty()
}

/// Puts off the walks down the columns of loops that the pass would leave, at most `most`. Returns how many it changed.
pub fn defer_walks(host: &Host, options: &Options, judge: Judge, most: usize) -> usize {
    let roots = host.top_loops().into_iter().flat_map(|root| skip::remaining(root, host, options));
    let walks = roots.flat_map(|root| root.tree().into_iter().skip(1));
    // The headers of the loops that have a queue.
    let mut queued: Vec<Block> = Vec::new();
    for header in walks.map(Loop::header).collect::<Vec<_>>() {
        // A second queue inside one of them would take as much stack again.
        let is_beside = |walk: &Loop| {
            let (holds, columns) = (|outer: Loop, inner: Loop| outer.contains(inner.header()), walk.parent());
            let mut others = queued.iter().filter_map(|&other| host.loop_of(other));
            !others.any(|other| holds(other, *walk) || columns.is_some_and(|columns| holds(columns, other)))
        };
        let has_room = queued.len() < most.min(MOST_SITES) && options.stack >= queue::LEAST_BYTES;
        let walk = host.loop_of(header).filter(|walk| has_room && is_beside(walk));
        let Some((walk, plan)) = walk.and_then(|walk| Some((walk, deferral::find(walk, host, options.force)?))) else {
            continue;
        };
        let root = host.top_loops().into_iter().find(|root| root.contains(header));
        let is_barred = |root| survey::has_property(root, host, "llvm.loop.disable_nonforced");
        // The walks through an author's tiles are short, and each would pay for the tests.
        let is_tiled = |root| profitability::is_tiled(&read::nest(root, host, 0).nest);
        if root.is_some_and(is_barred)
            || !options.force && (is_left_to_search(&plan, host) || root.is_some_and(is_tiled))
        {
            continue;
        }
        let changed = root.map(|root| judge(host, root)).unwrap_or_default();
        let overlaps = |nest: &&Loop| nest.contains(header) || plan.columns.contains(nest.header());
        if changed.iter().filter(overlaps).any(|nest| !walk.contains(nest.header())) {
            continue;
        }
        remarks::deferred(host, plan.columns, walk);
        queued.push(plan.columns.header());
        // A walk that runs alone keeps a copy of its own if it has one, and else needs no second verdict.
        let has_copy = changed.iter().any(|nest| walk.contains(nest.header()));
        let builder = Builder::new(host.function);
        let label = options.trace.then(|| remarks::trace_label(host, plan.columns));
        queue::build(&plan, options.stack.min(queue::MOST_BYTES), label.as_deref(), host, &builder);
        walk.tree().into_iter().filter(|_| !has_copy).for_each(|inner| mark_done(host.function, inner));
        host.function.promote(builder.take_variables());
        host.recompute();
        normalise_around(header, host);
    }
    queued.len()
}

/// Whether the columns hide nothing, so that the search and its cost model can judge them.
fn is_left_to_search(plan: &deferral::Deferral, host: &Host) -> bool {
    plan.tables.is_empty() && {
        let Reading { nest, obstacle, .. } = read::up_to_obstacle(plan.columns, host, 0);
        let mut accesses = nest.statements().flat_map(Statement::accesses);
        obstacle.is_none() && accesses.all(|access| !nest.symbols.has_data(&access.address.sum()))
    }
}

fn is_off(root: Loop, host: &Host) -> bool {
    [survey::DONE, "llvm.loop.disable_nonforced"].iter().any(|key| survey::has_property(root, host, key))
}

fn sites(rewrite: Rewrite, host: &Host, judge: Judge) -> Vec<Site> {
    let fits = |root: Loop, natural: Loop| match rewrite {
        Rewrite::Accessors => accessors::fits(natural, host),
        Rewrite::Pairs => pairs::fits(natural),
        Rewrite::LastError => last_error::fits(natural, host),
        Rewrite::Promotion => promotion::fits(natural, host),
        Rewrite::Updates => updates::fits(natural, host),
        Rewrite::Selection => selection::fits(natural),
        Rewrite::Flat => flat::fits(natural, host),
        Rewrite::Work => work::fits(natural, host),
        Rewrite::Overflow => overflow::fits(natural, host),
        // A stretch cuts a loop off from those around it, which is a loss if the guard can check the room for them all.
        Rewrite::Room => {
            room::fits(natural, host)
                && (natural == root
                    || !judge(host, root).iter().any(|nest| *nest != natural && nest.contains(natural.header())))
        }
    };
    let loops =
        host.top_loops().into_iter().flat_map(|root| root.tree().into_iter().map(move |natural| (root, natural)));
    let fitting = loops.filter(|&(root, natural)| fits(root, natural) && !is_off(root, host));
    fitting.map(|(_, natural)| (rewrite, natural.header())).take(MOST_SITES).collect()
}

fn sites_that_pay(host: &Host, judge: Judge) -> Vec<Site> {
    let Draft(draft) = &host.draft();
    let originals: HashMap<_, _> = draft.function.blocks().zip(host.function.blocks()).collect();
    let mut made = Vec::new();
    for rewrite in REWRITES {
        for (_, header) in sites(rewrite, draft, judge) {
            let Some(&original) = originals.get(&header) else { continue };
            made.extend(make((rewrite, header), draft).map(|mark| ((rewrite, original), mark)));
        }
    }
    let roots = draft.top_loops().into_iter().filter(|root| made.iter().any(|&(_, mark)| root.contains(mark)));
    let changed: Vec<_> = roots.flat_map(|root| judge(draft, root)).collect();
    let paying = made.iter().filter(|&&(_, mark)| changed.iter().any(|nest| nest.contains(mark)));
    // What pays in a clone needs what was done to the loop before.
    let holds = |outer: Block, inner: Block| host.loop_of(outer).is_some_and(|natural| natural.contains(inner));
    let prepares = |(earlier, a): Site, (later, b): Site| {
        earlier < Rewrite::Flat && later >= Rewrite::Flat && (holds(a, b) || holds(b, a))
    };
    let is_needed = |&site: &Site| paying.clone().any(|&(other, _)| other == site || prepares(site, other));
    made.iter().map(|&(site, _)| site).filter(is_needed).collect()
}

/// Returns a block of the loop that the pass should now be able to reorder.
fn make((rewrite, header): Site, host: &Host) -> Option<Block> {
    normalise_around(header, host);
    let natural = host.loop_of(header).filter(|natural| natural.header() == header)?;
    // The edge of an indirect branch cannot be pointed at a new block.
    let is_entered_directly =
        |own: Loop| own.preheader().is_some_and(|block| block.terminator().opcode() == Some(Opcode::Br));
    natural.tree().into_iter().all(is_entered_directly).then_some(())?;
    let builder = Builder::new(host.function);
    let mark = match rewrite {
        Rewrite::Accessors => accessors::inline(natural, host),
        Rewrite::Pairs => pairs::split(natural, host, &builder),
        Rewrite::LastError => last_error::mend(natural, host, &builder),
        Rewrite::Promotion => promotion::promote(natural, host, &builder),
        Rewrite::Updates => updates::into_selects(natural, host, &builder),
        Rewrite::Selection => selection::regroup(natural, &builder),
        Rewrite::Flat => flat::unflatten(natural, host, &builder),
        Rewrite::Work => work::expand(natural, host, &builder),
        Rewrite::Overflow => overflow::add_unchecked(natural, host, &builder),
        Rewrite::Room => room::add_stretch(natural, host, &builder),
    };
    host.function.promote(builder.take_variables());
    host.recompute();
    normalise_around(header, host);
    mark.inspect(|&mark| normalise_around(mark, host))
}

fn normalise_around(block: Block, host: &Host) {
    let root = || host.top_loops().into_iter().find(|root| root.contains(block));
    root().inspect(|&root| _ = host.simplify(root));
    root().inspect(|&root| _ = host.form_lcssa(root));
    for natural in root().into_iter().flat_map(Loop::tree).rev() {
        merge_equal_phis(natural.header());
        natural.exits().into_iter().for_each(|(_, exit)| merge_equal_phis(exit));
    }
}

/// LCSSA gives a new use a phi of its own, even where there is one already. So does LLVM for a variable in memory.
fn merge_equal_phis(block: Block) {
    let mut kept: Vec<Value> = Vec::new();
    for phi in block.phis().collect::<Vec<_>>() {
        let Some(&other) = kept.iter().find(|&&other| are_equal(phi, other)) else {
            kept.push(phi);
            continue;
        };
        let selects = phi.operands().zip(other.operands()).find(|(a, b)| a != b);
        phi.replace_uses(other);
        phi.erase();
        if let Some((a, b)) = selects {
            let first = a.block().and_then(|block| block.instructions().find(|&it| it == a || it == b)).unwrap_or(a);
            let second = if first == a { b } else { a };
            first.drop_promises();
            second.replace_uses(first);
            second.erase();
        }
    }
}

/// Whether two phis get the same values, or make the same select of themselves.
fn are_equal(phi: Value, other: Value) -> bool {
    let is_same_choice = |a: Value, b: Value| {
        [a, b].iter().all(|it| it.opcode() == Some(Opcode::Select))
            && a.operands().any(|operand| operand == phi)
            && a.block() == b.block()
            && a.operands().zip(b.operands()).all(|(x, y)| x == y || (x, y) == (phi, other))
    };
    let is_same = |((a, from), (b, also_from)): ((Value, Block), (Value, Block))| {
        from == also_from && (a == b || is_same_choice(a, b))
    };
    phi.incoming().into_iter().zip(other.incoming()).all(is_same)
}
