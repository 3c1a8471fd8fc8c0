//! From remarks to source nests. Inlining, generics and unswitching make many copies of one nest.

use super::record::{Location, Remark};
use serde::Serialize;
use std::collections::BTreeMap;

/// Most telling first: a nest is reported as the first that any copy of it reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Interchanged,
    /// It walks memory badly, but had to stay.
    Blocked,
    Fine,
}

impl Verdict {
    fn of(remark: &Remark) -> Self {
        match (remark.passed, remark.strided) {
            (true, _) => Self::Interchanged,
            (false, true) => Self::Blocked,
            (false, false) => Self::Fine,
        }
    }
}

pub struct Nest {
    pub verdict: Verdict,
    pub remark: Remark,
    /// Why another copy of an interchanged nest had to stay, if one did.
    pub blocked_copy: Option<Remark>,
}

/// Every nest, in source order.
pub struct Findings(Vec<Nest>);

impl Findings {
    pub fn new(remarks: Vec<Remark>) -> Self {
        let mut copies = BTreeMap::<_, Vec<Remark>>::new();
        for (index, remark) in remarks.into_iter().enumerate() {
            // Without a location there is no telling whether two remarks mean the same nest.
            let key: Result<Location, usize> = remark.location.clone().ok_or(index);
            copies.entry(key).or_default().push(remark);
        }
        Self(copies.into_values().filter_map(merge).collect())
    }

    /// The nests that have something to tell.
    pub fn notable(&self) -> impl Iterator<Item = &Nest> {
        self.0.iter().filter(|nest| nest.verdict != Verdict::Fine)
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.0.iter().filter(|nest| nest.verdict == verdict).count()
    }
}

fn merge(mut copies: Vec<Remark>) -> Option<Nest> {
    // Codegen units finish in any order, which must not show in the report.
    copies.sort_by_cached_key(|copy| (Verdict::of(copy), copy.function.clone(), copy.message.clone()));
    let mut copies = copies.into_iter();
    let remark = copies.next()?;
    let blocked_copy = copies.find(|copy| remark.passed && Verdict::of(copy) == Verdict::Blocked);
    Some(Nest { verdict: Verdict::of(&remark), remark, blocked_copy })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remark(line: Option<usize>, passed: bool, strided: bool) -> Remark {
        let location = line.map(|line| Location { file: "a.rs".into(), line, column: 1 });
        Remark { location, passed, strided, ..Remark::default() }
    }

    #[test]
    fn copies_become_one_nest_without_hiding_a_blocked_one() {
        let copies = vec![remark(Some(1), false, false), remark(Some(1), false, true), remark(Some(1), true, false)];
        let Findings(nests) = Findings::new(copies);
        assert_eq!((nests.len(), nests[0].verdict), (1, Verdict::Interchanged));
        assert!(nests[0].blocked_copy.is_some());
    }

    #[test]
    fn remarks_without_a_location_stay_apart() {
        let findings = Findings::new(vec![remark(None, true, false), remark(None, true, false)]);
        assert_eq!(findings.count(Verdict::Interchanged), 2);
    }
}
