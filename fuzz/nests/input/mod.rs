//! Inputs for a nest: its parameters, and the memory that the driver lays out for it.

mod arithmetic;
mod contents;
mod entries;
mod memory;
mod parameters;
mod steered;
mod surroundings;
mod walk;

pub use entries::MOST_FIELDS;

use super::dice::Dice;
use super::model::{Family, Language, Layout, Nest, Role};
use entries::Tables;
use memory::Memory;
use surroundings::Mode;

#[derive(Clone, Copy, PartialEq, Debug)]
enum Shape {
    /// Some loop does not run.
    Empty,
    Tiny,
    Small,
    /// Enough for the guard's size tests.
    Large,
    /// One loop ends at or near a multiple of a vector's length, and the others are short.
    Long,
    /// Enough short columns for several strips that run ahead of a region.
    Broad,
    /// Sizes up to 70, which cross the edges of vectors and register tiles. Only in a regular nest, like the next.
    Wide,
    /// One size up to 600, which crosses the edges of cache tiles.
    Skinny,
    /// Rows of a thousand elements or more, which fill tables and hold many runs of flags.
    Lengthy,
    /// Sizes in the hundreds, for data that skips nearly all of the work.
    Vast,
}

/// The way in which an input is unfriendly.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Mishap {
    /// A pitch is small, zero or negative.
    Pitch,
    /// Counters, steps and other parameters are at the edge of their type or otherwise odd.
    Edge,
    /// A size or a pitch is so large that products wrap. Mostly only a failing bounds check makes this defined.
    Enormous,
    Overlap,
    /// An array or a row ends too soon. Without a check, this is defined only if the nest skips the missing part.
    Short,
    /// Rows of a table are repeated or overlap.
    Rows,
    /// The nest stores over its own sizes, lengths or entries.
    Overwrite,
    /// Some entries of a table are negative, too large or huge.
    Entries,
    /// Pitches are whole pages, and only the pages that the nest touches are mapped.
    Gaps,
    /// Some arrays hold subnormal numbers.
    Subnormals(Mode),
    Rounding(Mode),
    /// What the nest only reads is nearly all zeros, or overflows at once.
    Skips {
        has_gaps: bool,
    },
}

/// The shape of each run of a nest, and whether it has a mishap.
const RUNS: [(Shape, bool); 16] = [
    (Shape::Empty, false),
    (Shape::Tiny, false),
    (Shape::Tiny, false),
    (Shape::Small, false),
    (Shape::Small, false),
    (Shape::Small, false),
    (Shape::Small, false),
    (Shape::Small, false),
    (Shape::Long, false),
    (Shape::Large, false),
    (Shape::Tiny, true),
    (Shape::Tiny, true),
    (Shape::Small, true),
    (Shape::Small, true),
    (Shape::Small, true),
    (Shape::Small, true),
];

const REGULAR_RUNS: [(Shape, bool); 8] = [
    (Shape::Empty, false),
    (Shape::Tiny, false),
    (Shape::Small, false),
    (Shape::Small, false),
    (Shape::Small, false),
    (Shape::Tiny, true),
    (Shape::Small, true),
    (Shape::Small, true),
];
const WIDE_RUNS: [(Shape, bool); 7] = [
    (Shape::Wide, false),
    (Shape::Wide, false),
    (Shape::Wide, false),
    (Shape::Wide, false),
    (Shape::Skinny, false),
    (Shape::Wide, true),
    (Shape::Wide, true),
];
const BROAD_RUNS: [(Shape, bool); 3] = [(Shape::Broad, false), (Shape::Broad, true), (Shape::Broad, true)];
const LENGTHY_RUNS: [(Shape, bool); 4] =
    [(Shape::Lengthy, false), (Shape::Lengthy, false), (Shape::Lengthy, false), (Shape::Lengthy, true)];

/// The runs of a steered nest. They are tiny, and most are meant to fail the guard.
const STEERED_RUNS: usize = 100;
/// The runs of a nest that the plugin says it left alone.
const UNCHANGED_RUNS: usize = 3;

pub struct Input {
    mishap: Option<Mishap>,
    /// A value for each variable of the nest.
    parameters: Vec<i64>,
    memory: Memory,
}

/// One round of inputs. A run for which a few tries find nothing that is defined is left out.
pub fn inputs(nest: &Nest, changed: bool, dice: &mut Dice) -> Vec<Input> {
    if nest.family == Family::Steered {
        let runs = if changed { STEERED_RUNS } else { UNCHANGED_RUNS };
        return (0..2 * runs).filter_map(|_| steered::input(nest, dice)).take(runs).collect();
    }
    let large = if nest.has_tables() { 100 } else { 12 };
    let extra =
        dice.weighted(&[(large, (Shape::Large, true)), (15, (Shape::Empty, true)), (70, (Shape::Small, false))]);
    let runs = if !changed {
        vec![(Shape::Small, false); UNCHANGED_RUNS]
    } else {
        // Source code costs far more to compile than to run, and only longer rows reach its vectorized loops.
        let more = if nest.language == Language::Ir { 0 } else { 5 };
        let longer = [(Shape::Large, false), (Shape::Small, false), (Shape::Long, false)].repeat(more);
        match nest.family {
            Family::Regions | Family::Positions => [&REGULAR_RUNS[..], &BROAD_RUNS.repeat(6 + more)].concat(),
            family if family.is_regular() => [&REGULAR_RUNS[..], &WIDE_RUNS.repeat(1 + more / 2)].concat(),
            _ => [&RUNS[..], &[extra], &longer].concat(),
        }
    };
    let has_long_rows = changed && matches!(nest.family, Family::Invariants | Family::Samples);
    let mut inputs = Vec::new();
    for (shape, unfriendly) in runs.into_iter().chain(LENGTHY_RUNS.into_iter().filter(|_| has_long_rows)) {
        inputs.extend(input(nest, shape, |dice| unfriendly.then(|| mishap(nest, dice)), dice));
    }
    for (shape, mishap) in surroundings::runs(nest, dice).into_iter().filter(|_| changed) {
        inputs.extend(input(nest, shape, |_| Some(mishap), dice));
    }
    inputs
}

fn input(nest: &Nest, shape: Shape, mishap: impl Fn(&mut Dice) -> Option<Mishap>, dice: &mut Dice) -> Option<Input> {
    let skims = matches!(shape, Shape::Wide | Shape::Skinny | Shape::Lengthy | Shape::Vast);
    let iterations = match shape {
        Shape::Vast => 10_000_000,
        _ if skims && nest.language != Language::Ir => 400_000,
        Shape::Wide => dice.pick(&[20_000, 20_000, 60_000, 150_000]),
        Shape::Skinny | Shape::Lengthy => 100_000,
        // Each pixel has up to 25 taps.
        _ if nest.family == Family::Borders => 50_000,
        Shape::Large | Shape::Broad => 12_000,
        _ => 2_500,
    };
    (0..if skims { 6 } else { 3 }).find_map(|_| {
        let mishap = mishap(dice);
        if skims && matches!(mishap, Some(Mishap::Edge | Mishap::Enormous)) {
            return None;
        }
        let parameters = parameters::choose(nest, shape, mishap, dice);
        let (tables, footprints) = match nest.family {
            Family::Ragged => Tables::with_footprints(nest, &parameters, iterations, mishap, dice)?,
            _ => (Tables::default(), walk::footprints(nest, &parameters, &Tables::default(), iterations, skims).ok()?),
        };
        let memory = Memory::lay_out(nest, &parameters, &tables, &footprints, mishap, dice)?;
        Some(Input { mishap, parameters, memory })
    })
}

fn mishap(nest: &Nest, dice: &mut Dice) -> Mishap {
    let has = |wanted: fn(Role) -> bool| u32::from(nest.vars.iter().any(|(_, role)| wanted(*role)));
    let shared = u32::from(!nest.style.exclusive);
    let tables = u32::from(nest.has_tables());
    dice.weighted(&[
        (4 * has(|role| matches!(role, Role::Pitch(_))), Mishap::Pitch),
        (1 + 5 * has(|role| matches!(role, Role::Origin(_) | Role::Knob(_))), Mishap::Edge),
        (1 + 6 * shared, Mishap::Overlap),
        (1 + 5 * u32::from(nest.arrays.iter().any(|array| array.checked)), Mishap::Short),
        (1 + 2 * u32::from(nest.arrays.iter().any(|array| array.checked)), Mishap::Enormous),
        (6 * tables, Mishap::Rows),
        (8 * shared * u32::from(nest.style.stores_are_small), Mishap::Overwrite),
    ])
}

impl Input {
    /// Appends the driver's `Input` for the kernel with this number.
    pub fn encode(&self, kernel: u64, words: &mut Vec<i64>) {
        let values = self.memory.lengths.iter().chain(&self.parameters);
        words.extend([kernel as i64, self.mode() as i64, self.mishap.is_some_and(Mishap::has_gaps).into()]);
        words.extend([self.memory.pokes.len(), values.clone().count()].map(|number| number as i64));
        self.memory.encode(words);
        words.extend(values);
    }

    fn mode(&self) -> Mode {
        self.mishap.map_or(Mode::Usual, Mishap::mode)
    }

    /// Whether the run has the floating-point mode that LLVM assumes.
    pub fn has_usual_mode(&self) -> bool {
        self.mode() == Mode::Usual
    }

    /// How many rows all tables have together.
    pub fn table_rows(&self, nest: &Nest) -> u64 {
        let lengths = nest.arrays.iter().zip(self.memory.lengths);
        lengths.filter(|(array, _)| array.layout == Layout::Table).map(|(_, rows)| rows as u64).sum()
    }

    pub fn describe(&self, nest: &Nest) -> String {
        let parameters = nest.vars.iter().filter(|(_, role)| role.is_parameter());
        let values: Vec<String> = parameters
            .map(|(var, _)| format!("{} = {}", nest.name(*var), var.ty.wrap(self.parameters[var.id].into())))
            .collect();
        let mishap = self.mishap.map_or(String::new(), |mishap| format!(" (mishap: {mishap:?})"));
        format!("{}{mishap}\n{}", values.join(", "), self.memory.describe(nest))
    }
}
