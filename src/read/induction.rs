//! Counters: the closed forms of phis, and how often a loop runs.

use super::Reader;
use super::formula::Formula;
use super::symbolic::{Need, Sym};
use crate::llvm::{Block, Opcode, Value};
use crate::model::{LoopId, Poly, Symbol, Var, extend_unique};

/// The counter's values when the exit is first tested and when it is taken.
#[derive(Clone)]
pub struct Trips {
    pub first: Poly,
    pub last: Poly,
    /// What must hold when the loop starts, and in each iteration that reaches the test.
    pub on_entry: Vec<Need>,
    pub on_test: Vec<Need>,
}

impl Reader<'_> {
    pub(super) fn live_incoming(&self, phi: Value) -> Vec<(Value, Block)> {
        let mut incoming = phi.incoming();
        incoming.retain(|&(_, from)| phi.block().is_some_and(|to| !self.dead_edges.contains(&(from, to))));
        crate::model::unique(incoming)
    }

    pub(super) fn phi(&mut self, phi: Value) -> Option<Sym> {
        let loop_with = |test: &dyn Fn(&super::Shape) -> Block| {
            self.shapes.iter().position(|shape| Some(test(shape)) == phi.block()).map(|at| LoopId(at as u8))
        };
        if let Some(id) = loop_with(&|shape| shape.header) {
            return self
                .afresh(|reader| reader.closed_form(phi, id, false).or_else(|| reader.closed_form(phi, id, true)));
        }
        let left = loop_with(&|shape| shape.exit);
        let incoming: Vec<_> = self.live_incoming(phi).into_iter().map(|(value, _)| self.sym(value)).collect();
        let first = incoming
            .first()
            .filter(|first| incoming.iter().all(|other| (other.base, &other.poly) == (first.base, &first.poly)))?;
        let merged =
            Sym { base: first.base, ..Sym::from_parts(first.poly.clone(), &incoming.iter().collect::<Vec<_>>()) };
        match left {
            Some(id) => self.final_value(merged, id),
            None => Some(merged),
        }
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
        let need = |need: Need| {
            if need.throughout.is_some() {
                need
            } else {
                Need { condition: replace(&need.condition), throughout: None }
            }
        };
        let base = match sym.base {
            Some(base) => Some(replace(&base.into()).as_var()?),
            None => None,
        };
        Some(Sym { poly: replace(&sym.poly), base, needs: sym.needs.into_iter().map(need).collect() })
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
            std::iter::once(sym.number())
                .chain(sym.needs.iter().filter(|need| need.throughout.is_none()).map(|need| need.condition.clone()))
        };
        if polys().any(|poly| {
            self.has_inner_data(&poly, id)
                || symbols.loads(&poly).iter().any(|&var| symbols.var_loops(var).contains(id))
        }) {
            return None;
        }
        let last = self.trips(id)?.last;
        self.replaced(sym, self.nest.symbols.counter(id), &last)
    }

    /// A phi of the header as a polynomial in the counter. The value on the back edge is worked out from an
    /// unknown in the phi's place; with `staying`, also from the fact that the loop did not end.
    fn closed_form(&mut self, phi: Value, id: LoopId, staying: bool) -> Option<Sym> {
        let shape = self.shapes[id.index()].clone();
        let (start, first) = (self.sym(phi.incoming_from(shape.preheader)), self.first_count(id));
        let (own, loops) = (self.id(phi), self.loops_around(Some(id)));
        let unknown = self.nest.symbols.var(Symbol::Unknown(own, loops));
        let saved = (self.memory.header_phis.clone(), self.memory.trips.clone());
        let stand_in =
            if phi.ty().is_pointer() { Sym { base: Some(unknown), ..Sym::default() } } else { Sym::of(unknown) };
        self.memory.header_phis.insert(phi, stand_in);
        let next = self.afresh(|reader| {
            let stays =
                if staying { reader.edge(shape.exiting, shape.exit).negated() } else { Formula::All(Vec::new()) };
            reader.assuming(stays, |reader| reader.sym(phi.incoming_from(shape.latch)))
        });
        (self.memory.header_phis, self.memory.trips) = saved;

        let symbols = &self.nest.symbols;
        let (counter, step) = (symbols.counter(id), next.number() - unknown);
        let mut form = if !symbols.loops(&step).contains(id) && next.base.is_none_or(|base| base == unknown) {
            Sym { poly: &start.poly + step * (Poly::from(counter) - first), ..start }
        } else if !self.has_inner_data(&next.number(), id) {
            self.lagging(start, &next, id, &first, phi.incoming_from(shape.preheader))?
        } else {
            return None;
        };
        for need in next.needs {
            let condition = self.nest.symbols.substitute(&need.condition, unknown, &form.number());
            let throughout = need.throughout.or(self.nest.symbols.loops(&condition).contains(id).then_some(id));
            extend_unique(&mut form.needs, [Need { condition, throughout }]);
        }
        Some(form)
    }

    /// A phi that holds what the iteration before computed, if its start fits the same formula.
    fn lagging(&mut self, start: Sym, next: &Sym, id: LoopId, first: &Poly, start_value: Value) -> Option<Sym> {
        let counter = self.nest.symbols.counter(id);
        let form =
            self.replaced(Sym { needs: start.needs.clone(), ..next.clone() }, counter, &(Poly::from(counter) - 1))?;
        let at_start = self.replaced(form.clone(), counter, first)?;
        if (at_start.base, &at_start.poly) == (start.base, &start.poly) {
            return Some(form);
        }
        // LLVM loads a field ahead of the loop and again after each store that may change it. The guard compares.
        let symbols = &self.nest.symbols;
        let gap = at_start.number() - start.number();
        let reloaded = !symbols.loads(&next.number()).is_empty() && !start_value.is_constant();
        (reloaded && symbols.loops(&next.number()).is_empty() && symbols.loops(&gap).is_empty())
            .then(|| start.needing(gap.clone()).needing(-gap))
    }

    /// Where the counter starts. For `for i in j..n` that is `j`, so that the counter is `i` and not `i - j`.
    fn first_count(&mut self, id: LoopId) -> Poly {
        let shape = self.shapes[id.index()].clone();
        let stepping = shape.header.phis().filter_map(|phi| {
            let next = phi.incoming_from(shape.latch);
            let step = (next.opcode() == Some(Opcode::Add) && next.operand(0) == phi).then(|| next.operand(1))?;
            let step = if step.opcode() == Some(Opcode::ZExt) { 1 } else { step.as_int()? };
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
        let symbols = &self.nest.symbols;
        let first = symbols.split_varying(&start.poly).0.exact_div(step).unwrap_or_default();
        let bounds = symbols.conjuncts(&(Poly::from(symbols.counter(id)) - &first));
        if start.needs.iter().all(|need| !symbols.has_data(&need.condition))
            && bounds.iter().all(|bound| symbols.is_affine(bound))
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
        for part in stays.conjuncts() {
            let sym = part.as_sym(symbols);
            extend_unique(&mut test.needs, sym.needs);
            if let Formula::NotZero(gap) = &part
                && let Some((slope, rest)) = gap.poly.linear_in(counter).filter(|(slope, _)| !slope.is_zero())
            {
                // The loop ends where the gap is closed exactly.
                let sign = slope.leading().1.signum();
                let (step, distance) = (slope * sign, rest * -sign);
                let end = Some(distance.divide(&step))
                    .filter(|(_, rest)| rest.is_zero())
                    .map_or_else(|| symbols.div(&distance, &step), |(whole, _)| whole);
                entry = entry.needing(&step - 1).needing(&end * step - distance);
                ends.push(end);
                continue;
            }
            for margin in symbols.conjuncts(&sym.poly) {
                match margin.linear_in(counter) {
                    Some((slope, rest)) if slope.leading().1 < 0 => {
                        ends.push(symbols.div(&rest, &-&slope) + 1);
                        entry = entry.needing(-slope - 1);
                    }
                    _ => test = test.needing(margin),
                }
            }
        }
        let mut last = ends.into_iter().reduce(|a, b| symbols.min(a, b))?;
        // LLVM writes "at least one trip" into a bound as a maximum. Take the side that varies, and check.
        while let Some((var, a, b)) = last.terms().iter().find_map(|&(monomial, factor)| {
            let var = *monomial.vars().first().filter(|&&var| symbols.varies(var))?;
            match (&*symbols.get(var), factor > 0) {
                (Symbol::Max(a, b), true) | (Symbol::Min(a, b), false) => Some((var, a.clone(), b.clone())),
                _ => None,
            }
        }) {
            let (kept, other) = if symbols.loops(&(&a - &first)).is_empty() { (b, a) } else { (a, b) };
            let settled = symbols.substitute(&last, var, &kept);
            entry = entry.needing(&settled - symbols.substitute(&last, var, &other));
            last = settled;
        }
        let bounds = symbols.conjuncts(&(&last - counter));
        let usable = !symbols.loops(&last).contains(id) && bounds.iter().all(|bound| symbols.is_affine(bound));
        let on_entry = entry.needing(&last - &first).needs;
        (usable && on_entry.iter().all(|need| !symbols.loops(&need.condition).contains(id))).then_some(Trips {
            first,
            last,
            on_entry,
            on_test: test.needs,
        })
    }
}
