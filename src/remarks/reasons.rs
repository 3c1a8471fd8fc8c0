//! What each refusal is called, and what it says.

use super::nouns::{Callee, noun};
use super::places::Places;
use super::{Bottleneck, ExitKind};
use crate::llvm::{Block, Location, Loop, Opcode, Value};
use crate::model::{Limit, Refusal, ValueId};
use crate::read::{Origin, survey};
use itertools::Itertools;

pub const COLLAPSED: &str = "Collapsed";
const NOT_PROFITABLE: &str = "InterchangeNotProfitable";
const ORDERED: &str = "which is an effect whose order matters";

pub struct Explanation {
    pub name: &'static str,
    pub cause: String,
    pub obstacles: Vec<(String, Option<Location>)>,
    /// As `report` and `profile` are to give it.
    pub verdict: &'static str,
    /// Whether a better walk through memory was refused.
    pub is_strided: bool,
}

impl Explanation {
    fn new(name: &'static str, cause: String, obstacles: Vec<(String, Option<Location>)>) -> Self {
        Self { name, cause, obstacles, verdict: "not-analysed", is_strided: false }
    }

    pub fn followed_by(self, joint: &str, next: Self) -> Self {
        let cause = format!("{}{joint}{}", self.cause, next.cause);
        Self { cause, obstacles: self.obstacles.into_iter().chain(next.obstacles).unique().collect(), ..self }
    }
}

/// Names the values that a sentence is about, and collects them as its obstacles.
pub struct Subjects<'a> {
    origin: Option<&'a Origin>,
    places: &'a Places<'a>,
    named: Vec<(String, Option<Location>)>,
}

impl<'a> Subjects<'a> {
    pub fn new(origin: Option<&'a Origin>, places: &'a Places<'a>) -> Self {
        Self { origin, places, named: Vec::new() }
    }

    /// As in "the load at line 7".
    pub fn the(&mut self, id: ValueId) -> String {
        let value = self.origin.map(|origin| origin.value(id));
        let what = value.map_or("value".to_owned(), |value| noun(value, self.places.language()));
        let location = value.and_then(|value| located(value, self.places));
        self.named.push((what.clone(), location));
        format!("the {what}{}", self.at(location))
    }

    pub fn at_loop(&self, own: Loop) -> String {
        self.at(self.places.of_loop(own))
    }

    fn at(&self, location: Option<Location>) -> String {
        location.map(|location| format!(" at {}", self.places.line(location))).unwrap_or_default()
    }
}

pub fn collapsed(sign: &str) -> Explanation {
    Explanation::new(COLLAPSED, format!("only one loop is left to reorder: {sign}"), Vec::new())
}

pub fn of_bottleneck(bottleneck: Bottleneck, mut subjects: Subjects) -> Explanation {
    let cause = bottleneck.words(&mut subjects);
    Explanation { verdict: bottleneck.verdict(), ..Explanation::new(NOT_PROFITABLE, cause, subjects.named) }
}

/// A phi or a local variable has no line, and a branch may have lost its own.
/// Then take that of what it carries, tests, leads to or is used by.
fn located(value: Value, places: &Places) -> Option<Location> {
    let is_branch = matches!(value.opcode(), Some(Opcode::Br | Opcode::Switch));
    let operands = value.operands().filter(|_| is_branch || value.opcode() == Some(Opcode::Phi));
    let targets =
        value.block().filter(|_| is_branch).into_iter().flat_map(Block::successors).flat_map(Block::instructions);
    let users = value.opcode().into_iter().flat_map(|_| value.users());
    let near = std::iter::once(value).chain(operands).chain(targets.filter(|call| call.callee().is_some()));
    near.chain(users.filter(|&user| places.holds(user))).find_map(|near| places.of(near))
}

pub fn explain(refusal: Refusal, origin: Option<&Origin>, places: &Places) -> Explanation {
    let mut subjects = Subjects::new(origin, places);
    let value_of = |id| origin.map(|origin| origin.value(id));
    let mut the = |id: ValueId| subjects.the(id);
    let (name, cause) = match refusal {
        Refusal::NotProfitable => (NOT_PROFITABLE, "no other order is expected to be much faster".to_owned()),
        Refusal::NeverPasses => (NOT_PROFITABLE, "the run-time checks for another order could never pass".to_owned()),
        Refusal::SkippedWork => {
            (NOT_PROFITABLE, "another order would count through loops that the data may skip".to_owned())
        }
        Refusal::Dependence { first, second } if first == second => (
            "Dependence",
            format!("{} may write one element in several iterations, whose order would change", the(first)),
        ),
        Refusal::Dependence { first, second } => (
            "Dependence",
            format!("{} and {} may touch the same element, and their order would change", the(first), the(second)),
        ),
        Refusal::Inseparable { first, second } => (
            "Dependence",
            format!(
                "{} and {} may touch the same element, so the outer loop cannot be split between them",
                the(first),
                the(second)
            ),
        ),
        Refusal::Carried(value) => (
            "UnsupportedPHI",
            format!("{} is carried across both loops, and the result depends on their order", the(value)),
        ),
        Refusal::NoRoom(value) => (
            "NotTightlyNested",
            format!("{} lives between the loops, and another order has no room for its copies", the(value)),
        ),
        // LLVM 20 cannot say of a maths function that it touches only `errno`.
        Refusal::Call(call) if value_of(call).is_some_and(|call| places.is_maths_call(call)) => {
            return explain(Refusal::Errno(call), origin, places);
        }
        Refusal::Call(call) => {
            let subject = the(call);
            let place = subject.rsplit_once(" at ").map_or("the nest", |(_, line)| line);
            let cause = match value_of(call).map(Callee::of) {
                Some(Callee::Allocates(what)) => format!("{place} allocates {what}, {ORDERED}"),
                Some(Callee::Frees(what)) => format!("{place} frees {what}, {ORDERED}"),
                Some(Callee::InputOutput) => format!("{subject} must stay in its order"),
                Some(Callee::VariableLengthArray) => format!("{subject} is made anew in each iteration"),
                _ => format!("{subject} may have effects whose order matters"),
            };
            ("CallInst", cause)
        }
        Refusal::VectorLibrary(call) => {
            ("CallInst", format!("the library of -fveclib may round {} otherwise in another order", the(call)))
        }
        Refusal::Folded(call) => {
            ("CallInst", format!("the compiler may unroll the loop and work out {}, with other rounding", the(call)))
        }
        Refusal::Errno(call) => ("CallInst", format!("{} may set errno, so its order matters", the(call))),
        Refusal::Instruction(value) => {
            ("UnsupportedInstruction", format!("{} {}", the(value), value_of(value).map_or("is in the way", trouble)))
        }
        Refusal::UnknownTripCount(test) => {
            let is_about_data = origin.is_some_and(|origin| ends_on_data(origin.value(test), origin));
            let count = if is_about_data { "depends on data" } else { "the plugin cannot work out" };
            ("UnknownTripCount", format!("{} ends a loop whose number of iterations {count}", the(test)))
        }
        Refusal::Exit(branch) => {
            let (trouble, _) = value_of(branch).map_or(ExitKind::Other, ExitKind::of).words();
            (
                "UnsupportedExit",
                format!("{} {trouble}, and no check in front of the nest can rule that out", the(branch)),
            )
        }
        Refusal::Address(access) => (
            "UnsupportedAddress",
            format!("the index of {} wraps around, or its range cannot be worked out", the(access)),
        ),
        Refusal::UnknownStride(access) => {
            ("UnsupportedAddress", format!("the stride of {} cannot be worked out", the(access)))
        }
        Refusal::UnsafeLoad(load) => (
            "UnsupportedAddress",
            format!("the run-time checks would need {}, which the nest makes only under a condition", the(load)),
        ),
        Refusal::ExcessPrecision(at) => {
            ("UnsupportedInstruction", format!("the x87 unit could round {} otherwise in another order", the(at)))
        }
        Refusal::Contraction(product) => (
            "UnsupportedInstruction",
            format!(
                "{} is a product that the next iteration adds, and only some iterations fuse the two",
                the(product)
            ),
        ),
        Refusal::CrossedProducts(sum) => (
            "UnsupportedInstruction",
            format!("{} adds two products, and LLVM may fuse it with either, which rounds differently", the(sum)),
        ),
        Refusal::ControlFlow(at) => ("UnsupportedControlFlow", format!("{} has no place in a counted loop", the(at))),
        Refusal::InHandler => ("UnsupportedControlFlow", "the nest is in an exception handler".to_owned()),
        Refusal::Unexplained => ("UnsupportedInstruction", "an instruction cannot be reordered".to_owned()),
        Refusal::Irreducible => ("IrreducibleCycle", "a cycle has more than one entry".to_owned()),
        Refusal::NoExit => ("NoExit", "a loop has no exit".to_owned()),
        Refusal::Beyond(limit) => {
            let what = match limit {
                Limit::Depth => "levels",
                Limit::Loops => "loops",
                Limit::Instructions => "instructions",
                Limit::Accesses => "loads and stores",
                Limit::GuardChecks => "run-time checks",
                Limit::Work => "steps of analysis",
            };
            let name = if limit == Limit::Depth { "UnsupportedLoopNestDepth" } else { "TooComplex" };
            (name, format!("the nest needs more than {} {what}", limit.most()))
        }
        Refusal::NeedsGuard => (
            "NeedsGuard",
            "it needs run-time checks and a second copy, and the function is optimised for size or cold".to_owned(),
        ),
        Refusal::DisabledByProfile => ("Disabled", "the profile for PGO shows that it seldom runs".to_owned()),
        Refusal::DisabledByPragma => ("Disabled", "a pragma turns off loop transforms here".to_owned()),
        Refusal::DisabledBySanitizer => {
            ("Disabled", "a copy would hide uninitialised values from MemorySanitizer".to_owned())
        }
        Refusal::DisabledByLimit => ("Disabled", "the option `limit` is used up".to_owned()),
    };
    Explanation::new(name, cause, subjects.named)
}

/// How a sentence about an instruction that cannot be copied goes on.
fn trouble(instruction: Value) -> &'static str {
    match instruction.opcode() {
        Some(Opcode::Alloca) if instruction.operand(0).is_constant() => {
            "is made anew in each iteration and lives in memory, as an array does or what has its address taken"
        }
        Some(Opcode::Alloca) => "is made anew in each iteration",
        Some(_) if instruction.is_atomic_or_volatile() => "must stay in its order",
        _ => "cannot be reordered",
    }
}

fn ends_on_data(branch: Value, origin: &Origin) -> bool {
    let innermost = origin.loops.iter().rfind(|own| own.defines(branch));
    let test = branch.block().filter(|block| block.terminator() == branch).and_then(Block::condition);
    innermost.is_some_and(|&own| survey::is_about_data(test.unwrap_or(branch), own))
}
