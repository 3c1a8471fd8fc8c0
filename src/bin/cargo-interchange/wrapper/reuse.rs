//! Decides which other modes can use a compiled crate as it is.

use super::{Mode, invocation::Invocation, recording};

/// The modes in which Cargo must compile the crate again.
///
/// `has_nests` is `None` if the remarks are not known, as when sccache had the crate.
pub fn unserved(mode: Mode, unit: &Invocation, has_nests: Option<bool>) -> Vec<Mode> {
    // The option `profile` changes only nests, and a program's `main`.
    let gets_timers = has_nests != Some(false) || !unit.is_library();
    let has_timers = mode == Mode::Profile && gets_timers;
    let serves = |other: Mode| match other {
        Mode::Build => !has_timers && recording::leaves_no_trace(unit),
        // Timers change what LTO inlines, and so its remarks.
        Mode::Report => has_nests.is_some() && !unit.is_own_library() && !(has_timers && unit.does_lto()),
        Mode::Profile => !gets_timers,
    };
    Mode::ALL.into_iter().filter(|&other| other != mode && !serves(other)).collect()
}
