//! A stride that only the running program knows is mostly one element, if it is small at all. An innermost loop gets a
//! version for that case, whose vectors are loaded and stored whole.

use super::{Context, Lowering};
use crate::model::{CountedLoop, Node, Place, Poly, SMALL_STRIDE, extend_unique};

impl Lowering<'_> {
    /// The loop with such strides as constants, and the tests that they are.
    pub(super) fn with_unit_strides(&self, frame: &CountedLoop, context: &Context) -> Option<(CountedLoop, Vec<Poly>)> {
        let (symbols, mut tests, mut has_small) = (&self.nest.symbols, Vec::new(), false);
        let mut dense = frame.is_innermost().then(|| frame.clone())?;
        for node in &mut dense.body {
            let Node::Block(block) = node else { return None };
            let along = block.lanes.as_ref().map(|lanes| lanes.counter).or(frame.parallel.then_some(frame.counter))?;
            for place in block.statements.iter_mut().filter_map(|statement| statement.place_mut()) {
                let Place::Memory(access) = place else { continue };
                let (stride, rest) = access.address.offset.linear_in(along)?;
                if stride.as_constant().is_none() {
                    (symbols.loops(&stride).is_empty() && !symbols.has_data(&stride)).then_some(())?;
                    let is_small = self.is_known(&(-&stride + SMALL_STRIDE), context);
                    // Beside such a stride, the increment of a vector is mostly one too.
                    (is_small || symbols.loops(&rest).is_empty()).then_some(())?;
                    has_small |= is_small;
                    let bytes = i128::from(access.bytes);
                    access.address.offset = rest + Poly::from(along) * bytes;
                    extend_unique(&mut tests, [&stride - bytes, -stride + bytes]);
                }
            }
        }
        has_small.then_some((dense, tests))
    }
}
