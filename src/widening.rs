//! Gives a copy to innermost loops that keep their order, where that puts more of their work into vector lanes.
//!
//! Most programs are built for the first x86-64 processors, so the copy may be one for AVX2. Or it may run in stages,
//! where a recurrence, a gather or a call keeps the whole body scalar. Each element gets the same operations as before.

use crate::extract;
use crate::llvm::{Host, Loop, Opcode, Value};
use crate::nests::Outcome;
use crate::options::Options;
use crate::panics::shielded;
use crate::planning::{self, Change};
use crate::profitability::Sizes;
use crate::read::{self, Kind, survey};
use crate::solver::domain::Budget;
use crate::{nests, retargeting, skip};

/// The innermost loops that are worth reading.
pub fn candidates(host: &Host, options: &Options) -> Vec<Loop> {
    if !options.widen {
        return Vec::new();
    }
    let all = host.top_loops().into_iter().flat_map(|root| skip::remaining(root, host, options)).flat_map(Loop::tree);
    let has_draft = |own: Loop| options.drafts && extract::hides_lanes(own, host);
    all.filter(|&own| own.children().is_empty() && (computes_on_arrays(own) || has_draft(own))).collect()
}

/// A loop that only copies or fills waits for memory.
fn computes_on_arrays(own: Loop) -> bool {
    let all = || own.instructions();
    let is_plain = |it: Value| !read::is_obstacle(it) && !matches!(read::classify(it), Kind::Bulk { .. });
    let is_computed_on =
        |load: Value| load.users().any(|user| own.defines(user) && user.opcode() != Some(Opcode::Store));
    all().all(is_plain) && all().any(|it| it.opcode() == Some(Opcode::Load) && is_computed_on(it))
}

/// The copies for the candidates that lie in none of the nests that change.
pub fn changes(host: &Host, options: &Options, nests: &[Loop]) -> Vec<Change> {
    let is_free = |own: &Loop| {
        !nests.iter().any(|nest| nest.contains(own.header()))
            && !survey::has_property(*own, host, survey::DONE)
            && !survey::has_pragma(*own, host)
            && nests::admit(*own, host).is_ok()
            && !retargeting::looks_up(*own, host, options)
    };
    let change = |root: Loop| {
        let of_draft =
            |draft| Change::of_draft(root, draft, |own, host| Some(vec![planning::widened(own, host, options)?]));
        let as_written = || {
            let version = computes_on_arrays(root).then(|| planning::widened(root, host, options))??;
            Some(Change { root, versions: vec![version], draft: None })
        };
        let drafts = options.drafts.then(|| extract::drafts_for_lanes(root, host));
        drafts.into_iter().flatten().find_map(of_draft).or_else(as_written)
    };
    candidates(host, options).into_iter().filter(is_free).filter_map(|root| shielded(|| change(root))?).collect()
}

/// Whether the nest around a widened loop shows that it never reaches the length that its guard asks, as in a tile.
pub fn is_too_short(change: &Change, outcome: &Outcome) -> bool {
    let Outcome::Stay(_, _, Some(reading)) = outcome else { return false };
    let at = reading.origin.loops.iter().position(|&own| own == change.root);
    at.filter(|_| reading.obstacle.is_none()).is_some_and(|at| {
        let length = Sizes::of(&reading.nest, &Budget::default()).lengths[at];
        let least = &change.versions[0].plans[0].worth.least;
        length.size.is_none() && least.iter().any(|&(_, trips)| trips as f64 > length.factor)
    })
}
