//! A single loop with a running maximum or minimum, and whatever is kept along with it, such as its position.
//!
//! The iterations are dealt out to lanes, and each lane finds a winner of its own by the loop's own test.
//!
//! ```text
//! for i { if x[i] > m { m = x[i]; at = i } }
//! for row { for lane { if x[i] > m[lane] { m[lane] = x[i]; mark[lane] = i + 1 }; i += 1 } }
//! ```
//!
//! All lanes start from the value so far. Of equal winners, the marks tell which came first or last, so a position and
//! the sign of a zero are those of the original. The rest of the body keeps its order.
//!
//! A test that holds on NaN forgets all before it, which lanes cannot do. Such a loop must have no effects, and goes
//! back to the original if it meets one.

use super::chunk::{self, Body, Chunk, Chunked};
use super::counting::{Counter, widened};
use super::selection::{Rule, choice_of, in_order, rule_of};
use crate::llvm::{Block, Builder, Host, IntPredicate, Loop, Opcode, Relation, Type, Value};
use crate::read::contraction::is_x86;
use crate::read::{classify, fits_lanes, is_obstacle};
use crate::transform::flow;
use itertools::Itertools;

/// Enough for the comparisons of several vectors to overlap.
const LANES: i64 = 16;
/// From this length on, the lanes make up for their start and their meeting.
const LEAST_TRIPS: i64 = 12 * LANES;
/// No more work than this is lost to a NaN.
const MOST_ROWS: i64 = 256;
const ALIGNMENT: u32 = 16;
/// Each takes registers for its lanes.
const MOST_PHIS: usize = 4;

struct Selection {
    rule: Rule,
    /// Those that have lanes, the key first.
    phis: Vec<Value>,
    /// Those that keep a counter, which the winner's mark gives back.
    positions: Vec<(Value, Counter)>,
}

/// The arrays of a selection.
struct Lanes<'a> {
    selection: &'a Selection,
    /// Each with the type of its elements: one for each phi, and last the marks. A mark of all ones stands for a NaN.
    arrays: Vec<(Type, Value)>,
    /// What each position and the phi of its counter are at the top.
    firsts: Vec<[Value; 2]>,
    builder: &'a Builder,
}

pub fn fits(natural: Loop, host: &Host) -> bool {
    natural.children().is_empty()
        && !selections(natural, host).is_empty()
        && natural.instructions().all(|it| !is_obstacle(it))
        && chunk::countdown(natural, host).is_some_and(|countdown| countdown.reload.is_none())
}

/// All of them, or none if lanes cannot have one.
fn selections(natural: Loop, host: &Host) -> Vec<Selection> {
    let rules = natural.header().phis().filter_map(|key| rule_of(key, natural, natural.latch()?));
    let counter = |phi: Value| {
        let taken = phi.incoming_from(natural.latch()?).operands().skip(1).find(|&it| it != phi)?;
        Counter::of(taken, natural, host)
    };
    let selection = |(rule, mut phis): (Rule, Vec<Value>)| {
        let positions = phis[1..].iter().filter_map(|&phi| Some((phi, counter(phi)?))).collect_vec();
        phis.retain(|phi| positions.iter().all(|(other, _)| other != phi));
        Selection { rule, phis, positions }
    };
    let all = rules.map(selection).collect_vec();
    let has_effects = || natural.instructions().any(|it| classify(it).has_effect());
    let is_plain = |ty: Type| fits_lanes(ty, host.function) && ty.int_bits() != Some(1);
    let has_lanes = |selection: &Selection| match selection.rule {
        // LLVM itself has vectors for a loop with nothing else to do. Magnitudes have no zeros of two signs, and a
        // signalling NaN is skipped like any other.
        Rule::Call(call, kept_at) => {
            call.operand(1 - kept_at).intrinsic() == Some("fabs")
                && choice_of(call).is_some_and(|(_, skips_nan)| skips_nan)
                && (is_x86(host.function) || call.intrinsic().is_some_and(|name| name.ends_with("imumnum")))
                && (has_effects() || natural.exits().len() > 1)
        }
        Rule::Test { test, .. } => {
            let is_alone = selection.phis.len() == 1 && selection.positions.is_empty();
            // LLVM has vectors for the last position of an integer, and for a float alone under fast maths.
            let is_free = match selection.phis[0].ty().is_float() {
                true => is_alone && test.ignores_nan_and_zero_sign(),
                false => is_alone || selection.wins().is_some_and(|wins| wins.equal),
            };
            !is_free && (!selection.takes_nan() || !has_effects())
        }
    };
    let phis = all.iter().flat_map(|selection| &selection.phis).collect_vec();
    let fit = phis.len() <= MOST_PHIS && phis.iter().all_unique() && phis.iter().all(|phi| is_plain(phi.ty()));
    if fit && all.iter().all(has_lanes) { all } else { Vec::new() }
}

impl Selection {
    /// How an element that is taken compares with the value so far.
    fn wins(&self) -> Option<Relation> {
        let Rule::Test { test, kept_at, takes_if } = self.rule else { return None };
        Some(test.relation()?.swapped_if(kept_at == 0).negated_if(!takes_if))
    }

    fn takes_nan(&self) -> bool {
        self.phis[0].ty().is_float() && self.wins().is_some_and(|wins| wins.unordered)
    }
}

pub fn deal(natural: Loop, host: &Host, builder: &Builder, hand_back: Block) -> Option<Chunked> {
    let (selections, latch) = (fits(natural, host).then(|| selections(natural, host))?, natural.latch()?);
    let mut chunk = Chunk::open(natural, chunk::countdown(natural, host)?, builder, hand_back)?;
    let word = chunk.left.ty();
    chunk.require(IntPredicate::UGE, chunk.left, word.int(LEAST_TRIPS));
    for key in selections.iter().filter(|it| it.wins().is_none()).map(|it| it.phis[0]).collect_vec() {
        // It is left open which of two zeros or two NaNs such a call returns.
        let (first, bits) = (builder.freeze(chunk.now(key)), key.ty().float_bits()?);
        let (ty, is_number) = (host.function.int_type(bits), builder.is_number(first));
        chunk.require(IntPredicate::NE, builder.cast(Opcode::BitCast, first, ty), ty.int(-1 << (bits - 1)));
        chunk.require(IntPredicate::NE, is_number, is_number.ty().zero());
    }
    let rows = builder.binary(Opcode::UDiv, chunk.left, word.int(LANES));
    let rows = builder.intrinsic("umin", &[word], &[rows, word.int(MOST_ROWS)]);
    let all = selections.iter().map(|selection| Lanes::start(selection, &chunk, builder)).collect_vec();
    let in_body = |body: &Body| all.iter().for_each(|lanes| lanes.take_over(body, latch));
    let behind = || all.iter().flat_map(|lanes| lanes.meet(hand_back)).collect();
    let chunked = chunk.close_and_finish(Some(rows), word.int(LANES), in_body, behind);
    Some(Chunked { least_trips: Some(LEAST_TRIPS), ..chunked })
}

impl<'a> Lanes<'a> {
    fn start(selection: &'a Selection, chunk: &Chunk, builder: &'a Builder) -> Self {
        let mark = builder.function.int_type(32);
        let array = |first: Value| {
            let bytes = mark.int(LANES * builder.function.store_size(first.ty()) as i64);
            let array = builder.at_entry(|entry| entry.stack_bytes(bytes, ALIGNMENT));
            builder.store(builder.spread(first, first.ty().vector(LANES as u32)), array).set_alignment(ALIGNMENT);
            (first.ty(), array)
        };
        let arrays = selection.phis.iter().map(|&phi| chunk.now(phi)).chain([mark.zero()]).map(array).collect();
        let firsts = selection.positions.iter().map(|&(phi, counter)| [phi, counter.phi].map(|it| chunk.now(it)));
        Self { selection, arrays, firsts: firsts.collect(), builder }
    }

    /// Lets the clone keep its values in the lane of its column.
    fn take_over(&self, body: &Body, latch: Block) {
        let (builder, Selection { rule, phis, positions }) = (self.builder, self.selection);
        builder.move_behind_phis(body.header);
        let places = self.arrays.iter().map(|&(ty, array)| builder.element(ty, array, body.column)).collect_vec();
        let olds = self.arrays.iter().zip(&places).map(|(&(ty, _), &place)| builder.load(ty, place)).collect_vec();
        let mut news = phis.iter().map(|phi| body.clone_of(phi.incoming_from(latch))).collect_vec();
        phis.iter().zip(&olds).for_each(|(&phi, &old)| body.clone_of(phi).replace_uses(old));
        positions.iter().zip(&self.firsts).for_each(|(&(phi, _), firsts)| body.clone_of(phi).replace_uses(firsts[0]));
        builder.move_before(body.latch.terminator());
        if let Rule::Test { test, kept_at, takes_if } = *rule {
            let (test, old, word) = (body.clone_of(test), olds[phis.len()], body.row.ty());
            let before =
                builder.binary(Opcode::Add, builder.binary(Opcode::Mul, body.row, word.int(LANES)), body.column);
            let count = builder.resize(builder.binary(Opcode::Add, before, word.int(1)), old.ty());
            let mut mark = if takes_if { builder.select(test, count, old) } else { builder.select(test, old, count) };
            if self.selection.takes_nan() {
                let met = builder.select(builder.is_number(test.operand(1 - kept_at)), old, old.ty().int(-1));
                mark = builder.intrinsic("umax", &[old.ty()], &[mark, met]);
            }
            news.push(mark);
        }
        news.into_iter().zip(places).for_each(|(new, place)| _ = builder.store(new, place));
    }

    /// Finds the winner of all lanes, and returns each phi with its value.
    fn meet(&self, hand_back: Block) -> Vec<(Value, Value)> {
        let (builder, Selection { phis, positions, .. }) = (self.builder, self.selection);
        let load = |&(ty, array): &(Type, Value)| {
            let all = builder.load(ty.vector(LANES as u32), array);
            all.set_alignment(ALIGNMENT);
            all
        };
        let mut best = self.arrays.iter().map(load).collect_vec();
        if self.selection.takes_nan() {
            let marks = builder.freeze(best[phis.len()]);
            let any = builder.intrinsic("vector.reduce.or", &[marks.ty()], &[marks]);
            flow::require(builder, builder.compare(IntPredicate::SGE, any, any.ty().zero()), hand_back, 1);
        }
        for half in std::iter::successors(Some(LANES as u32 / 2), |half| (*half > 1).then_some(half / 2)) {
            // Shorter vectors than these would become branches.
            let width = half.max(4);
            let part = |from: u32| {
                let lanes = (0..width).map(|at| from + at % half).collect_vec();
                best.iter().map(|&all| builder.shuffle(all, all, &lanes)).collect_vec()
            };
            best = self.better(&part(0), &part(half));
        }
        let best = best.into_iter().map(|all| builder.lane(all, 0)).collect_vec();
        let position = |(&(phi, counter), &[first, start]): (&(Value, Counter), &[Value; 2])| {
            let mark = best[phis.len()];
            let before = widened(builder.binary(Opcode::Sub, mark, mark.ty().int(1)), builder);
            let is_first = builder.compare(IntPredicate::EQ, mark, mark.ty().zero());
            (phi, builder.select(is_first, first, counter.after(start, before, phi.ty(), builder)))
        };
        phis.iter().copied().zip(best.iter().copied()).chain(positions.iter().zip(&self.firsts).map(position)).collect()
    }

    /// In each lane, the one of two winners that the original keeps. Each has its key first and its mark last.
    fn better(&self, one: &[Value], other: &[Value]) -> Vec<Value> {
        let (builder, last) = (self.builder, one.len() - 1);
        let (test, kept_at, takes_if) = match self.selection.rule {
            Rule::Test { test, kept_at, takes_if } => (test, kept_at, takes_if),
            Rule::Call(call, _) => {
                let name = call.intrinsic().expect("an intrinsic");
                return vec![builder.intrinsic(name, &[one[0].ty()], &[one[0], other[0]]), one[last]];
            }
        };
        let outcome = |kept, element| builder.widened(test, &in_order(kept_at, kept, element));
        let (there, back) = (outcome(one[0], other[0]), outcome(other[0], one[0]));
        let takes_last = self.selection.wins().is_some_and(|wins| wins.equal);
        let is_taken = builder.select(
            builder.compare(IntPredicate::EQ, there, back),
            builder.compare(if takes_last { IntPredicate::UGT } else { IntPredicate::ULT }, other[last], one[last]),
            if takes_if { there } else { builder.not(there) },
        );
        one.iter().zip(other).map(|(&one, &other)| builder.select(is_taken, other, one)).collect()
    }
}
