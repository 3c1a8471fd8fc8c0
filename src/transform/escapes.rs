//! Tells LLVM which pointers a copy's function does not keep. Otherwise the call would let the user's local arrays
//! escape, and the original loops would test at run time whether those overlap anything else.

use crate::llvm::{Function, Opcode, Value};
use crate::model::reached;

pub fn mark_parameters(function: Function) {
    let is_derived = |user: &Value| !matches!(user.opcode(), Some(Opcode::Load | Opcode::Store | Opcode::ICmp));
    for (at, parameter) in function.parameters().enumerate().filter(|(_, it)| it.ty().is_pointer()) {
        let mut derived = reached([parameter], |value| value.users().filter(is_derived).filter(|it| !is_own_call(*it)));
        if derived.all(|value| value.users().all(|user| !keeps(user, value))) {
            function.mark_only_compared(at);
        }
    }
}

fn is_own_call(user: Value) -> bool {
    user.opcode() == Some(Opcode::Call) && user.intrinsic().is_none()
}

/// Whether an instruction may leave a pointer, or a number made from it, where other code finds it.
fn keeps(user: Value, value: Value) -> bool {
    let is_stored = || user.operand(0) == value;
    match (user.opcode(), user.intrinsic()) {
        (Some(Opcode::Store), _) => is_stored(),
        (_, Some(name)) => (name.contains("store") || name.contains("scatter")) && is_stored(),
        (Some(Opcode::Call), _) => user.may_keep(value),
        (opcode, _) => {
            matches!(opcode, Some(Opcode::Return | Opcode::Invoke | Opcode::AtomicRMW | Opcode::AtomicCmpXchg))
        }
    }
}
