//! Spares a single loop its masked stores where all lanes are set, and also the work for them where none is.
//!
//! Some processors with AVX2 take longer for such a store than for all its lanes one by one. A condition that nearly
//! always holds, or nearly never, costs the original little, so those are the cases in which the copy could lose.

use super::flow::{self, Branch};
use crate::llvm::{Block, Builder, Function, IntPredicate, Opcode, Value};
use crate::read::{Kind, classify};
use itertools::Itertools;

/// The attribute of a function with such a loop, until the module pass has seen it.
pub(super) const MAY_MASK: &str = "loop-interchange-may-mask";

/// The instructions of a block that nothing but a store behind it needs, and that may wait until then.
fn only_for(store: Value, block: Block) -> Vec<Value> {
    let (mut found, mut is_unwritten) = (vec![store], true);
    for value in block.instructions().collect_vec().into_iter().rev() {
        let is_load = matches!(classify(value), Kind::Load) || value.intrinsic() == Some("masked.load");
        let may_wait = matches!(classify(value), Kind::Compute) || is_load && is_unwritten;
        is_unwritten &= is_load || !classify(value).has_effect() && !value.is_atomic_or_volatile();
        if may_wait && value.users().next().is_some() && value.users().all(|user| found.contains(&user)) {
            found.push(value);
        }
    }
    found.into_iter().skip(1).rev().collect()
}

/// LLVM's vectorizer makes those stores, so this must run after it. Returns whether the function has such a loop.
pub fn bypass(function: Function) -> bool {
    if !function.has_attribute(MAY_MASK) {
        return false;
    }
    function.remove_attribute(MAY_MASK);
    let builder = &Builder::new(function);
    let stores = function.blocks().flat_map(Block::instructions).filter(|it| it.intrinsic() == Some("masked.store"));
    // From the last, so that each finds what it needs in its own block.
    for store in stores.collect_vec().into_iter().rev() {
        let (block, mask) = (store.block().expect("a block"), store.operand(store.operand_count() - 2));
        let rest = store.split_before();
        block.terminator().erase();
        builder.move_to(block);
        let lanes = function.int_type(mask.ty().lanes().expect("a vector"));
        let bits = builder.cast(Opcode::BitCast, builder.freeze(mask), lanes);
        flow::when(builder, builder.compare(IntPredicate::NE, bits, lanes.zero()), || {
            only_for(store, block).into_iter().for_each(|it| builder.adopt(it));
            let mut is_whole = Branch::open(builder, builder.compare(IntPredicate::EQ, bits, lanes.int(-1)));
            builder.store(store.operand(0), store.operand(1)).set_alignment(1);
            is_whole.otherwise(builder);
            builder.adopt(store);
            is_whole.close(builder);
        });
        builder.jump(rest);
    }
    true
}
