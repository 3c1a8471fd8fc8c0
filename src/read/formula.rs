//! Branch conditions as formulas over polynomials. A formula is exact wherever the assumptions of its parts hold.

use super::sym::Sym;
use crate::model::{Poly, Symbol, Symbols};

#[derive(Clone, Debug)]
pub enum Formula {
    NotNegative(Sym),
    Zero(Sym),
    NotZero(Sym),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

impl Formula {
    pub fn constant(value: bool) -> Self {
        if value { Self::All(Vec::new()) } else { Self::Any(Vec::new()) }
    }

    /// That a value is zero. `a - min(a, b)` is where `a <= b`.
    pub fn zero(value: Sym, symbols: &Symbols) -> Self {
        let slack = value.poly.vars().find_map(|var| {
            let Symbol::Min(a, b) = &*symbols.get(var) else { return None };
            let is_rest = |side: &Poly| [side - var, -side + var].contains(&value.poly);
            [(a, b), (b, a)].into_iter().find(|(side, _)| is_rest(side)).map(|(side, other)| other - side)
        });
        match slack {
            Some(poly) => Self::NotNegative(Sym { poly, ..value }),
            None => Self::Zero(value),
        }
    }

    pub fn as_constant(&self) -> Option<bool> {
        match self {
            Self::All(parts) if parts.is_empty() => Some(true),
            Self::Any(parts) if parts.is_empty() => Some(false),
            _ => None,
        }
    }

    /// All of the parts if `all`, else any.
    pub fn join(parts: impl IntoIterator<Item = Self>, all: bool) -> Self {
        let mut parts: Vec<_> = parts.into_iter().filter(|part| part.as_constant() != Some(all)).collect();
        if parts.iter().any(|part| part.as_constant().is_some()) {
            Self::constant(!all)
        } else if parts.len() == 1 {
            parts.remove(0)
        } else if all {
            Self::All(parts)
        } else {
            Self::Any(parts)
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::NotNegative(sym) => Self::NotNegative(Sym { poly: -&sym.poly - 1, ..sym }),
            Self::Zero(sym) => Self::NotZero(sym),
            Self::NotZero(sym) => Self::Zero(sym),
            Self::All(parts) => Self::Any(parts.into_iter().map(Self::negated).collect()),
            Self::Any(parts) => Self::All(parts.into_iter().map(Self::negated).collect()),
        }
    }

    pub fn holds_if(self, wanted: bool) -> Self {
        if wanted { self } else { self.negated() }
    }

    /// The formulas that must all hold.
    pub fn conjuncts(self) -> Vec<Self> {
        match self {
            Self::All(parts) => parts.into_iter().flat_map(Self::conjuncts).collect(),
            other => vec![other],
        }
    }

    /// A number that is not negative exactly where the formula holds.
    pub fn as_sym(&self, symbols: &Symbols) -> Sym {
        match self {
            Self::NotNegative(sym) => sym.clone(),
            Self::Zero(sym) => Sym { poly: symbols.min(sym.poly.clone(), -&sym.poly), ..sym.clone() },
            Self::NotZero(sym) => Sym { poly: symbols.max(sym.poly.clone(), -&sym.poly) - 1, ..sym.clone() },
            Self::All(parts) | Self::Any(parts) => {
                let any = matches!(self, Self::Any(_));
                let both =
                    |a: Sym, b: Sym| Sym::from_parts(symbols.pick(a.poly.clone(), b.poly.clone(), any), &[&a, &b]);
                parts.iter().map(|part| part.as_sym(symbols)).reduce(both).unwrap_or(Sym::of(-i128::from(any)))
            }
        }
    }

    /// `general`, if `special` is what it comes to wherever this holds, as `skip(0)` is for `skip(j)`.
    pub fn special_case(self, special: &Sym, general: &Sym, symbols: &Symbols) -> Option<Sym> {
        let gap = (special.base == general.base).then(|| &special.poly - &general.poly)?;
        // What only the general way computes or loads has no value on the other.
        (!symbols.has_data(&gap) && symbols.loads(&gap).is_empty()).then_some(())?;
        self.conjuncts().into_iter().find_map(|part| match part {
            Self::Zero(test) if !test.poly.is_lost() && gap.divide(&test.poly).1.is_zero() => {
                Some(Sym { base: general.base, ..Sym::from_parts(general.poly.clone(), &[special, general, &test]) })
            }
            _ => None,
        })
    }

    pub fn is_invariant(&self, symbols: &Symbols) -> bool {
        let sym = self.as_sym(symbols);
        !sym.poly.is_lost() && symbols.loops(&sym.poly).is_empty()
    }

    pub fn is_about_counters(&self, symbols: &Symbols) -> bool {
        let poly = self.as_sym(symbols).poly;
        !poly.is_lost() && !symbols.has_data(&poly) && symbols.loads(&poly).iter().all(|&load| !symbols.varies(load))
    }

    /// Whether knowing this settles the other, which must then be exact wherever this is.
    pub fn is_same_test(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::NotNegative(a), Self::NotNegative(b))
            | (Self::Zero(a), Self::Zero(b))
            | (Self::NotZero(a), Self::NotZero(b)) => {
                a.poly == b.poly
                    && !a.poly.is_lost()
                    && b.assumed.iter().all(|assumption| a.assumed.contains(assumption))
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Interval, ValueId};

    /// Whether a formula about `x` holds at each of -2 to 2.
    fn truth(formula: impl Fn(Poly) -> Formula) -> [bool; 5] {
        let symbols = Symbols::default();
        let x = symbols.var(Symbol::Parameter { value: ValueId(0), range: Interval::signed(64) });
        let poly = formula(x.into()).as_sym(&symbols).poly;
        [-2, -1, 0, 1, 2].map(|value| symbols.substitute(&poly, x, &value.into()).as_constant().unwrap() >= 0)
    }

    #[test]
    fn negation_flips_every_value() {
        let either = |x: Poly| Formula::Any(vec![Formula::Zero(Sym::of(&x + 1)), Formula::NotNegative(Sym::of(x - 1))]);
        assert_eq!(truth(either), [false, true, false, true, true]);
        assert_eq!(truth(|x| either(x).negated()), [true, false, true, false, false]);
    }

    #[test]
    fn a_false_part_decides_a_conjunction() {
        let parts = || [Formula::Zero(Sym::of(1)), Formula::constant(false)];
        assert_eq!(Formula::join(parts(), true).as_constant(), Some(false));
        assert!(matches!(Formula::join(parts(), false), Formula::Zero(_)));
    }

    #[test]
    fn a_test_does_not_settle_one_that_assumes_more() {
        let (plain, guarded) = (Formula::Zero(Sym::of(1)), Formula::Zero(Sym::of(1).assuming(Poly::from(-1))));
        assert!(guarded.is_same_test(&plain) && !plain.is_same_test(&guarded));
    }
}
