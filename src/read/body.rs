//! Walks a loop's body in order, and gives each block the predicate under which it runs.

use super::formula::Formula;
use super::reader::{Pending, Reader, Spot};
use super::sym::{Assumed, Sym};
use crate::llvm::{Block, Opcode, Value};
use crate::model::{
    Action, Assumption, Flag, Group, Interval, Loop, LoopId, LoopSet, Poly, Predicate, Reason, Refusal, Symbol,
    ValueId, unique,
};
use crate::solver::Prover;
use crate::solver::domain::{self, Budget};
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;
use std::iter::{once, successors};

impl Reader<'_> {
    pub(super) fn read_loop(&mut self, id: LoopId, entry: &Spot) {
        let shape = self.shapes[id.index()].clone();
        let (inside, tested) = self.read_bounds(id, entry);
        if self.has_stopped() {
            return;
        }
        self.enter_scalars(id, entry);
        self.nest.groups.push(Group { loops: shape.path.clone(), statements: Vec::new() });
        self.load_scalars(id, &inside);

        let mut visits: HashMap<Block, Predicate> = HashMap::default();
        let mut arrivals: HashMap<Block, Vec<(Block, Predicate)>> = HashMap::default();
        let mut before_test = shape.tests_first;
        for &block in &shape.order {
            let ways = arrivals.remove(&block).unwrap_or_default();
            let spot = Spot { scope: Some(id), predicate: self.arrive(id, block, &ways, &visits, &inside) };
            // Up to its test, a loop that tests first runs once more than the copy does.
            let checked = Spot {
                predicate: if before_test {
                    tested.predicate.and(&spot.predicate.beyond(&inside.predicate))
                } else {
                    spot.predicate.clone()
                },
                ..spot
            };
            if let Some(inner) = self.inner_loop(id, block) {
                self.read_loop(inner, &spot);
            } else {
                if block != shape.header && self.shapes.iter().all(|other| other.exit != block) {
                    block.phis().for_each(|phi| self.read_merge(phi, &ways, &spot));
                }
                self.sink_divisions(block, &spot);
                for instruction in block
                    .instructions()
                    .filter(|&value| value.opcode() != Some(Opcode::Phi) && value != block.terminator())
                {
                    self.read_instruction(instruction, &spot);
                }
                self.rule_out_side_exits(block, &checked, before_test);
            }
            if self.has_stopped() {
                return;
            }
            let next = self.next_blocks(id, block);
            for &to in &next {
                let predicate = if next.len() > 1 {
                    spot.predicate.and(&self.literal(id, block, to, &spot, &checked))
                } else if block == shape.exiting && !shape.tests_first {
                    // What follows a test in the middle is skipped in the last iteration.
                    let symbols = &self.nest.symbols;
                    let tests = symbols.conjuncts(&(&self.nest.at(id).last - symbols.counter(id) - 1));
                    spot.predicate.and(&Predicate { tests, flags: Vec::new() })
                } else {
                    spot.predicate.clone()
                };
                arrivals.entry(to).or_default().push((block, predicate));
            }
            before_test &= block != shape.exiting;
            visits.insert(block, spot.predicate);
        }

        let results = self.store_scalars(id, &inside);
        self.position += 1;
        self.nest.loops[id.index()].end = self.position;
        self.nest.groups.push(Group { loops: shape.path[..shape.path.len() - 1].to_vec(), statements: Vec::new() });
        self.leave_scalars(id, results, entry);
    }

    pub(super) fn refuse_if(&mut self, wrong: bool, refusal: fn(ValueId) -> Refusal, culprit: Value) {
        if wrong {
            let culprit = self.id(culprit);
            self.refuse(refusal(culprit));
        }
    }

    /// Records a loop. Returns the iterations in which its body runs, and those in which its exit is tested.
    fn read_bounds(&mut self, id: LoopId, entry: &Spot) -> (Spot, Spot) {
        let shape = self.shapes[id.index()].clone();
        let (trips, test) = (self.trips(id), shape.exiting.terminator());
        self.refuse_if(trips.is_none(), Refusal::UnknownTripCount, test);
        let (first, last) = trips.clone().map(|trips| (trips.first, trips.last)).unwrap_or_else(|| {
            let value = self.id(test);
            (Poly::ZERO, self.nest.symbols.var(Symbol::Parameter { value, range: Interval::signed(64) }).into())
        });
        let symbols = &self.nest.symbols;
        let up_to = |last: &Poly| {
            let tests = symbols.between(id, &first, last);
            Spot { scope: Some(id), predicate: entry.predicate.and(&Predicate { tests, flags: Vec::new() }) }
        };
        let tested = up_to(&last);
        let last = last - i128::from(shape.tests_first);
        let inside = up_to(&last);
        let function = self.host.function;
        let pragmas = self.origin.loops[id.index()]
            .properties(function)
            .into_iter()
            .filter_map(|property| property.key(function));
        let says_nothing = ["llvm.loop.mustprogress", "llvm.loop.peeled.count"];
        let has_pragmas = pragmas.into_iter().any(|key| !says_nothing.contains(&&*key) && !key.contains("unswitch"));
        let model = Loop {
            path: shape.path.clone(),
            first,
            last,
            predicate: inside.predicate.clone(),
            end: 0,
            never_empty: !shape.tests_first && !self.nest.remainders.contains(id),
            has_pragmas,
        };
        // Loops that the copy lacks keep a stand-in that nothing refers to.
        self.nest.loops.resize(self.shapes.len(), model.clone());
        self.nest.loops[id.index()] = model;
        if let Some(trips) = trips {
            self.origin.counters.insert(id, Vec::new());
            self.assume(&trips.on_entry, entry, Reason::TripCounts, test, None);
            self.assume(&trips.on_test, &tested, Reason::IndexWrap, test, None);
        }
        (inside, tested)
    }

    pub(super) fn assume(
        &mut self,
        assumed: &[Assumed],
        spot: &Spot,
        reason: Reason,
        source: Value,
        owner: Option<ValueId>,
    ) {
        self.position += 1;
        let steers = matches!(source.opcode(), Some(Opcode::Br | Opcode::Switch));
        let (source, position) = (self.id(source), self.position);
        self.pending.extend(assumed.iter().map(|Assumed { condition, throughout }| {
            let assumption = Assumption {
                condition: condition.clone(),
                predicate: spot.predicate.clone(),
                reason,
                source,
                steers,
                position,
            };
            Pending { assumption, throughout: *throughout, owner }
        }));
    }

    /// Ahead of the test of a loop that tests first, an exit is met more often than a statement runs.
    fn rule_out_side_exits(&mut self, block: Block, spot: &Spot, is_before_test: bool) {
        for to in unique(block.successors()) {
            let is_exit = self.dead_edges.contains(&(block, to)) && !self.nan_edges.contains(&(block, to));
            if !is_exit || !is_before_test && self.speculate(block, to, spot).is_some() {
                continue;
            }
            // An edge that stays in the nest only skips a loop, or leads to another version of it.
            let leaves = self.host.loop_of(block).is_some_and(|around| !around.contains(to));
            for part in self.edge(block, to).negated().conjuncts() {
                let (symbols, mut sym) = (&self.nest.symbols, part.as_sym(&self.nest.symbols));
                // An index below a length fits its type as the length does.
                sym.assumed.retain(|assumption| {
                    assumption.throughout.is_some()
                        || assumption.is_about_memory(symbols)
                        || symbols.range(&(&assumption.condition - &sym.poly)).low < 0
                });
                self.watched.extend(symbols.parts(&sym.poly).into_iter().filter_map(|var| match *symbols.get(var) {
                    Symbol::Data { value, .. } => Some(value),
                    _ => None,
                }));
                let reason = if leaves { Reason::Bounds } else { Reason::TripCounts };
                self.assume(&sym.clone().assuming(sym.poly).assumed, spot, reason, block.terminator(), None);
            }
        }
    }

    /// The predicate of a block, given the ways into it and the predicates of the blocks before it.
    fn arrive(
        &mut self,
        id: LoopId,
        block: Block,
        ways: &[(Block, Predicate)],
        visits: &HashMap<Block, Predicate>,
        inside: &Spot,
    ) -> Predicate {
        let fork = match ways {
            [] => return inside.predicate.clone(),
            [(_, only)] => return only.clone(),
            _ => self.fork(id, block, ways),
        };
        if !self.reachable(id, fork, Some(block)).contains(&self.shapes[id.index()].latch) {
            return visits[&fork].clone();
        }
        let spot = Spot { scope: Some(id), predicate: visits[&fork].clone() };
        let bit = self.host.function.int_type(1);
        let (yes, mut any) = (self.id(bit.int(1)), self.id(bit.int(0)));
        for (_, way) in ways {
            any = self.invent(bit.int(0), &spot, Action::Choose { when: way.beyond(&spot.predicate), yes, no: any });
        }
        spot.predicate.and(&Predicate { tests: Vec::new(), flags: vec![Flag(any, true)] })
    }

    /// Where the ways into a block part.
    fn fork(&self, id: LoopId, block: Block, ways: &[(Block, Predicate)]) -> Block {
        let (shape, start) = (&self.shapes[id.index()], ways[0].0);
        let is_common =
            |above: &Block| shape.order.contains(above) && ways.iter().all(|way| self.host.dominates(*above, way.0));
        let common = once(start).chain(self.host.dominators(start)).find(is_common).unwrap_or(shape.header);
        // LLVM's tree counts the dead edges too. Without them, the ways may stay together for longer.
        let only_way_on = |&from: &Block| {
            let onward = self.next_blocks(id, from).into_iter();
            let next = onward.filter(|&to| self.reachable(id, to, None).contains(&block)).exactly_one();
            next.ok().filter(|&next| next != block)
        };
        successors(Some(common), only_way_on).last().unwrap_or(common)
    }

    /// A phi where branches meet is a choice by the way that was taken.
    fn read_merge(&mut self, phi: Value, ways: &[(Block, Predicate)], spot: &Spot) {
        self.refuse_if(!phi.ty().is_storable(), Refusal::Instruction, phi);
        // The last way needs no condition, so it had better be the one whose condition is a flag.
        let ways = ways.iter().sorted_by_key(|(_, way)| way.flags.len() > spot.predicate.flags.len()).collect_vec();
        let Some(((last, _), others)) = ways.split_last() else { return };
        let mut chosen = self.id(phi.incoming_from(*last));
        for (from, way) in others {
            let yes = self.id(phi.incoming_from(*from));
            if yes != chosen {
                chosen = self.invent(phi, spot, Action::Choose { when: way.beyond(&spot.predicate), yes, no: chosen });
            }
        }
        self.define(phi, spot, Action::Copy(chosen));
    }

    /// What taking an edge adds to a predicate: tests as far as they go, and a flag for the rest.
    fn literal(&mut self, id: LoopId, from: Block, to: Block, spot: &Spot, checked: &Spot) -> Predicate {
        let (mut literal, mut complete) = (Predicate::default(), true);
        let edge = self.range_test(from, to, checked).unwrap_or_else(|| self.edge(from, to));
        for part in edge.conjuncts() {
            match self.as_tests(id, from, &part, checked) {
                Some((tests, assumed)) => {
                    literal.tests.extend(tests);
                    self.assume(&assumed, checked, Reason::IndexWrap, from.terminator(), None);
                }
                None => complete = false,
            }
        }
        if let Some(condition) = from.condition().filter(|_| !complete) {
            let (targets, condition) = (from.successors(), self.id(condition));
            literal.flags.push(if from.terminator().opcode() == Some(Opcode::Br) {
                Flag(condition, to == targets[0])
            } else {
                let by_default = to == targets[0];
                let cases =
                    from.cases().into_iter().zip(&targets[1..]).filter(|(_, target)| (**target == to) != by_default);
                let cases = cases.map(|(case, _)| self.id(case)).collect();
                Flag(
                    self.invent(self.host.function.int_type(1).int(0), spot, Action::OneOf(condition, cases)),
                    !by_default,
                )
            });
        }
        literal
    }

    /// A comparison of counters as affine tests, unless it leans on wrapping.
    fn as_tests(&mut self, id: LoopId, from: Block, part: &Formula, spot: &Spot) -> Option<(Vec<Poly>, Vec<Assumed>)> {
        let budget = Budget::default();
        let mut sym = part.as_sym(&self.nest.symbols);
        let symbols = &self.nest.symbols;
        if symbols.loops(&sym.poly).is_empty() && !self.remainder_tests.contains(&from)
            || symbols.has_data(&sym.poly)
            || symbols
                .loads(&sym.poly)
                .iter()
                .any(|&var| symbols.varies(var) && (self.guesses.no_tables || !symbols.is_entry(var)))
        {
            return None;
        }
        // What is not negative wherever an inner loop runs, and just beside that.
        let counts = self.inner_counts(id).iter().flat_map(|count| self.nest.symbols.conjuncts(count)).collect_vec();
        let is_counted =
            |form: &Poly| counts.iter().any(|count| form.excess(count).is_some_and(|excess| (0..=1).contains(&excess)));
        if let Formula::NotZero(gap) = part {
            // `count != 0` is `count >= 1` for what is never negative, such as an inner loop's trips.
            let is_count = |count: &Poly| {
                is_counted(count) || domain::implies(&self.nest.symbols, &spot.predicate.tests, count, &budget)
            };
            let count = [gap.poly.clone(), -&gap.poly].into_iter().find(is_count)?;

            sym = Sym { poly: &count - 1, ..sym }.assuming(count);
        }
        let tests = self.nest.symbols.conjuncts(&sym.poly);
        let has_entries = tests.iter().any(|test| self.nest.symbols.has_entries(test));
        (!has_entries || tests.iter().all(|test| self.is_worth_a_test(id, test))).then_some(())?;
        // In an innermost loop, a field of a struct is an offset or a cost rather than the length of a row.
        let is_innermost = has_entries && self.inner_counts(id).is_empty();
        let symbols = &self.nest.symbols;
        let mut prover = Prover::new(symbols, &budget, &[]);
        let is_likely = |assumption: &Assumed| {
            let lowest = prover.lowest(&assumption.condition, &spot.predicate.tests, LoopSet::NONE);
            let is_reload =
                !symbols.loads(&assumption.condition).is_empty() && symbols.loops(&assumption.condition).is_empty();
            assumption.throughout.is_some()
                || is_counted(&assumption.condition)
                || is_reload
                || has_entries && symbols.has_entries(&assumption.condition)
                || lowest.is_some_and(|lowest| lowest.constant_term() >= 1 << 14 || lowest.leading().1 >= 0)
        };
        let own_loads = spot.predicate.tests.iter().flat_map(|test| symbols.loads(test)).collect::<Vec<_>>();
        let plain = |test: &Poly| {
            self.may_be_test(test)
                && (is_innermost || !self.has_even_rows(test))
                && symbols.is_small(test)
                && test.constant_term().abs() < 1 << 40
                && symbols.loads(test).iter().all(|var| has_entries || own_loads.contains(var))
        };
        (tests.iter().all(plain) && sym.assumed.iter().all(is_likely)).then_some((tests, sym.assumed))
    }
}
