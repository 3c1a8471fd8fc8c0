//! Inputs for a nest: its parameters, and the memory that the driver lays out for it.

mod memory;
mod parameters;
mod walk;

use super::dice::Dice;
use super::model::{Language, Nest, Role};
use memory::Memory;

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
}

/// The way in which an input is unfriendly.
#[derive(Clone, Copy, PartialEq, Debug)]
enum Mishap {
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
    /// The nest stores over its own sizes or lengths.
    Overwrite,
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

pub struct Input {
    mishap: Option<Mishap>,
    /// A value for each variable of the nest.
    parameters: Vec<i64>,
    memory: Memory,
}

/// One round of inputs. A run for which a few tries find nothing that is defined is left out.
pub fn inputs(nest: &Nest, dice: &mut Dice) -> Vec<Input> {
    let large = if nest.has_tables() { 100 } else { 12 };
    let extra =
        dice.weighted(&[(large, (Shape::Large, true)), (15, (Shape::Empty, true)), (70, (Shape::Small, false))]);
    let input = |(shape, unfriendly): (Shape, bool)| {
        (0..3).find_map(|_| {
            let mishap = unfriendly.then(|| mishap(nest, dice));
            let parameters = parameters::choose(nest, shape, mishap, dice);
            let footprints =
                walk::footprints(nest, &parameters, if shape == Shape::Large { 12_000 } else { 2_500 }).ok()?;
            let memory = Memory::lay_out(nest, &parameters, &footprints, mishap, dice)?;
            Some(Input { mishap, parameters, memory })
        })
    };
    // C and Rust cost far more to compile than to run, and only longer rows reach their vectorized loops.
    let more = if nest.language == Language::Ir { 0 } else { 5 };
    let longer = [(Shape::Large, false), (Shape::Small, false), (Shape::Long, false)].repeat(more);
    RUNS.into_iter().chain([extra]).chain(longer).filter_map(input).collect()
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
    pub fn encode(&self, kernel: usize, words: &mut Vec<i64>) {
        let values = self.memory.lengths.iter().chain(&self.parameters);
        words.extend([kernel, self.memory.poke_count(), values.clone().count()].map(|number| number as i64));
        self.memory.encode(words);
        words.extend(values);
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
