//! Emits the checks in front of a copy. Each one branches at once, so that no later load runs if it fails.

use super::flow::{self, Branch, Repeat};
use super::{Emitter, rows};
use crate::legality::Prover;
use crate::legality::domain::Budget;
use crate::llvm::{Block, IntPredicate, Opcode, Value};
use crate::model::{Check, Family, Interval, Poly, Reason, Scan, Span, Step, Test};

/// The odds given to a safety check, and to a size test, which small inputs fail.
const SAFETY_ODDS: i64 = 2000;
const SIZE_ODDS: i64 = 4;

pub struct Checking<'a> {
    failure: Block,
    established: Prover<'a>,
}

impl<'a> Emitter<'a> {
    pub(super) fn guard(&mut self, failure: Block, budget: &'a Budget) {
        self.checking =
            Some(Checking { failure, established: Prover::new(&self.nest.symbols, budget, &self.nest.facts) });
        for step in &self.plan.guard.steps {
            match step {
                Step::Checks(checks) => match &checks[0].scan {
                    Some(scan) => self.scan(scan, checks),
                    None => checks.iter().for_each(|check| self.check(check)),
                },
                Step::RowsApart { families, pairs } => self.rows_apart(families, pairs),
            }
        }
        for &var in &self.plan.guard.loads {
            self.number(&var.into());
        }
        self.checking = None;
    }

    /// Whether the guard is being built and does not know yet that the form fits 64 bits.
    pub(super) fn may_overflow(&self, poly: &Poly) -> bool {
        self.checking.as_ref().is_some_and(|checking| !checking.established.range(poly).within(Interval::signed(64)))
    }

    pub(super) fn require(&self, condition: Value) {
        self.require_with_odds(condition, SAFETY_ODDS);
    }

    fn require_with_odds(&self, condition: Value, odds: i64) {
        if condition.as_int() != Some(-1) {
            flow::require(self.builder, condition, self.checking.as_ref().expect("a guard").failure, odds);
        }
    }

    fn check(&mut self, check: &Check) {
        match &check.test {
            Test::NotNegative(poly) => {
                let holds = self.is_not_negative(poly);
                self.require_with_odds(
                    holds,
                    if matches!(check.reason, Reason::Size | Reason::Strides) { SIZE_ODDS } else { SAFETY_ODDS },
                );
                if let Some(checking) = self.checking.as_mut().filter(|_| check.scan.is_none()) {
                    checking.established.assume(poly);
                }
            }
            // On the circle of addresses, each span starts no nearer to the other's start than that one's length.
            Test::Apart(a, b) => {
                let ((a, a_length), (b, b_length)) = (self.span(a), self.span(b));
                for (from, to, length) in [(a, b, a_length), (b, a, b_length)] {
                    self.require(self.builder.compare(
                        IntPredicate::UGE,
                        self.builder.binary(Opcode::Sub, to, from),
                        length,
                    ));
                }
            }
        }
    }

    /// A span's first address and its length, as integers of a pointer's width.
    fn span(&mut self, span: &Span) -> (Value, Value) {
        let (builder, size) = (self.builder, self.builder.function.int_type(self.nest.pointer_bits));
        let (base, start, end) = (self.number(&span.base.into()), self.number(&span.start), self.number(&span.end));
        (
            builder.resize(builder.binary(Opcode::Add, base, start), size),
            builder.resize(builder.binary(Opcode::Sub, end, start), size),
        )
    }

    fn scan(&mut self, scan: &Scan, checks: &[Check]) {
        let (builder, symbols) = (self.builder, &self.nest.symbols);
        for poly in checks.iter().flat_map(|check| check.test.polys()) {
            let invariant = symbols.split_varying(&poly).1;
            self.number(&(&invariant - invariant.constant_term()));
        }
        let (first, last) = (self.number(&scan.first), self.number(&scan.last));
        let branch = Branch::open(builder, builder.compare(IntPredicate::SLE, first, last));
        self.scoped(|emitter| {
            let repeat = Repeat::open(builder, first, c"row");
            emitter.bind(symbols.counter(scan.counter), repeat.counter);
            emitter.hints.open(scan.counter);
            checks.iter().for_each(|check| emitter.check(check));
            emitter.hints.close();
            super::hints::mark_helper_loop(builder.function, repeat.close(builder, last, 1));
        });
        branch.close(builder);
    }

    fn rows_apart(&mut self, families: &[Family], pairs: &[(usize, usize)]) {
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
        self.require(rows::apart(self.builder, self.rows_test, &rows));
    }
}
