//! Instructions that must keep their order, and early exits.

use super::{Builder, values::convert};
use crate::nests::model::{Access, Cmp, Expr, Language, Manner, Op, Stmt, Ty, Unary};

impl Builder {
    /// Something that pins the order of the loops around it, or ends them early.
    pub(super) fn obstacle(&mut self) -> Option<Stmt> {
        // An outermost loop that makes calls still leaves the loops inside it free.
        let time_loop = self.scope.coordinates.len() == 1
            && self.scope.depth > 2
            && self.dice.percent(if self.habits.reloads { 25 } else { 8 });
        if self.habits.reloads && (time_loop || self.hazard(4)) {
            self.resize()
        } else if time_loop || self.hazard(1) {
            Some(Stmt::Observe(self.value(Ty::Unsigned(64))))
        } else if self.hazard(4) {
            Some(self.odd_instruction())
        } else if self.hazard(1) {
            let body = if self.dice.percent(70) { self.effect() } else { Vec::new() };
            Some(self.endless(body))
        } else if self.hazard(4) {
            Some(Stmt::when(self.condition(), vec![self.dice.pick(&[Stmt::Break, Stmt::Break, Stmt::Return])]))
        } else if self.dice.percent(2) {
            let limit = self.knob(100);
            Some(Stmt::when(
                self.coordinate().compare(Cmp::Ge, limit),
                vec![self.dice.pick(&[Stmt::Break, Stmt::Return])],
            ))
        } else if !self.habits.reloads && self.dice.percent(2) {
            Some(self.promise())
        } else {
            None
        }
    }

    /// A fact that as a rule holds everywhere, or one that holds only under its condition and so must not move.
    fn promise(&mut self) -> Stmt {
        if self.dice.percent(50) {
            let limit = self.knob(120);
            return Stmt::Assume(self.coordinate().compare(Cmp::Lt, limit));
        }
        let (coordinate, bound) = (self.coordinate(), self.dice.range(1..=3));
        let fact = Stmt::Assume(coordinate.clone().compare_const(Cmp::Ne, 0));
        let body = [fact].into_iter().chain(self.effect()).collect();
        Stmt::when(coordinate.compare_const(Cmp::Ge, bound), body)
    }

    fn odd_instruction(&mut self) -> Stmt {
        let to = self.destination();
        let value = self.value(to.ty);
        // Fortran has none of these but the last.
        match if self.nest.language == Language::Fortran { 12 } else { self.dice.below(13) } {
            0..4 if !self.nest.style.stores_are_small => {
                let to = self.whole_element(to);
                Stmt::OddStore(self.manner(to.ty), to.clone(), convert(value, to.ty))
            }
            4..7 => {
                // An atomic update needs an array that may be written.
                let from = self.destination();
                let from = self.whole_element(from);
                let loaded = Expr::OddLoad(self.manner(from.ty), Box::new(from));
                let value = self.mix(convert(loaded, to.ty), value);
                self.store(to, value)
            }
            7 => Stmt::Fence,
            10 if self.nest.language == Language::Ir => {
                let spilled = convert(value, Ty::Unsigned(32)).through(Unary::Spill).cast(to.ty);
                self.store(to, spilled)
            }
            8 | 9 if self.nest.language != Language::Rust => {
                let shared = convert(value, Ty::Unsigned(32)).through(Unary::Convergent).cast(to.ty);
                self.store(to, shared)
            }
            _ => Stmt::StopIf(self.condition().op(Op::And, self.coordinate().compare_const(Cmp::Gt, 1))),
        }
    }

    /// An access of another type may be misaligned, and so could not be atomic.
    fn whole_element(&self, access: Access) -> Access {
        Access { ty: self.nest.arrays[access.array].ty, ..access }
    }

    fn manner(&mut self, ty: Ty) -> Manner {
        let integer = u32::from(!ty.is_float());
        // Wider ones need more alignment than C gives them, or a library.
        let atomic = integer * u32::from(ty.bits() <= self.nest.target.pointer_bits());
        self.dice.weighted(&[
            (1, Manner::Volatile),
            (2 * atomic, Manner::Atomic),
            (2 * atomic, Manner::AtomicUpdate),
            (3 * integer, Manner::Call),
        ])
    }
}
