//! Takes several terms at once where the lanes of a vector lie in different rows. Each row is then loaded 16 bytes at a
//! time, and the block is transposed in registers. Each lane still takes its terms one by one.

use super::{Lowering, only_if};
use crate::model::{Action, Block, CountedLoop, Lanes, Node, Place, Poly, ROW_PIECE_BYTES, Statement, blocks};
use itertools::Itertools;

impl Lowering<'_> {
    /// The loop in steps of a piece of a row, and a loop for the terms that are left.
    pub(super) fn transposing(&self, frame: &CountedLoop) -> Option<Vec<Node>> {
        let symbols = &self.nest.symbols;
        let statements = || blocks(&frame.body).flat_map(|block| block.statements.iter().map(move |one| (block, one)));
        // The loads move to the top of the body, so each must be sure to run, and no store may come before it.
        let is_plain =
            |(_, one): (&Block, &Statement)| one.predicate.is_always() && !one.is_visible() && !one.has_data(symbols);
        let is_straight = frame.step == 1 && blocks(&frame.body).count() == frame.body.len();
        (is_straight && statements().all(is_plain)).then_some(())?;
        let across = statements().filter_map(|(block, one)| Some((one, block.lanes.as_ref()?)));
        let across = across.filter(|(one, lanes)| self.goes_across_rows(one, lanes, frame)).collect_vec();
        let terms =
            ROW_PIECE_BYTES / i128::from(across.iter().map(|(one, _)| one.accesses()[0].bytes).all_equal_value().ok()?);

        let later = |by: i128| {
            let mut body = frame.body.clone();
            let moved = |var| (var == frame.counter).then(|| Poly::from(var) + by);
            for node in &mut body {
                let Node::Block(block) = node else { continue };
                block.statements.iter_mut().for_each(|one| one.rewrite(symbols, &|value| value, &moved));
            }
            body
        };
        let pieces = CountedLoop {
            last: &frame.last - (terms - 1),
            step: terms,
            body: (0..terms).flat_map(later).collect(),
            transposed: across.into_iter().map(|(one, lanes)| (one.clone(), lanes.clone())).collect(),
            ..frame.clone()
        };
        let first = &frame.first + symbols.div(&(&frame.last - &frame.first + 1), &terms.into()) * terms;
        let forms = blocks(&pieces.body).flat_map(|block| &block.statements).flat_map(Statement::polys);
        forms.chain([first.clone()]).all(|form| symbols.is_small(&form)).then_some(())?;
        let filled = |part: CountedLoop| only_if(vec![&part.last - &part.first], vec![Node::Loop(Box::new(part))]);
        Some([pieces, CountedLoop { first, ..frame.clone() }].into_iter().flat_map(filled).collect())
    }

    /// Whether a statement loads one element from each of several rows, and the next ones in the next iteration.
    fn goes_across_rows(&self, load: &Statement, lanes: &Lanes, frame: &CountedLoop) -> bool {
        let (symbols, Action::Load(Place::Memory(access))) = (&self.nest.symbols, &load.action) else { return false };
        let (address, bytes) = (access.address.sum(), i128::from(access.bytes));
        let is_next = |counter| {
            let is_even = |(step, rest): (Poly, Poly)| step == bytes.into() && !symbols.parts(&rest).contains(&counter);
            address.linear_in(counter).is_some_and(is_even)
        };
        [4, 8].contains(&bytes)
            && lanes.count.as_constant() == Some(lanes.width)
            && (lanes.width * bytes / ROW_PIECE_BYTES).count_ones() == 1
            && lanes.width.count_ones() == 1
            && symbols.parts(&address).contains(&lanes.counter)
            && !is_next(lanes.counter)
            && is_next(frame.counter)
    }
}
