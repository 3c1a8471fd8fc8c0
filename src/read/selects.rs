//! Gives a division back the branch that LLVM has turned into a select, or has taken it out of.
//!
//! `b != 0 ? a / b : 0` reaches the pass as a division that always runs. The back end moves it behind a branch again,
//! so the original raises no flag for a zero. With a predicate, the copy raises none either. The same goes for
//! `x > 0 ? log(x) : 0`, where the call would also set `errno`.

use super::contraction::fused_operand;
use super::{Reader, Spot};
use crate::llvm::{Block, Opcode, Value};
use crate::model::{Action, Effect, Flag, Operator, Statement, ValueId};
use itertools::Itertools;
use std::iter::successors;

/// A side with more operations is left as it is, which bounds the work on a chain of selects.
const LONGEST_SIDE: usize = 64;
/// Intrinsics that become calls of the maths library, which sets `errno` whatever LLVM says of them.
const LIBRARY: [&str; 20] = [
    "log", "log2", "log10", "exp", "exp2", "exp10", "pow", "powi", "ldexp", "sin", "cos", "sincos", "tan", "asin",
    "acos", "atan", "atan2", "sinh", "cosh", "tanh",
];

/// Whether the back end moves an operation behind a branch where it can.
pub fn is_expensive(value: Value) -> bool {
    matches!(value.opcode(), Some(Opcode::FDiv | Opcode::FRem))
        || is_root(value)
        || value.intrinsic().is_some_and(|name| LIBRARY.contains(&name))
}

/// The back end makes an instruction of the library's function too, and calls that only for an error.
pub fn is_root(value: Value) -> bool {
    value.intrinsic() == Some("sqrt") || value.callee().is_some_and(|it| matches!(&*it.name(), "sqrt" | "sqrtf"))
}

/// The operations ahead of a select in its block that serve one of its sides alone, or that of those right behind it
/// which choose by the same condition. The back end gives them one branch.
fn side(select: Value, at: usize, restored: &[Value]) -> Vec<Value> {
    let is_sibling = |it: &Value| {
        *it == select || it.opcode() == Some(Opcode::Select) && it.ty().is_float() && it.operand(0) == select.operand(0)
    };
    let siblings = successors(Some(select), |it| it.next()).take_while(is_sibling).collect_vec();
    let (mut found, mut work) = (Vec::new(), siblings.iter().map(|it| it.operand(at)).collect_vec());
    while let Some(value) = work.pop() {
        let takes_on_side =
            |user: Value| siblings.contains(&user) && user.operands().positions(|it| it == value).eq([at]);
        // The flag of a branch that has been restored already stays ahead of it.
        let is_flag_of = |user: Value| restored.contains(&user) && user.operand(0) == value;
        let serves_one = value.block() == select.block()
            && !matches!(value.opcode(), Some(Opcode::Load | Opcode::Phi | Opcode::Freeze))
            && value.is_speculatable()
            && !siblings.contains(&value)
            && value.users().all(|user| found.contains(&user) && !is_flag_of(user) || takes_on_side(user));
        if found.len() > LONGEST_SIDE {
            return Vec::new();
        } else if serves_one && !found.contains(&value) {
            found.push(value);
            work.extend(value.operands());
        }
    }
    found
}

/// Whether the back end makes a branch of a select, to spare the program an operation.
pub fn becomes_branch(select: Value) -> bool {
    select.opcode() == Some(Opcode::Select) && [1, 2].iter().flat_map(|&at| side(select, at, &[])).any(is_expensive)
}

impl Reader<'_> {
    /// Runs just ahead of a block, and gives its predicate to the loop's divisions that serve only what follows from it.
    /// The floating-point work on their quotients goes with them.
    pub(super) fn sink_divisions(&mut self, block: Block, spot: &Spot) {
        let Some(loops) = self.nest.groups.last().map(|group| group.loops.clone()) else { return };
        let is_behind = |value: Value, user: Value| match user.opcode() {
            Some(Opcode::Phi) => {
                user.incoming().into_iter().all(|(given, from)| given != value || self.host.dominates(block, from))
            }
            _ => user.block().is_some_and(|at| self.host.dominates(block, at)),
        };
        let own = self.nest.groups.iter().filter(|group| group.loops == loops).flat_map(|group| &group.statements);
        let pure = own.filter(|statement| {
            matches!(statement.action, Action::Compute(_, Effect::None { .. })) && statement.predicate != spot.predicate
        });
        let mut sunk: Vec<(Value, ValueId)> = Vec::new();
        for (value, id) in pure.map(|statement| (self.origin.value(statement.source), statement.value)) {
            let follows = || value.operands().any(|operand| sunk.iter().any(|(other, _)| *other == operand));
            if (is_expensive(value) || !sunk.is_empty() && value.ty().is_float() && follows())
                && fused_operand(value).is_none()
                && value.block().is_some_and(|at| self.host.dominates(at, block))
            {
                sunk.push((value, id));
            }
        }
        for at in (0..sunk.len()).rev() {
            let value = sunk[at].0;
            if !value.users().all(|user| is_behind(value, user) || sunk[at..].iter().any(|(other, _)| *other == user)) {
                sunk.remove(at);
            }
        }
        let values: Vec<_> = sunk.into_iter().map(|(_, id)| id).collect();
        let groups = self.nest.groups.iter_mut().filter(|_| !values.is_empty());
        let moved = groups.flat_map(|group| group.statements.extract_if(.., |own| values.contains(&own.value)));
        let moved: Vec<_> =
            moved.map(|own| Statement { predicate: spot.predicate.and(&own.predicate), ..own }).collect();
        self.nest.groups.last_mut().into_iter().for_each(|group| group.statements.extend_from_slice(&moved));
    }

    /// Runs just ahead of the statement for `select`.
    pub(super) fn restore_branch(&mut self, select: Value, spot: &Spot) {
        // A choice of bits is `&&` or `||`, for which the original works out both sides.
        let is_number = select.ty().is_float() || select.ty().int_bits().is_some_and(|bits| bits > 1);
        if select.opcode() != Some(Opcode::Select) || !is_number {
            return;
        }
        let mut settled = None;
        for (at, wanted) in [(1, true), (2, false)] {
            let operations = side(select, at, &self.restored_selects);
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
        self.restored_selects.extend(settled.map(|_| select));
    }
}
