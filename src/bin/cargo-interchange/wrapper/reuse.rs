//! Decides which other modes can use a compiled crate as it is.

use super::{Mode, invocation::Invocation, recording};

/// The modes in which Cargo must compile the crate again.
///
/// The remarks are not known if sccache had the crate, say.
pub fn unserved(mode: Mode, unit: &Invocation, has_remarks: bool) -> Vec<Mode> {
    let has_timers = |mode: Mode| mode.times(unit);
    let serves = |other: Mode| match other {
        Mode::Build => !has_timers(mode) && recording::leaves_no_trace(unit),
        // Timers change what LTO inlines, and so its remarks.
        Mode::Report => !(unit.is_own_library() || has_timers(mode) && unit.does_lto()),
        Mode::OwnProfile | Mode::Profile | Mode::FullProfile => has_timers(mode) == has_timers(other),
    };
    Mode::ALL.into_iter().filter(|&other| other != mode && !(has_remarks && serves(other))).collect()
}
