//! Keeps later passes from making floating-point divisions that the original does not make, which could be by zero.

use super::{Emitter, harmless, lanes};
use crate::llvm::{Block, Builder, Function, IntPredicate, Opcode, Value};
use crate::model::{Node, Statement};
use crate::read::is_expensive;
use itertools::Itertools;

/// The attribute of a function with a copy that divides floats, until the module pass has seen it.
const DIVIDES: &str = "loop-interchange-divides";
const REGISTER_BITS: u32 = 128;
const FOLLOWED_USES: usize = 6;

/// Whether the lanes of a quotient leave part of an x86 register over, in which the processor divides too.
pub fn has_spare_lanes(lanes: u32, lane_bits: u32) -> bool {
    !lanes.is_power_of_two() || lanes * lane_bits < REGISTER_BITS
}

/// Keeps the mark of a function that divides when its code moves to another.
pub fn hand_on(from: Function, to: Function) {
    to.copy_attribute(from, DIVIDES);
}

/// Whether anything may look at a lane of a vector. Uses are followed `depth` instructions far.
fn is_used(vector: Value, lane: u32, depth: usize) -> bool {
    let looks = |user: Value| match user.opcode() {
        Some(Opcode::ExtractElement) => user.operand(1).as_int().is_none_or(|at| at == i64::from(lane)),
        Some(Opcode::ShuffleVector) => {
            let length = vector.ty().lanes().unwrap_or(0);
            let is_picked = |at: u32| at % length == lane && user.operand((at / length) as usize) == vector;
            user.shuffled_lanes().into_iter().any(is_picked)
        }
        _ if harmless::may_trap(user) => true,
        _ if depth > 0 && lanes::is_lanewise(user) && user.ty().lanes() == vector.ty().lanes() => {
            is_used(user, lane, depth - 1)
        }
        _ => true,
    };
    vector.users().any(looks)
}

/// Takes apart the vectors that LLVM has made of a copy's divisions, where they are short or have lanes that hold just
/// anything. Returns whether the function has such a copy.
pub fn split_short_vectors(function: Function) -> bool {
    if function.attribute_text(DIVIDES).is_empty() {
        return false;
    }
    function.remove_attribute(DIVIDES);
    let builder = Builder::new(function);
    let divisions = function.blocks().flat_map(Block::instructions).filter(|it| it.opcode() == Some(Opcode::FDiv));
    for division in divisions.collect_vec() {
        let shape = division.ty().lanes().zip(division.ty().lane().float_bits().filter(|&bits| bits >= 32));
        let Some((lanes, bits)) = shape else { continue };
        let used = (0..lanes).map(|lane| is_used(division, lane, FOLLOWED_USES)).collect_vec();
        if !has_spare_lanes(lanes, bits) && !used.contains(&false) {
            continue;
        }
        builder.move_before(division);
        let quotient = |lane| {
            if !used[lane as usize] {
                return division.ty().lane().poison();
            }
            let [dividend, divisor] = [0, 1].map(|at| builder.lane(division.operand(at), lane));
            let quotient = builder.binary(Opcode::FDiv, dividend, divisor);
            quotient.opcode().inspect(|_| quotient.copy_fast_math(division));
            builder.intrinsic("arithmetic.fence", &[quotient.ty()], &[quotient])
        };
        division.replace_uses(builder.vector_of(&(0..lanes).map(quotient).collect_vec()));
        division.erase();
    }
    true
}

/// Whether a value follows from one choice alone, which has a constant side. LLVM moves an operation on such a value
/// into the other side, where it runs before the choice is made.
fn is_clamped(value: Value, depth: usize) -> bool {
    match value.opcode() {
        Some(Opcode::Select | Opcode::Phi) => value.operands().any(Value::is_constant),
        None | Some(Opcode::Load) => false,
        _ => {
            let open = value.operands().filter(|operand| !operand.is_constant()).exactly_one();
            depth > 0 && open.is_ok_and(|operand| is_clamped(operand, depth - 1))
        }
    }
}

impl Emitter<'_> {
    /// For a branch around `sides`: what to branch on, and the [`super::Scope::skipped`] of each side.
    ///
    /// Behind a branch on the condition itself LLVM would know that number, and might then take a division out of the
    /// branch.
    pub(super) fn gate(&mut self, condition: Value, sides: [&[Node]; 2]) -> (Value, [Option<Value>; 2]) {
        let divides = |one: &Statement| self.computed(one).is_some_and(is_expensive);
        let mut nodes = sides.into_iter().flatten();
        if self.origin.has_excess_precision || !nodes.any(|node| node.has_statement(&divides)) {
            return (condition, [None, None]);
        }
        let (builder, zero) = (self.builder, self.hidden_zero());
        let holding = builder.binary(Opcode::Xor, builder.cast(Opcode::SExt, condition, zero.ty()), zero);
        let within = |own| Some(self.scope.skipped.map_or(own, |outer| builder.binary(Opcode::Or, outer, own)));
        (builder.compare(IntPredicate::SLT, holding, zero.ty().zero()), [builder.not(holding), holding].map(within))
    }

    /// The operands for a copy of an operation, with a quiet NaN for a divisor or argument where it is skipped. One
    /// that was clamped is hidden in the same way.
    pub(super) fn kept_in_branch(&mut self, operation: Value, mut operands: Vec<Value>) -> Vec<Value> {
        let (builder, function) = (self.builder, self.builder.function);
        let Some(bits) = operation.ty().lane().float_bits().filter(|&bits| bits <= 64 && is_expensive(operation))
        else {
            return operands;
        };
        if function.triple().starts_with(['x', 'i']) {
            function.set_attribute_text(DIVIDES, "true");
        }
        // What counts in `pow(2, x)` is the second operand too.
        let at = usize::from(operation.opcode() != Some(Opcode::Call) || operands[0].is_constant());
        let operand = &mut operands[at];
        if operand.is_constant() || operand.ty().lane().float_bits() != Some(bits) {
            return operands;
        }
        let hides = !self.origin.has_excess_precision && is_clamped(operation.operand(at), FOLLOWED_USES);
        if let Some(skipped) = self.scope.skipped.or_else(|| hides.then(|| self.hidden_zero())) {
            let ty = operand.ty().with_lane(function.int_type(bits));
            let ones = builder.spread(builder.resize(skipped, ty.lane()), ty);
            let filled = builder.binary(Opcode::Or, builder.cast(Opcode::BitCast, *operand, ty), ones);
            *operand = builder.cast(Opcode::BitCast, filled, operand.ty());
        }
        operands
    }
}
