//! Makes a loop of a draft that nothing has rewritten into a function for AVX2.

use super::attach::{Built, Detached, Frame};
use super::float_status::keeps_denormals;
use super::fragment::{Exit, Fragment};
use super::guard::SAFETY_ODDS;
use super::{Setting, conversions, dispatch, flow, hints};
use crate::llvm::{Builder, Loop, Value};
use itertools::Itertools;

/// `root` is the user's loop, and `own` the draft's. `is_long` may build a test of the sizes.
pub fn detach(
    root: Loop,
    (own, frame): (Loop, &Frame),
    setting: Setting,
    is_long: impl FnOnce(&Builder) -> Option<Value>,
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
    is_long(builder).inspect(|&is_long| flow::require(builder, is_long, failure, 0));
    flow::require(builder, dispatch::is_supported(builder, dispatch::AVX2_BYTES), failure, SAFETY_ODDS);
    if rounds_up_or_down {
        flow::require(builder, keeps_denormals(builder), failure, SAFETY_ODDS);
    }
    let exits = [builder.block(), failure].map(|block| Exit { block, values: Vec::new() });
    Built::of_clone(root, frame, setting).detach_behind(tests.finish(exits.to_vec(), &Some))
}
