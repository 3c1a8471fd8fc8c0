//! What each refusal is called, what it says, and what the user can do about it.

use super::cures;
use super::nouns::{Callee, noun};
use super::places::Places;
use crate::llvm::{Block, Location, Opcode, Value};
use crate::model::{Limit, Refusal, ValueId};
use crate::read::Origin;

pub struct Explanation {
    pub name: &'static str,
    pub cause: String,
    pub obstacles: Vec<(String, Option<Location>)>,
    pub help: Option<String>,
}

impl Explanation {
    /// Adds what would be in the way next. A cure is of use only if that has one too.
    pub fn followed_by(self, next: Self) -> Self {
        let help = self.help.zip(next.help).map(|(first, then)| format!("{first}; then {then}"));
        let cause = format!("{}; even without that, {}", self.cause, next.cause);
        Self { name: self.name, cause, obstacles: [self.obstacles, next.obstacles].concat(), help }
    }
}

pub fn collapsed(sign: &str) -> Explanation {
    let cause = format!("only one loop is left to reorder: {sign}");
    Explanation { name: "Collapsed", cause, obstacles: Vec::new(), help: None }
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

pub fn explain(refusal: Refusal, origin: Option<&Origin>, places: &Places, strided: bool) -> Explanation {
    let (mut obstacles, language) = (Vec::new(), places.language());
    let value_of = |id| origin.map(|origin| origin.value(id));
    let mut the = |id: ValueId| {
        let what = value_of(id).map_or("value".to_owned(), |value| noun(value, language));
        let location = value_of(id).and_then(|value| located(value, places));
        obstacles.push((what.clone(), location));
        format!("the {what}{}", location.map(|location| format!(" at line {}", location.line())).unwrap_or_default())
    };
    let (name, cause, help) = match refusal {
        Refusal::NotProfitable if strided => {
            ("InterchangeNotProfitable", "no other order is expected to be much faster".to_owned(), None)
        }
        Refusal::NotProfitable => {
            ("InterchangeNotProfitable", "the nest already walks memory in its best order".to_owned(), None)
        }
        Refusal::NeverPasses => {
            ("InterchangeNotProfitable", "the run-time checks for another order could never pass".to_owned(), None)
        }
        Refusal::Dependence { first, second } if first == second => (
            "Dependence",
            format!("{} may write one element in several iterations, whose order would change", the(first)),
            Some("give each iteration an element of its own, or swap the loops by hand if the order does not matter"),
        ),
        Refusal::Dependence { first, second } => (
            "Dependence",
            format!("{} and {} may touch the same element, and their order would change", the(first), the(second)),
            Some("write the results to a separate array, or swap the loops by hand if the two never meet"),
        ),
        Refusal::Inseparable { first, second } => (
            "Dependence",
            format!(
                "{} and {} may touch the same element, so the outer loop cannot be split between them",
                the(first),
                the(second)
            ),
            Some("write the results to a separate array, or move one of the two into a loop of its own"),
        ),
        Refusal::Carried(value) => (
            "UnsupportedPHI",
            format!("{} is carried across both loops, and the result depends on their order", the(value)),
            value_of(value).map(|value| cures::carried(value, language)),
        ),
        Refusal::NoRoom(value) => (
            "NotTightlyNested",
            format!("{} lives between the loops, and its copies would not fit the stack buffer", the(value)),
            Some("compute it inside the innermost loop, or keep it in an array"),
        ),
        // LLVM 20 cannot say of a maths function that it touches only `errno`.
        Refusal::Call(call) if value_of(call).is_some_and(|call| places.is_maths_call(call)) => {
            return explain(Refusal::Errno(call), origin, places, strided);
        }
        Refusal::Call(call) => {
            let (trouble, help) = value_of(call).map_or(("is in the way", None), |call| cures::call(call, language));
            let subject = the(call);
            let place =
                subject.rsplit_once(" at line ").map_or("the nest".to_owned(), |(_, line)| format!("line {line}"));
            let cause = match value_of(call).map(Callee::of) {
                Some(Callee::Allocates(what)) => format!("{place} allocates {what}, which {trouble}"),
                Some(Callee::Frees(what)) => format!("{place} frees {what}, which {trouble}"),
                _ => format!("{subject} {trouble}"),
            };
            ("CallInst", cause, help)
        }
        Refusal::VectorLibrary(call) => (
            "CallInst",
            format!("the vector library may round {} otherwise in another order", the(call)),
            Some("compile without -fveclib"),
        ),
        Refusal::SkippedWork => (
            "InterchangeNotProfitable",
            "another order would count through loops that the data may skip".to_owned(),
            None,
        ),
        Refusal::Errno(call) => (
            "CallInst",
            format!("{} may set errno, so its order matters", the(call)),
            Some("compile with -fno-math-errno"),
        ),
        Refusal::Instruction(value) => {
            let (trouble, help) = value_of(value).map_or(("is in the way", None), cures::instruction);
            ("UnsupportedInstruction", format!("{} {trouble}", the(value)), help)
        }
        Refusal::UnknownTripCount(test) => (
            "UnknownTripCount",
            format!("{} ends a loop whose number of iterations is not known when the nest starts", the(test)),
            Some("if it does not depend on data, count with a fixed step to a bound made of sizes and outer counters"),
        ),
        Refusal::Exit(branch) => {
            let (trouble, help) = value_of(branch).map(cures::exit).unzip();
            let trouble = trouble.unwrap_or("may leave a loop early");
            (
                "UnsupportedExit",
                format!("{} {trouble}, and no check in front of the nest can rule that out", the(branch)),
                help,
            )
        }
        Refusal::Address(access) => (
            "UnsupportedAddress",
            format!("the index of {} wraps around, or its range cannot be worked out", the(access)),
            Some("index with sums and products of counters and sizes, in a type that is wide enough"),
        ),
        Refusal::UnknownStride(access) => (
            "UnsupportedAddress",
            format!("the stride of {} cannot be worked out", the(access)),
            Some("index with sums and products of counters and sizes"),
        ),
        Refusal::UnsafeLoad(load) => (
            "UnsupportedAddress",
            format!("the run-time checks would need {}, which the nest makes only under a condition", the(load)),
            Some("load the pointer or length ahead of the condition"),
        ),
        Refusal::ExcessPrecision(at) => (
            "UnsupportedInstruction",
            format!("the x87 unit could round {} otherwise in another order", the(at)),
            Some("compile for SSE2"),
        ),
        Refusal::Contraction(product) => (
            "UnsupportedInstruction",
            format!(
                "{} is a product that the next iteration adds, and only some iterations fuse the two",
                the(product)
            ),
            Some("multiply in the iteration that adds, or compile with -ffp-contract=off"),
        ),
        Refusal::CrossedProducts(sum) => (
            "UnsupportedInstruction",
            format!("{} adds two products, and LLVM may fuse it with either, which rounds differently", the(sum)),
            Some("compile with -ffp-contract=off, or =on in C and C++"),
        ),
        Refusal::ControlFlow(at) => (
            "UnsupportedControlFlow",
            format!("{} has no place in a counted loop", the(at)),
            Some("write the loop as a plain for loop"),
        ),
        Refusal::InHandler => (
            "UnsupportedControlFlow",
            "the nest is in an exception handler".to_owned(),
            Some("move it into a function of its own"),
        ),
        Refusal::Unexplained => ("UnsupportedInstruction", "an instruction cannot be reordered".to_owned(), None),
        Refusal::Irreducible => (
            "IrreducibleCycle",
            "a cycle has more than one entry".to_owned(),
            Some("do not jump into the middle of a loop"),
        ),
        Refusal::NoExit => ("NoExit", "a loop has no exit".to_owned(), None),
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
            (name, format!("the nest needs more than {} {what}", limit.most()), Some("split it into smaller nests"))
        }
        Refusal::NeedsGuard => (
            "NeedsGuard",
            "it needs run-time checks and a second copy, and the function is optimised for size".to_owned(),
            Some("optimise this function for speed"),
        ),
        Refusal::DisabledByPragma => ("Disabled", "a pragma turns off loop transforms here".to_owned(), None),
        Refusal::DisabledBySanitizer => {
            ("Disabled", "a copy would hide uninitialised values from MemorySanitizer".to_owned(), None)
        }
        Refusal::DisabledByLimit => ("Disabled", "the option `limit` is used up".to_owned(), None),
    };
    Explanation { name, cause, obstacles, help: help.map(str::to_owned) }
}
