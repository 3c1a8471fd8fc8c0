//! Floating-point work that a branch keeps the program from. Once short loops are unrolled, LLVM may find that it can do
//! without the branch, and the work would raise its flags.

use super::counting::Countdown;
use super::pointers::leads_to;
use crate::llvm::{Block, Host, Loop, Opcode, Value};
use crate::read::survey::sources;
use crate::read::{Kind, becomes_branch, classify};
use itertools::Itertools;

pub fn may_raise_flags(root: Loop, host: &Host) -> bool {
    let is_float = |it: Value| it.ty().lane().float_bits().is_some();
    let raises = |it: &Value| {
        matches!(classify(*it), Kind::Compute | Kind::Maths)
            && !matches!(it.opcode(), Some(Opcode::Phi | Opcode::Select))
            && it.operands().any(is_float)
    };
    let work = root.instructions().filter(raises).collect_vec();
    let is_open =
        |branch: Block| work.iter().any(|&it| skips(branch, it, root, host) && !is_pinned(it, branch, root, host));
    root.instructions().any(becomes_branch)
        || root.blocks().into_iter().filter(|it| it.condition().is_some()).any(is_open)
}

/// Whether an iteration comes to an instruction on only some ways from a branch.
fn skips(branch: Block, instruction: Value, root: Loop, host: &Host) -> bool {
    let (own, block) = (host.loop_of(branch).expect("in the nest"), instruction.block().expect("an instruction"));
    let is_passed = |to: Block| own.contains(to) && to != own.header() && leads_to(to, block, own);
    !branch.successors().into_iter().filter(|&to| root.contains(to)).map(is_passed).all_equal()
}

/// Whether a load has an address that moves, and may fault.
fn reads_elements(load: Value, root: Loop) -> bool {
    let is_local = |it: Value| it.opcode() == Some(Opcode::Alloca);
    load.opcode() == Some(Opcode::Load) && root.defines(load.operand(0)) && !load.operand(0).gep_chain().any(is_local)
}

/// Whether an operation takes a value that LLVM cannot have ahead of a branch on counters: an element that is loaded
/// behind it, or what changes in the loop that it skips if that is empty.
fn is_pinned(operation: Value, branch: Block, root: Loop, host: &Host) -> bool {
    let test = branch.condition().expect("a condition");
    let is_on_data =
        sources(test, root, |_| true).any(|it| it.opcode() == Some(Opcode::Load) && root.defines(it.operand(0)));
    let guarded = root.tree().into_iter().find(|&own| is_entry_test(branch, own, host));
    let pins = |it: Value| {
        let is_changing = matches!(it.opcode(), Some(Opcode::Phi | Opcode::Load));
        reads_elements(it, root) && skips(branch, it, root, host)
            || is_changing && guarded.is_some() && it.block().and_then(|at| host.loop_of(at)) == guarded
    };
    !is_on_data && sources(operation, root, |it| !matches!(it.opcode(), Some(Opcode::Load | Opcode::Phi))).any(pins)
}

/// Whether a branch in front of a loop compares what that loop's bound is made from.
fn is_entry_test(branch: Block, own: Loop, host: &Host) -> bool {
    let parts = |value: Value| {
        let first = |it: &Value| {
            it.opcode().filter(|&it| !matches!(it, Opcode::Load | Opcode::Phi | Opcode::Call)).map(|_| it.operand(0))
        };
        std::iter::successors(Some(value), first).filter(|it| !it.is_constant()).collect_vec()
    };
    let test = branch.condition().filter(|test| test.opcode() == Some(Opcode::ICmp));
    let is_in_front = own.preheader().is_some_and(|it| it == branch || it.predecessors().eq([branch]));
    is_in_front
        && test.zip(Countdown::of(own, host)).is_some_and(|(test, countdown)| {
            test.operands().flat_map(parts).any(|it| parts(countdown.bound).contains(&it))
        })
}
