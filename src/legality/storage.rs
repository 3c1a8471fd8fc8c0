//! All uses of an element of a scalar or a value find it in one slot, which no other element has meanwhile.

use crate::model::{Array, Group, LoopId, LoopSet, Nest, Placed, Refusal, bands, unique};

pub fn check(nest: &Nest, groups: &[Group], leaves: &[Placed]) -> Result<(), Refusal> {
    let arrays: Vec<_> = leaves.iter().map(|placed| placed.leaf.arrays(groups, &nest.symbols)).collect();
    for array in unique(arrays.concat()) {
        let users: Vec<_> =
            leaves.iter().zip(&arrays).filter(|(_, used)| used.contains(&array)).map(|(placed, _)| placed).collect();
        if !users.iter().all(|user| has_slot(nest, groups, array, user, &users).is_some()) {
            return Err(Refusal::NoRoom(nest.like(array)));
        }
    }
    Ok(())
}

fn has_slot(nest: &Nest, groups: &[Group], array: Array, user: &Placed, users: &[&Placed]) -> Option<()> {
    let (symbols, (depth, buffer)) = (&nest.symbols, user.buffer(array)?);
    let around = || bands(&user.path[..depth]);
    let is_same_buffer = |other: &Placed| other.buffer(array).is_some_and(|(_, other)| std::ptr::eq(other, buffer));
    // `needed` are the subscripts in which elements differ, and `allowed` those in which all uses of one agree.
    let (needed, allowed) = match array {
        Array::Scalar(scalar) => {
            users
                .iter()
                .all(|other| is_same_buffer(other) || user.excludes(other) && user.shared(other).len() < depth)
                .then_some(())?;
            (nest.scalars[scalar.0].private_to, nest.scalars[scalar.0].private_to)
        }
        Array::Value(value) if user.leaf.exports.contains(&value) => {
            let loops = LoopSet::of(groups[user.leaf.group].loops.iter().copied());
            let inverse = user.inverse(nest)?;
            let settled = LoopSet::of(loops.iter().filter(|&id| inverse.settles(symbols, id)));
            (loops.without(inverse.free) == settled).then_some((settled, loops))?
        }
        // A reader's slot is the writer's, if the functions agree.
        Array::Value(_) => (LoopSet::NONE, LoopSet::of(groups[user.leaf.group].loops.iter().copied())),
    };
    let agrees = |band: &crate::model::Band| {
        let function = &user.leaf.at[&band.var];
        symbols.loops(function).without(allowed).is_empty()
            && users.iter().filter(|other| is_same_buffer(other)).all(|other| other.leaf.at[&band.var] == *function)
    };
    let axes_are_strips = buffer.axes.iter().all(|&axis| around().any(|band| band.var == axis));
    // One run that stands for all values of a counter reaches only one slot.
    let run = user.inverse(nest)?;
    let is_one_slot = |axis: &LoopId| {
        user.leaf.at.get(axis).is_some_and(|at| symbols.loops(&run.apply(symbols, at)).iter().all(LoopId::is_variable))
    };
    let divides = buffer.panel.is_none_or(|width| {
        width >= 1 && around().any(|band| Some(&band.var) == buffer.axes.last() && band.step % width == 0)
    });
    // The place is a function of the enclosing variables and of the offsets along the axes.
    let place = around().filter(|band| band.step == 1 || buffer.axes.contains(&band.var)).map(|band| band.var);
    let inverse = user.leaf.inverse(nest, place)?;
    (around().all(agrees)
        && axes_are_strips
        && buffer.axes.iter().all(is_one_slot)
        && divides
        && needed.iter().all(|id| inverse.settles(symbols, id)))
    .then_some(())
}
