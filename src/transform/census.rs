//! Emits the loops that look at a strip's flags, and choose by them.

use super::Emitter;
use super::flow::Repeat;
use crate::llvm::{IntPredicate::*, Opcode::*, Value};
use crate::model::{CountedLoop, LEAST_RUN, LoopId, Node, Predicate, Quorum, SCATTERED_RUN};

/// Flags lie in a buffer, so there are few. A count that wrapped would only choose the slower way.
const COUNT_BITS: u32 = 32;

impl Emitter<'_> {
    pub(super) fn by_census(&mut self, census: &CountedLoop, when: &Predicate, quorum: Quorum, sides: [&[Node]; 2]) {
        match quorum {
            Quorum::Half { is_scattered } => {
                let holds = self.has_half(census, when, is_scattered);
                self.either(holds, sides[0], sides[1]);
            }
            Quorum::Runs(ends) => self.in_runs(census, when, ends, sides),
        }
    }

    /// The iterations in which a condition holds, and those in which it also held the time before.
    fn count(&mut self, census: &CountedLoop, when: &Predicate) -> [Value; 2] {
        let (builder, narrow) = (self.builder, self.builder.function.int_type(COUNT_BITS));
        let [set, pairs, previous] = [(); 3].map(|()| builder.variable(narrow));
        [set, pairs, previous].into_iter().for_each(|it| _ = builder.store(narrow.zero(), it));
        let add = |term, sum| builder.store(builder.binary(Add, builder.load(narrow, sum), term), sum);
        self.counted_loop(census, |emitter| {
            emitter.nodes(&census.body);
            let vote = builder.cast(ZExt, emitter.settled(when), narrow);
            add(vote, set);
            add(builder.binary(And, vote, builder.load(narrow, previous)), pairs);
            builder.store(vote, previous);
        });
        [set, pairs].map(|it| builder.cast(ZExt, builder.load(narrow, it), self.index_type()))
    }

    fn has_half(&mut self, census: &CountedLoop, when: &Predicate, is_scattered: bool) -> Value {
        let (builder, [set, pairs]) = (self.builder, self.count(census, when));
        let steps = self.number(&(&census.last - &census.first));
        let has_half = builder.compare(SGT, builder.binary(Add, set, set), steps);
        // One run is not scattered, however short it is.
        let gaps = builder.binary(Sub, builder.binary(Sub, set, pairs), self.constant(1));
        let most = builder.binary(Mul, gaps, self.constant(SCATTERED_RUN));
        if is_scattered { builder.binary(And, has_half, builder.compare(SLE, set, most)) } else { has_half }
    }

    /// One loop looks at each flag, and at a clear one beyond the last. Where a long run or the loop ends, the gap before
    /// that run is taken, and then the run.
    fn in_runs(&mut self, census: &CountedLoop, when: &Predicate, ends: [LoopId; 2], [yes, no]: [&[Node]; 2]) {
        let (builder, index) = (self.builder, self.index_type());
        let (first, last) = (self.number(&census.first), self.number(&census.last));
        let (beyond, [gap, run]) = (builder.binary(Add, last, index.int(1)), [(); 2].map(|()| builder.variable(index)));
        let least =
            builder.intrinsic("smin", &[index], &[builder.binary(Sub, beyond, first), self.constant(LEAST_RUN)]);
        builder.store(first, gap);
        // Counting takes vectors, and spares the look at each flag where too few are neighbours.
        let [_, pairs] = self.count(census, when);
        let from = builder.select(builder.compare(SGE, builder.binary(Add, pairs, index.int(1)), least), first, beyond);
        builder.store(from, run);
        let scan = Repeat::open(builder, from, c"flag");
        let holds = self.scoped(|emitter| {
            emitter.bind(census.counter, builder.intrinsic("smin", &[index], &[scan.counter, last]));
            emitter.nodes(&census.body);
            emitter.settled(when)
        });
        let (is_beyond, start) = (builder.compare(EQ, scan.counter, beyond), builder.load(index, run));
        let is_clear = builder.binary(Or, builder.not(holds), is_beyond);
        let is_long = builder.compare(SGE, builder.binary(Sub, scan.counter, start), least);
        builder.store(builder.select(is_clear, builder.binary(Add, scan.counter, index.int(1)), start), run);
        super::flow::when(builder, builder.binary(Or, builder.binary(And, is_clear, is_long), is_beyond), || {
            let cuts = [builder.load(index, gap), builder.select(is_long, start, scan.counter), scan.counter];
            builder.store(scan.counter, gap);
            for (part, nodes) in cuts.windows(2).zip([no, yes]) {
                self.scoped(|emitter| {
                    let [from, to] = ends.map(|end| emitter.nest.symbols.counter(end));
                    emitter.bind(from, part[0]);
                    emitter.bind(to, builder.binary(Sub, part[1], index.int(1)));
                    emitter.either(builder.compare(SLT, part[0], part[1]), nodes, &[]);
                });
            }
        });
        scan.close(builder, beyond, 1);
    }
}
