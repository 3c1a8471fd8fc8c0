//! Polynomials with integer coefficients, such as `8*i*cols + 8*j`.
//!
//! Arithmetic is exact. A result that is too large to hold becomes *lost*, like a NaN: it spreads to
//! every result made from it, and nothing can be proved of it.

use num_integer::Integer;
use smallvec::SmallVec;
use std::ops::{Add, Mul, Neg, Sub};

const MAX_DEGREE: usize = 6;
const MAX_TERMS: usize = 64;
const MAX_COEFFICIENT: i128 = 1 << 100;

/// With more terms in place, moving a polynomial takes a call of `memcpy`.
type Terms = SmallVec<[(Monomial, i128); 2]>;

/// An index into [`super::Symbols`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u16);

/// A product of variables. Monomials sort by degree first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Monomial {
    degree: u16,
    factors: [Var; MAX_DEGREE],
}

impl Monomial {
    fn of(vars: impl IntoIterator<Item = Var>) -> Option<Self> {
        let mut product = Self::default();
        for var in vars {
            *product.factors.get_mut(usize::from(product.degree))? = var;
            product.degree += 1;
        }
        product.factors[..usize::from(product.degree)].sort_unstable();
        Some(product)
    }

    pub fn vars(&self) -> &[Var] {
        &self.factors[..usize::from(self.degree)]
    }

    /// The quotient, if `divisor` divides this monomial.
    pub fn over(&self, divisor: &[Var]) -> Option<Self> {
        let mut rest = *self;
        for var in divisor {
            let at = rest.vars().iter().position(|other| other == var)?;
            let moved = |to: usize| rest.factors.get(to + usize::from(to >= at)).copied().unwrap_or_default();
            rest = Self { degree: rest.degree - 1, factors: std::array::from_fn(moved) };
        }
        Some(rest)
    }
}

#[derive(Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Poly {
    /// Sorted, with no zero coefficient.
    terms: Terms,
    lost: bool,
}

impl Clone for Poly {
    fn clone(&self) -> Self {
        Self { terms: Terms::from_slice(&self.terms), lost: self.lost }
    }
}

impl Poly {
    pub const ZERO: Self = Self { terms: Terms::new_const(), lost: false };
    pub const LOST: Self = Self { terms: Terms::new_const(), lost: true };

    pub fn from_terms(terms: impl IntoIterator<Item = (Monomial, i128)>) -> Self {
        let mut terms: Terms = terms.into_iter().collect();
        if terms.iter().any(is_too_large) {
            return Self::LOST;
        }
        terms.sort_unstable_by_key(|term| term.0);
        terms.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            kept.1 += if same { next.1 } else { 0 };
            same
        });
        Self { terms, lost: false }.normalised()
    }

    /// Expects sorted terms.
    #[inline]
    fn normalised(mut self) -> Self {
        if self.terms.iter().any(|term| term.1 == 0) {
            self.terms.retain(|term| term.1 != 0);
        }
        if self.lost || self.terms.len() > MAX_TERMS || self.terms.iter().any(is_too_large) { Self::LOST } else { self }
    }

    pub fn is_lost(&self) -> bool {
        self.lost
    }

    pub fn is_zero(&self) -> bool {
        !self.lost && self.terms.is_empty()
    }

    /// The terms, lowest degree first.
    pub fn terms(&self) -> &[(Monomial, i128)] {
        &self.terms
    }

    /// The term of the highest degree.
    pub fn leading(&self) -> (Monomial, i128) {
        self.terms.last().copied().unwrap_or_default()
    }

    pub fn constant_term(&self) -> i128 {
        self.terms.first().filter(|term| term.0.degree == 0).map_or(0, |term| term.1)
    }

    /// This one less the other, if that is constant.
    pub fn excess(&self, other: &Self) -> Option<i128> {
        (!self.lost && !other.lost && self.rest() == other.rest()).then(|| self.constant_term() - other.constant_term())
    }

    /// The sum of the two, if that is constant.
    pub fn constant_sum(&self, other: &Self) -> Option<i128> {
        let (own, others) = (self.rest(), other.rest());
        let cancels = own.len() == others.len() && own.iter().zip(others).all(|(a, b)| a.1 == -b.1 && a.0 == b.0);
        (!self.lost && !other.lost && cancels).then(|| self.constant_term() + other.constant_term())
    }

    /// The terms but for the constant one.
    fn rest(&self) -> &[(Monomial, i128)] {
        match &self.terms[..] {
            [(Monomial { degree: 0, .. }, _), rest @ ..] | rest => rest,
        }
    }

    /// Whether the other is this one plus a constant that is not negative.
    pub fn is_at_most(&self, other: &Self) -> bool {
        self.excess(other).is_some_and(|excess| excess <= 0)
    }

    pub fn as_constant(&self) -> Option<i128> {
        (!self.lost && self.leading().0.degree == 0).then(|| self.constant_term())
    }

    pub fn as_var(&self) -> Option<Var> {
        match self.terms[..] {
            [(monomial, 1)] if monomial.degree == 1 => Some(monomial.factors[0]),
            _ => None,
        }
    }

    /// The variables, with repeats.
    pub fn vars(&self) -> impl Iterator<Item = Var> + '_ {
        self.terms.iter().flat_map(|term| term.0.vars().iter().copied())
    }

    pub fn mentions(&self, var: Var) -> bool {
        self.vars().any(|other| other == var)
    }

    /// Changes each coefficient.
    pub fn map(&self, change: impl Fn(&Monomial, i128) -> i128) -> Self {
        let mut changed = Self { terms: Terms::new(), lost: self.lost };
        for (monomial, factor) in &self.terms {
            match change(monomial, *factor) {
                0 => {}
                factor => changed.terms.push((*monomial, factor)),
            }
        }
        changed.normalised()
    }

    /// The terms that pass the test, and the others.
    pub fn partition(&self, test: impl Fn(&Monomial, i128) -> bool) -> (Self, Self) {
        let passed = self.map(|monomial, factor| if test(monomial, factor) { factor } else { 0 });
        let others = self.map(|monomial, factor| if test(monomial, factor) { 0 } else { factor });
        (passed, others)
    }

    /// The `a` and `b` of `a*var + b`, unless `var` appears squared.
    pub fn linear_in(&self, var: Var) -> Option<(Self, Self)> {
        let slope = Self::from_terms(self.terms.iter().filter_map(|term| Some((term.0.over(&[var])?, term.1))));
        let rest = self.map(|monomial, factor| if monomial.vars().contains(&var) { 0 } else { factor });
        (!self.lost && !slope.mentions(var)).then_some((slope, rest))
    }

    /// Replaces each variable for which `value` has one.
    pub fn replace(&self, mut value: impl FnMut(Var) -> Option<Self>) -> Self {
        let (mut sum, mut kept) = (if self.lost { Self::LOST } else { Self::ZERO }, Self::ZERO);
        for &(monomial, factor) in &self.terms {
            let mut product = None;
            for (at, &var) in monomial.vars().iter().enumerate() {
                match (value(var), &product) {
                    (None, None) => {}
                    (Some(value), None) => {
                        let ahead = Monomial::of(monomial.vars()[..at].iter().copied()).expect("fewer factors");
                        product = Some(value.times(&Self::term(ahead, factor)));
                    }
                    (value, Some(ahead)) => product = Some(ahead * value.unwrap_or_else(|| var.into())),
                }
            }
            match product {
                Some(product) => sum = sum.add_times(&product, 1),
                None => kept.terms.push((monomial, factor)),
            }
        }
        if sum.is_zero() { kept } else { kept.add_times(&sum, 1) }
    }

    /// The greatest common divisor of the coefficients.
    pub fn content(&self) -> i128 {
        common_divisor(self.terms.iter())
    }

    /// The quotient, if `divisor` divides every coefficient.
    pub fn exact_div(&self, divisor: i128) -> Option<Self> {
        (divisor != 0 && self.content() % divisor == 0).then(|| self.map(|_, factor| factor / divisor))
    }

    /// A quotient and a remainder whose terms the divisor's leading term does not divide.
    pub fn divide(&self, divisor: &Self) -> (Self, Self) {
        let (lead, scale) = divisor.leading();
        let (mut quotient, mut rest) = (Self::ZERO, self.clone());
        let part = |term: &(Monomial, i128)| {
            Some((term.0.over(lead.vars())?, term.1.checked_div(scale).filter(|_| term.1 % scale == 0)?))
        };
        while let Some(term) = rest.terms.iter().rev().find_map(part) {
            let term = Self::from_terms([term]);
            rest = rest - &term * divisor;
            quotient = quotient + term;
        }
        (quotient, rest)
    }

    /// The same value modulo `2^bits`, with coefficients near zero.
    pub fn wrapped(&self, bits: u32) -> Self {
        self.map(|_, factor| factor << (128 - bits) >> (128 - bits))
    }

    /// The `p` with the smallest coefficients for which `p >= 0` says the same of integers as `self >= 0`.
    pub fn tightened(&self) -> Self {
        let divisor = common_divisor(self.terms.iter().filter(|term| term.0.degree > 0));
        if divisor > 1 { self.map(|_, factor| factor.div_euclid(divisor)) } else { self.clone() }
    }

    fn term(monomial: Monomial, factor: i128) -> Self {
        Self { terms: Terms::from_slice(&[(monomial, factor)]), lost: false }.normalised()
    }

    fn add_times(self, other: &Self, sign: i128) -> Self {
        let mut sum = Self { lost: self.lost || other.lost, ..self };
        for &(monomial, factor) in &other.terms {
            match sum.terms.binary_search_by_key(&monomial, |term| term.0) {
                Ok(at) => sum.terms[at].1 += sign * factor,
                Err(at) => sum.terms.insert(at, (monomial, sign * factor)),
            }
        }
        sum.normalised()
    }

    fn times(&self, other: &Self) -> Self {
        if let Some(scale) = other.as_constant().filter(|scale| scale.unsigned_abs() < 1 << 20) {
            return self.map(|_, factor| factor * scale);
        }
        let product = |a: &(Monomial, i128), b: &(Monomial, i128)| {
            Some((Monomial::of(a.0.vars().iter().chain(b.0.vars()).copied())?, a.1.checked_mul(b.1)?))
        };
        let terms: Option<Terms> =
            self.terms.iter().flat_map(|a| other.terms.iter().map(move |b| product(a, b))).collect();
        terms.filter(|_| !self.lost && !other.lost).map_or(Self::LOST, Self::from_terms)
    }
}

fn is_too_large(term: &(Monomial, i128)) -> bool {
    term.1.unsigned_abs() > MAX_COEFFICIENT as u128
}

fn common_divisor<'a>(terms: impl Iterator<Item = &'a (Monomial, i128)>) -> i128 {
    terms.fold(0, |divisor, term| if divisor == 1 || term.1.abs() == 1 { 1 } else { divisor.gcd(&term.1) })
}

impl From<i128> for Poly {
    fn from(constant: i128) -> Self {
        Self::term(Monomial::default(), constant)
    }
}

impl From<Monomial> for Poly {
    fn from(monomial: Monomial) -> Self {
        Self::term(monomial, 1)
    }
}

impl From<Var> for Poly {
    fn from(var: Var) -> Self {
        let mut monomial = Monomial { degree: 1, ..Monomial::default() };
        monomial.factors[0] = var;
        Self::term(monomial, 1)
    }
}

impl From<&Poly> for Poly {
    fn from(poly: &Poly) -> Self {
        poly.clone()
    }
}

macro_rules! operators {
    ($($left:ty),*) => {$(
        impl<T: Into<Poly>> Add<T> for $left {
            type Output = Poly;
            fn add(self, other: T) -> Poly {
                Poly::from(self).add_times(&other.into(), 1)
            }
        }

        impl<T: Into<Poly>> Sub<T> for $left {
            type Output = Poly;
            fn sub(self, other: T) -> Poly {
                Poly::from(self).add_times(&other.into(), -1)
            }
        }

        impl<T: Into<Poly>> Mul<T> for $left {
            type Output = Poly;
            fn mul(self, other: T) -> Poly {
                self.times(&other.into())
            }
        }

        impl Neg for $left {
            type Output = Poly;
            fn neg(self) -> Poly {
                self.map(|_, factor| -factor)
            }
        }
    )*};
}

operators!(Poly, &Poly);

#[cfg(test)]
mod tests {
    use super::*;

    const I: Var = Var(0);
    const N: Var = Var(1);

    #[test]
    fn division_recovers_row_and_column() {
        let pitch = Poly::from(N) + 2;
        let index = (Poly::from(I) - 1) * &pitch + 5;
        assert_eq!(index.divide(&pitch), (Poly::from(I) - 1, Poly::from(5)));
    }

    #[test]
    fn overflow_is_lost_for_good() {
        let huge = Poly::from(1 << 90) * (1 << 90);
        assert!((&huge - &huge).is_lost());
        assert_eq!((huge * Poly::ZERO).as_constant(), None);
    }

    #[test]
    fn tightening_rounds_down() {
        assert_eq!((Poly::from(I) * 4 - 5).tightened(), Poly::from(I) - 2);
    }

    #[test]
    fn a_square_is_not_linear() {
        assert_eq!((Poly::from(I) * I).linear_in(I), None);
    }

    #[test]
    fn wrapping_finds_the_negative_constant() {
        assert_eq!((Poly::from(I) + 0xffff_ffff).wrapped(32), Poly::from(I) - 1);
    }
}
