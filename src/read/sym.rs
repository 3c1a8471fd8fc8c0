//! An integer or a pointer as a polynomial, together with the assumptions under which the two are equal.

use crate::model::{Address, LoopId, Poly, Symbol, Symbols, Var, extend_unique};

/// A value this narrow may well be meant to wrap.
pub const NARROW_BITS: u32 = 31;

#[derive(Clone, Debug, PartialEq)]
pub struct Assumed {
    /// Must not be negative.
    pub condition: Poly,
    /// In every iteration of this loop, rather than only where the value is used.
    pub throughout: Option<LoopId>,
}

impl Assumed {
    /// Such an assumption stays even if it is sure to hold, since it also says that the nest must not change that memory.
    pub fn is_about_memory(&self, symbols: &Symbols) -> bool {
        !symbols.loads(&self.condition).is_empty()
    }

    /// Of data, the guard knows only bounds. Those that come from its type alone settle nothing at run time.
    pub fn is_checkable(&self, symbols: &Symbols) -> bool {
        let is_wild = |symbol: &Symbol| matches!(symbol, Symbol::Data { low, high, .. } if (high - low).as_constant().is_some() || symbols.has_data(&(high - low)));
        !(self.condition.is_lost() || symbols.has_data(&self.condition) && symbols.has(&self.condition, is_wild))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sym {
    /// For a pointer, the offset from `base`.
    pub poly: Poly,
    pub base: Option<Var>,
    pub assumed: Vec<Assumed>,
}

impl Sym {
    pub fn of(poly: impl Into<Poly>) -> Self {
        Self { poly: poly.into(), ..Self::default() }
    }

    pub fn number(&self) -> Poly {
        self.base.map_or_else(|| self.poly.clone(), |base| &self.poly + base)
    }

    pub fn address(&self) -> Option<Address> {
        self.base.map(|base| Address { base, offset: self.poly.clone() })
    }

    /// An integer that is made from others, and so has their assumptions.
    pub fn from_parts(poly: Poly, parts: &[&Sym]) -> Self {
        Self {
            poly,
            base: None,
            assumed: crate::model::unique(parts.iter().flat_map(|part| part.assumed.iter().cloned())),
        }
    }

    pub fn assuming(mut self, condition: Poly) -> Self {
        let trivial = condition.as_constant().is_some_and(|constant| constant >= 0);
        extend_unique(&mut self.assumed, (!trivial).then_some(Assumed { condition, throughout: None }));
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{LoopSet, ValueId};

    #[test]
    fn a_result_has_each_assumption_of_its_parts_once() {
        let (x, y) = (Poly::from(Var(0)), Poly::from(Var(1)));
        let (a, b) = (Sym::of(0).assuming(x.clone()), Sym::of(0).assuming(y.clone()).assuming(x.clone()));
        let both = Sym::from_parts(Poly::ZERO, &[&a, &b]).assuming(Poly::from(3));
        assert_eq!(both.assumed.into_iter().map(|assumed| assumed.condition).collect::<Vec<_>>(), [x, y]);
    }

    #[test]
    fn data_that_only_its_type_bounds_cannot_be_checked() {
        let symbols = Symbols::default();
        let size = symbols.var(Symbol::Parameter { value: ValueId(0), range: crate::model::Interval::signed(64) });
        let below = |high: Poly| {
            let data = Symbol::Data { value: ValueId(1), loops: LoopSet::NONE, low: Poly::ZERO, high, trend: None };
            Assumed { condition: -Poly::from(symbols.var(data)) + 9, throughout: None }.is_checkable(&symbols)
        };
        assert!(below(size.into()) && !below(255.into()));
    }
}
