//! `cargo interchange`, used as a person would: through Cargo, on small projects in temporary folders.

mod advice;
mod build;
#[path = "../common/mod.rs"]
mod common;
mod compare;
mod docs;
mod exec;
mod install;
mod markdown;
mod nightly;
mod other_hosts;
mod package;
mod profile;
mod profile_runtime;
mod project;
mod records;
mod remarks;
mod report;
mod sharing;
mod toolchain;
mod wording;
mod wrappers;
