//! The versions of LLVM that are supported, and what differs between them.
//!
//! The build script, the plugin and the command each include this file.
#![allow(dead_code, reason = "each of the three needs a part")]

pub struct Version {
    pub llvm: u32,
    /// The releases of Rust that use it and can build this crate.
    pub rust: &'static str,
    /// One of those, for advice.
    pub one_rust: &'static str,
}

/// Oldest first. Each has a Cargo feature, `llvmNN`.
pub const SUPPORTED: [Version; 3] = [
    Version { llvm: 20, rust: "1.88 to 1.90", one_rust: "1.90" },
    Version { llvm: 21, rust: "1.91 to 1.94", one_rust: "1.94" },
    Version { llvm: 22, rust: "from 1.95", one_rust: "1.95" },
];

pub fn find(llvm: u32) -> Option<&'static Version> {
    SUPPORTED.iter().find(|version| version.llvm == llvm)
}

/// The major number in `22.1.2`.
pub fn major(version: &str) -> Option<u32> {
    version.trim().split('.').next()?.parse().ok()
}

/// `LLVM_PLUGIN_API_VERSION`. From 2 on, `PassPluginLibraryInfo` has one more field.
pub const fn plugin_api(llvm: u32) -> u32 {
    if llvm >= 22 { 2 } else { 1 }
}

/// The macros with which the shim is compiled. From LLVM 21 on, a call's effects can name `errno` alone.
pub fn shim_macros(llvm: u32) -> &'static [&'static str] {
    if llvm >= 21 { &["LI_NAMES_ERRNO"] } else { &[] }
}

/// How to get a plugin for a compiler with this LLVM, or why there is none.
pub fn advice(llvm: u32) -> String {
    if find(llvm).is_some() {
        return format!("build or install it again with `--features llvm{llvm}`");
    }
    let [others @ .., newest] = SUPPORTED.map(|version| version.llvm.to_string());
    format!("LLVM {llvm} is not supported; this release supports LLVM {} and {newest}", others.join(", "))
}
