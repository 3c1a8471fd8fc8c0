//! Recovers rows and columns from flat addresses.
//!
//! Two accesses meet where the difference of their addresses is near zero. If that difference is
//! `pitch*rows + rest` and `rest` never reaches a whole pitch, they meet only where `rows` is zero and
//! `rest` is near zero. That turns one equation with run-time factors into linear ones, plus
//! conditions on the pitch for the guard.

use super::Prover;
use crate::model::{FAR, LoopId, LoopSet, PITCH_BYTES, Poly, Symbols};
use num_integer::Integer;

const MOST_DIMENSIONS: usize = 12;

/// `first` in one iteration, minus `second` in another, plus `rest`, lies in `low..=high`.
#[derive(Clone, Debug)]
pub struct Equation {
    pub first: Poly,
    pub second: Poly,
    /// Invariant.
    pub rest: Poly,
    pub low: i128,
    pub high: i128,
}

impl Equation {
    pub fn new(symbols: &Symbols, first: &Poly, second: &Poly, low: i128, high: i128) -> Self {
        let ((first, plus), (second, minus)) = (symbols.split_varying(first), symbols.split_varying(second));
        Self { first, second, rest: plus - minus, low, high }
    }

    /// The invariant factor of each varying term, with the loops that the term varies with.
    fn strides(&self, symbols: &Symbols) -> Vec<(Poly, LoopSet)> {
        let of = |poly: &Poly| -> Vec<_> {
            let varying = poly.vars().filter(|&var| symbols.varies(var));
            varying
                .filter_map(|var| Some((symbols.split_varying(&poly.linear_in(var)?.0).1, symbols.var_loops(var))))
                .collect()
        };
        [of(&self.first), of(&self.second)].concat().into_iter().filter(|(stride, _)| !stride.is_zero()).collect()
    }
}

pub struct Delineariser<'s, 'a> {
    pub prover: &'s mut Prover<'a>,
    /// Knows in addition that loops are not tiny. What it refutes is not worth checking.
    pub typical: &'s Prover<'a>,
    pub tests: [&'s [Poly]; 2],
    /// Loops in the order of their likely strides, largest first. It breaks ties between run-time strides.
    pub order: &'s [LoopId],
    /// Whether to split at constant pitches too.
    pub constants: bool,
    pub conditions: Vec<Poly>,
}

impl Delineariser<'_, '_> {
    /// Equations that all hold wherever the given one does, provided that the conditions hold.
    pub fn split(&mut self, equation: Equation) -> Vec<Equation> {
        let (mut work, mut done) = (vec![equation], Vec::new());
        while let Some(equation) = work.pop() {
            match (work.len() + done.len() < MOST_DIMENSIONS).then(|| self.peel(&equation)).flatten() {
                Some((rows, columns)) => work.extend([columns, rows]),
                None => done.push(equation),
            }
        }
        done
    }

    /// The least and the greatest value of an equation's left side.
    pub fn reach(&mut self, equation: &Equation) -> Option<(Poly, Poly)> {
        let ([first, second], none) = (self.tests, LoopSet::NONE);
        let low =
            self.prover.lowest(&equation.first, first, none)? - self.prover.highest(&equation.second, second, none)?;
        let high =
            self.prover.highest(&equation.first, first, none)? - self.prover.lowest(&equation.second, second, none)?;
        Some((low + &equation.rest, high + &equation.rest))
    }

    pub fn is_plausible(&self, condition: &Poly) -> bool {
        !condition.is_lost() && condition.constant_term() > -FAR && !self.typical.refutes(condition)
    }

    fn peel(&mut self, equation: &Equation) -> Option<(Equation, Equation)> {
        let unit = self.largest_stride(equation)?;
        // A constant pitch goes into each factor as often as is nearest: on a diagonal, a step is a row and a column.
        let divide = |poly: &Poly| match unit.as_constant() {
            Some(pitch) => {
                let rows = poly.map(|_, factor| (factor + pitch / 2).div_euclid(pitch));
                let columns = poly - &rows * pitch;
                (rows, columns)
            }
            None => poly.divide(&unit),
        };
        let (first, second, rest) = (divide(&equation.first), divide(&equation.second), divide(&equation.rest));
        let scale = first.0.content().gcd(&second.0.content()).gcd(&rest.0.content());
        let pitch = unit * scale;
        let rows = Equation {
            first: first.0.exact_div(scale)?,
            second: second.0.exact_div(scale)?,
            rest: rest.0.exact_div(scale)?,
            low: 0,
            high: 0,
        };
        let columns = Equation { first: first.1, second: second.1, rest: rest.1, ..*equation };
        let symbols = self.prover.symbols;
        let (lost, leaks) = (|poly: &Poly| poly.is_lost(), |poly: &Poly| !symbols.split_varying(poly).1.is_zero());
        let is_idle = rows.first.is_zero() && rows.second.is_zero();
        if is_idle || [&rows, &columns].iter().any(|part| lost(&part.rest) || leaks(&part.first) || leaks(&part.second))
        {
            return None;
        }
        let (low, high) = self.reach(&columns)?;
        // Division cannot tell `n - 1 - j` in this row from `-1 - j` in the next, so try the neighbours too.
        [0, -1, 1].into_iter().find_map(|carry| {
            let shift = &pitch * carry;
            let conditions = [
                pitch.clone(),
                &pitch + &low - &shift - (equation.high + 1),
                &pitch - &high + &shift + (equation.low - 1),
            ];
            conditions.iter().all(|condition| self.is_plausible(condition)).then(|| {
                self.conditions.extend(conditions);
                (
                    Equation { rest: &rows.rest + carry, ..rows.clone() },
                    Equation { rest: &columns.rest - shift, ..columns.clone() },
                )
            })
        })
    }

    /// The pitch to split at, or for a run-time one, that without its constant factor.
    fn largest_stride(&self, equation: &Equation) -> Option<Poly> {
        let strides = equation.strides(self.prover.symbols);
        let depth = |loops: LoopSet| self.order.iter().rposition(|&id| loops.contains(id));
        let rank = |(stride, loops): &&(Poly, LoopSet)| {
            (usize::MAX - stride.leading().0.vars().len(), stride.terms().len(), depth(*loops))
        };
        if let Some((stride, loops)) =
            strides.iter().filter(|(stride, _)| stride.as_constant().is_none()).min_by_key(rank)
        {
            // A constant pitch may have a run-time step inside it.
            let outer = strides
                .iter()
                .filter(|(_, own)| depth(*own) < depth(*loops))
                .filter_map(|(stride, _)| stride.as_constant());
            if let Some(pitch) = outer.map(i128::abs).filter(|&pitch| pitch >= PITCH_BYTES).max() {
                return Some(pitch.into());
            }
            return stride.exact_div(stride.content() * stride.leading().1.signum());
        }
        // Strides that are close belong to one dimension, as in `a[2*i + j]` or on a diagonal.
        let mut sizes: Vec<_> = strides.iter().filter_map(|(stride, _)| Some(stride.as_constant()?.abs())).collect();
        sizes.push(equation.high.max(-equation.low) + 1);
        sizes.sort_unstable();
        let gap = sizes.windows(2).rfind(|pair| pair[1] >= 8 * pair[0]).filter(|_| self.constants)?;
        sizes.iter().filter(|&&size| size >= gap[1]).find(|&&size| size > gap[0]).map(|&pitch| pitch.into())
    }
}
