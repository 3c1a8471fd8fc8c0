//! A cheap estimate of strides, straight from the instructions. Most nests in real code walk memory in order, and
//! this spares reading them. It errs towards reading, and only ever keeps a nest as it is.

use crate::llvm::{Block, Host, Loop, Opcode, Value};
use crate::profitability::PITCH_BYTES;
use rustc_hash::FxHashMap as HashMap;

/// Stands for a step that only the running program knows.
const FAR: u64 = 1 << 40;
const DEPTH: usize = 64;

/// Roughly how much values change from one iteration of a loop to the next.
struct Steps<'a> {
    host: &'a Host,
    own: Loop,
    /// Which of the steps of a value's parts counts: the largest, or the smallest but for zero.
    largest: bool,
    known: HashMap<Value, u64>,
}

impl Steps<'_> {
    fn of(&mut self, value: Value, depth: usize) -> u64 {
        if !self.own.defines(value) {
            return 0;
        }
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        // A phi of an inner loop meets itself, and adds nothing to its own step.
        self.known.insert(value, 0);
        let step = if depth < DEPTH { self.work_out(value, depth + 1).min(FAR) } else { FAR };
        self.known.insert(value, step);
        step
    }

    fn work_out(&mut self, value: Value, depth: usize) -> u64 {
        let constant = || value.operand(1).as_int().map(i64::unsigned_abs);
        match value.opcode() {
            Some(Opcode::Phi) if value.block() == Some(self.own.header()) => self.counter(value),
            Some(Opcode::Load) => {
                self.of(value.operand(0), depth).min(1) * if value.ty().is_pointer() { FAR } else { 1 }
            }
            Some(Opcode::Shl) => self
                .of(value.operand(0), depth)
                .saturating_mul(constant().filter(|&shift| shift < 32).map_or(1, |shift| 1 << shift)),
            Some(Opcode::Mul) => self.of_operands(value, depth).saturating_mul(constant().unwrap_or(FAR)),
            Some(Opcode::Call) if value.intrinsic().is_some_and(|name| name.ends_with("mul.with.overflow")) => {
                self.of_operands(value, depth).saturating_mul(constant().unwrap_or(FAR))
            }
            Some(Opcode::GetElementPtr) if value.ty().is_pointer() => {
                let indices = self.host.gep_offset(value).map_or_else(Vec::new, |(_, indices)| indices);
                let (base, pick) = (self.of(value.operand(0), depth), self.pick());
                indices
                    .into_iter()
                    .map(|(index, scale)| self.of(index, depth).saturating_mul(scale.unsigned_abs()).min(FAR))
                    .fold(base, pick)
            }
            _ => self.of_operands(value, depth),
        }
    }

    fn of_operands(&mut self, value: Value, depth: usize) -> u64 {
        let pick = self.pick();
        value.operands().map(|operand| self.of(operand, depth)).fold(0, pick)
    }

    fn pick(&self) -> fn(u64, u64) -> u64 {
        if self.largest { u64::max } else { |a, b| if a == 0 || b == 0 { a + b } else { a.min(b) } }
    }

    fn counter(&self, phi: Value) -> u64 {
        let (mut next, mut total) = (self.own.latch().map_or(phi, |latch| phi.incoming_from(latch)), 0u64);
        while next != phi {
            let is_bit =
                |value: Value| value.opcode() == Some(Opcode::ZExt) && value.operand(0).ty().int_bits() == Some(1);
            let step = match next.opcode() {
                Some(Opcode::GetElementPtr) if next.ty().is_pointer() => {
                    self.host.gep_offset(next).filter(|(_, indices)| indices.is_empty()).map(|(bytes, _)| bytes)
                }
                Some(Opcode::Add) if is_bit(next.operand(1)) => Some(1),
                Some(Opcode::Add) => next.operand(1).as_int(),
                _ => None,
            };
            let Some(step) = step else { return FAR };
            (next, total) = (next.operand(0), total.saturating_add(step.unsigned_abs()));
        }
        total
    }
}

/// An access's pointers, and the bytes that it touches at each.
fn touched(host: &Host, instruction: Value) -> Vec<(Value, u64)> {
    let bytes = |value: Value| if value.ty().is_storable() { host.function.store_size(value.ty()) } else { 0 };
    match instruction.opcode() {
        Some(Opcode::Load) => vec![(instruction.operand(0), bytes(instruction))],
        Some(Opcode::Store) => vec![(instruction.operand(1), bytes(instruction.operand(0)))],
        _ if instruction.intrinsic().is_some_and(|name| name.starts_with("mem")) => {
            instruction.operands().take(2).map(|pointer| (pointer, 1)).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether one of the two innermost loops around some access may move it further than a loop outside does.
pub fn may_be_strided(root: Loop, host: &Host) -> bool {
    let mut steps: HashMap<(Loop, bool), Steps> = HashMap::default();
    let mut step = |own: Loop, pointer, largest| {
        steps
            .entry((own, largest))
            .or_insert_with(|| Steps { host, own, largest, known: HashMap::default() })
            .of(pointer, 0)
    };
    root.tree().into_iter().filter(|leaf| leaf.children().is_empty()).any(|leaf| {
        let around: Vec<_> = std::iter::successors(Some(leaf), |&own| own.parent().filter(|_| own != root)).collect();
        let mut accesses =
            leaf.blocks().into_iter().flat_map(Block::instructions).flat_map(|instruction| touched(host, instruction));
        accesses.any(|(pointer, bytes)| {
            (0..2.min(around.len() - 1)).any(|level| {
                let own = step(around[level], pointer, true);
                let is_finer =
                    |other: u64| other > 0 && (other < own || level == 0 && own >= PITCH_BYTES as u64 && other == FAR);
                own > bytes && around[level + 1..].iter().any(|&outer| is_finer(step(outer, pointer, false)))
            })
        })
    })
}
