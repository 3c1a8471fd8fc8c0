//! Attributes that stop being true when a function gains a call that touches memory of its own.

use crate::llvm::Function;

const ENDED: [&str; 5] = ["nofree", "nosync", "memory", "nocallback", "speculatable"];

/// Takes them from a function, from its calls, and from all callers, for which LLVM may have inferred them in turn.
pub fn withdraw(function: Function) {
    let (mut reached, mut next) = (vec![function], 0);
    while let Some(&function) = reached.get(next) {
        next += 1;
        ENDED.iter().for_each(|name| function.remove_attribute(name));
        for (caller, call) in function.calls() {
            ENDED.iter().for_each(|name| call.remove_call_attribute(name));
            // This also ends the walk round a recursion.
            if ENDED.iter().any(|name| caller.has_attribute(name)) {
                ENDED.iter().for_each(|name| caller.remove_attribute(name));
                reached.push(caller);
            }
        }
    }
}
