//! Turns a loop tree in normal form into a [`Nest`]. It changes nothing.
//!
//! 1. `control` finds each loop's counted exit and sets the side exits aside.
//! 2. `body` walks the blocks in order and writes statements, with `instructions` and `scalars`.
//!    Addresses and conditions come from `symbolic`, `conditions` and `induction`.
//! 3. `tidy` removes what is dead, and `fixed` lists the loads that the guard is to make.
//!
//! Where that meets an obstacle, the nest is read again as its usual case; see `regular`.
//!
//! `reader` holds the state that these steps share. It and the types that it is made of import none of the steps.
//!
//! Reading stops at the first obstacle, unless it is for a sketch, from which a remark says how the nest walks memory.

pub mod ahead;
mod body;
mod borders;
mod carried;
mod channel_arrays;
mod channels;
mod collapse;
mod conditions;
mod context;
pub mod contraction;
mod control;
mod diagonals;
mod early;
mod errno;
mod exits;
mod finite;
mod fixed;
pub mod folding;
mod formula;
mod forwarded;
mod idioms;
mod induction;
mod instructions;
mod layouts;
mod lengths;
mod memory;
mod multiples;
mod nested;
mod nonlinear;
mod options;
mod origin;
mod precision;
mod readable;
mod reader;
mod reduction;
mod regular;
mod results;
mod same_bits;
mod scalars;
mod selects;
mod shape;
mod skipped;
pub mod survey;
mod sym;
mod symbolic;
mod tables;
mod tidy;
mod unit_steps;
mod windows;
mod zeros;

pub use channels::pixel_strides;
pub use collapse::{collapsible_interior, may_join};
pub use control::{counted_exit, is_dead_end};
pub use errno::{TAKES_CODE, code as errno_code, is_no_errno, takes_code};
pub use exits::{STAYS_IN_PAGES, is_panic};
pub use fixed::{NEAR_FIELDS, is_watched, page_bytes};
pub use idioms::{checked_operation, logical_operation};
pub use instructions::{Kind, classify, is_allocator_mark, is_cheap, is_obstacle, is_upkeep};
pub use lengths::increment;
pub use origin::Origin;
pub use reader::Constants;
pub use regular::cold_blocks;
pub use same_bits::{fits_lanes, has_exact_vectors, may_call_vector_library};
pub use selects::{becomes_branch, is_expensive, is_root};

use crate::llvm::{Host, Loop};
use crate::model::{LoopId, LoopSet, Nest, Refusal};
use reader::{Guesses, Reader, Spot};

pub struct Reading {
    pub nest: Nest,
    pub origin: Origin,
    /// The first reason why the nest must stay. If there is one, the nest is a sketch at most.
    pub obstacle: Option<Refusal>,
    /// Whether an invariant branch chooses between loops, so that `version` made a difference.
    pub has_versions: bool,
    /// Whether [`in_general_form`] would give another nest.
    pub has_general_form: bool,
    /// Whether it has a form that is only better if its results stay in registers.
    pub is_for_tiles: bool,
    /// Steps that are likely to be one; see `unit_steps`.
    pub window_steps: Option<Constants>,
    /// Loops that must be joined with one around them before the nest may be built.
    channel_loops: LoopSet,
}

/// Reads the nest under `root`. Of two loops that an invariant branch chooses between, `version` picks one.
pub fn nest(root: Loop, host: &Host, version: usize) -> Reading {
    best_reading(root, host, version, Guesses::default(), true)
}

/// The same for a caller that has no use for a nest with an obstacle.
pub fn up_to_obstacle(root: Loop, host: &Host, version: usize) -> Reading {
    best_reading(root, host, version, Guesses::default(), false)
}

/// The nest as it would be if its calls on numbers had no effects. It must never be built.
pub fn with_pure_calls(root: Loop, host: &Host) -> Reading {
    best_reading(root, host, 0, Guesses { pure_calls: true, ..Guesses::default() }, true)
}

/// The nest with loads for the phis that stand for them, if it has any; see `forwarded`.
pub fn with_restored_loads(root: Loop, host: &Host, version: usize) -> Option<Reading> {
    let reader = read(root, host, version, Guesses { restored_loads: true, ..Guesses::default() }, false);
    let reader = usual_case(&reader).unwrap_or(reader);
    let reader = with_whole_lengths(&reader).unwrap_or(reader);
    (reader.has_restored_loads && reader.obstacle.is_none()).then(|| reading(reader))
}

/// The nest with flags for its conditions on entries of tables.
pub fn without_tables(root: Loop, host: &Host, version: usize) -> Option<Reading> {
    let reading = best_reading(root, host, version, Guesses { no_tables: true, ..Guesses::default() }, false);
    reading.obstacle.is_none().then_some(reading)
}

/// Whether a nest has exits on data, and all of them are panics.
pub fn may_speculate(Reading { nest, origin, .. }: &Reading) -> bool {
    let (root, mut branches) = (origin.loops[0], exits::on_data(nest).map(|it| origin.value(it.source)).peekable());
    branches.peek().is_some()
        && branches.all(|branch| root.exits().into_iter().any(|it| it.0.terminator() == branch && is_panic(it, root)))
}

/// The nest with those panics as statements; see `exits`.
pub fn past_panics(root: Loop, host: &Host, version: usize) -> Option<Reading> {
    let reading =
        best_reading(root, host, version, Guesses { past_panics: true, no_tables: true, ..Guesses::default() }, false);
    (reading.obstacle.is_none() && reading.nest.operands.is_none()).then_some(reading)
}

/// The nest with the loads that the guard may not make as data. What they lead to must keep its order with all stores.
pub fn with_loads_as_data(root: Loop, host: &Host, version: usize) -> Option<Reading> {
    let mut guesses = Guesses { no_tables: true, ..Guesses::default() };
    loop {
        let reader = read(root, host, version, guesses, false);
        match reader.obstacle {
            None => return Some(reading(reader)),
            Some(Refusal::UnsafeLoad(load)) => {
                *guesses.unsafe_loads.iter_mut().find(|slot| slot.is_none())? = Some(reader.origin.value(load));
            }
            Some(_) => return None,
        }
    }
}

/// The nest for every outcome of the branches that only decide on lesser loops, and with its results laid open; see
/// `options` and `results`.
pub fn in_general_form(root: Loop, host: &Host, version: usize) -> Option<Reading> {
    let reading = best_reading(root, host, version, Guesses { general: true, ..Guesses::default() }, false);
    reading.obstacle.is_none().then_some(reading)
}

/// The nest where some invariants are a constant.
pub fn with_constants(root: Loop, host: &Host, version: usize, constants: Constants) -> Reading {
    best_reading(root, host, version, Guesses { constants, ..Guesses::default() }, false)
}

/// The nest with scalars for its local arrays of channels, if it has any. Only what [`Reading::collapsed`] makes of it may
/// be built.
pub fn with_channel_scalars(root: Loop, host: &Host, version: usize) -> Option<Reading> {
    (!channel_arrays::slots(root).is_empty() && survey::check_limits(root).is_ok()).then_some(())?;
    let mut reader = best_reader(root, host, version, Guesses { keeps_slots: true, ..Guesses::default() });
    let channel_loops = reader.obstacle.is_none().then(|| reader.make_channel_scalars())??;
    Some(Reading { channel_loops, ..reading(reader) })
}

/// The nest with each load wherever the program makes it, for proofs about the program itself.
pub fn with_every_load(root: Loop, host: &Host) -> Reading {
    best_reading(root, host, 0, Guesses { every_load: true, no_tables: true, ..Guesses::default() }, true)
}

/// The same without the calls that start and end the life of an array. It must never be built.
pub fn without_upkeep(root: Loop, host: &Host, version: usize) -> Reading {
    best_reading(
        root,
        host,
        version,
        Guesses { no_upkeep: true, every_load: true, no_tables: true, ..Guesses::default() },
        true,
    )
}

/// The nest for a caller that rules out by itself the exits that depend on data.
pub fn past_data_exits(root: Loop, host: &Host) -> Reading {
    best_reading(
        root,
        host,
        0,
        Guesses { no_data_exits: true, every_load: true, no_tables: true, ..Guesses::default() },
        true,
    )
}

fn best_reader(root: Loop, host: &Host, version: usize, guesses: Guesses) -> Reader<'_> {
    let exact = read(root, host, version, guesses, false);
    let best = usual_case(&exact).unwrap_or(exact);
    let best = with_whole_lengths(&best).unwrap_or(best);
    with_windows(&best).unwrap_or(best)
}

fn best_reading(root: Loop, host: &Host, version: usize, guesses: Guesses, sketches: bool) -> Reading {
    let best = best_reader(root, host, version, guesses);
    if !sketches || !best.has_stopped() {
        return reading(best);
    }
    // The verdict must be the same with and without remarks.
    let sketch = read(root, host, version, guesses, true);
    reading(if sketch.obstacle.is_some() { Reader { has_versions: best.has_versions, ..sketch } } else { best })
}

fn reading(reader: Reader) -> Reading {
    let window_steps = reader.obstacle.is_none().then(|| reader.window_steps()).flatten();
    let Reader { nest, origin, obstacle, has_versions, has_general_form, is_for_tiles, .. } = reader;
    Reading {
        nest,
        origin,
        obstacle,
        has_versions,
        has_general_form,
        is_for_tiles,
        window_steps,
        channel_loops: LoopSet::NONE,
    }
}

fn read(root: Loop, host: &Host, version: usize, guesses: Guesses, is_sketch: bool) -> Reader<'_> {
    let mut reader = Reader { is_sketch, ..Reader::new(root, host, version, guesses) };
    match reader.find_shapes().and_then(|()| reader.look_ahead()) {
        Ok(()) => {
            if guesses.whole_lengths {
                reader.find_multiples();
            }
            reader.read_loop(LoopId(0), &Spot::default());
            if !reader.has_stopped() {
                reader.tidy();
            }
        }
        Err(refusal) => reader.refuse(refusal),
    }
    reader
}

/// The same reading with lengths as whole numbers of rows, where that matters; see `multiples`.
fn with_whole_lengths<'a>(last: &Reader<'a>) -> Option<Reader<'a>> {
    (last.obstacle.is_none() && last.walks_from_both_ends()).then_some(())?;
    let reader = read(last.root, last.host, last.version, Guesses { whole_lengths: true, ..last.guesses }, false);
    reader.obstacle.is_none().then_some(reader)
}

/// The same reading with its windows as loops over taps, if it has any; see `windows`.
fn with_windows<'a>(last: &Reader<'a>) -> Option<Reader<'a>> {
    let windows = (last.obstacle.is_none() && !last.guesses.every_load).then(|| last.find_windows())?;
    let reader =
        windows[0].map(|_| read(last.root, last.host, last.version, Guesses { windows, ..last.guesses }, false))?;
    reader.obstacle.is_none().then_some(reader)
}

/// Adds the guess that could remove what stands in the way of a reading, until nothing is left.
fn usual_case<'a>(last: &Reader<'a>) -> Option<Reader<'a>> {
    let made = last.guesses;
    let guesses = match last.obstacle {
        _ if last.memory.is_spent() => return None,
        Some(Refusal::Call(_) | Refusal::Instruction(_)) if !made.no_cold_paths => {
            Guesses { no_cold_paths: true, ..made }
        }
        None if !made.uneven_rows && !made.no_tables && last.has_windows() => Guesses { uneven_rows: true, ..made },
        _ if !made.one_layout && last.has_chosen_address() => Guesses { one_layout: true, ..made },
        Some(Refusal::UnknownTripCount(_) | Refusal::UnsafeLoad(_)) if !made.whole_rows && last.has_met_rows => {
            Guesses { whole_rows: true, ..made }
        }
        None if !made.whole_rows && last.has_met_rows && last.skips_loop_by_cases() => {
            Guesses { whole_rows: true, ..made }
        }
        Some(_) if !made.no_tables && !last.nest.tables.is_empty() => Guesses { no_tables: true, ..made },
        _ => return None,
    };
    let reader = read(last.root, last.host, last.version, guesses, false);
    let helps = last.obstacle.is_some() || !reader.has_chosen_address();
    usual_case(&reader).or_else(|| (helps && reader.obstacle.is_none() && reader.is_plausible()).then_some(reader))
}
