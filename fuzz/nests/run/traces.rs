//! What a build with the plugin may not leave behind, although its results are right.

use super::{Build, driver::Outcome};
use crate::nests::{input::Input, model::Nest};

/// How much more stack than the plain build a run may take: half of the smallest thread that glibc starts.
const EXTRA_STACK: u64 = 8 << 10;
/// How much the frame of the nest's own function may grow: saved registers and alignment for one call, and a word for
/// each value that it passes.
const EXTRA_FRAME: u64 = 128;
const FRAME_PER_VALUE: u64 = 8;
/// How many times the work of the plain build is too much under default options.
const WORK_FACTOR: u64 = 8;
/// The work that a guard may add to that, in bytes of executed code. Its test of a table has a cost for each row.
const GUARD_WORK: u64 = 32 << 10;
const WORK_PER_ROW: u64 = 1 << 10;

/// Describes the first trace that `outcome` has and the `plain` build does not.
pub fn find(nest: &Nest, input: &Input, build: Build, outcome: &Outcome, plain: &Outcome) -> Option<String> {
    // An array has a pointer and a length.
    let values = 2 * nest.arrays.len() + nest.vars.iter().filter(|(_, role)| role.is_parameter()).count();
    let most_work = WORK_FACTOR * plain.work + GUARD_WORK + WORK_PER_ROW * input.table_rows(nest);
    Some(if outcome.traps & !plain.traps != 0 {
        "it raises a floating-point exception flag that the original does not".into()
    } else if outcome.allocations > plain.allocations {
        "it calls the allocator where the original does not".into()
    } else if outcome.stack > plain.stack + EXTRA_STACK {
        format!("it takes {} bytes of stack, not {}", outcome.stack, plain.stack)
    } else if outcome.held > plain.held + EXTRA_FRAME + FRAME_PER_VALUE * values as u64 {
        format!("it holds {} bytes of stack while it calls out, not {}", outcome.held, plain.held)
    } else if build == Build::Default && outcome.work > most_work {
        format!("it executes {} bytes of code, not {}", outcome.work, plain.work)
    } else {
        return None;
    })
}
