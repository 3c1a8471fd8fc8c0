//! Runs in surroundings that a correct program may have: odd floating-point modes, arrays with unmapped pages, data
//! that skips nearly all the work, and tables with odd entries.

use super::{Mishap, Shape};
use crate::nests::dice::Dice;
use crate::nests::model::{Expr, Family, Language, Nest};

/// A floating-point mode, in the driver's order.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Mode {
    Usual,
    /// Subnormal operands and results count as zeros.
    Flushed,
    TowardsZero,
    Upwards,
    Downwards,
}

/// The further runs of a nest that the plugin has changed.
pub fn runs(nest: &Nest, dice: &mut Dice) -> Vec<(Shape, Mishap)> {
    let large = match nest.family {
        Family::Regions | Family::Positions => Shape::Broad,
        family if family.is_regular() => Shape::Wide,
        _ => Shape::Large,
    };
    let has_floats = nest.arrays.iter().any(|array| array.ty.part().is_float());
    // Rust defines no other mode.
    let has_modes = nest.language != Language::Rust;
    let mut runs = Vec::new();
    if has_floats {
        runs.push((large, Mishap::Subnormals(Mode::Usual)));
    }
    if has_floats && has_modes {
        runs.extend([(large, Mishap::Subnormals(Mode::Flushed)); 2]);
        // LLVM moves negations, which changes results in a mode that treats the two signs differently.
        runs.push((large, Mishap::Rounding(Mode::TowardsZero)));
    } else if has_modes && may_set_errno(nest) {
        runs.extend([Mode::TowardsZero, Mode::Upwards, Mode::Downwards].map(|mode| (large, Mishap::Rounding(mode))));
    }
    if may_have_gaps(nest) {
        runs.push((large, Mishap::Gaps));
    }
    // Nests in IR are many, and running them takes much of their time.
    runs.retain(|_| nest.language != Language::Ir || dice.percent(25));
    if nest.family == Family::Sparse {
        runs.extend([false, false, may_have_gaps(nest)].map(|has_gaps| (Shape::Vast, Mishap::Skips { has_gaps })));
    }
    if nest.family == Family::Ragged {
        runs.extend([Shape::Tiny, Shape::Small, Shape::Small, Shape::Long].map(|it| (it, Mishap::Entries)).repeat(2));
    }
    runs
}

/// All of a slice, a vector or a Fortran array is there.
fn may_have_gaps(nest: &Nest) -> bool {
    match nest.language {
        Language::Ir | Language::C => true,
        Language::Cpp => !nest.style.vectors,
        Language::Rust => !nest.style.exclusive,
        Language::Fortran => false,
    }
}

fn may_set_errno(nest: &Nest) -> bool {
    let mut found = false;
    for mut stmt in nest.body.clone() {
        stmt.each_expr(&mut |expr| found |= matches!(expr, Expr::Positive(..)));
    }
    found
}

impl Mishap {
    pub(super) fn mode(self) -> Mode {
        match self {
            Mishap::Subnormals(mode) | Mishap::Rounding(mode) => mode,
            _ => Mode::Usual,
        }
    }

    pub(super) fn has_gaps(self) -> bool {
        matches!(self, Mishap::Gaps | Mishap::Skips { has_gaps: true })
    }
}
