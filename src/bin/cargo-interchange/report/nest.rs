//! From remarks to source nests. Inlining, generics and unswitching make many copies of one nest.

use super::record::Remark;
use serde::{Deserialize, Serialize};
use std::{
    cmp::Reverse,
    collections::BTreeMap,
    fmt::{self, Display},
};

/// In records that state no verdict, the remark on a nest that was found good.
const FINE: &str = "InterchangeNotProfitable";
/// The remark on a single loop with a copy.
pub const WIDENED: &str = "Widened";

/// Most telling first: a nest is reported as the first that any copy of it reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Interchanged,
    /// It walks memory badly or is far from the machine's limits, but had to stay.
    Blocked,
    /// It had to stay, and whether another order would be faster is not known.
    NotAnalysed,
    /// It keeps its order, and its innermost loop has a copy.
    Widened,
    /// It is near a limit of the machine.
    Fine,
}

impl Verdict {
    pub const ALL: [Self; 5] = [Self::Interchanged, Self::Blocked, Self::NotAnalysed, Self::Widened, Self::Fine];

    pub fn of(remark: &Remark) -> Self {
        remark.stated.unwrap_or(match (remark.passed, remark.strided) {
            (true, _) if remark.name == WIDENED => Self::Widened,
            (true, _) => Self::Interchanged,
            (false, true) => Self::Blocked,
            (false, false) if remark.name == FINE => Self::Fine,
            (false, false) => Self::NotAnalysed,
        })
    }
}

impl Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Interchanged => "interchanged",
            Self::Blocked => "blocked",
            Self::NotAnalysed => "not analysed",
            Self::Widened => "widened",
            Self::Fine => "fine as written",
        })
    }
}

pub struct Nest {
    pub verdict: Verdict,
    pub remark: Remark,
    /// Why another copy of an interchanged nest had to stay, if one did.
    pub blocked_copy: Option<Remark>,
}

impl Nest {
    /// Sorts the likeliest gain first. A blocked nest has no estimate; more loops and longer jumps promise more.
    pub fn rank(&self) -> impl Ord + use<> {
        let remark = &self.remark;
        let gain = (100.0 * remark.gain.unwrap_or(0.0)) as u64;
        let bytes = remark.stride.as_ref().map(|stride| stride.trim_end_matches(" bytes").parse().unwrap_or(u64::MAX));
        (self.verdict, Reverse((gain, bytes, remark.loops.len())))
    }
}

/// Every nest, in source order.
#[derive(Default)]
pub struct Findings(Vec<Nest>);

impl Findings {
    pub fn new(remarks: Vec<Remark>) -> Self {
        Self(join_parts(by_source(remarks).collect()).into_iter().filter_map(merge).collect())
    }

    /// The nests up to the verdict `last`.
    pub fn up_to(&self, last: Verdict) -> impl Iterator<Item = &Nest> {
        self.0.iter().filter(move |nest| nest.verdict <= last)
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.0.iter().filter(|nest| nest.verdict == verdict).count()
    }
}

/// The copies of each source nest, in source order.
pub fn by_source(remarks: impl IntoIterator<Item = Remark>) -> impl Iterator<Item = Vec<Remark>> {
    let mut copies = BTreeMap::<_, Vec<Remark>>::new();
    for (index, remark) in remarks.into_iter().enumerate() {
        // Without a location, only a profile can tell whether two remarks mean the same nest.
        let key = remark.location.clone().ok_or_else(|| remark.id.clone().ok_or(index));
        copies.entry(key).or_default().push(remark);
    }
    copies.into_values()
}

/// Where a nest is inlined, a loop around it may join it in one caller and not in another. Its remarks then stand at
/// two lines, and are joined if the loops of one end with those of the other.
fn join_parts(mut nests: Vec<Vec<Remark>>) -> Vec<Vec<Remark>> {
    let loops = |remark: &Remark| remark.loops.iter().map(|mark| mark.location.clone()).collect::<Option<Vec<_>>>();
    let starts: BTreeMap<_, _> =
        nests.iter().enumerate().filter_map(|(at, nest)| Some((nest[0].location.clone()?, at))).collect();
    for whole in 0..nests.len() {
        let inner = nests[whole].iter().filter_map(loops).find_map(|outer| {
            (1..outer.len()).find_map(|depth| {
                let part = *starts.get(&outer[depth]).filter(|part| **part != whole)?;
                let is_rest = |remark: &Remark| {
                    remark.function != nests[whole][0].function
                        && loops(remark).is_some_and(|inner| inner == outer[depth..])
                };
                nests[part].iter().any(is_rest).then_some(part)
            })
        });
        if let Some(part) = inner {
            let remarks = std::mem::take(&mut nests[whole]);
            nests[part].extend(remarks);
        }
    }
    nests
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
    use crate::report::{Location, record::Mark};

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
    fn a_nest_is_one_with_and_without_the_loop_around_it() {
        let over = |function: &str, lines: &[usize], passed| {
            let mark = |&line| Mark { what: String::new(), location: remark(Some(line), false, false).location };
            Remark {
                function: function.to_owned(),
                loops: lines.iter().map(mark).collect(),
                ..remark(Some(lines[0]), passed, true)
            }
        };
        let Findings(nests) =
            Findings::new(vec![over("a", &[1, 2, 3], true), over("b", &[2, 3], false), over("b", &[7, 8], false)]);
        assert_eq!(nests.iter().map(|nest| nest.blocked_copy.is_some()).collect::<Vec<_>>(), [true, false]);
    }

    #[test]
    fn only_a_nest_that_was_judged_is_fine() {
        let named = |name: &str| Verdict::of(&Remark { name: name.to_owned(), ..Remark::default() });
        assert_eq!([named(FINE), named("CallInst")], [Verdict::Fine, Verdict::NotAnalysed]);
    }

    #[test]
    fn the_likeliest_gain_comes_first() {
        let changed = |line, gain| Remark { gain: Some(gain), ..remark(Some(line), true, false) };
        let blocked =
            |line, stride: &str| Remark { stride: Some(stride.to_owned()), ..remark(Some(line), false, true) };
        let remarks = vec![blocked(1, "64 bytes"), blocked(2, "a whole row"), changed(3, 1.5), changed(4, 12.0)];
        let Findings(mut nests) = Findings::new(remarks);
        nests.sort_by_key(Nest::rank);
        let lines: Vec<_> = nests.iter().filter_map(|nest| Some(nest.remark.location.as_ref()?.line)).collect();
        assert_eq!(lines, [4, 3, 2, 1]);
    }

    #[test]
    fn remarks_without_a_location_stay_apart() {
        let findings = Findings::new(vec![remark(None, true, false), remark(None, true, false)]);
        assert_eq!(findings.count(Verdict::Interchanged), 2);
    }
}
