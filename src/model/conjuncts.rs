//! Splits an inequality with minima, maxima or divisions into plainer ones.

use super::{LoopId, Poly, Symbol, Symbols};

/// Each split may double the inequalities.
const MOST_SPLITS: usize = 6;

impl Symbols {
    /// Inequalities that together say `poly >= 0`, with as few minima, maxima and divisions as can be.
    pub fn conjuncts(&self, poly: &Poly) -> Vec<Poly> {
        self.split(poly, MOST_SPLITS)
    }

    /// Inequalities that keep a loop's counter between two values.
    pub fn between(&self, id: LoopId, first: &Poly, last: &Poly) -> Vec<Poly> {
        let counter = self.counter(id);
        [-first + counter, last - counter].iter().flat_map(|bound| self.conjuncts(bound)).collect()
    }

    fn split(&self, poly: &Poly, splits: usize) -> Vec<Poly> {
        for &(monomial, factor) in poly.terms().iter().filter(|_| splits > 0) {
            let &[var] = monomial.vars() else { continue };
            if !matches!(*self.get(var), Symbol::Min(..) | Symbol::Max(..) | Symbol::Div(..)) {
                continue;
            }
            let rest = poly - Poly::from(var) * factor;
            let pieces = match &*self.get(var) {
                _ if rest.mentions(var) => continue,
                Symbol::Min(a, b) if factor > 0 => vec![&rest + a * factor, rest + b * factor],
                Symbol::Max(a, b) if factor < 0 => vec![&rest + a * factor, rest + b * factor],
                Symbol::Min(a, b) | Symbol::Max(a, b) => {
                    let (mut either, possible) =
                        (vec![&rest + a * factor, rest + b * factor], |one: &Poly| self.range(one).high >= 0);
                    either.retain(possible);
                    if either.len() == 1 { either } else { continue }
                }
                Symbol::Div(a, b) if self.varies(var) && b.as_constant().is_some() && factor == 1 => vec![rest * b + a],
                Symbol::Div(a, b) if self.varies(var) && b.as_constant().is_some() && factor == -1 => {
                    vec![(rest + 1) * b - 1 - a]
                }
                _ => continue,
            };
            return pieces.iter().flat_map(|piece| self.split(piece, splits - 1)).collect();
        }
        vec![poly.tightened()]
    }
}
