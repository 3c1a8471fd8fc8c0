//! How far an access moves from one iteration of a loop to the next.

use crate::model::{Access, LoopId, Monomial, Poly, Symbol, Symbols};
use itertools::Itertools;

#[derive(Clone, Debug, PartialEq)]
pub enum Stride {
    /// A number of bytes, without its sign.
    Constant(i128),
    /// A number of bytes that only the running program knows, with its likely sign removed.
    RunTime(Poly),
    /// To another row behind a pointer.
    Row,
    /// It depends on data.
    Unknown,
}

impl Stride {
    pub fn of(symbols: &Symbols, access: &Access, id: LoopId) -> Self {
        if symbols.var_loops(access.address.base).contains(id) {
            return if symbols.has_data(&access.address.base.into()) { Self::Unknown } else { Self::Row };
        }
        if !symbols.loops(&access.address.offset).contains(id) {
            return Self::Constant(0);
        }
        let (offset, counter) = (&access.address.offset, symbols.counter(id));
        // As a rule, only one term moves with the loop, and that is its counter times a constant.
        let moves = |term: &&(Monomial, i128)| term.0.vars().iter().any(|&var| symbols.var_loops(var).contains(id));
        if let Ok((monomial, bytes)) = offset.terms().iter().filter(moves).exactly_one()
            && monomial.vars() == [counter]
        {
            return Self::Constant(bytes.abs());
        }
        let offset = smoothed(symbols, offset);
        match offset.linear_in(counter) {
            Some((slope, others)) if !symbols.loops(&others).contains(id) => match slope.as_constant() {
                Some(bytes) => Self::Constant(bytes.abs()),
                None => Self::RunTime(&slope * slope.leading().1.signum()),
            },
            _ => Self::Unknown,
        }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self, Self::Constant(0))
    }

    /// Like [`Self::rank`], with multiples of one run-time stride in their order.
    pub fn size(&self) -> (usize, i128) {
        if let Self::RunTime(bytes) = self { (self.rank().0, bytes.content()) } else { self.rank() }
    }

    /// Sorts strides by their likely size. Run-time strides of one degree are alike.
    pub fn rank(&self) -> (usize, i128) {
        match self {
            Self::Constant(bytes) => (0, *bytes),
            Self::RunTime(bytes) => (bytes.leading().0.vars().len(), 0),
            Self::Row | Self::Unknown => (usize::MAX, 0),
        }
    }
}

/// The offset without its clamps, roundings and wrap-arounds, which seldom change the stride.
fn smoothed(symbols: &Symbols, offset: &Poly) -> Poly {
    offset.replace(|var| {
        let part = match &*symbols.get(var) {
            _ if !symbols.varies(var) => return None,
            _ if symbols.edge_test(var).is_some() => Poly::ZERO,
            Symbol::Min(a, b) | Symbol::Max(a, b) => if symbols.loops(a).is_empty() { b } else { a }.clone(),
            Symbol::Div(dividend, _) => dividend.clone(),
            Symbol::Data { trend: Some(trend), .. } => trend.clone(),
            // A column index from a table is taken to stay near the last one.
            Symbol::Loaded { address, .. } => address.offset.map(|_, factor| factor.signum()),
            _ => return None,
        };
        Some(smoothed(symbols, &part))
    })
}
