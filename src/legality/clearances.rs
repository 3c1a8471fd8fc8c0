//! The memory that the guard must keep the [`Clearances`] of a nest off.

use super::{Conditions, Site, sites, spans};
use crate::model::{Clearances, Footprint, Nest, Refusal, unique};
use itertools::Itertools;

pub fn footprints(nest: &Nest, wanted: &Clearances, conditions: &mut Conditions) -> Result<Vec<Footprint>, Refusal> {
    let fixed = nest.invariant_loads.iter().map(|fixed| Site { access: &fixed.access, tests: &fixed.tests });
    let loads = nest.statements().flat_map(sites).chain(fixed).filter(|it| wanted.loads.contains(&it.access.source));
    let (loads, mut all) = (loads.collect_vec(), Vec::new());
    for first in loads.iter().unique_by(|site| site.access.address.base) {
        let (base, refusal) = (first.access.address.base, Refusal::Address(first.access.source));
        for (scan, span) in spans::spans(&mut conditions.prover, &loads, base).ok_or(refusal)? {
            let (start, bytes) = (span.start.clone(), span.end - &span.start);
            [&start, &bytes]
                .into_iter()
                .all(|it| !it.is_lost() && nest.symbols.is_small(it))
                .then_some(())
                .ok_or(refusal)?;
            all.push(Footprint { scan, base, start, bytes });
        }
    }
    Ok(unique(all))
}
