//! A bug in the plugin must not break a build.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Stops a panic. The hook has asked for a bug report by then.
pub fn shielded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}
