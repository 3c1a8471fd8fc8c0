//! Makes the loops of a draft into a function, with no copy in their place.

use super::attach::{Built, Detached, Frame, Holds};
use super::float_status::keeps_denormals;
use super::fragment::{Exit, Fragment};
use super::guard::SAFETY_ODDS;
use super::{Setting, conversions, dispatch, flow, hints, size_test};
use crate::llvm::{Block, Builder, IntPredicate, Loop, Value};
use itertools::Itertools;

/// Makes a loop of a draft fit to run with AVX2.
pub fn prepare(own: Loop) {
    let draft = Builder::new(own.header().function());
    let is_round = |&it: &Value| conversions::rounds(it) && it.intrinsic() == Some("round");
    for call in own.instructions().filter(is_round).collect_vec() {
        draft.move_before(call);
        call.replace_uses(conversions::rounded_away(&draft, call.operand(0)));
        call.erase();
    }
    // With masks, LLVM would compute what a branch keeps the original from, and raise its flags.
    let branching = own.tree().into_iter().filter(|inner| inner.blocks().len() > 1);
    branching.for_each(|inner| hints::keep_scalar(draft.function, inner));
}

/// Goes to `failure` unless a clone of the user's loop can run, and gives its results.
pub(super) fn require_avx2(builder: &Builder, root: Loop, failure: Block) {
    flow::require(builder, dispatch::is_supported(builder, dispatch::AVX2_BYTES), failure, SAFETY_ODDS);
    if root.instructions().any(|it| matches!(it.intrinsic(), Some("floor" | "ceil"))) {
        flow::require(builder, keeps_denormals(builder), failure, SAFETY_ODDS);
    }
}

/// The function is for AVX2. `root` is the user's loop, and `own` the draft's. `trips` may build the loop's iterations, of
/// which it must have `least`.
pub fn detach(
    root: Loop,
    (own, frame): (Loop, &Frame),
    setting: Setting,
    (trips, least): (impl FnOnce(&Builder) -> Option<Value>, i64),
) -> Detached {
    prepare(own);
    let user = root.header().function();
    let tests = Fragment::new(user);
    let (builder, failure) = (&tests.builder, tests.builder.new_block(c"interchange.small"));
    builder.set_location(hints::loop_location(user, root).or_else(|| user.unknown_location()));
    trips(builder).inspect(|&trips| size_test::require_trips(builder, trips, least, failure));
    require_avx2(builder, root, failure);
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
