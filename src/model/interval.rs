//! Ranges of integers.

use super::{Poly, Var};

/// No program adds a constant this large to a size or an index. One in a polynomial comes from the end of a type.
pub const FAR: i128 = 1 << 30;

/// Ends at or beyond this stand for no end at all.
const ENDLESS: i128 = 1 << 110;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const ALL: Self = Self { low: -ENDLESS, high: ENDLESS };

    pub fn new(low: i128, high: i128) -> Self {
        Self { low: low.clamp(-ENDLESS, ENDLESS - 1), high: high.clamp(1 - ENDLESS, ENDLESS) }
    }

    pub fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    pub fn signed(bits: u32) -> Self {
        Self::new(-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
    }

    /// The unsigned values of a width that also fit an `i64`, in which guards and indices are computed.
    pub fn unsigned(bits: u32) -> Self {
        Self::new(0, (1 << bits.min(63)) - 1)
    }

    pub fn within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn meet(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    pub fn plus(self, other: Self) -> Self {
        let low = if self.low.min(other.low) <= -ENDLESS { -ENDLESS } else { self.low + other.low };
        let high = if self.high.max(other.high) >= ENDLESS { ENDLESS } else { self.high + other.high };
        Self::new(low, high)
    }

    pub fn times(self, other: Self) -> Self {
        let product = |a: i128, b: i128| match (i64::try_from(a), i64::try_from(b)) {
            (Ok(a), Ok(b)) => i128::from(a) * i128::from(b),
            _ => a.saturating_mul(b),
        };
        let [a, b, c, d] = [
            product(self.low, other.low),
            product(self.low, other.high),
            product(self.high, other.low),
            product(self.high, other.high),
        ];
        Self::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    /// A range that holds the polynomial wherever each variable is in its own.
    pub fn of(poly: &Poly, range: impl Fn(Var) -> Self) -> Self {
        let start = if poly.is_lost() { Self::ALL } else { Self::point(0) };
        poly.terms().iter().fold(start, |sum, (monomial, factor)| {
            sum.plus(monomial.vars().iter().fold(Self::point(*factor), |product, &var| product.times(range(var))))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_side_stays_endless() {
        let sum = Interval::ALL.plus(Interval::point(1 << 109)).plus(Interval::point(1 << 109));
        assert_eq!(sum.low, Interval::ALL.low);
    }

    #[test]
    fn products_take_the_extreme_corners() {
        assert_eq!(Interval::new(-2, 3).times(Interval::new(-5, 4)), Interval::new(-15, 12));
    }
}
