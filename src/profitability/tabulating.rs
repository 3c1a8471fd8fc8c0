//! Values that ignore one of the loops around them, and so need not be computed in each of its iterations.
//!
//! LLVM hoists only what ignores the innermost loop, and no call that may set `errno`. What ignores a loop further out,
//! as `cos(j * step)` or a column of a matrix does for each row, can be put in a table for a strip of the innermost one.

use super::Target;
use super::stride::Stride;
use crate::model::{Action, Array, Band, Buffer, Effect, LoopId, Nest, Schedule, Statement, Tree, ValueId};
use crate::schedule;

/// The cycles from which a value is worth a trip through a table: those of a division, or of a load that jumps.
const SLOW: f64 = 3.0;
/// Half a block of the pool, which leaves room for other buffers.
pub const WHOLE_TABLES_BYTES: i128 = 1 << 19;

/// Whether LLVM leaves a statement in a loop that it ignores.
pub fn stays_in_loop(statement: &Statement, target: &Target) -> bool {
    match statement.action {
        Action::Compute(_, Effect::Errno(_) | Effect::Root) => true,
        Action::Compute(_, Effect::Pinned) => target
            .operations
            .get(&statement.source)
            .is_some_and(|it| it.vector_interval.is_none() && it.interval >= SLOW),
        _ => false,
    }
}

/// The values of an innermost group that are worth keeping while the loop `ignored` runs, if `inner` is innermost.
pub fn kept(nest: &Nest, target: &Target, group: usize, ignored: LoopId, inner: LoopId) -> Vec<ValueId> {
    let (symbols, own) = (&nest.symbols, &nest.groups[group]);
    let cycles = |one: &Statement| {
        let jumps = |it| !matches!(Stride::of(symbols, it, inner), Stride::Constant(bytes) if bytes <= it.bytes.into());
        match one.action {
            _ if ignored == inner => {
                if stays_in_loop(one, target) {
                    SLOW
                } else {
                    0.0
                }
            }
            Action::Compute(..) => target.operations.get(&one.source).map_or(0.0, |it| it.interval),
            _ => {
                if one.accesses().iter().any(jumps) {
                    SLOW
                } else {
                    0.0
                }
            }
        }
    };
    if own.statements.iter().map(cycles).sum::<f64>() < SLOW {
        return Vec::new();
    }
    // Each statement that ignores the loop, and the cycles of all that it is made from.
    let (mut steady, domain) = (Vec::<(ValueId, f64)>::new(), own.predicate());
    let cost = |steady: &[(ValueId, f64)], value: ValueId| steady.iter().find(|it| it.0 == value).map(|it| it.1);
    for around in nest.groups[..=group].iter().filter(|it| own.loops.starts_with(&it.loops)) {
        let is_own = std::ptr::eq(around, own);
        for one in around.statements.iter().filter(|it| if is_own { it.is_idempotent() } else { it.is_repeatable() }) {
            let ignores = !one.polys().iter().any(|poly| symbols.loops(poly).contains(ignored));
            let of_operand = |it| cost(&steady, it).or_else(|| nest.statement(it).is_none().then_some(0.0));
            let operands = (ignores && domain.implies(&one.predicate))
                .then(|| one.uses(symbols).into_iter().map(of_operand).sum::<Option<f64>>());
            steady.extend(
                operands.flatten().map(|operands| (one.value, if is_own { operands + cycles(one) } else { 0.0 })),
            );
        }
    }
    let mut kept = Vec::new();
    let mut used = Vec::new();
    for one in own.statements.iter().rev() {
        let is_used = used.contains(&one.value);
        // A product stays with the sum that it may be fused with, and only plain numbers go into a buffer.
        let is_bound = matches!(one.action, Action::Compute(_, Effect::None { may_fuse: true, .. }))
            || nest.type_of(one.like).bytes == 0;
        match cost(&steady, one.value) {
            Some(_) if !is_used => {}
            Some(cycles) if cycles >= SLOW && !is_bound => kept.push(one.value),
            _ => used.extend(one.uses(symbols)),
        }
    }
    kept
}

/// Computes the values ahead of the loop `var` around the target. A table is filled along the target's loop `along`, for
/// each pass through the strip `var`.
pub fn ahead(
    nest: &Nest,
    schedule: Schedule,
    target: schedule::Target,
    values: &[ValueId],
    var: LoopId,
    along: Option<LoopId>,
) -> Option<Schedule> {
    let layout =
        Buffer { array: Array::Value(*values.first()?), axes: along.map(|_| var).into_iter().collect(), panel: None };
    schedule.apply(target, var, |mut band| match along {
        Some(along) => {
            let loops = [Band::new(along, band.source, Vec::new())];
            band.body = schedule::pack(nest, std::mem::take(&mut band.body), target, values, &layout, &loops)?;
            Some(band.into())
        }
        None => schedule::pack(nest, vec![Tree::Loop(band)], target, values, &layout, &[]),
    })
}
