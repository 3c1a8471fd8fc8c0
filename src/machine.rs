//! Describes the processor, and what a nest's instructions cost on it, for the cost model.

use crate::extract;
use crate::llvm::{Block, Function, Host, Opcode, Value};
use crate::model::{Action, Effect, Flag, Nest, Statement, ValueId};
use crate::profitability::{Operation, Slow, Target, Vectors};
use crate::read::contraction::{can_fuse, fused_operand, is_x86};
use crate::read::{Origin, has_exact_vectors};
use crate::transform::unpredictable::takes_first;
use crate::transform::{conversions, dispatch, lanes, pool, quotients};
use itertools::Itertools;

/// A division that only a copy makes by a product.
const BY_RECIPROCAL: Operation = Operation {
    latency: 8.0,
    interval: 2.0,
    vector_interval: Some(4.0),
    slow: Some(Slow { interval: 6.0, needs_wider: false }),
    ..Operation::SIMPLE
};

/// `dispatches` says whether a copy may ask the processor for wider vectors.
pub fn target(host: &Host, nest: &Nest, origin: &Origin, dispatches: bool) -> Target {
    let (function, facts) = (host.function, host.target());
    let has_floats = nest.statements().any(|one| origin.value(one.like).ty().float_bits().is_some());
    let stays_scalar = function.has_attribute("noimplicitfloat") || has_floats && !has_exact_vectors(function);
    let bytes = if stays_scalar { 0 } else { i128::from(facts.vector_bits / 8) };
    let registers = i128::from(host.vector_registers());
    let (masks, shuffles) = (is_x86(function) && bytes >= 32, !is_x86(function) || has_sse4(function, bytes));
    let vectors = Vectors { bytes, registers, fuses: can_fuse(function), masks, shuffles };
    let mut target = Target::new(facts.line_bytes, facts.l1_bytes, facts.l2_bytes, vectors);
    (target.has_pool, target.has_claimed) = (pool::is_available(function), pool::is_claimed_in(function));
    target.is_scalar = function.has_attribute(extract::WAS_SCALAR) || nest.has_exits() || nest.has_channels;
    target.inspection = function.attribute_text(extract::INSPECTS).parse().unwrap_or(0.0);
    target.counted_trips = counted_trips(function, nest, origin);
    let is_chosen =
        |phi: Value| phi.operands().any(|it| it.opcode() == Some(Opcode::Select) && it.operands().contains(&phi));
    target.recurrences = origin.recurrences.iter().map(|&(scalar, _)| scalar).collect();
    target.keeps_last = origin.recurrences.iter().any(|&(_, phi)| !phi.ty().is_float() && is_chosen(phi));
    let mut flags = nest.statements().flat_map(|statement| &statement.predicate.flags);
    target.only_skips_diagonals = flags.all(|&flag| says_indices_differ(nest, origin, flag));
    let computed = nest.statements().filter(|statement| matches!(statement.action, Action::Compute(..)));
    let cost = |statement: &Statement| match (origin.value(statement.source), &statement.action) {
        (call, Action::Compute(_, Effect::Root)) => root(call),
        (division, _) if bytes > 0 && quotients::is_by_invariant(division, origin.loops[0]) => BY_RECIPROCAL,
        (instruction, _) => operation(host, instruction, vectors),
    };
    target.operations = computed.map(|statement| (statement.source, cost(statement))).collect();

    // A wider copy must pass vectors to a function as the original does.
    if dispatches && origin.values.iter().all(|value| !value.ty().is_vector()) {
        let wider = wider_vectors(host).map(|(bytes, registers)| Vectors {
            bytes,
            registers,
            masks: true,
            shuffles: true,
            ..vectors
        });
        target.wider = wider.collect();
    }
    target
}

/// The mean trips of each loop, in the run that PGO has counted.
fn counted_trips(function: Function, nest: &Nest, origin: &Origin) -> Vec<Option<f64>> {
    let mut trips: Vec<_> = origin.counted_exits.iter().map(|&exit| mean_trips(function, exit)).collect();
    for [outer, inner] in &nest.collapsed {
        trips[outer.index()] = trips[outer.index()].zip(trips[inner.index()]).map(|(a, b)| a * b);
    }
    trips
}

fn mean_trips(function: Function, (from, to): (Block, Block)) -> Option<f64> {
    let weights = function.has_counts().then(|| function.metadata(from.terminator(), "prof"))??.operands();
    // Weights that the source has asked for start with a second string.
    let [_, first, second] = weights[..] else { return None };
    let [first, second] = [first, second].map(|weight| weight.as_int(function).map(|it| f64::from(it as u32)));
    let ends = if from.successors()[0] == to { first? } else { second? };
    (ends > 0.0).then_some((first? + second?) / ends)
}

/// Whether the function lacks AVX2, and a copy may ask the processor for that.
pub fn has_avx2_copies(host: &Host) -> bool {
    wider_vectors(host).any(|(bytes, _)| bytes == dispatch::AVX2_BYTES)
}

pub fn lacks_sse4(host: &Host) -> bool {
    !has_sse4(host.function, (host.target().vector_bits / 8).into())
}

/// The bytes and the number of the vectors that a copy may ask the processor for, widest first.
fn wider_vectors(host: &Host) -> impl Iterator<Item = (i128, i128)> {
    let (function, bytes) = (host.function, i128::from(host.target().vector_bits / 8));
    // It must round as the original does.
    let has_fma = function.attribute_text("target-features").split(',').any(|feature| feature == "+fma");
    let is_known = !can_fuse(function) || has_fma || host.vector_registers() == 32;
    let is_free = ["noimplicitfloat", "prefer-vector-width"].iter().all(|name| !function.has_attribute(name));
    let may_ask = dispatch::is_possible(function) && bytes >= 16 && is_known && is_free;
    let is_open = move |&(wide, _): &(i128, i128)| may_ask && wide > bytes && !dispatch::is_turned_off(function, wide);
    [(64, 32), (32, 16)].into_iter().filter(is_open)
}

fn says_indices_differ(nest: &Nest, origin: &Origin, Flag(value, wanted): Flag) -> bool {
    let is_index = |&side: &ValueId| {
        nest.statement(side).is_some_and(|it| matches!(it.action, Action::Index(_)) && !it.has_data(&nest.symbols))
    };
    nest.statement(value).is_some_and(|test| {
        let relation = origin.value(test.source).relation().map(|it| it.negated_if(!wanted));
        relation.is_some_and(|it| it.less && it.greater) && test.uses(&nest.symbols).iter().all(is_index)
    })
}

/// The latency and the interval of a division or a square root.
fn division(instruction: Value) -> (f64, f64) {
    if instruction.ty().float_bits().is_some_and(|bits| bits > 32) { (15.0, 5.0) } else { (11.0, 3.5) }
}

fn root(call: Value) -> Operation {
    let (latency, interval) = division(call);
    Operation { latency, interval, vector_interval: Some(interval), is_float: true, ..Operation::SIMPLE }
}

fn operation(host: &Host, instruction: Value, vectors: Vectors) -> Operation {
    use Opcode::*;
    let ty = instruction.ty();
    let is_float =
        [ty].into_iter().chain(instruction.operands().map(Value::ty)).any(|ty| ty.lane().float_bits().is_some());
    let is_constant = instruction.operands().nth(1).is_some_and(Value::is_constant);
    let is_fused =
        |product: Value| product.users().any(|sum| fused_operand(sum).is_some_and(|at| sum.operand(at) == product));
    let (latency, interval) = match (instruction.opcode(), instruction.intrinsic()) {
        (Some(FMul), _) if vectors.fuses && is_fused(instruction) => (0.0, 0.0),
        // It takes two to four cycles, and a copy must gain where it takes two.
        (Some(FAdd | FSub), _) => (2.5, 0.5),
        (Some(FMul), _) | (_, Some("fmuladd" | "fma")) => (4.0, 0.5),
        (Some(FDiv), _) | (_, Some("sqrt")) => division(instruction),
        (Some(Mul), _) => (3.0, 1.0),
        (Some(UDiv | SDiv | URem | SRem), _) => {
            if is_constant {
                (6.0, 1.5)
            } else {
                (18.0, 8.0)
            }
        }
        (Some(FPToSI | FPToUI | SIToFP | UIToFP | FPExt | FPTrunc), _) => (4.0, 0.8),
        (Some(ZExt | SExt | Trunc | BitCast | Freeze), _) => (0.3, 0.1),
        // The assignment of a whole struct.
        (_, Some("memcpy" | "memmove" | "memset")) if instruction.operand(2).is_constant() => (2.0, 1.5),
        (Some(Call | FRem), _) if lanes::vector_operands(instruction).is_none() => (30.0, 20.0),
        (Some(Call), _) if is_float => (3.0, 1.0),
        // The two together are often one minimum or maximum.
        (Some(FCmp | Select), _) if is_float => (0.7, 0.3),
        _ if is_float => (2.0, 0.5),
        _ => (1.0, 0.25),
    };
    // The target's own figures are coarse, but know which operations its vectors lack.
    let vector_interval = lanes::vector_operands(instruction).map(|_| {
        let lanes = (vectors.bytes as u64 / host.function.element_size(ty)).max(2) as u32;
        let [scalar, vector] = [ty, ty.vector(lanes)].map(|ty| f64::from(host.arithmetic_cost(instruction, ty).max(1)));
        if is_float || interval > 1.0 { interval * (vector / scalar).max(1.0) } else { 0.4 * vector }
    });
    let regroups = matches!(instruction.opcode(), Some(Add | Sub | Mul | And | Or | Xor))
        || matches!(instruction.intrinsic(), Some("smin" | "smax" | "umin" | "umax"));
    Operation {
        latency,
        interval,
        vector_interval,
        is_float,
        is_associative: regroups
            || instruction.allows_reassociation()
            || !is_float && instruction.opcode() == Some(Select),
        is_double: instruction.intrinsic() == Some("fmuladd"),
        may_branch: is_x86(host.function) && takes_first(instruction).is_some(),
        slow: slow(host.function, instruction, vectors),
    }
}

fn slow(function: Function, instruction: Value, vectors: Vectors) -> Option<Slow> {
    if !is_x86(function) {
        None
    } else if conversions::saturates(instruction) {
        Some(Slow { interval: 2.0, needs_wider: false })
    } else {
        let is_call = conversions::rounds(instruction) && !has_sse4(function, vectors.bytes)
            || dispatch::would_call_fma(function, instruction);
        is_call.then_some(Slow { interval: 6.0, needs_wider: true })
    }
}

fn has_sse4(function: Function, vector_bytes: i128) -> bool {
    vector_bytes >= 32 || function.attribute_text("target-features").contains("+sse4")
}
