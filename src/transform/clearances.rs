//! Works out the [`Clearances`] of a nest, as the last thing that its guard does.

use super::Emitter;
use crate::llvm::{Builder, IntPredicate, Opcode, Value};
use crate::model::{Clearances, Footprint, Reason};
use itertools::Itertools;

/// What a clearance reaches to each side if nothing is near.
const FAR: i64 = 1 << 62;

/// The addresses of the words of one clearance.
pub fn words(slot: Value, at: usize, builder: &Builder) -> [Value; Clearances::WORDS] {
    let word = builder.function.int_type(64);
    std::array::from_fn(|own| builder.element(word, slot, word.int((Clearances::WORDS * at + own) as i64)))
}

impl Emitter<'_> {
    pub(super) fn clearances(&mut self, footprints: &[Footprint]) {
        let (builder, word, wanted) = (self.builder, self.index_type(), self.nest.clearances.as_ref().expect("asked"));
        self.check_for(Reason::Overlap);
        let slot = self.value(wanted.slot);
        let all = (0..wanted.bytes.len()).map(|at| {
            let ([first, below, above], sides) = (words(slot, at, builder), [(); 2].map(|()| builder.variable(word)));
            sides.iter().for_each(|&side| _ = builder.store(word.int(FAR), side));
            (builder.load(word, first), sides, [below, above])
        });
        let all = all.collect_vec();
        for Footprint { scan, base, start, bytes } in footprints {
            let narrow = |emitter: &mut Self| {
                let [base, start, bytes] = [&(*base).into(), start, bytes].map(|form| emitter.number(form));
                let start = builder.binary(Opcode::Add, base, start);
                for &(first, sides, _) in &all {
                    // Round the circle of addresses, an address inside has no room below it.
                    let behind = builder.binary(Opcode::Sub, first, start);
                    let below = builder.intrinsic("usub.sat", &[word], &[behind, bytes]);
                    let is_outside = builder.compare(IntPredicate::UGE, behind, bytes);
                    let above = builder.select(is_outside, builder.binary(Opcode::Sub, start, first), word.zero());
                    for (side, room) in sides.into_iter().zip([below, above]) {
                        builder.store(builder.intrinsic("umin", &[word], &[builder.load(word, side), room]), side);
                    }
                }
            };
            match scan {
                Some(scan) => self.for_each_row(scan, narrow),
                None => narrow(self),
            }
        }
        for ((_, sides, results), &bytes) in all.into_iter().zip(&wanted.bytes) {
            let rooms = sides.map(|side| builder.load(word, side));
            self.require(builder.compare(IntPredicate::UGE, rooms[1], word.int(bytes.into())));
            rooms.into_iter().zip(results).for_each(|(room, result)| _ = builder.store(room, result));
        }
    }
}
