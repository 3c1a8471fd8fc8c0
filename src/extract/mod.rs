//! Clones a loop that hides a nest into a draft, and rewrites it there into one that shows it.
//!
//! | Rewrite | Hides |
//! |---|---|
//! | `accessors` | Addresses or inner loops, in a function that was not inlined |
//! | `callees` | Such a function, or one without effects, behind a pointer |
//! | `forwarding` | Sizes and addresses, behind arguments that such a function takes by reference |
//! | `folding` | Which of its loops runs, behind tests of constant arguments |
//! | `outcomes` | Which ways through a helper end in a panic, behind the value that it returns |
//! | `locals` | That iterations are independent, behind a small array or struct on the stack |
//! | `invariants` | That a branch or a stride is the same in all iterations, behind inlined code |
//! | `merging` | One loop, in two that LLVM has made of it at a `continue` |
//! | `flat` | Two loops, in one counter |
//! | `capacity` | A chunk of iterations without calls, between two growths of a vector |
//! | `polls` | The same, between two calls that a counter decides on |
//! | `interior` | Plain iterations, between those that take a branch for the border of an array |
//! | `regions` | Inner loops, beside an exit on data, a store through a loaded index or a call |
//! | `work_arrays` | That columns are independent, behind one work array |
//! | `allocations` | Such an array, behind a `new` that may throw or a test for an empty vector |
//! | `transfers` | Loops over such an array or over channels, in a `memcpy` or a `memset` |
//! | `steps` | Where a position is, behind steps from a table |
//! | `inspector` | The same, behind floats, remainders or a recurrence of the outer loop |
//! | `pages` | That the elements beyond a panic on data can be read |
//! | `reloads` | That iterations are independent, behind a phi for an element that is loaded again |
//! | `pairs` | The parts of a complex number, in one short vector or struct |
//! | `pixels` | The channels of a pixel, in one integer of three bytes |
//! | `errno` | That calls may change places, behind the code that they leave in `errno` |
//! | `promotion` | A reduction or a length, in memory |
//! | `updates` | A running maximum, behind a branch that stores its position |
//! | `selection` | That columns are independent, behind one running maximum |
//! | `last_values` | The same, behind a variable that an inner loop may leave as it is |
//! | `extrema` | That a single loop can run in lanes, behind such a maximum |
//! | `overflow` | That a nest runs to its end, behind checks on sums of its data |
//! | `narrowing` | That conversions and divisions can run in lanes, behind integers of 64 bits |
//!
//! Each rewrite keeps the behaviour on its own. The rewritten nest never runs: it is read, and its copy takes its place.
//! Only the code that the rewrites have put around it is kept. Where a test in that code or the guard fails, the user's
//! own loop goes on, from the top of an iteration.

mod accessors;
mod allocations;
mod arrays;
mod callees;
mod capacity;
mod chunk;
mod constants;
mod copies;
mod counting;
mod coverage;
mod draft;
mod dry_run;
mod errno;
mod extrema;
mod flat;
mod folding;
mod forecast;
mod forwarding;
mod helpers;
pub mod imports;
mod inspector;
mod interior;
mod invariants;
mod last_values;
mod locals;
mod magnitudes;
mod merging;
mod narrowing;
mod outcomes;
mod overflow;
mod pages;
mod pairs;
mod pixels;
mod pointers;
mod polls;
mod promotion;
mod proof;
mod regions;
mod reloads;
mod selection;
mod specialisation;
mod speculation;
mod stepping;
mod steps;
mod transfers;
mod updates;
mod work_arrays;
mod wrapping;

pub use accessors::keep_for_callers;
pub use constants::may_show_unrolled;
pub use counting::{Countdown, trips};
pub use draft::Draft;
pub use helpers::{erase_sources, is_called_in_loop};
pub use inspector::INSPECTS;
pub use interior::fits as has_interior;
pub use overflow::drop_checks;
pub use specialisation::fits as can_specialise;

use crate::llvm::{Host, Loop, Value};
use crate::read::survey;
use draft::Chunking;

/// The attribute of a draft whose original is known to run without vectors.
pub const WAS_SCALAR: &str = "loop-interchange-was-scalar";

/// The iterations that a draft runs at a time.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Whole,
    Chunks,
    Interior,
    /// Those of the interior in which no clamp takes hold either.
    Unclamped,
    /// Those whose positions an inspector has worked out.
    Inspected,
}

/// Whether a single loop may stand for a nest.
pub fn hides_nest(natural: Loop, host: &Host) -> bool {
    flat::fits(natural, host) || accessors::adds_loop(natural, host)
}

/// The drafts of a loop that are worth reading, best first. Each is made when it is asked for.
pub fn drafts(root: Loop, host: &Host) -> impl Iterator<Item = Draft> {
    let has_accessors = accessors::fits(root, host);
    let is_nest = !root.children().is_empty() || has_accessors && accessors::adds_loop(root, host);
    let with_chunks = move || has_accessors || has_chunks(root, host);
    let as_a_whole = move || is_nest && (has_accessors || has_rewrites_in_place(root, host));
    let others = [Part::Chunks, Part::Whole]
        .into_iter()
        .filter(move |&part| if part == Part::Chunks { with_chunks() } else { as_a_whole() })
        .filter_map(move |part| rewritten(root, host, part));
    std::iter::once_with(move || with_loops_over_sums(root, host)).flatten().chain(others)
}

/// The draft in which loops clear and copy the sums of a pixel, so that they can be joined with that over the pixels.
fn with_loops_over_sums(root: Loop, host: &Host) -> Option<Draft> {
    let fits = !transfers::of_sums(root, host).is_empty() && !survey::has_obstacle(root, host);
    let mut draft = fits.then(|| rewritten(root, host, Part::Whole))??;
    draft.is_for_joining = true;
    draft.rewrite(|root, host, builder| transfers::into_loops(transfers::of_sums(root, host), builder)).then_some(draft)
}

/// The draft for the iterations without borders, of a nest that gets no copy as a whole.
pub fn of_interior(root: Loop, host: &Host) -> Option<Draft> {
    let is_readable = || !survey::has_obstacle(root, host) || accessors::fits(root, host);
    ((has_interior(root, host) || merging::fits(root)) && is_readable())
        .then(|| rewritten(root, host, Part::Interior))?
}

/// The draft that takes irregular positions from tables, of a nest that gets no copy as it is.
pub fn behind_inspector(root: Loop, host: &Host) -> Option<Draft> {
    let is_readable = || !survey::has_obstacle(root, host) || accessors::fits(root, host);
    let mut draft =
        (inspector::fits(root, host) && is_readable()).then(|| rewritten(root, host, Part::Inspected))??;
    draft.stack_bytes = inspector::TABLE_BYTES;
    Some(draft)
}

/// The draft for a loop over pixels, which can be joined with that over their channels away from the borders.
pub fn of_inner_pixels(root: Loop, host: &Host) -> Option<Draft> {
    rewritten(root, host, Part::Unclamped)
}

/// The draft for the inner loops alone. No other rewrite goes with this one.
/// The draft's loop really runs, and all that its head loads must stay in the nest.
pub fn ahead_of_regions(root: Loop, host: &Host) -> Option<Draft> {
    let mut draft = regions::fits(root, host).then(|| Draft::new(root, host))??;
    draft.cut_into_chunks(&[regions::run_ahead])?;
    draft.stack_bytes = regions::BUFFER_BYTES;
    Some(draft)
}

/// Whether a draft may show that an innermost loop can run in vectors.
pub fn hides_lanes(natural: Loop, host: &Host) -> bool {
    (accessors::fits(natural, host) && !accessors::adds_loop(natural, host) && accessors::walks_memory(natural))
        || capacity::fits(natural, host)
        || !survey::has_obstacle(natural, host)
            && (flat::fits(natural, host)
                || pixels::fits(natural, host)
                || pages::fits(natural, host)
                || extrema::fits(natural, host)
                || narrowing::fits(natural, host))
}

/// The drafts of such a loop, best first. LLVM makes no vectors of the loop itself.
pub fn drafts_for_lanes(root: Loop, host: &Host) -> impl Iterator<Item = Draft> {
    let has_accessors = accessors::fits(root, host);
    let with_chunks = has_accessors
        || flat::fits(root, host)
        || capacity::fits(root, host)
        || pages::fits(root, host)
        || extrema::fits(root, host);
    let as_a_whole =
        (has_accessors || pixels::fits(root, host) || narrowing::fits(root, host)) && !flat::fits(root, host);
    let ways = [with_chunks.then_some(Part::Chunks), as_a_whole.then_some(Part::Whole)];
    let ways = ways.into_iter().flatten().filter(move |_| hides_lanes(root, host));
    let drafts = ways.filter_map(move |part| rewritten(root, host, part));
    drafts.inspect(|draft| draft.host().function.add_attribute(WAS_SCALAR))
}

/// A draft whose loop is to run as it is.
pub fn unchanged(root: Loop, host: &Host) -> Option<Draft> {
    Draft::new(root, host)
}

/// A draft with a clone of the loop for each of some values of some invariants. Its own loop is gone.
pub fn specialised(root: Loop, host: &Host, invariants: &[Value], values: &[i64]) -> Option<Draft> {
    let draft = Draft::new(root, host)?;
    let own = |invariant: &Value| Some(*draft.frame.originals.iter().find(|it| it.1 == invariant)?.0);
    let invariants: Vec<_> = invariants.iter().map(own).collect::<Option<_>>()?;
    specialisation::clone_for_each(draft.root(), draft.host(), (&invariants, values), draft.frame.failure)?;
    Some(draft)
}

/// A draft with only the caller's rewrite, to try a cure on. It must never be built.
pub fn trial(root: Loop, host: &Host, rewrite: impl FnOnce(Loop, &Host) -> Option<()>) -> Option<Draft> {
    let draft = Draft::new(root, host)?;
    draft.rewrite(|root, host, _| rewrite(root, host));
    Some(draft)
}

fn has_chunks(root: Loop, host: &Host) -> bool {
    flat::fits(root, host)
        || capacity::fits(root, host)
        || polls::fits(root, host)
        || work_arrays::fits(root, host)
        || allocations::fits(root, host)
        || !transfers::of_work_arrays(root, host).is_empty()
        || steps::fits(root, host)
}

fn has_rewrites_in_place(root: Loop, host: &Host) -> bool {
    merging::fits(root)
        || pairs::fits(root)
        || pixels::fits(root, host)
        || reloads::fits(root)
        || locals::fits(root, host)
        || errno::fits(root, host)
        || promotion::fits(root, host)
        || updates::fits(root, host)
        || selection::fits(root)
        || last_values::fits(root)
        || overflow::fits(root, host)
        || narrowing::fits(root, host)
}

fn rewritten(root: Loop, host: &Host, part: Part) -> Option<Draft> {
    let mut draft = Draft::new(root, host)?;
    draft.rewrite(accessors::name_callees);
    let has_inlined = draft.rewrite(|root, host, _| accessors::inline(root, host));
    let is_off_limits = |key: &&str| survey::has_property(draft.root(), draft.host(), key);
    if [survey::DONE, "llvm.loop.disable_nonforced"].iter().any(is_off_limits) {
        return None;
    }
    draft.rewrite(|root, _, _| locals::drop_stack_marks(root));
    while draft.rewrite(merging::merge) {}
    let has_promoted = draft.rewrite(locals::promote);
    let has_threaded =
        draft.rewrite(|root, host, builder| has_inlined.then(|| outcomes::thread(root, host, builder))?);
    draft.rewrite(|root, host, _| has_inlined.then(|| forwarding::forward(root, host))?);
    while has_inlined && draft.rewrite(|root, _, builder| folding::fold(root, builder)) {}
    let may_take_side_exits = !has_promoted && !has_threaded;
    let hoist = |root, host: &_, builder: &_| has_inlined.then(|| invariants::hoist(root, host, builder))?;
    draft.rewrite(hoist);
    // First, since the original can go on only from a state that it has itself, and the other rewrites change that.
    if matches!(part, Part::Interior | Part::Unclamped) {
        let had_clamps = part == Part::Unclamped && draft.rewrite(interior::cut_off_clamps);
        (draft.rewrite(interior::cut_off_borders) || had_clamps).then_some(())?;
        draft.cut_into_chunks(&[interior::add_chunk])?;
    } else if part == Part::Inspected {
        draft.cut_into_chunks(&[inspector::inspect])?;
    } else if part == Part::Chunks {
        draft.rewrite(allocations::make_plain);
        draft.rewrite(|root, host, builder| transfers::into_loops(transfers::of_work_arrays(root, host), builder));
        let mut chunkings: Vec<Chunking> =
            vec![flat::unflatten, capacity::add_chunk, polls::add_chunk, work_arrays::expand];
        chunkings.extend(may_take_side_exits.then_some(steps::tabulate as Chunking));
        chunkings.extend([pages::cut, extrema::deal] as [Chunking; 2]);
        draft.cut_into_chunks(&chunkings)?;
    }
    draft.rewrite(|root, _, builder| reloads::restore(root, builder));
    draft.rewrite(pairs::split);
    draft.rewrite(pixels::split);
    draft.rewrite(errno::keep_last_code);
    draft.rewrite(promotion::promote);
    draft.rewrite(hoist);
    draft.rewrite(updates::into_selects);
    draft.rewrite(|root, _, builder| selection::regroup(root, builder));
    draft.rewrite(|root, _, builder| last_values::privatise(root, builder));
    let failure = draft.frame.failure;
    draft.rewrite(|root, host, builder| overflow::remove_checks(root, host, builder, failure));
    draft.rewrite(|root, host, builder| narrowing::narrow(root, host, builder, failure));
    Some(draft)
}
