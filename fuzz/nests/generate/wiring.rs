//! Odd edges into loops, loops without an exit, and pragmas.

use super::Builder;
use crate::nests::model::{Cmp, Expr, Language, Loop, Pragma, Role, Spelling, Stmt, Wiring};

impl Builder {
    pub(super) fn wiring(&mut self) -> Wiring {
        if self.nest.language == Language::Ir && self.dice.percent(1) {
            return Wiring::Jump;
        }
        if self.nest.language.has_ranges() || !self.hazard(4) {
            return Wiring::Plain;
        }
        match self.dice.below(if self.nest.language == Language::Ir { 7 } else { 3 }) {
            0 | 1 => Wiring::SideEntry(self.affine_condition()),
            2 => Wiring::AsmGoto,
            3 | 4 => Wiring::ComputedGoto,
            5 => Wiring::TwoEntries,
            _ => Wiring::TwoBackEdges,
        }
    }

    pub(super) fn pragma(&mut self) -> Option<Pragma> {
        if !self.habits.pragmas || self.dice.percent(40) {
            return None;
        }
        let count = self.dice.pick(&[2, 2, 4]);
        Some(self.dice.weighted(&[
            (3, Pragma::Unroll(count)),
            (2, Pragma::NoUnroll),
            (4, Pragma::Vectorize(count)),
            (2, Pragma::NoVectors),
            (2, Pragma::Interleave(count)),
            (3, Pragma::MustProgress),
            (1, Pragma::OnlyForced),
        ]))
    }

    /// Repeats `body` for ever, but only if a parameter that is as a rule zero is not.
    pub(super) fn endless(&mut self, body: Vec<Stmt>) -> Stmt {
        let ty = self.habits.counter;
        let counted = Loop::counted(self.var(ty, Role::Index), Expr::Const(ty, 0), Expr::Const(ty, 0), body);
        let endless = Loop { wraps: true, spelling: Spelling::While, wiring: Wiring::Endless, ..counted };
        Stmt::when(self.knob(0).compare_const(Cmp::Ne, 0), vec![endless.into()])
    }
}
