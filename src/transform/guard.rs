//! Emits the checks in front of a copy. Each one branches at once, so that no later load runs if it fails.

use super::float_status::keeps_denormals;
use super::flow::{Branch, Repeat};
use super::{Emitter, rows};
use crate::llvm::{Block, IntPredicate, Opcode, Value};
use crate::model::{
    Address, Check, Columns, Family, Interval, Monomial, Poly, Reason, Scan, Statistic, Step, Test, Var,
};
use crate::solver::Prover;
use crate::solver::domain::Budget;
use itertools::{Itertools, iproduct};

/// The odds given to a safety check, and to a size test, which small inputs fail.
pub const SAFETY_ODDS: i64 = 2000;
pub const SIZE_ODDS: i64 = 1;
/// No memory is as large as a product of sizes that does not fit this.
const MODEST_BITS: u32 = 57;

pub struct Checking<'a> {
    failure: Block,
    established: Prover<'a>,
    /// The variable that the last check was a bound on.
    bounded: Option<Var>,
    /// What is being checked.
    reason: Reason,
}

impl<'a> Emitter<'a> {
    pub(super) fn guard(&mut self, failure: Block, out_of_range: Block, budget: &'a Budget) {
        self.checking = Some(Checking {
            failure,
            established: Prover::new(&self.nest.symbols, budget, &self.nest.facts),
            bounded: None,
            reason: Reason::IndexWrap,
        });
        self.program.guard.steps.iter().for_each(|step| self.step(step, out_of_range));
        self.load_invariants();
        self.checking = None;
    }

    fn load_invariants(&mut self) {
        for &var in &self.program.guard.loads {
            self.number(&var.into());
        }
    }

    fn step(&mut self, step: &'a Step, out_of_range: Block) {
        match step {
            Step::Checks(checks) => match &checks[0].scan {
                Some(scan) => self.scan(scan, checks),
                None => checks.iter().for_each(|check| self.check(check)),
            },
            Step::RowsApart { families, pairs } => self.rows_apart(families, pairs),
            Step::Statistics(scan, entries) => self.statistics(scan, entries),
            Step::Clearances(footprints) => self.clearances(footprints),
            Step::Denormals => {
                self.check_for(Reason::Denormals);
                self.require(keeps_denormals(self.builder));
            }
            Step::Operands(surveys) => {
                self.load_invariants();
                // Its addresses are those of the nest, which need no checks for overflow any more.
                let checking =
                    self.checking.take().map(|old| Checking { reason: Reason::Operands, failure: out_of_range, ..old });
                let are_in_range = self.are_operands_in_range(surveys);
                self.checking = checking;
                self.require(are_in_range);
            }
        }
    }

    /// Whether the guard is being built and does not know yet that the form fits 64 bits.
    pub(super) fn may_overflow(&self, poly: &Poly) -> bool {
        self.checking.is_some() && !self.range(poly).within(Interval::signed(64))
    }

    /// What the checks so far say of a form.
    fn range(&self, poly: &Poly) -> Interval {
        let established = &self.checking.as_ref().expect("a guard").established;
        let term = |&(monomial, factor): &(Monomial, i128)| {
            let limit =
                if self.scope.modest.contains(&monomial) { Interval::signed(MODEST_BITS) } else { Interval::ALL };
            established.range(&monomial.into()).meet(limit).times(Interval::point(factor))
        };
        poly.terms().iter().map(term).fold(Interval::point(0), Interval::plus)
    }

    /// Checks once that the terms of a form with products are modest, which spares their sums and multiples a check each.
    pub(super) fn limit_terms(&mut self, poly: &Poly) {
        for &(monomial, _) in poly.terms().iter().rev().filter(|_| poly.leading().0.vars().len() > 1) {
            let (range, modest) = (self.range(&monomial.into()), Interval::signed(MODEST_BITS));
            if !range.within(modest) {
                let (builder, low) = (self.builder, if range.low >= 0 { 0 } else { modest.low });
                let above_low = builder.binary(Opcode::Sub, self.number(&monomial.into()), self.constant(low));
                self.require(builder.compare(IntPredicate::ULE, above_low, self.constant(modest.high - low)));
                self.scope.modest.push(monomial);
            }
        }
    }

    pub(super) fn check_for(&mut self, reason: Reason) {
        self.checking.as_mut().expect("a guard").reason = reason;
    }

    pub(super) fn require(&mut self, condition: Value) {
        self.branch(condition, SAFETY_ODDS, None);
    }

    /// Goes on only if the condition holds, which may be a bound on one variable.
    fn branch(&mut self, condition: Value, odds: i64, bounded: Option<Var>) {
        let checking = self.checking.as_mut().expect("a guard");
        if condition.as_int() == Some(-1) {
            return;
        }
        // This keeps LLVM from merging the branch into the one before. That is shorter only for two ends of one
        // range, and would make small inputs pay for checks behind the size test.
        if bounded.is_none() || bounded != checking.bounded {
            self.builder.intrinsic("sideeffect", &[], &[]);
        }
        checking.bounded = bounded;
        self.setting.require(self.builder, condition, checking.failure, odds, checking.reason);
    }

    fn check(&mut self, check: &Check) {
        self.check_for(check.reason);
        match &check.test {
            Test::NotNegative(poly) => {
                if poly.constant_term() >> MODEST_BITS > 0 {
                    self.limit_terms(poly);
                    if self.range(poly).low >= 0 {
                        return;
                    }
                }
                let holds = self.is_not_negative(poly);
                let odds = if matches!(check.reason, Reason::Size | Reason::Strides) { SIZE_ODDS } else { SAFETY_ODDS };
                self.branch(holds, odds, poly.vars().exactly_one().ok());
                if let Some(checking) = self.checking.as_mut().filter(|_| check.scan.is_none()) {
                    checking.established.assume(poly);
                }
            }
            Test::Apart(apart) => {
                let (builder, address) = (self.builder, self.builder.function.int_type(self.nest.pointer_bits));
                let [from, to] = apart.bases.map(|base| self.number(&base.into()));
                let gap =
                    builder.binary(Opcode::Add, builder.binary(Opcode::Sub, to, from), self.number(&apart.offset));
                let gap = builder.cast(Opcode::ZExt, builder.resize(gap, address), self.index_type());
                let least = self.number(&apart.least);
                let are_apart = builder.compare(IntPredicate::UGE, gap, least);
                let Some(columns) = &apart.columns else { return self.require(are_apart) };
                let overlap = Branch::open(builder, builder.not(are_apart));
                self.scoped(|emitter| emitter.require_other_columns(gap, columns));
                overlap.close(builder);
            }
        }
    }

    fn require_other_columns(&mut self, gap: Value, columns: &Columns) {
        let (builder, [pitch, other]) = (self.builder, columns.pitches.each_ref().map(|pitch| self.number(pitch)));
        let is_positive = builder.compare(IntPredicate::SGT, pitch, self.constant(0));
        self.require(builder.binary(Opcode::And, is_positive, builder.compare(IntPredicate::EQ, pitch, other)));
        let [shift, least, most] = [&columns.shift, &columns.least, &columns.most].map(|poly| self.number(poly));
        let column = builder.binary(Opcode::URem, builder.binary(Opcode::Add, gap, shift), pitch);
        let [after, before] = [(least, column), (column, most)].map(|(a, b)| builder.compare(IntPredicate::SLE, a, b));
        self.require(builder.binary(Opcode::And, after, before));
    }

    fn scan(&mut self, scan: &Scan, checks: &[Check]) {
        for poly in checks.iter().flat_map(|check| check.test.polys()) {
            let invariant = self.nest.symbols.split_varying(&poly).1;
            self.number(&(&invariant - invariant.constant_term()));
        }
        self.for_each_row(scan, |emitter| checks.iter().for_each(|check| emitter.check(check)));
    }

    pub(super) fn for_each_row(&mut self, scan: &Scan, body: impl FnOnce(&mut Self)) {
        let (builder, symbols) = (self.builder, &self.nest.symbols);
        let (first, last) = (self.number(&scan.first), self.number(&scan.last));
        let branch = Branch::open(builder, builder.compare(IntPredicate::SLE, first, last));
        let established = &mut self.checking.as_mut().expect("a guard").established;
        let (before, counter) = (established.clone(), Poly::from(symbols.counter(scan.counter)));
        established.assume(&(&counter - before.range(&scan.first).low));
        established.assume(&(-counter + before.range(&scan.last).high));
        self.scoped(|emitter| {
            let repeat = Repeat::open(builder, first, c"row");
            emitter.bind(symbols.counter(scan.counter), repeat.counter);
            emitter.hints.open(scan.counter);
            body(emitter);
            emitter.hints.close();
            super::hints::mark_helper_loop(builder.function, repeat.close(builder, last, 1));
        });
        self.checking.as_mut().expect("a guard").established = before;
        branch.close(builder);
    }

    fn statistics(&mut self, scan: &Scan, entries: &[Var]) {
        let (builder, symbols, word) = (self.builder, &self.nest.symbols, self.index_type());
        let starts = [(Statistic::Least, i64::MAX), (Statistic::Greatest, i64::MIN), (Statistic::Total, 0)];
        let all =
            iproduct!(entries, starts).map(|(&entry, (what, start))| (entry, what, start, builder.variable(word)));
        let all = all.collect_vec();
        all.iter().for_each(|&(.., start, variable)| _ = builder.store(word.int(start), variable));
        self.for_each_row(scan, |emitter| {
            for &(entry, what, _, variable) in &all {
                let both = [builder.load(word, variable), emitter.number(&entry.into())];
                let new = match what {
                    Statistic::Least => builder.intrinsic("smin", &[word], &both),
                    Statistic::Greatest => builder.intrinsic("smax", &[word], &both),
                    Statistic::Total => builder.binary(Opcode::Add, both[0], both[1]),
                };
                builder.store(new, variable);
            }
        });
        for (entry, what, _, variable) in all {
            self.bind(symbols.statistic(entry, what), builder.load(word, variable));
        }
    }

    fn rows_apart(&mut self, families: &[Family], pairs: &[(usize, usize)]) {
        self.check_for(Reason::RowTable);
        let describe = |(at, family): (usize, &Family)| rows::Rows {
            table: self.builder.element(
                self.builder.function.int_type(8),
                self.pointer(family.table),
                self.number(&family.first),
            ),
            stride: self.constant(family.stride),
            count: self.number(&family.count),
            start: self.number(&family.start),
            end: self.number(&family.end),
            rivals: self.constant(pairs.iter().filter(|pair| pair.0 == at).map(|pair| 1 << pair.1).sum()),
        };
        let rows: Vec<_> = families.iter().enumerate().map(describe).collect();
        let apart = self.setting.rows_test.apart(self.builder, &rows);
        self.require(apart);
        // The row test has read these entries.
        for (family, (row, offset)) in families.iter().flat_map(|it| it.fixed_rows.iter().map(move |row| (it, row))) {
            let (builder, address) = (self.builder, Address { base: family.table, offset: offset.clone() });
            let entry = builder.load(builder.function.pointer_type(), self.address(&address, 1));
            entry.set_alignment(1);
            let [entry, row] = [entry, self.pointer(*row)].map(|pointer| builder.freeze(pointer));
            self.require(builder.compare(IntPredicate::EQ, entry, row));
        }
    }
}
