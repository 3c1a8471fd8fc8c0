//! Tells the loops over the channels of a pixel, where only the running program knows how many those are.

use crate::model::{Access, Assumption, LoopId, Nest, Poly, Reason, Statement, Var, unique};
use itertools::Itertools;

/// Wider numbers are as likely to be the elements of a matrix as samples.
const WIDEST_SAMPLE: u32 = 2;

/// The count of a loop through the elements of a pixel, and then the like numbers of other pictures. The rows of a grid or
/// a tensor lie alike, so it takes a further sign: narrow samples, a small array with an element for each, or pixels
/// that are read in several places.
pub fn pixel_strides(nest: &Nest, id: LoopId, is_on_stack: &dyn Fn(Var) -> bool) -> Option<Vec<Var>> {
    let count = (&nest.at(id).last - &nest.at(id).first + 1).as_var()?;
    let (symbols, counter) = (&nest.symbols, nest.symbols.counter(id));
    let all = nest.groups.iter().filter(|it| it.loops.contains(&id)).flat_map(|it| &it.statements);
    let is_dense = |it: &&Access| {
        it.address.offset.linear_in(counter).is_some_and(|(step, _)| step == Poly::from(i128::from(it.bytes)))
    };
    let dense = all.flat_map(Statement::accesses).filter(is_dense).collect_vec();
    // The one invariant by which something that varies is scaled alone, and the loops that move what it scales.
    let pixel = |access: &Access| {
        let pairs = access
            .address
            .offset
            .terms()
            .iter()
            .filter_map(|(monomial, _)| monomial.vars().iter().copied().collect_array());
        let factors =
            pairs.filter_map(|pair: [Var; 2]| pair.into_iter().filter(|&var| !symbols.varies(var)).exactly_one().ok());
        let stride = factors.max_by_key(|&var| var == count)?;
        Some((stride, symbols.loops(&access.address.offset.linear_in(stride)?.0)))
    };
    let mut samples = dense.iter().filter_map(|&access| Some((access, pixel(access)?))).collect_vec();
    let strides = unique(samples.iter().map(|(_, (stride, _))| *stride));
    samples.retain(|(it, _)| symbols.loops(&it.address.sum()).len() > 2);
    let is_local = |it: &&Access| is_on_stack(it.address.base) && symbols.loops(&it.address.offset).len() == 1;
    let pairs = samples.iter().map(|it| it.0).array_combinations().filter(|[a, b]| a.address.base == b.address.base);
    let gaps = pairs.map(|[a, b]| (&a.address.offset - &b.address.offset, !a.write && !b.write)).collect_vec();
    // No one takes the difference of two channels in a loop over them.
    let has_neighbours = gaps.iter().any(|(gap, _)| gap.as_constant().is_some_and(|bytes| bytes != 0));
    let has_sign = samples.iter().any(|(it, (_, loops))| it.bytes <= WIDEST_SAMPLE || !it.write && loops.len() > 2)
        || dense.iter().any(is_local)
        || gaps.iter().any(|(gap, are_loads)| *are_loads && !gap.is_zero());
    (samples.iter().any(|(_, (stride, _))| *stride == count) && has_sign && !has_neighbours)
        .then(|| unique([count].into_iter().chain(strides)))
}

/// The nest for where its pictures have equally many channels, which the guard checks. Fails without channels.
pub fn with_one_stride(nest: &Nest) -> Option<Nest> {
    let mut loops = nest.groups.iter().flat_map(|group| group.loops.iter().copied()).unique();
    let strides = loops.find_map(|id| pixel_strides(nest, id, &|_| false))?;
    let (mut nest, count) = (nest.clone(), Poly::from(strides[0]));
    nest.has_channels = true;
    let Nest { groups, symbols, assumptions, .. } = &mut nest;
    for statement in groups.iter_mut().flat_map(|group| &mut group.statements) {
        let (predicate, source) = (std::mem::take(&mut statement.predicate), statement.source);
        let used = statement.polys().iter().flat_map(|form| symbols.parts(form)).collect_vec();
        let gaps = strides[1..].iter().filter(|var| used.contains(var)).flat_map(|&var| [&count - var, -&count + var]);
        assumptions.extend(gaps.map(|condition| Assumption {
            condition,
            predicate: predicate.clone(),
            reason: Reason::Strides,
            source,
            steers: false,
            position: u32::MAX,
        }));
        statement.rewrite(symbols, &|value| value, &|var| strides[1..].contains(&var).then(|| count.clone()));
        statement.predicate = predicate;
    }
    Some(nest)
}
