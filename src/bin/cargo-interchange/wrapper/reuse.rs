//! Decides which other modes can use a compiled crate as it is.

use super::{Mode, invocation::Invocation, recording};

/// The modes in which Cargo must compile the crate again.
///
/// `has_nests` is `None` if the remarks are not known, as when sccache had the crate.
pub fn unserved(mode: Mode, unit: &Invocation, has_nests: Option<bool>) -> Vec<Mode> {
    let Some(has_nests) = has_nests else { return Mode::ALL.into_iter().filter(|&other| other != mode).collect() };
    // The option `profile` changes only nests, and a program's `main`.
    let has_timers = |mode: Mode| mode.times(unit) && (has_nests || !unit.is_library());
    let serves = |other: Mode| match other {
        Mode::Build => !has_timers(mode) && recording::leaves_no_trace(unit),
        // Timers change what LTO inlines, and so its remarks.
        Mode::Report => !(unit.is_own_library() || has_timers(mode) && unit.does_lto()),
        Mode::OwnProfile | Mode::Profile => has_timers(mode) == has_timers(other),
    };
    Mode::ALL.into_iter().filter(|&other| other != mode && !serves(other)).collect()
}
