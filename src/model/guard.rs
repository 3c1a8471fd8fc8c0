//! What is checked in front of the reordered copy.

use super::{Access, LoopId, Poly, Var};

/// Why something is checked, in the order that remarks list the reasons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// A side exit is never taken.
    Bounds,
    IndexWrap,
    Overlap,
    RowPitch,
    RowTable,
    Strides,
    Size,
    TripCounts,
    /// The processor has the vectors that the copy is made for.
    Processor,
    /// The operands are too small for a NaN to come of them.
    Operands,
    /// The processor does not read denormals as zeros.
    Denormals,
}

/// Two spans of memory do not overlap: `bases[1] - bases[0] + offset`, as an unsigned address, is at least `least`.
///
/// The left side goes from the first byte of one span to the last byte of the other, round the circle of addresses.
#[derive(Clone, Debug, PartialEq)]
pub struct Apart {
    pub bases: [Var; 2],
    pub offset: Poly,
    pub least: Poly,
    /// What will do instead.
    pub columns: Option<Columns>,
}

/// Two spans that overlap take different columns of the same rows, as two blocks of one matrix do.
///
/// The pitches are equal and positive. Modulo that, the left side of [`Apart`] plus `shift` is how far the second span's
/// columns start behind those of the first, which is `least` to `most`.
#[derive(Clone, Debug, PartialEq)]
pub struct Columns {
    pub pitches: [Poly; 2],
    /// It is at least zero, and less than the pitch.
    pub shift: Poly,
    pub least: Poly,
    pub most: Poly,
}

impl Columns {
    pub fn polys(&self) -> [&Poly; 5] {
        [&self.pitches[0], &self.pitches[1], &self.shift, &self.least, &self.most]
    }
}

/// The rows that a stretch of a table of pointers leads to.
#[derive(Clone, Debug, PartialEq)]
pub struct Family {
    /// The table's base pointer, and the offset of the first pointer from it.
    pub table: Var,
    pub first: Poly,
    pub count: Poly,
    /// The bytes from one pointer to the next.
    pub stride: i128,
    /// The bytes of each row that the nest touches.
    pub start: Poly,
    pub end: Poly,
    /// Base pointers that must be among the pointers, each with the offset of its own from the table.
    pub fixed_rows: Vec<(Var, Poly)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    NotNegative(Poly),
    Apart(Box<Apart>),
}

impl Test {
    /// The test with each of its forms changed, unless a base pointer is one no longer.
    pub fn map(&self, change: impl Fn(&Poly) -> Poly) -> Option<Self> {
        Some(match self {
            Self::NotNegative(poly) => Self::NotNegative(change(poly)),
            Self::Apart(apart) => {
                let [a, b] = apart.bases.map(|base| change(&base.into()).as_var());
                let columns = apart.columns.as_ref().map(|columns| {
                    let [first, second, shift, least, most] = columns.polys().map(&change);
                    Columns { pitches: [first, second], shift, least, most }
                });
                let (offset, least) = (change(&apart.offset), change(&apart.least));
                Self::Apart(Apart { bases: [a?, b?], offset, least, columns }.into())
            }
        })
    }

    pub fn polys(&self) -> Vec<Poly> {
        match self {
            Self::NotNegative(poly) => vec![poly.clone()],
            Self::Apart(apart) => {
                let spans = [apart.bases[0].into(), apart.bases[1].into(), apart.offset.clone(), apart.least.clone()];
                spans.into_iter().chain(apart.columns.iter().flat_map(Columns::polys).cloned()).collect()
            }
        }
    }
}

/// The values of a counter that indexes a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Scan {
    pub counter: LoopId,
    pub first: Poly,
    pub last: Poly,
}

/// The bytes that a nest reads behind a base pointer, in each row of a scan.
#[derive(Clone, Debug, PartialEq)]
pub struct Footprint {
    pub scan: Option<Scan>,
    pub base: Var,
    pub start: Poly,
    pub bytes: Poly,
}

/// Loads that are made for all values of some counters, outermost first.
#[derive(Clone, Debug)]
pub struct Survey {
    pub loops: Vec<Scan>,
    pub loads: Vec<Access>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub test: Test,
    /// The test must hold for each of these values.
    pub scan: Option<Scan>,
    pub reason: Reason,
}

impl Check {
    pub fn at_least(form: Poly, least: i128, reason: Reason) -> Self {
        Self { test: Test::NotNegative(form - least), scan: None, reason }
    }

    /// The invariant form that it shows not to be negative.
    pub fn as_fact(&self) -> Option<&Poly> {
        if let (Test::NotNegative(form), None) = (&self.test, &self.scan) { Some(form) } else { None }
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    /// Checks with the same scan, made in this order.
    Checks(Vec<Check>),
    /// For each pair, no row of one family overlaps a row of the other, or another of its own if they are one.
    RowsApart { families: Vec<Family>, pairs: Vec<(usize, usize)> },
    /// Works out the [`super::Statistic`]s of these entries.
    Statistics(Scan, Vec<Var>),
    /// See [`super::Nest::keeps_denormals`].
    Denormals,
    /// Works out the nest's [`super::Clearances`].
    Clearances(Vec<Footprint>),
    /// The nest's [`super::Operands`] lie in their range. It comes last.
    Operands(Vec<Survey>),
}

/// Steps in an order in which each load is one that the original would have made.
#[derive(Clone, Debug, Default)]
pub struct Guard {
    pub steps: Vec<Step>,
    /// Loads that do not vary in the nest, which the copy takes from the guard.
    pub loads: Vec<Var>,
}

impl Guard {
    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        self.steps.iter().flat_map(|step| if let Step::Checks(checks) = step { &checks[..] } else { &[] })
    }

    pub fn reasons(&self) -> Vec<Reason> {
        let rows = self.steps.iter().any(|step| matches!(step, Step::RowsApart { .. } | Step::Statistics(..)))
            || self.checks().any(|check| check.scan.is_some());
        let operands = matches!(self.steps.last(), Some(Step::Operands(_)));
        let denormals = self.steps.iter().any(|step| matches!(step, Step::Denormals));
        let others = [
            rows.then_some(Reason::RowTable),
            operands.then_some(Reason::Operands),
            denormals.then_some(Reason::Denormals),
            self.steps.iter().any(|step| matches!(step, Step::Clearances(_))).then_some(Reason::Overlap),
        ];
        let mut reasons: Vec<_> = self.checks().map(|check| check.reason).chain(others.into_iter().flatten()).collect();
        reasons.sort();
        reasons.dedup();
        reasons
    }
}
