//! Makes the loops of a draft into a function, with no copy in their place.

use super::attach::{Built, Detached, Frame, Holds};
use super::float_status::keeps_denormals;
use super::fragment::{Exit, Fragment};
use super::guard::SAFETY_ODDS;
use super::{Setting, conversions, dispatch, flow, hints, size_test};
use crate::llvm::{Builder, IntPredicate, Loop, Value};
use itertools::Itertools;

/// The function is for AVX2. `root` is the user's loop, and `own` the draft's. `trips` may build the loop's iterations, of
/// which it must have `least`.
pub fn detach(
    root: Loop,
    (own, frame): (Loop, &Frame),
    setting: Setting,
    (trips, least): (impl FnOnce(&Builder) -> Option<Value>, i64),
) -> Detached {
    let (user, draft) = (root.header().function(), Builder::new(own.header().function()));
    let instructions = own.instructions().collect_vec();
    let rounds_up_or_down = instructions.iter().any(|it| matches!(it.intrinsic(), Some("floor" | "ceil")));
    for call in instructions.into_iter().filter(|&it| conversions::rounds(it) && it.intrinsic() == Some("round")) {
        draft.move_before(call);
        call.replace_uses(conversions::rounded_away(&draft, call.operand(0)));
        call.erase();
    }
    // With masks, LLVM would compute what a branch keeps the original from, and raise its flags.
    let branching = own.tree().into_iter().filter(|inner| inner.blocks().len() > 1);
    branching.for_each(|inner| hints::keep_scalar(draft.function, inner));

    let tests = Fragment::new(user);
    let (builder, failure) = (&tests.builder, tests.builder.new_block(c"interchange.small"));
    builder.set_location(hints::loop_location(user, root).or_else(|| user.unknown_location()));
    trips(builder).inspect(|&trips| size_test::require_trips(builder, trips, least, failure));
    flow::require(builder, dispatch::is_supported(builder, dispatch::AVX2_BYTES), failure, SAFETY_ODDS);
    if rounds_up_or_down {
        flow::require(builder, keeps_denormals(builder), failure, SAFETY_ODDS);
    }
    let exits = [builder.block(), failure].map(|block| Exit { block, values: Vec::new() });
    Built::of_clone(root, frame, setting).detach_behind(tests.finish(exits.to_vec(), &Some), Holds::Avx2Clone)
}

/// The same for a draft with a clone for each of some values of an invariant.
pub fn detach_specialised(root: Loop, frame: &Frame, setting: Setting, invariant: Value, values: &[i64]) -> Detached {
    let tests = Fragment::new(root.header().function());
    let (builder, failure) = (&tests.builder, tests.builder.new_block(c"interchange.other"));
    let most = invariant.ty().int(values.iter().copied().max().unwrap_or(0));
    flow::require(builder, builder.compare(IntPredicate::ULE, builder.freeze(invariant), most), failure, 1);
    let exits = [builder.block(), failure].map(|block| Exit { block, values: Vec::new() });
    Built::of_clone(root, frame, setting).detach_behind(tests.finish(exits.to_vec(), &Some), Holds::Specialised)
}
