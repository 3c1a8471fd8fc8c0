//! Reads a nest as its usual case, where the general one cannot be read.
//!
//! Two things are taken for granted: that a path with an unknown call is not taken, as when a `Vec` has room for what
//! is pushed; and that rows are whole, so that all columns have one length, and all rows. Neither is trusted. An edge that is
//! left out becomes an assumption like any side exit, and a form is replaced only by one that is equal to it wherever
//! the new assumptions hold. So a wrong guess costs a failed guard and nothing else.

use super::instructions::is_obstacle;
use super::reader::Reader;
use super::sym::Sym;
use crate::llvm::{Block, IntPredicate, Loop, Opcode, Value};
use crate::model::{Action, Address, Interval, LoopId, LoopSet, Poly, Symbol, Var, unique};
use crate::solver::Prover;
use crate::solver::domain::{Budget, Constraints};
use itertools::Itertools;
use rustc_hash::FxHashSet as HashSet;

/// The blocks of a loop that no iteration passes without meeting an obstacle.
pub fn cold_blocks(root: Loop) -> HashSet<Block> {
    let blocks = root.blocks();
    let mut cold: HashSet<_> = blocks.iter().copied().filter(|block| block.instructions().any(is_obstacle)).collect();
    loop {
        let is_doomed = |block: &Block| {
            let is_out = |other: Block| cold.contains(&other) || !root.contains(other);
            !cold.contains(block)
                && (block.successors().into_iter().all(is_out) || block.predecessors().all(|from| cold.contains(&from)))
        };
        let more: Vec<_> = blocks.iter().copied().filter(is_doomed).collect();
        if more.is_empty() {
            return cold;
        }
        cold.extend(more);
    }
}

impl Reader<'_> {
    /// Whether a bit says that a length from ahead of the nest is zero, which it is not if rows are whole.
    pub(super) fn is_ruled_out(&mut self, test: Value) -> bool {
        self.is_test_for_empty(test) && self.takes_rows_as_whole()
    }

    /// To be asked only where the answer makes a difference.
    pub(super) fn takes_rows_as_whole(&mut self) -> bool {
        self.has_met_rows = true;
        self.guesses.whole_rows
    }

    /// Whether a loop runs in either of two cases of its counters, as when `skip(j)` sets `j == 0` apart. That takes a flag.
    pub(super) fn skips_loop_by_cases(&self) -> bool {
        let flags = self.nest.loops.iter().flat_map(|own| &own.predicate.flags);
        let mut makers = flags.filter_map(|flag| self.nest.statement(flag.0));
        makers.any(|maker| matches!(&maker.action, Action::Choose { when, .. } if when.flags.is_empty()))
    }

    pub(super) fn is_test_for_empty(&self, test: Value) -> bool {
        test.opcode() == Some(Opcode::ICmp)
            && test.predicate() == IntPredicate::EQ
            && test.operand(1).as_int() == Some(0)
            && test.operand(0).ty().int_bits() == Some(self.nest.pointer_bits)
            && !self.root.defines(test.operand(0))
    }

    /// Whether a branch compares counters and lengths. A length that is loaded again and again is a phi until the
    /// branch is settled.
    pub(super) fn tests_a_length(&mut self, from: Block, to: Block) -> bool {
        let is_phi = |side: Value| {
            side.opcode() == Some(Opcode::Phi) && self.shapes.iter().any(|shape| Some(shape.header) == side.block())
        };
        from.condition().is_some_and(|test| {
            test.opcode() == Some(Opcode::ICmp) && is_phi(test.operand(0)) && test.operand(1).is_constant()
        }) || {
            let (edge, symbols) = (self.edge(from, to), &self.nest.symbols);
            let form = edge.as_sym(symbols).poly;
            edge.is_about_counters(symbols)
                || self.rows_of(&form).is_some()
                || symbols.has_entries(&form) && self.may_be_test(&form)
        }
    }

    /// The loop over the rows that a form takes its lengths from, if each row is a struct such as a `Vec`. Lengths in a
    /// table of their own are there because they differ.
    fn rows_of(&self, form: &Poly) -> Option<LoopId> {
        let symbols = &self.nest.symbols;
        let fields = symbols.loads(form).into_iter().filter(|&var| symbols.varies(var));
        let fields = fields.filter_map(|var| match &*symbols.get(var) {
            Symbol::Loaded { address, .. } => Some(address.clone()),
            _ => None,
        });
        let fields = fields.collect_vec();
        let first = fields.first().filter(|_| !form.is_lost() && !symbols.has_data(form))?;
        let id = symbols.loops(&first.offset).iter().exactly_one().ok()?;
        let stride = first.offset.linear_in(symbols.counter(id))?.0.as_constant()?.abs();
        let is_in_row = |field: &Address| field.beyond(first).is_some_and(|gap| gap.abs() < stride);
        (stride >= 2 * i128::from(self.nest.pointer_bits / 8) && fields.iter().all(is_in_row)).then_some(id)
    }

    /// Whether a form has the lengths of rows that are taken to be equal.
    pub(super) fn has_even_rows(&self, form: &Poly) -> bool {
        !self.guesses.uneven_rows && self.rows_of(form).is_some()
    }

    /// Whether rows that were taken to be equal also say where each starts, as the windows of a resampler do. Their
    /// lengths then differ as a rule.
    pub(super) fn has_windows(&self) -> bool {
        let symbols = &self.nest.symbols;
        let starts = self.accesses().flat_map(|access| symbols.entries(&access.address.offset));
        let mut rows = starts.filter_map(|start| self.rows_of(&start.into()));
        rows.any(|id| self.even_rows.contains(&id))
    }

    /// A trip count as it is for the first row, where each row has a length of its own.
    pub(super) fn in_first_row(&mut self, count: &Poly) -> Option<Poly> {
        let id = self.rows_of(count).filter(|_| !self.guesses.uneven_rows && self.takes_rows_as_whole())?;
        self.even_rows.push(id);
        let (first, symbols) = (self.first_count(id), &self.nest.symbols);
        let is_field = |var: Var| symbols.load_of(var).is_some() && symbols.varies(var);
        let at_first = |var: Var| is_field(var).then(|| symbols.substitute(&var.into(), symbols.counter(id), &first));
        symbols.loops(&first).is_empty().then(|| symbols.rewrite(count, &at_first))
    }

    /// A trip count as it is where all rows are whole.
    pub(super) fn over_whole_rows(&mut self, count: &Poly, id: LoopId) -> Sym {
        let mut conditions = Vec::new();
        let poly = self.evened(count, id, false, &mut conditions);
        conditions.into_iter().fold(Sym::of(poly), Sym::assuming)
    }

    fn evened(&mut self, poly: &Poly, id: LoopId, is_dividend: bool, conditions: &mut Vec<Poly>) -> Poly {
        poly.replace(|var| self.nest.symbols.varies(var).then(|| self.evened_var(var, id, is_dividend, conditions)))
    }

    fn evened_var(&mut self, var: Var, id: LoopId, is_dividend: bool, conditions: &mut Vec<Poly>) -> Poly {
        let symbol = self.nest.symbols.get(var);
        match &*symbol {
            // `(len - j) / pitch` is the same for each column `j`.
            Symbol::Div(dividend, pitch) if self.nest.symbols.loops(pitch).is_empty() => {
                let dividend = self.evened(dividend, id, true, conditions);
                let symbols = &self.nest.symbols;
                let (rows, within) = dividend.divide(pitch);
                let (column, start) = symbols.split_varying(&within);
                if column.is_zero() || symbols.is_affine(&(pitch * symbols.counter(id))) {
                    return symbols.div(&dividend, pitch);
                }
                let quotient = symbols.div(&start, pitch);
                let remainder = within - &quotient * pitch;
                conditions.extend([pitch - &remainder - 1, remainder]);
                self.pitches.push((id, pitch.clone()));
                rows + quotient
            }
            Symbol::Min(a, b) | Symbol::Max(a, b) => {
                let greater = matches!(*symbol, Symbol::Max(..));
                let [a, b] = [a, b].map(|side| self.evened(side, id, is_dividend, conditions));
                let symbols = &self.nest.symbols;
                let (limit, moving) = if symbols.loops(&a).is_empty() { (a, b) } else { (b, a) };
                let is_clamp = symbols.loops(&limit).is_empty() && !symbols.loops(&moving).is_empty();
                // What is left of a slice is not negative, and not less than a row.
                if is_clamp && (if greater { is_dividend } else { !symbols.is_affine(&moving) }) {
                    conditions.push(&moving - &limit);
                    if !greater {
                        self.chunks.push((moving.clone(), limit.clone()));
                    }
                    if greater { moving } else { limit }
                } else {
                    symbols.pick(limit, moving, greater)
                }
            }
            _ => var.into(),
        }
    }

    /// Whether the guard stands a chance. If not, the obstacle that the guesses were to avoid is the better remark.
    pub(super) fn is_plausible(&self) -> bool {
        let (symbols, budget) = (&self.nest.symbols, Budget::default());
        let mut prover = Prover::new(symbols, &budget, &self.nest.facts);
        for load in self.nest.invariant_loads.iter().filter(|load| self.zeroed.contains(&load.access.address)) {
            prover.assume(&load.var.into());
            prover.assume(&-Poly::from(load.var));
        }
        let may_hold = self.nest.assumptions.iter().filter(|assumption| assumption.steers).all(|assumption| {
            let condition = &assumption.condition;
            self.guesses.no_data_exits && symbols.has_data(condition)
                || symbols.loads(condition).iter().any(|&load| symbols.varies(load))
                || assumption.predicate.tests.iter().any(|test| symbols.has_entries(test))
                || prover.lowest(condition, &assumption.predicate.tests, LoopSet::NONE).is_some_and(|lowest| {
                    let may_hold = !prover.refutes(&lowest);
                    prover.assume(&lowest);
                    may_hold
                })
        });
        // A path that only a filter of one tap avoids is not cold.
        let repeats = self.nest.loops.iter().map(|own| &own.last - &own.first - 1);
        let repeats = repeats.filter(|it| it.as_constant().is_none() && symbols.loops(it).is_empty());
        let facts = prover.facts().iter().cloned().chain(repeats).collect::<Vec<_>>();
        may_hold
            && !(self.guesses.no_cold_paths && Constraints::of(symbols, &facts).prove_empty(&budget))
            && unique(&self.pitches).into_iter().all(|(id, pitch)| self.steps_by(*id, pitch))
            && unique(&self.chunks).into_iter().all(|(left, length)| self.is_row(left, length))
    }

    /// Whether `min(left, length)` is a row of a slice rather than a tile of one dimension, whose last tile is short.
    fn is_row(&self, left: &Poly, length: &Poly) -> bool {
        let symbols = &self.nest.symbols;
        let whole = symbols.split_varying(left).1;
        let is_dimension = |var: Var| {
            symbols.var_range(var).within(Interval::signed(33)) && self.nest.pointer_bits > 32
                || self.accesses().any(|access| symbols.split_varying(&access.address.offset).0.mentions(var))
        };
        // Rows that are zipped with something else are as long as the shorter of the two.
        let sides = symbols.parts(length).into_iter().flat_map(|var| match &*symbols.get(var) {
            Symbol::Min(a, b) => vec![a - a.constant_term(), b - b.constant_term()],
            _ => Vec::new(),
        });
        let lengths: Vec<_> = sides.filter(|side| !side.is_zero()).chain([length.clone()]).collect();
        symbols.loops(left).iter().all(|id| lengths.iter().any(|length| self.steps_by(id, length)))
            && !whole.vars().filter(|&var| !length.mentions(var)).any(is_dimension)
    }

    /// Whether a loop moves some access by this many elements. If not, the divisor is a step and no pitch.
    fn steps_by(&self, id: LoopId, pitch: &Poly) -> bool {
        let counter = self.nest.symbols.counter(id);
        self.accesses().filter_map(|access| access.address.offset.linear_in(counter)).any(|(stride, _)| {
            let (scale, rest) = stride.divide(pitch);
            rest.is_zero() && scale.as_constant().is_some_and(|scale| scale != 0)
        })
    }
}
