//! The step of a filter's window is often a parameter, and nearly always one. Only then do neighbouring results read
//! neighbouring elements, as vectors need. So such a nest is also read for that step, which the guard checks.

use super::reader::{Constants, Reader};
use crate::model::{Access, LoopId, Poly, Statement, Symbol, Var};

/// The loops that move a window over a plane: two for its place and two within it.
const WINDOW_LOOPS: usize = 4;

impl Reader<'_> {
    /// The parameter by which a load moves in a loop that stores results side by side, unless it looks like a pitch.
    /// With it comes the one by which that load moves from tap to tap, unless a clamp shows which loops are the taps.
    pub(super) fn window_steps(&self) -> Option<Constants> {
        let (nest, symbols) = (&self.nest, &self.nest.symbols);
        let slope = |form: &Poly, id: LoopId| form.linear_in(symbols.counter(id)).map(|(slope, _)| slope);
        let is_dense = |id: LoopId| {
            let is_dense = |it: &Access| slope(&it.address.offset, id) == Some(i128::from(it.bytes).into());
            nest.statements().flat_map(Statement::accesses).any(|access| access.write && is_dense(access))
        };
        let is_size = |var: Var| nest.loops.iter().any(|own| symbols.parts(&own.last).contains(&var));
        let steps_of = |access: &Access, (&inner, outer): (&LoopId, &[LoopId])| {
            let offset = &access.address.offset;
            let clamps = symbols.parts(offset).into_iter().filter_map(|var| symbols.clamp(var));
            let is_window = symbols.loops(offset).len() >= WINDOW_LOOPS;
            let whole = offset.exact_div(access.bytes.into()).filter(|_| is_window);
            let step = |index: &Poly, id: LoopId| slope(index, id)?.as_var().filter(|&var| !is_size(var));
            let of_results = |index: &Poly| outer.iter().filter(|&&id| is_dense(id)).find_map(|&id| step(index, id));
            let clamped = clamps.flat_map(|(sides, _)| sides).find_map(|index| of_results(&index));
            clamped.map(|step| [Some(step), None]).or_else(|| {
                let whole = whole?;
                Some([Some(of_results(&whole)?), step(&whole, inner)])
            })
        };
        let steps = nest.groups.iter().filter(|group| nest.is_leaf(group)).find_map(|group| {
            let mut loads = group.statements.iter().flat_map(Statement::accesses).filter(|access| !access.write);
            loads.find_map(|load| steps_of(load, group.loops.split_last()?))
        })?;
        let parameter = |step: Option<Var>| match *symbols.get(step?) {
            Symbol::Parameter { value, .. } => Some(self.origin.value(value)),
            _ => None,
        };
        let [step, gap] = steps.map(parameter);
        step.map(|_| Constants { invariants: [step, gap, None, None], number: 1 })
    }
}
