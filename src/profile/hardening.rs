//! Gives the run-time code the hardening that the program was compiled with.
//!
//! Compilers state it on each function, and mark the whole object as if every function had it. On AArch64, for
//! example, a function without a landing pad in an object that is marked BTI traps when it is called through a pointer.

use crate::llvm::{Function, Module};
use itertools::Itertools;

/// Each is taken from the first function of the program that has it.
#[rustfmt::skip]
const ATTRIBUTES: [&str; 28] = [
    "target-abi", "use-soft-float", "frame-pointer", "uwtable", "noredzone", "backchain", "packed-stack",
    "indirect-tls-seg-refs", "no-jump-tables", "probe-stack", "stack-probe-size", "no-stack-arg-probe",
    "stack-protector-buffer-size", "safestack", "shadowcallstack", "hw-shadow-stack", "speculative_load_hardening",
    "fn_ret_thunk_extern", "zero-call-used-regs", "sign-return-address", "sign-return-address-key", LANDING_PADS,
    "branch-protection-pauth-lr", "guarded-control-stack", "ptrauth-returns", "ptrauth-calls", "ptrauth-auth-traps",
    "ptrauth-indirect-gotos",
];
/// Also the module flag that marks the object.
const LANDING_PADS: &str = "branch-target-enforcement";
/// Strongest first. A function has one at most.
const STACK_PROTECTORS: [&str; 3] = ["sspreq", "sspstrong", "ssp"];

/// The starts of the target features of x86 and AArch64 that harden code or keep a register from it.
const FEATURES: [&str; 7] =
    ["+retpoline", "+lvi-", "+seses", "+harden-sls-", "+reserve-", "+call-saved-", "+execute-only"];

pub fn inherit(module: Module, program: &[Function], runtime: &[Function]) {
    let holder = |name: &'static str| Some((name, *program.iter().find(|function| function.has_attribute(name))?));
    let protector = STACK_PROTECTORS.into_iter().find_map(holder);
    let inherited: Vec<_> = ATTRIBUTES.into_iter().filter_map(holder).chain(protector).collect();
    let features = features(&module.triple(), program);
    for function in runtime {
        inherited.iter().for_each(|&(name, holder)| function.copy_attribute(holder, name));
        if module.has_flag(LANDING_PADS) && !function.has_attribute(LANDING_PADS) {
            function.add_attribute(LANDING_PADS);
        }
        if !features.is_empty() {
            function.set_attribute_text("target-features", &features);
        }
    }
}

/// Programs for x86 and AArch64 choose among instruction sets at run time, so a function's own may be too new for a
/// constructor. On other targets the features include the ABI, and those that all functions share are taken.
fn features(triple: &str, program: &[Function]) -> String {
    let lists: Vec<_> = program.iter().map(|function| function.attribute_text("target-features")).collect();
    let all = lists.iter().flat_map(|list| list.split(',')).filter(|feature| !feature.is_empty()).unique();
    if super::runtime::is_x86(triple) || triple.starts_with("aarch64") {
        all.filter(|feature| FEATURES.iter().any(|start| feature.starts_with(start))).join(",")
    } else {
        let stated = || lists.iter().filter(|list| !list.is_empty());
        all.filter(|feature| stated().all(|list| list.split(',').contains(feature))).join(",")
    }
}
