//! Memory that is there even in iterations which the original may never reach, so that a copy can load it early.
//!
//! That is what the first iteration loads, the rest of the pages that it loads from, and all of a slice of Rust
//! or of an array with a fixed size.

use super::fixed::page_bytes;
use super::reader::Reader;
use crate::model::{Assumption, LoopId, LoopSet, Poly, Reason, Statement, Symbol, Var};
use itertools::Itertools;

const MOST_ELEMENT_BYTES: i64 = 64;

impl Reader<'_> {
    /// Whether a load is safe in all iterations of the outermost loop, which the guard may have to check. `comes_first`
    /// says that the first iteration is sure to get to it.
    pub(super) fn is_there(&mut self, load: &Statement, comes_first: bool, outermost: LoopId) -> bool {
        comes_first && self.is_loaded_at_once(load, LoopSet::of([outermost]))
            || self.keep_in_slice(load).or_else(|| self.keep_in_array(load)).is_some()
            || comes_first && self.keep_in_pages(load, outermost).is_some()
    }

    /// Whether the first iteration of some loops makes all the loads that a statement ever does.
    pub(super) fn is_loaded_at_once(&self, load: &Statement, loops: LoopSet) -> bool {
        let symbols = &self.nest.symbols;
        self.has_one_domain(load, loops) && {
            let moving = symbols.loops(&load.accesses()[0].address.sum());
            moving.without(loops) == moving
        }
    }

    /// Whether a statement runs for the same counts of the other loops in each iteration of some.
    fn has_one_domain(&self, load: &Statement, loops: LoopSet) -> bool {
        let (nest, symbols) = (&self.nest, &self.nest.symbols);
        let is_bound =
            |test: &Poly| symbols.loops(test).iter().exactly_one().is_ok_and(|id| nest.bounds(id).contains(test));
        let stands_still = |form: &Poly| symbols.loops(form).without(loops) == symbols.loops(form);
        load.predicate.flags.is_empty() && load.predicate.tests.iter().all(|test| stands_still(test) || is_bound(test))
    }

    fn require_for(&mut self, load: &Statement, conditions: impl IntoIterator<Item = Poly>) {
        self.nest.assumptions.extend(conditions.into_iter().map(|condition| Assumption {
            condition,
            predicate: load.predicate.clone(),
            reason: Reason::Bounds,
            source: load.source,
            steers: false,
            position: u32::MAX,
        }));
    }

    /// Has the guard keep a load in the pages that the first iteration of a loop reads. Those have no gaps if no inner
    /// loop steps over a page. Where one has no fixed step, as through a table of rows, each row is checked by itself.
    fn keep_in_pages(&mut self, load: &Statement, outer: LoopId) -> Option<()> {
        let (nest, symbols, access) = (&self.nest, &self.nest.symbols, &load.accesses()[0]);
        let (page, loops) = (i128::from(page_bytes(self.host.function)?), symbols.loops(&access.address.sum()));
        let is_box = |test: &Poly| symbols.loops(test).iter().all(|id| nest.bounds(id).contains(test));
        let is_fixed = |form: &Poly| symbols.loops(form).is_empty();
        (self.has_one_domain(load, LoopSet::of([outer])) && load.predicate.tests.iter().all(is_box)).then_some(())?;
        let step = |id: LoopId| {
            let (step, rest) = access.address.sum().linear_in(symbols.counter(id))?;
            (is_fixed(&step) && !symbols.loops(&rest).contains(id)).then_some(step)
        };
        let is_rising = |step: &Poly| step.leading().1 > 0;
        let (rises, mut conditions) = (is_rising(&step(outer)?), Vec::new());
        // The byte of the first iteration that lies furthest on, and that of the last.
        let mut ends = [(); 2].map(|()| access.address.sum() + if rises { i128::from(access.bytes) - 1 } else { 0 });
        for (id, step) in loops.iter().filter_map(|id| Some((id, step(id)?))) {
            let own = nest.at(id);
            (is_fixed(&own.first) && is_fixed(&own.last)).then_some(())?;
            let (size, far) =
                (&step * step.leading().1.signum(), if is_rising(&step) == rises { &own.last } else { &own.first });
            let counts = if id == outer { [&own.first, &own.last] } else { [far, far] };
            ends = [0, 1].map(|at| symbols.substitute(&ends[at], symbols.counter(id), counts[at]));
            conditions.extend((id != outer).then(|| -&size + page).into_iter().chain([size]));
        }
        let [first, last] = ends.map(|end| symbols.div(&end, &page.into()));
        conditions.push(if rises { first - last } else { last - first });
        self.require_for(load, conditions);
        Some(())
    }

    /// Has the guard keep a load inside a slice, if it goes through one.
    pub(super) fn keep_in_slice(&mut self, load: &Statement) -> Option<()> {
        let (length, size) = self.slice_parameter(load.accesses()[0].address.base)?;
        self.keep_within(load, length * size);
        Some(())
    }

    /// The same for an object of a known size. A small one may be just the first element of what the pointer leads to.
    fn keep_in_array(&mut self, load: &Statement) -> Option<()> {
        let Symbol::Parameter { value, .. } = *self.nest.symbols.get(load.accesses()[0].address.base) else {
            return None;
        };
        let bytes = i128::from(self.host.dereferenceable_bytes(self.origin.value(value)));
        (bytes > page_bytes(self.host.function)?.into()).then(|| self.keep_within(load, bytes.into()))
    }

    fn keep_within(&mut self, load: &Statement, bytes: Poly) {
        let (access, offset) = (&load.accesses()[0], &load.accesses()[0].address.offset);
        self.require_for(load, [offset.clone(), bytes - offset - i128::from(access.bytes)]);
    }

    /// The length and the element's bytes of the slice that a parameter points to. Only a slice has no known size and
    /// a length with just that range. The fields of a `Vec` look like any other pointer and number, and a bounds check
    /// does not say which pointer its length belongs to.
    fn slice_parameter(&mut self, base: Var) -> Option<(Poly, i128)> {
        let (function, Symbol::Parameter { value, .. }) = (self.host.function, &*self.nest.symbols.get(base)) else {
            return None;
        };
        let at = function.parameters().position(|parameter| parameter == self.origin.value(*value))?;
        let marks = ["noalias", "nonnull", "dereferenceable"].map(|name| function.parameter_has_attribute(at, name));
        let length =
            function.parameters().nth(at + 1).filter(|it| it.ty().int_bits() == Some(function.pointer_bits()))?;
        let (most_bytes, (least, most)) = (i64::MAX >> (64 - function.pointer_bits()), self.host.signed_range(length));
        let size = most_bytes.checked_div(most).filter(|&size| (1..=MOST_ELEMENT_BYTES).contains(&size))?;
        (function.keeps_its_parameters() && marks == [true, true, false] && (least, most) == (0, most_bytes / size))
            .then_some(())?;
        Some((self.sym(length).poly.as_var()?.into(), size.into()))
    }
}
