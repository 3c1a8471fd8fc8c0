//! Finds the nests in which inlining might show LLVM a constant that changes bits.
//!
//! LLVM turns `pow(8, x)` into `exp2(3 * x)`, and folds a contraction of constants as if it were fused. While a helper
//! is a call, no constant passes between it and its caller. So each argument of a maths call must be a literal already,
//! or plainly stay unknown.

use super::helpers::{is_on_cycle, source_of};
use crate::llvm::{Block, Function, Loop, Opcode, Value};
use crate::read::folding::is_inexact;
use crate::read::survey::sources;
use crate::read::{Kind, classify, is_obstacle};
use rustc_hash::FxHashMap as HashMap;

/// The calls that a value is followed into.
const MOST_CALLS: usize = super::accessors::MOST_NESTING;

pub fn may_show(root: Loop) -> bool {
    Search { root, fixes_sizes: false, known: HashMap::default() }.finds_in(root.blocks(), &[])
}

/// The same for a nest that LLVM may unroll, since some of its counts have become constants.
pub fn may_show_unrolled(root: Loop) -> bool {
    let mut search = Search { root, fixes_sizes: true, known: HashMap::default() };
    root.instructions().any(|it| {
        let is_contraction = it.intrinsic() == Some("fmuladd");
        is_contraction && !it.operands().take(2).any(|factor| search.stays_unknown(factor, &[]))
            // What LLVM works out raises no flag.
            || may_fold(it, root)
            || it.opcode() == Some(Opcode::FDiv) && it.operand(0).is_constant() && !search.stays_unknown(it, &[])
            || search.may_change(it, &[])
    })
}

/// Whether an operation on floats follows from counters and constants alone.
fn may_fold(operation: Value, root: Loop) -> bool {
    let is_open = |it: Value| it.opcode() != Some(Opcode::Load);
    let is_unknown = |it: Value| match it.opcode() {
        Some(Opcode::Load) => !it.operand(0).gep_chain().any(Value::is_constant_global),
        _ => it.operands().any(|part| part.ty().is_float() && !part.is_constant() && !root.defines(part)),
    };
    matches!(operation.opcode(), Some(Opcode::FAdd | Opcode::FSub | Opcode::FMul | Opcode::FDiv))
        && !sources(operation, root, is_open).any(is_unknown)
}

fn argument(call: Value, body: Function, parameter: Value) -> Option<Value> {
    body.parameters().position(|it| it == parameter).map(|at| call.operand(at))
}

/// The calls that lead from the nest to a value, each with its body.
type Calls<'c> = &'c [(Value, Function)];

struct Search {
    root: Loop,
    /// Whether integers from ahead of the nest may become constants.
    fixes_sizes: bool,
    /// By a value and the calls that lead to it.
    known: HashMap<(Value, Vec<Value>), bool>,
}

/// Whether a value is a constant, or a parameter that is given one.
fn is_given(value: Value, calls: Calls) -> bool {
    let [outer @ .., (call, body)] = calls else { return value.is_constant() };
    argument(*call, *body, value).map_or(value.is_constant(), |given| is_given(given, outer))
}

/// The body of a helper that a call may bring in, with the calls that lead into it.
fn entered(call: Value, calls: Calls) -> Option<(Function, Vec<(Value, Function)>)> {
    let body = call.called_function().filter(|_| is_obstacle(call) && calls.len() < MOST_CALLS).map(source_of)?;
    body.blocks().next().map(|_| (body, [calls, &[(call, body)]].concat()))
}

impl Search {
    fn finds_in(&mut self, blocks: Vec<Block>, calls: Calls) -> bool {
        blocks.into_iter().flat_map(Block::instructions).any(|it| {
            let factors = || it.operands().take(2);
            it.intrinsic() == Some("fmuladd")
                && factors().all(|factor| is_given(factor, calls))
                && !factors().all(Value::is_constant)
                || self.may_change(it, calls)
                || entered(it, calls).is_some_and(|(body, inside)| self.finds_in(body.blocks().collect(), &inside))
        })
    }

    fn may_change(&mut self, instruction: Value, calls: Calls) -> bool {
        let is_maths = is_inexact(instruction) && matches!(classify(instruction), Kind::Compute | Kind::Maths);
        is_maths && instruction.operands().any(|it| !it.is_constant() && !self.stays_unknown(it, calls))
    }

    /// Whether unrolling may hand a load the value of a store, and that may be a constant.
    fn may_be_forwarded(&mut self, load: Value) -> bool {
        let origin = |pointer: Value| {
            let base = pointer.gep_chain().last().unwrap_or(pointer);
            if base.opcode() == Some(Opcode::Load) { base.operand(0) } else { base }
        };
        let (root, array) = (self.root, origin(load.operand(0)));
        self.fixes_sizes
            && (array.opcode() == Some(Opcode::Alloca)
                || root.instructions().any(|it| match classify(it) {
                    Kind::Store => origin(it.operand(1)) == array && !self.stays_unknown(it.operand(0), &[]),
                    Kind::Bulk { .. } => origin(it.operand(0)) == array,
                    _ => false,
                }))
    }

    fn stays_unknown(&mut self, value: Value, calls: Calls) -> bool {
        let key = (value, calls.iter().map(|it| it.0).collect());
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        self.known.insert(key.clone(), false);
        let is_unknown = self.work_out(value, calls);
        self.known.insert(key, is_unknown);
        is_unknown
    }

    fn work_out(&mut self, value: Value, calls: Calls) -> bool {
        let mut operands = value.opcode().into_iter().flat_map(|_| value.operands());
        match (value.opcode(), calls) {
            _ if value.is_constant() => false,
            // LLVM has done with these what it can.
            (_, []) if !self.root.defines(value) => !self.fixes_sizes || value.ty().int_bits().is_none(),
            (None, [outer @ .., (call, body)]) => {
                argument(*call, *body, value).is_some_and(|given| self.stays_unknown(given, outer))
            }
            (Some(Opcode::Load), _) => walks_an_array(value.operand(0)) && !self.may_be_forwarded(value),
            (Some(Opcode::Select), _) => operands.skip(1).all(|arm| self.stays_unknown(arm, calls)),
            (Some(Opcode::InsertValue), _) => operands.all(|part| {
                let is_empty = part.is_constant() && part.ty() == value.ty();
                is_empty || part.ty().int_bits().is_some() || self.stays_unknown(part, calls)
            }),
            (Some(Opcode::Call | Opcode::Invoke), _) if is_obstacle(value) => {
                let Some((body, inside)) = entered(value, calls) else { return false };
                let ends = body.blocks().map(Block::terminator);
                let mut results = ends.filter(|it| it.opcode() == Some(Opcode::Return)).flat_map(Value::operands);
                results.all(|result| self.stays_unknown(result, &inside))
            }
            // One operand may settle these, as a factor of zero does.
            (Some(Opcode::Mul | Opcode::And | Opcode::Or | Opcode::Shl | Opcode::URem | Opcode::SRem), _)
                if self.fixes_sizes =>
            {
                operands.filter(|it| !it.is_constant()).all(|operand| self.stays_unknown(operand, calls))
            }
            _ => operands.any(|operand| self.stays_unknown(operand, calls)),
        }
    }
}

/// Whether an address moves with a loop, and does not lie in a constant table.
fn walks_an_array(address: Value) -> bool {
    let steps = || address.gep_chain();
    let moves =
        |it: Value| it.opcode().is_some_and(|opcode| opcode != Opcode::Load) && it.block().is_some_and(is_on_cycle);
    let is_moved = |it: Value| if it.is_gep() { it.operands().skip(1).any(moves) } else { moves(it) };
    steps().any(is_moved) && !steps().any(Value::is_constant_global)
}
