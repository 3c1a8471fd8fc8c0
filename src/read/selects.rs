//! Gives a division back the branch that LLVM has turned into a select.
//!
//! `b != 0 ? a / b : 0` reaches the pass as a division that always runs. The back end moves it behind a branch again,
//! so the original raises no flag for a zero. With a predicate, the copy raises none either.

use super::{Reader, Spot};
use crate::llvm::{Opcode, Value};
use crate::model::{Action, Flag, Operator};

/// A side with more operations is left as it is, which bounds the work on a chain of selects.
const LONGEST_SIDE: usize = 64;

fn is_expensive(value: Value) -> bool {
    matches!(value.opcode(), Some(Opcode::FDiv | Opcode::FRem)) || value.intrinsic() == Some("sqrt")
}

/// The floating-point operations of the select's block that serve one of its sides alone.
fn side(select: Value, at: usize) -> Vec<Value> {
    let serves_one = |value: &Value| {
        value.block() == select.block()
            && value.ty().is_float()
            && !matches!(value.opcode(), Some(Opcode::Load | Opcode::Phi | Opcode::Freeze))
            && value.is_speculatable()
            && value.users().count() == 1
    };
    let (mut found, mut next) = (Vec::from_iter(Some(select.operand(at)).filter(serves_one)), 0);
    while let Some(&value) = found.get(next) {
        if found.len() > LONGEST_SIDE {
            return Vec::new();
        }
        found.extend(value.operands().filter(serves_one));
        next += 1;
    }
    found
}

impl Reader<'_> {
    /// Runs just ahead of the statement for `select`.
    pub(super) fn restore_branch(&mut self, select: Value, spot: &Spot) {
        if select.opcode() != Some(Opcode::Select) || select.operand(0).ty().is_vector() {
            return;
        }
        let mut settled = None;
        for (at, wanted) in [(1, true), (2, false)] {
            let operations = side(select, at);
            if !operations.iter().copied().any(is_expensive) {
                continue;
            }
            // A select may choose by poison, and a branch may not. This form of `or` freezes its operands.
            let (condition, never) = (self.id(select.operand(0)), self.id(select.operand(0).ty().int(0)));
            let flag = *settled.get_or_insert_with(|| {
                self.invent(select.operand(0), spot, Action::Combine(Operator::Or, condition, never))
            });
            let values: Vec<_> = operations.into_iter().map(|operation| self.id(operation)).collect();
            let Some(group) = self.nest.groups.last_mut() else { return };
            let mut moved: Vec<_> = group.statements.extract_if(.., |own| values.contains(&own.value)).collect();
            let outer = spot.predicate.flags.len();
            moved.iter_mut().for_each(|own| own.predicate.flags.insert(outer, Flag(flag, wanted)));
            group.statements.extend(moved);
        }
    }
}
