//! Counters: the closed forms of phis, and how often a loop runs.

use super::formula::Formula;
use super::memory::Trips;
use super::reader::Reader;
use super::shape::Shape;
use super::sym::{Assumed, Sym};
use crate::llvm::{Block, Loop, Opcode, Value};
use crate::model::{FAR, LoopId, Poly, Symbol, Var, extend_unique};
use itertools::Itertools;
use std::iter::once;

const MOST_CHOICES: usize = 4;
/// The phis and other values that one value is followed through.
const MOST_SOURCES: usize = 16;
/// How far above a merge a test for a special case is sought.
const MOST_EDGES: usize = 3;

/// Whether a phi's next value may depend on the exit test, as with `i += (i < n)` or `left -= min(left, n)`.
fn steps_by_condition(phi: Value) -> bool {
    let chooses = |value: Value| {
        matches!(value.opcode(), Some(Opcode::Select | Opcode::ZExt | Opcode::SExt))
            && value.operand(0).ty().int_bits() == Some(1)
            || value.intrinsic() == Some("umin")
    };
    phi.operands().any(|next| chooses(next) || next.operands().any(chooses))
}

impl Reader<'_> {
    pub(super) fn live_incoming(&self, phi: Value) -> Vec<(Value, Block)> {
        let mut incoming = phi.incoming();
        incoming.retain(|&(_, from)| phi.block().is_some_and(|to| !self.dead_edges.contains(&(from, to))));
        crate::model::unique(incoming)
    }

    /// What a value may be, through the phis of a loop.
    pub(super) fn sources_of(&self, value: Value, natural: Loop) -> Option<Vec<Value>> {
        let is_phi = |member: Value| member.opcode() == Some(Opcode::Phi) && natural.defines(member);
        let (mut web, mut next) = (vec![value], 0);
        while let Some(&member) = web.get(next) {
            (web.len() < MOST_SOURCES).then_some(())?;
            if is_phi(member) {
                extend_unique(&mut web, self.live_incoming(member).into_iter().map(|(value, _)| value));
            }
            next += 1;
        }
        web.retain(|&member| !is_phi(member));
        Some(web)
    }

    pub(super) fn phi(&mut self, phi: Value) -> Option<Sym> {
        let loop_with = |test: &dyn Fn(&Shape) -> Block| {
            self.shapes.iter().position(|shape| Some(test(shape)) == phi.block()).map(|at| LoopId(at as u8))
        };
        if let Some(id) = loop_with(&|shape| shape.header) {
            return self.afresh(|reader| {
                reader
                    .closed_form(phi, id, false)
                    .or_else(|| reader.reloaded(phi, id))
                    .or_else(|| steps_by_condition(phi).then(|| reader.closed_form(phi, id, true))?)
            });
        }
        let left = loop_with(&|shape| shape.exit);
        let ways = self.live_incoming(phi);
        let incoming: Vec<_> = ways.iter().map(|&(value, _)| self.sym(value)).collect();
        let is_same = |a: &Sym, b: &Sym| (a.base, &a.poly) == (b.base, &b.poly);
        let first = incoming.first()?;
        if !incoming.iter().all(|other| is_same(first, other)) {
            (left.is_none() && ways.len() <= MOST_CHOICES).then_some(())?;
            let to = phi.block()?;
            let conditions = ways.iter().map(|&(_, from)| self.way_in(from, to)).collect_vec();
            let symbols = &self.nest.symbols;
            let general = incoming.iter().rev().find_map(|general| {
                incoming.iter().zip(&conditions).try_fold(general.clone(), |all, (own, condition)| match own {
                    _ if is_same(own, &all) => {
                        Some(Sym { base: all.base, ..Sym::from_parts(all.poly.clone(), &[own, &all]) })
                    }
                    _ => condition.clone().special_case(own, &all, symbols),
                })
            });
            return general
                .or_else(|| self.merged_extreme(phi, &incoming, conditions.clone()))
                .or_else(|| self.merged_at_border(phi, &incoming, &conditions));
        }
        let merged =
            Sym { base: first.base, ..Sym::from_parts(first.poly.clone(), &incoming.iter().collect::<Vec<_>>()) };
        match left {
            Some(id) => self.final_value(merged, id),
            None => Some(merged),
        }
    }

    /// What must have held in the same iteration for control to pass from one block to the next.
    fn way_in(&mut self, from: Block, to: Block) -> Formula {
        let (host, around) = (self.host, self.host.loop_of(to));
        let passed = once(from).chain(host.dominators(from)).take_while(|&block| self.root.contains(block));
        let entered = passed.filter_map(|block| Some((block.predecessors().exactly_one().ok()?, block)));
        // The counters of any other loop have no one value here.
        let is_around =
            |block: Block| host.loop_of(block).zip(around).is_some_and(|(own, around)| own.contains(around.header()));
        let edges = once((from, to)).chain(entered).filter(|&(from, _)| self.root.contains(from) && is_around(from));
        let edges = edges.filter(|(from, _)| from.condition().is_some()).take(MOST_EDGES).collect_vec();
        Formula::All(edges.into_iter().map(|(from, to)| self.edge(from, to)).collect())
    }

    /// Runs `work` without the assumptions at hand, which speak of one iteration only.
    fn afresh<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (std::mem::take(&mut self.memory.known), std::mem::take(&mut self.memory.inside));
        let result = work(self);
        (self.memory.known, self.memory.inside) = saved;
        result
    }

    /// Puts `value` in the place of a variable, in a value and in what it needs at its use.
    fn replaced(&self, sym: Sym, var: Var, value: &Poly) -> Option<Sym> {
        let symbols = &self.nest.symbols;
        let replace = |poly: &Poly| symbols.substitute(poly, var, value);
        let assumption = |assumption: Assumed| {
            if assumption.throughout.is_some() {
                assumption
            } else {
                Assumed { condition: replace(&assumption.condition), throughout: None }
            }
        };
        let base = match sym.base {
            Some(base) => Some(replace(&base.into()).as_var()?),
            None => None,
        };
        Some(Sym { poly: replace(&sym.poly), base, assumed: sym.assumed.into_iter().map(assumption).collect() })
    }

    /// Whether a polynomial holds something that changes from one iteration of the loop to the next, other than
    /// through its counter.
    fn has_inner_data(&self, poly: &Poly, id: LoopId) -> bool {
        self.nest.symbols.has(
            poly,
            |symbol| matches!(symbol, Symbol::Data { loops, .. } | Symbol::Unknown(_, loops) if loops.contains(id)),
        )
    }

    fn final_value(&mut self, sym: Sym, id: LoopId) -> Option<Sym> {
        let symbols = &self.nest.symbols;
        let polys = || {
            std::iter::once(sym.number()).chain(
                sym.assumed
                    .iter()
                    .filter(|assumption| assumption.throughout.is_none())
                    .map(|assumption| assumption.condition.clone()),
            )
        };
        if polys().any(|poly| {
            self.has_inner_data(&poly, id)
                || symbols.loads(&poly).iter().any(|&var| symbols.var_loops(var).contains(id))
        }) {
            return None;
        }
        // While a phi further out is being guessed, this count may rest on other assumptions than the one that is kept.
        let Trips { last, on_entry, .. } = self.trips(id)?;
        let mut sym = self.replaced(sym, self.nest.symbols.counter(id), &last)?;
        extend_unique(&mut sym.assumed, on_entry);
        Some(sym)
    }

    /// A phi of the header as a polynomial in the counter. The value on the back edge is worked out from an
    /// unknown in the phi's place; with `staying`, also from the fact that the loop did not end.
    fn closed_form(&mut self, phi: Value, id: LoopId, staying: bool) -> Option<Sym> {
        let shape = self.shapes[id.index()].clone();
        let (start, first) = (self.sym(phi.incoming_from(shape.preheader)), self.first_count(id));
        let (value, loops) = (self.id(phi), self.loops_around(Some(id)));
        let unknown = self.nest.symbols.var(Symbol::Unknown(value, loops));
        let stand_in =
            if phi.ty().is_pointer() { Sym { base: Some(unknown), ..Sym::default() } } else { Sym::of(unknown) };
        let next = self.with_phi(phi, stand_in, |reader| {
            let stays =
                if staying { reader.edge(shape.exiting, shape.exit).negated() } else { Formula::All(Vec::new()) };
            reader.given(stays, |reader| reader.sym(phi.incoming_from(shape.latch)))
        });
        let symbols = &self.nest.symbols;
        let (counter, step) = (symbols.counter(id), next.number() - unknown);
        let mut form = if !symbols.loops(&step).contains(id) && next.base.is_none_or(|base| base == unknown) {
            Sym { poly: &start.poly + step * (Poly::from(counter) - first), ..start }
        } else if !self.has_inner_data(&next.number(), id) {
            self.lagging(start, &next, id, &first, phi.incoming_from(shape.preheader))?
        } else {
            return None;
        };
        for assumption in next.assumed {
            let condition = self.nest.symbols.substitute(&assumption.condition, unknown, &form.number());
            let throughout = assumption.throughout.or(self.nest.symbols.loops(&condition).contains(id).then_some(id));
            extend_unique(&mut form.assumed, [Assumed { condition, throughout }]);
        }
        Some(form)
    }

    /// A phi that holds what the iteration before computed, if its start fits the same formula.
    fn lagging(&mut self, start: Sym, next: &Sym, id: LoopId, first: &Poly, start_value: Value) -> Option<Sym> {
        let counter = self.nest.symbols.counter(id);
        let form =
            self.replaced(Sym { assumed: start.assumed.clone(), ..next.clone() }, counter, &(Poly::from(counter) - 1))?;
        let at_start = self.replaced(form.clone(), counter, first)?;
        if (at_start.base, &at_start.poly) == (start.base, &start.poly) {
            return Some(form);
        }
        // A chunk starts from where the loop has got to, so there one counter is already a step behind the other.
        let (symbols, gap) = (&self.nest.symbols, start.number() - at_start.number());
        let is_state = |var: Var| {
            let is_beside = |it: Value| it.opcode() == Some(Opcode::Phi) && it.block() == start_value.block();
            matches!(*symbols.get(var), Symbol::Parameter { value, .. } if is_beside(self.origin.value(value)))
        };
        let is_resumed = start_value
            .block()
            .and_then(|top| self.host.loop_of(top))
            .is_some_and(|it| it.contains(self.root.header()));
        if is_resumed && start.base.is_none() && gap.vars().count() == 2 && gap.vars().all(is_state) {
            return Some(form.assuming(-&gap).assuming(gap));
        }
        // LLVM loads the first entry of a table ahead of the nest. The guard loads it again and compares.
        let entry = at_start.number().as_var().filter(|&var| !self.nest.symbols.varies(var))?;
        let Symbol::Loaded { address, .. } = &*self.nest.symbols.get(entry) else { return None };
        let source = (start_value.opcode() == Some(Opcode::Load)).then(|| self.sym(start_value.operand(0)))?;
        source.address().filter(|loaded| loaded == address && !self.root.defines(start_value))?;
        self.earlier_loads.iter().find(|earlier| earlier.load == start_value)?;
        let gap = start.number() - entry;
        Some(Sym { assumed: [form.assumed, source.assumed].concat(), ..form }.assuming(-&gap).assuming(gap))
    }

    /// LLVM loads a field ahead of a loop, and again after each store that may change it. Such a phi keeps its first
    /// value if all those loads give that value, which the guard checks.
    fn reloaded(&mut self, phi: Value, id: LoopId) -> Option<Sym> {
        let start_value = phi.incoming_from(self.shapes[id.index()].preheader);
        let natural = self.origin.loops[id.index()];
        let mut web = self.sources_of(phi, natural)?;
        web.retain(|&member| member != start_value);
        if start_value.is_constant() || web.iter().any(|&member| !natural.defines(member)) {
            return None;
        }
        let mut form = self.sym(start_value);
        let later =
            self.with_phi(phi, form.clone(), |reader| web.iter().map(|&member| reader.sym(member)).collect::<Vec<_>>());
        let symbols = &self.nest.symbols;
        for value in later {
            let (gap, loads) = (value.number() - form.number(), symbols.loads(&value.number()));
            if !symbols.loops(&gap).is_empty() || !gap.is_zero() && (loads.is_empty() || gap.as_constant().is_some()) {
                return None;
            }
            extend_unique(&mut form.assumed, value.assumed);
            form = form.assuming(-&gap).assuming(gap);
        }
        form.assumed
            .iter()
            .all(|assumption| assumption.throughout.is_some() || !symbols.loops(&assumption.condition).contains(id))
            .then_some(form)
    }

    /// Runs `work` with a guess in the place of a header phi, and forgets all that it led to.
    fn with_phi<T>(&mut self, phi: Value, guess: Sym, work: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (self.memory.header_phis.clone(), self.memory.trips.clone());
        self.memory.header_phis.insert(phi, guess);
        let result = self.afresh(work);
        (self.memory.header_phis, self.memory.trips) = saved;
        result
    }

    /// Where the counter starts. For `for i in j..n` that is `j`, so that the counter is `i` and not `i - j`.
    pub(super) fn first_count(&mut self, id: LoopId) -> Poly {
        let shape = self.shapes[id.index()].clone();
        let stepping = shape.header.phis().filter_map(|phi| {
            let next = phi.incoming_from(shape.latch);
            let step = (next.opcode() == Some(Opcode::Add) && next.operand(0) == phi).then(|| next.operand(1))?;
            let is_bit = step.opcode() == Some(Opcode::ZExt) && step.operand(0).ty().int_bits() == Some(1);
            let step = if is_bit { 1 } else { step.as_int()? };
            let only_counts = phi
                .users()
                .chain(next.users())
                .all(|user| user == phi || user == next || user.opcode() == Some(Opcode::ICmp));
            Some((only_counts, phi, i128::from(step)))
        });
        let Some((_, phi, step)) = stepping.min_by_key(|&(only_counts, _, step)| (only_counts, step.abs() != 1)) else {
            return Poly::ZERO;
        };
        let start = self.sym(phi.incoming_from(shape.preheader));
        let own = self.nest.symbols.split_varying(&start.poly).0.exact_div(step).unwrap_or_default();
        let of_slice = (own.is_zero() && step == 1).then(|| self.start_of_slice(id, phi)).flatten();
        let (symbols, first) = (&self.nest.symbols, of_slice.unwrap_or(own) - self.window_start(id));
        let bounds = symbols.conjuncts(&(Poly::from(symbols.counter(id)) - &first));
        if start.assumed.iter().all(|assumption| !symbols.has_data(&assumption.condition))
            && bounds.iter().all(|bound| self.may_be_test(bound))
        {
            first
        } else {
            Poly::ZERO
        }
    }

    pub(super) fn trips(&mut self, id: LoopId) -> Option<Trips> {
        if let Some(known) = self.memory.trips.get(&id) {
            return known.clone();
        }
        let trips = self.afresh(|reader| reader.count_trips(id));
        self.memory.trips.insert(id, trips.clone());
        trips
    }

    fn count_trips(&mut self, id: LoopId) -> Option<Trips> {
        let shape = self.shapes[id.index()].clone();
        let (first, stays) = (self.first_count(id), self.edge(shape.exiting, shape.exit).negated());
        let symbols = &self.nest.symbols;
        let counter = symbols.counter(id);
        let (mut entry, mut test, mut ends) = (Sym::default(), Sym::default(), Vec::new());
        let parts = stays.conjuncts();
        let several = parts.len() > 1;
        for part in parts {
            let sym = part.as_sym(symbols);
            extend_unique(&mut test.assumed, sym.assumed);
            if let Formula::NotZero(gap) = &part
                && let Some((slope, rest)) = gap.poly.linear_in(counter).filter(|(slope, _)| !slope.is_zero())
            {
                // The loop ends where the gap is closed exactly.
                let sign = slope.leading().1.signum();
                let (step, distance) = (slope * sign, rest * -sign);
                let end = Some(distance.divide(&step))
                    .filter(|(_, rest)| rest.is_zero())
                    .map_or_else(|| symbols.div(&distance, &step), |(whole, _)| whole);
                entry = entry.assuming(&step - 1).assuming(&end * step - distance);
                ends.push(end);
                continue;
            }
            for margin in symbols.conjuncts(&sym.poly) {
                match margin.linear_in(counter) {
                    // A test against the end of the type only keeps the counter from wrapping.
                    Some((slope, rest)) if slope.leading().1 < 0 && !(rest.constant_term() > FAR && several) => {
                        let step = -slope;
                        let (whole, part) = rest.divide(&step);
                        let (column, start) = symbols.split_varying(&part);
                        if step.as_constant().is_none() && !column.is_zero() && start.as_constant().is_some() {
                            // A pointer that goes down column `j` to the end of a matrix takes one step a row for any `j`.
                            let short = i128::from(column.leading().1 < 0);
                            let part = part + &step * short;
                            entry = entry.assuming(&step - 1 - &part).assuming(part);
                            ends.push(whole + (1 - short));
                        } else if step.as_constant().is_none()
                            && let Some(short @ -1..=0) = part.as_constant()
                        {
                            ends.push(whole + (1 + short));
                        } else {
                            ends.push(symbols.div(&rest, &step) + 1);
                        }
                        entry = entry.assuming(step - 1);
                    }
                    _ => test = test.assuming(margin),
                }
            }
        }
        let mut last = ends.into_iter().reduce(|a, b| symbols.min(a, b))?;
        if let Some(same) = self.in_first_row(&last) {
            entry = entry.assuming(&last - &same).assuming(&same - &last);
            last = same;
        }
        let symbols = &self.nest.symbols;
        let is_uneven = |var| {
            symbols.varies(var) && matches!(*symbols.get(var), Symbol::Div(..) | Symbol::Min(..) | Symbol::Max(..))
        };
        if last.vars().any(is_uneven) && self.takes_rows_as_whole() {
            let even = self.over_whole_rows(&last, id);
            extend_unique(&mut entry.assumed, even.assumed);
            last = even.poly;
        }
        let symbols = &self.nest.symbols;
        // LLVM writes "no fewer than zero trips" into a bound as a maximum. Take the side that varies, and check.
        let mut bounds = symbols.conjuncts(&(&last - counter));
        let choice = |var: Var| match &*symbols.get(var) {
            Symbol::Max(a, b) if symbols.varies(var) => Some((var, a.clone(), b.clone(), 1)),
            Symbol::Min(a, b) if symbols.varies(var) => Some((var, a.clone(), b.clone(), -1)),
            _ => None,
        };
        for _ in 0..MOST_CHOICES {
            let Some((var, a, b, sign)) = bounds.iter().flat_map(Poly::vars).find_map(choice) else { break };
            let is_floor = |side: &Poly| symbols.loops(side).is_empty() || symbols.loops(&(side - &first)).is_empty();
            let (kept, other) = if is_floor(&a) { (b, a) } else { (a, b) };
            last = symbols.substitute(&last, var, &kept);
            entry = entry.assuming((kept - other) * sign);
            bounds = symbols.conjuncts(&(&last - counter));
        }
        let is_usable =
            |bound: &Poly| symbols.is_affine(bound) || self.may_be_test(bound) && !self.has_even_rows(bound);
        let usable = !symbols.loops(&last).contains(id) && bounds.iter().all(is_usable);
        let on_entry = entry.assuming(&last - &first).assumed;
        (usable && on_entry.iter().all(|assumption| !symbols.loops(&assumption.condition).contains(id)))
            .then_some(Trips { first, last, on_entry, on_test: test.assumed })
    }
}
