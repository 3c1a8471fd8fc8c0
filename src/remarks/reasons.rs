//! What each refusal is called, what it says, and what the user can do about it.

use super::places::Places;
use crate::llvm::{Block, Location, Opcode, Value};
use crate::model::{Limit, Refusal, ValueId};
use crate::read::Origin;

pub struct Explanation {
    pub name: &'static str,
    pub cause: String,
    pub obstacles: Vec<(String, Option<Location>)>,
    pub help: Option<&'static str>,
}

/// What a user would call an instruction.
fn noun(instruction: Value) -> String {
    let callee = instruction.callee().map(|callee| format!("{:#}", rustc_demangle::demangle(&callee.name())));
    let word = match instruction.opcode() {
        Some(Opcode::Call | Opcode::Invoke) => {
            return callee.map_or("indirect call".to_owned(), |name| format!("call to {name}"));
        }
        _ if instruction.opcode().is_some() && instruction.is_atomic_or_volatile() => "atomic or volatile access",
        Some(Opcode::Load) => "load",
        Some(Opcode::Store) => "store",
        Some(Opcode::Br | Opcode::Switch | Opcode::IndirectBr | Opcode::CallBr) => "branch",
        Some(Opcode::Alloca) => "local array or variable",
        _ => "value",
    };
    word.to_owned()
}

/// A phi has no line, and a branch may have lost its own. Then take that of what it carries, tests or leads to.
fn located(value: Value, places: &Places) -> Option<Location> {
    let is_branch = matches!(value.opcode(), Some(Opcode::Br | Opcode::Switch));
    let operands = value.operands().filter(|_| is_branch || value.opcode() == Some(Opcode::Phi));
    let targets =
        value.block().filter(|_| is_branch).into_iter().flat_map(Block::successors).flat_map(Block::instructions);
    std::iter::once(value)
        .chain(operands)
        .chain(targets.filter(|call| call.callee().is_some()))
        .find_map(|near| places.of(near))
}

pub fn explain(refusal: Refusal, origin: Option<&Origin>, places: &Places, strided: bool) -> Explanation {
    let mut obstacles = Vec::new();
    let mut the = |id: ValueId| {
        let value = origin.map(|origin| origin.value(id));
        let (what, location) = (value.map_or("value".to_owned(), noun), value.and_then(|value| located(value, places)));
        obstacles.push((what.clone(), location));
        format!("the {what}{}", location.map(|location| format!(" at line {}", location.line())).unwrap_or_default())
    };
    let (name, cause, help) = match refusal {
        Refusal::NotProfitable if strided => {
            ("InterchangeNotProfitable", "no other order would be faster".to_owned(), None)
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
            Some(
                "keep one total for each iteration of the outer loop and combine them afterwards, or allow reassociation",
            ),
        ),
        Refusal::NoRoom(value) => (
            "NotTightlyNested",
            format!("{} lives between the loops, and its copies would not fit the stack buffer", the(value)),
            Some("compute it inside the innermost loop, or keep it in an array"),
        ),
        Refusal::Call(call) => (
            "CallInst",
            format!("{} may have effects whose order matters", the(call)),
            Some("move the call out of the nest, or let the function be inlined"),
        ),
        Refusal::Errno(call) => (
            "CallInst",
            format!("{} may set errno, so its order matters", the(call)),
            Some("compile with -fno-math-errno"),
        ),
        Refusal::Instruction(value) => (
            "UnsupportedInstruction",
            format!("{} cannot be reordered", the(value)),
            Some("use plain loads, stores and scalar variables inside the nest"),
        ),
        Refusal::UnknownTripCount(test) => (
            "UnknownTripCount",
            format!("the number of iterations up to {} is not known when the nest starts", the(test)),
            Some("give the loop bounds that are sums of sizes and outer counters"),
        ),
        Refusal::Exit(branch) => (
            "UnsupportedExit",
            format!("{} may leave a loop early, and that cannot be ruled out in advance", the(branch)),
            Some(
                "check the data before the nest, or use arithmetic and indexing that cannot fail, such as wrapping_add",
            ),
        ),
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
            format!("the guard would need {}, which the nest makes only under a condition", the(load)),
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
    Explanation { name, cause, obstacles, help }
}
