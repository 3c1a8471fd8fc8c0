//! For tests: builds a [`Nest`] in a few lines, and evaluates its forms at concrete values.

use super::{
    Access, Action, Address, Assumption, Effect, Flag, Group, Guard, Interval, InvariantLoad, Loop, LoopId, LoopSet,
    Nest, Place, Poly, Predicate, Reason, Scalar, ScalarId, Scan, Statement, Statistic, Step, Symbol, Test, ValueId,
    ValueType, Var,
};
use rustc_hash::FxHashMap as HashMap;

/// Values of parameters, base pointers and counters, of the entries that the nest loads, and of their statistics.
pub type Values = HashMap<Var, i128>;

/// A nest that is written from top to bottom, like its source.
pub struct Sample {
    pub nest: Nest,
    /// The loops around the next statement.
    open: Vec<LoopId>,
    /// The flags that the next statement runs under, and the tests beside the bounds of the loops.
    pub flags: Vec<Flag>,
    pub tests: Vec<Poly>,
}

impl Sample {
    pub fn new() -> Self {
        Self {
            nest: Nest { groups: vec![Group::default()], pointer_bits: 64, ..Nest::default() },
            open: Vec::new(),
            flags: Vec::new(),
            tests: Vec::new(),
        }
    }

    /// A 32-bit number from outside the nest.
    pub fn parameter(&mut self) -> Var {
        self.outside(Interval::signed(32))
    }

    /// A base pointer, which may overlap any other.
    pub fn pointer(&mut self) -> Var {
        self.outside(Interval::unsigned(64))
    }

    /// Starts a loop over `first..=last`, and returns its counter.
    pub fn open(&mut self, first: impl Into<Poly>, last: impl Into<Poly>) -> Poly {
        let (id, first, last) = (LoopId(self.nest.loops.len() as u8), first.into(), last.into());
        let counter = Poly::from(self.nest.symbols.counter(id));
        let mut predicate = self.predicate();
        predicate.tests.extend([&counter - &first, &last - &counter]);
        self.open.push(id);
        let path = self.open.clone();
        self.nest.loops.push(Loop { path, first, last, predicate, end: 0, never_empty: false, has_pragmas: false });
        self.start_run();
        counter
    }

    /// Ends the innermost open loop.
    pub fn close(&mut self) {
        let id = self.open.pop().expect("an open loop");
        self.nest.loops[id.index()].end = self.position() + 1;
        self.start_run();
    }

    pub fn load(&mut self, base: Var, offset: Poly, bytes: u32) {
        self.access(Address { base, offset }, bytes, false);
    }

    pub fn store(&mut self, base: Var, offset: Poly, bytes: u32) {
        self.access(Address { base, offset }, bytes, true);
    }

    pub fn access(&mut self, address: Address, bytes: u32, write: bool) {
        let value = self.value(bytes);
        let place = Place::Memory(Access { address, bytes, write, update: None, if_changed: false, source: value });
        self.push(value, if write { Action::Store(place, value) } else { Action::Load(place) });
    }

    /// Loads four bytes, or stores a value there.
    pub fn element(&mut self, base: Var, offset: Poly, stored: Option<ValueId>) -> ValueId {
        let (source, address) = (self.value(4), Address { base, offset });
        let place = Place::Memory(Access {
            address,
            bytes: 4,
            write: stored.is_some(),
            update: None,
            if_changed: false,
            source,
        });
        self.push(source, stored.map_or(Action::Load(place.clone()), |stored| Action::Store(place, stored)))
    }

    /// Four bytes of a table, which each iteration of an open loop with invariant bounds loads.
    pub fn entry(&mut self, base: Var, id: LoopId, offset: Poly) -> Var {
        let (source, address) = (self.value(4), Address { base, offset });
        let var = self.nest.symbols.loaded(address.clone(), 32, false, source);
        if !self.nest.tables.contains(&var) {
            let access = Access { address, bytes: 4, write: false, update: None, if_changed: false, source };
            let (tests, first_seen) = (self.nest.at(id).predicate.tests.clone(), self.position());
            self.nest.invariant_loads.push(InvariantLoad {
                var,
                access,
                tests,
                position: Some(first_seen),
                first_seen,
            });
            self.nest.tables.push(var);
        }
        var
    }

    /// A bounds check: the original leaves the nest here if the form is negative.
    pub fn check(&mut self, condition: Poly) {
        let (source, predicate, position) = (self.value(4), self.predicate(), self.position());
        let assumption = Assumption { condition, predicate, reason: Reason::Bounds, source, steers: true, position };
        self.nest.assumptions.push(assumption);
    }

    /// The first value where a form is not negative, and else the second.
    pub fn choose(&mut self, test: Poly, yes: ValueId, no: ValueId) -> ValueId {
        let value = self.value(4);
        self.push(value, Action::Choose { when: Predicate { tests: vec![test], flags: Vec::new() }, yes, no })
    }

    pub fn compute(&mut self, operands: &[ValueId]) -> ValueId {
        let value = self.value(4);
        self.push(value, Action::Compute(operands.to_vec(), Effect::None { cheap: true, may_fuse: false }))
    }

    /// Leaves the nest for a few values of a flag. The loads among `readable` may run ahead of exits.
    pub fn exit(&mut self, flag: ValueId, readable: impl IntoIterator<Item = ValueId>) {
        let value = self.value(4);
        self.nest.readable.extend(readable);
        self.push(value, Action::Exit(Flag(flag, true)));
    }

    /// A variable that starts anew here.
    pub fn scalar(&mut self, start: ValueId) -> ScalarId {
        self.nest.scalars.push(Scalar {
            private_to: LoopSet::of(self.open.clone()),
            order_free_in: LoopSet::NONE,
            like: start,
        });
        let scalar = ScalarId(self.nest.scalars.len() - 1);
        self.write(scalar, start);
        scalar
    }

    pub fn read(&mut self, scalar: ScalarId) -> ValueId {
        let value = self.value(4);
        self.push(value, Action::Load(Place::Scalar(scalar)))
    }

    pub fn write(&mut self, scalar: ScalarId, stored: ValueId) {
        let value = self.value(4);
        self.push(value, Action::Store(Place::Scalar(scalar), stored));
    }

    /// Drops what the reader would.
    pub fn finish(&mut self) {
        super::remove_dead_statements(&mut self.nest.groups, &[], &self.nest.symbols);
        self.nest.groups.retain(|group| !group.statements.is_empty());
    }

    fn push(&mut self, value: ValueId, action: Action) -> ValueId {
        self.nest.positions.insert(value, self.position());
        let statement = Statement { value, like: value, source: value, predicate: self.predicate(), action };
        self.nest.groups.last_mut().unwrap().statements.push(statement);
        value
    }

    /// When the next statement runs.
    pub fn predicate(&self) -> Predicate {
        let tests = self.open.last().map(|&id| self.nest.at(id).predicate.tests.clone());
        let own = Predicate { tests: self.tests.clone(), flags: self.flags.clone() };
        Predicate { tests: tests.unwrap_or_default(), flags: Vec::new() }.and(&own)
    }

    /// The open loops, outermost first.
    pub fn loops(&self) -> &[LoopId] {
        &self.open
    }

    /// Panics if the form loads an entry that `values` lacks, or has a statistic that no guard has worked out.
    pub fn evaluate(&self, poly: &Poly, values: &Values) -> i128 {
        assert!(!poly.is_lost());
        let of_var = |var: &Var| match &*self.nest.symbols.get(*var) {
            Symbol::Min(a, b) => self.evaluate(a, values).min(self.evaluate(b, values)),
            Symbol::Max(a, b) => self.evaluate(a, values).max(self.evaluate(b, values)),
            Symbol::Div(a, b) => self.evaluate(a, values).div_euclid(self.evaluate(b, values).max(1)),
            Symbol::Loaded { .. } => *values.get(&self.cell(*var, values)).expect("an entry that the nest loads"),
            _ => values[var],
        };
        poly.terms()
            .iter()
            .map(|(monomial, factor)| factor * monomial.vars().iter().map(of_var).product::<i128>())
            .sum()
    }

    /// The key under which `values` holds an entry at their counters.
    pub fn cell(&self, entry: Var, values: &Values) -> Var {
        let Symbol::Loaded { ref address, bits, pointer, test } = *self.nest.symbols.get(entry) else {
            panic!("not an entry")
        };
        let address = Address { base: address.base, offset: self.evaluate(&address.offset, values).into() };
        self.nest.symbols.var(Symbol::Loaded { address, bits, pointer, test })
    }

    /// Whether no form is negative. It evaluates them all, as a copy does.
    pub fn satisfies(&self, forms: &[Poly], values: &Values) -> bool {
        forms.iter().map(|form| self.evaluate(form, values)).min().is_none_or(|least| least >= 0)
    }

    pub fn passes(&self, guard: &Guard, values: &Values) -> bool {
        self.behind(guard, values).is_some()
    }

    /// Runs a guard. If that lets the copy run, returns `values` with the statistics added.
    pub fn behind(&self, guard: &Guard, values: &Values) -> Option<Values> {
        let mut values = values.clone();
        for step in &guard.steps {
            match step {
                Step::Checks(checks) => {
                    let rows = checks[0].scan.as_ref().map_or(vec![values.clone()], |scan| self.rows(scan, &values));
                    rows.iter().all(|row| checks.iter().all(|check| self.holds(&check.test, row))).then_some(())?
                }
                Step::Statistics(scan, entries) => {
                    entries.iter().for_each(|&entry| self.add_statistics(entry, scan, &mut values))
                }
                _ => panic!("a sample has no {step:?}"),
            }
        }
        Some(values)
    }

    pub fn add_statistics(&self, entry: Var, scan: &Scan, values: &mut Values) {
        let all: Vec<_> = self.rows(scan, values).iter().map(|row| self.evaluate(&entry.into(), row)).collect();
        let statistics = [
            (Statistic::Least, all.iter().copied().fold(i64::MAX.into(), i128::min)),
            (Statistic::Greatest, all.iter().copied().fold(i64::MIN.into(), i128::max)),
            (Statistic::Total, all.iter().sum()),
        ];
        values.extend(statistics.map(|(what, value)| (self.nest.symbols.statistic(entry, what), value)));
    }

    fn rows(&self, scan: &Scan, values: &Values) -> Vec<Values> {
        let counter = self.nest.symbols.counter(scan.counter);
        let row = |count| values.clone().into_iter().chain([(counter, count)]).collect();
        (self.evaluate(&scan.first, values)..=self.evaluate(&scan.last, values)).map(row).collect()
    }

    fn holds(&self, test: &Test, values: &Values) -> bool {
        match test {
            Test::NotNegative(poly) => self.evaluate(poly, values) >= 0,
            Test::Apart(apart) => {
                let gap = self.evaluate(&(&apart.offset + apart.bases[1] - apart.bases[0]), values);
                let interleave = |columns: &super::Columns| {
                    let [pitch, other, shift, least, most] = columns.polys().map(|poly| self.evaluate(poly, values));
                    pitch > 0 && pitch == other && (least..=most).contains(&((gap + shift) % pitch))
                };
                !(0..self.evaluate(&apart.least, values)).contains(&gap) || apart.columns.iter().any(interleave)
            }
        }
    }

    /// Each iteration of the loops in the order of the source: `values`, with the counters added.
    pub fn iterations(&self, loops: &[LoopId], values: &Values) -> Vec<Values> {
        let Some((&id, inner)) = loops.split_first() else { return vec![values.clone()] };
        let (own, mut values) = (self.nest.at(id), values.clone());
        let counts = self.evaluate(&own.first, &values)..=self.evaluate(&own.last, &values);
        let inside = |count| {
            values.insert(self.nest.symbols.counter(id), count);
            self.iterations(inner, &values)
        };
        counts.flat_map(inside).collect()
    }

    /// Grows with each value.
    fn position(&self) -> u32 {
        2 * self.nest.types.len() as u32
    }

    fn start_run(&mut self) {
        self.nest.groups.push(Group { loops: self.open.clone(), statements: Vec::new() });
    }

    fn outside(&mut self, range: Interval) -> Var {
        let value = self.value(8);
        self.nest.symbols.var(Symbol::Parameter { value, range })
    }

    fn value(&mut self, bytes: u32) -> ValueId {
        self.nest.types.push(ValueType { id: bytes as usize, bytes, is_element: true, is_float: false });
        ValueId(self.nest.types.len() as u32 - 1)
    }
}
