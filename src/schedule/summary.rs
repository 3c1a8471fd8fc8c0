//! What a finished tree has done to a nest, in the names of the moves.

use crate::model::{Ancestor, Band, LoopId, Mode, Nest, Placed, Schedule, unique};
use itertools::Itertools;

#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The loops of each innermost group that has changed, as written and as they run.
    pub orders: Vec<(Vec<LoopId>, Vec<LoopId>)>,
    pub moves: Vec<&'static str>,
    /// Whether a strip keeps data in the cache, rather than only bounding a buffer.
    pub is_tiled: bool,
    /// Whether iterations of an outer loop run side by side in an inner one.
    pub is_jammed: bool,
    /// Whether loops that had innermost loops of their own now run as one.
    pub fuses_sweeps: bool,
    /// Whether the outermost loop is still around everything, and around an innermost loop that stays as it was.
    pub keeps_outermost: bool,
    pub has_bystanders: bool,
}

impl Summary {
    pub fn of(nest: &Nest, schedule: &Schedule) -> Self {
        let (symbols, leaves) = (&nest.symbols, schedule.leaves());
        let written = |placed: &Placed| nest.groups[placed.leaf.group].loops.clone();
        // A strip of a transposition is unrolled too, but shares no element between its copies.
        let is_crossing = |placed: &Placed, strip: &Band| {
            let walked = symbols.loops(&placed.leaf.at[&strip.var]);
            let mut places =
                placed.leaf.statements(&nest.groups).filter_map(|(_, statement)| super::place_loops(nest, statement));
            let is_plain = placed.bands().all(|band| symbols.loops(&placed.leaf.at[&band.var]).len() == 1);
            let accesses = placed.leaf.statements(&nest.groups).flat_map(|(_, statement)| statement.accesses());
            let is_in_place = accesses.clone().any(|store| {
                store.write
                    && accesses
                        .clone()
                        .any(|load| load.address.base == store.address.base && load.address != store.address)
            });
            is_plain && !is_in_place && places.all(|loops| loops.len() > 1 && loops.without(walked) != loops)
        };
        let order = |placed: &Placed| {
            let points = placed.bands().filter(|band| band.step == 1);
            // Unrolled copies stand where their strip does.
            let place = |var: LoopId| {
                let is_written_out = placed.bands().any(|band| band.var == var && band.mode == Mode::Unrolled);
                let alike = placed
                    .bands()
                    .positions(|band| placed.leaf.at[&band.var] == placed.leaf.at[&var] && band.is_rolled())
                    .last();
                alike.filter(|_| is_written_out).or(placed.bands().position(|band| band.var == var))
            };
            let points = points.sorted_by_key(|band| place(band.var));
            unique(points.filter_map(|band| placed.leaf.walks(symbols, band.var)).chain(written(placed)))
        };
        let is_plain = |placed: &Placed| order(placed) == written(placed) && placed.bands().all(|band| band.step == 1);
        let kernels = leaves.iter().filter(|placed| {
            placed.leaf.exports.is_empty() || placed.leaf.statements(&nest.groups).any(|(_, one)| one.is_store())
        });
        let kernels = kernels
            .filter(|placed| nest.is_leaf(&nest.groups[placed.leaf.group]))
            .unique_by(|placed| placed.leaf.group)
            .collect_vec();
        let orders = kernels
            .iter()
            .filter(|placed| written(placed).len() > 1 && !is_plain(placed))
            .map(|placed| (written(placed), order(placed)))
            .collect_vec();

        let functions =
            || leaves.iter().flat_map(|placed| placed.bands().map(|band| (band, &placed.leaf.at[&band.var])));
        let buffers = || {
            leaves
                .iter()
                .flat_map(|placed| &placed.path)
                .filter_map(|ancestor| if let Ancestor::Buffer(buffer) = ancestor { Some(*buffer) } else { None })
        };
        let pairs = || leaves.iter().array_combinations().map(|[a, b]| (a, b)).filter(|(a, b)| !a.excludes(b));
        let shared = |a: &Placed, b: &Placed| crate::model::bands(a.shared(b)).filter(|band| band.step == 1).count();
        let common = |a: &Placed, b: &Placed| written(a).iter().filter(|id| written(b).contains(id)).count();
        let is_packed = |placed: &Placed| placed.inverse(nest).is_some_and(|inverse| !inverse.free.is_empty());
        let moves = [
            ("interchange", orders.iter().any(|(old, new)| old != new)),
            ("distribute", pairs().any(|(a, b)| shared(a, b) < common(a, b) && !is_packed(a) && !is_packed(b))),
            ("fuse", pairs().any(|(a, b)| shared(a, b) > common(a, b))),
            ("shift", functions().any(|(_, function)| function.constant_term() != 0)),
            ("skew", functions().any(|(_, function)| symbols.loops(function).len() > 1)),
            ("reverse", functions().any(|(_, function)| function.leading().1 < 0)),
            ("strip", functions().any(|(band, _)| band.step > 1)),
            ("unroll", functions().any(|(band, _)| band.mode == Mode::Unrolled)),
            ("buffer", !schedule.homes.is_empty() || buffers().any(|buffer| !buffer.axes.is_empty())),
            ("vectorize", functions().any(|(band, _)| band.mode == Mode::Vector)),
            ("pack", leaves.iter().any(is_packed)),
        ];
        // For each strip that another loop parts from the loop through it: whether that one is written out, and
        // whether the strip does no more than bound a buffer.
        let parted = kernels.iter().flat_map(|placed| {
            let all = placed.bands().collect_vec();
            let judge = |at: usize| {
                let through = (at + 1..all.len())
                    .find(|&inner| placed.leaf.at[&all[inner].var] == placed.leaf.at[&all[at].var])?;
                let is_parted = all[at].step > 1 && all[at + 1..through].iter().any(|band| band.is_rolled());
                let is_jam = !all[through].is_rolled() && !is_crossing(placed, all[at]);
                is_parted.then(|| (is_jam, buffers().any(|buffer| buffer.axes == [all[at].var])))
            };
            (0..all.len()).filter_map(judge).collect_vec()
        });
        let parted = parted.collect_vec();
        let (is_jammed, is_tiled) = (parted.iter().any(|&(is_jam, _)| is_jam), parted.contains(&(false, false)));
        let fuses_sweeps = kernels.iter().array_combinations().any(|[a, b]| {
            let is_deep = [a, b].iter().all(|placed| written(placed).len() > shared(a, b));
            is_deep && shared(a, b) > common(a, b)
        });
        let outermost = |placed: &Placed| {
            placed
                .bands()
                .next()
                .is_none_or(|band| band.step == 1 && placed.leaf.at[&band.var] == symbols.counter(LoopId(0)).into())
        };
        Self {
            orders,
            moves: moves.into_iter().filter(|(_, made)| *made).map(|(name, _)| name).collect(),
            is_tiled,
            is_jammed,
            fuses_sweeps,
            keeps_outermost: leaves.iter().all(outermost)
                && schedule.nodes.iter().filter(|node| node.holds(&|leaf| !leaf.at.is_empty())).count() == 1,
            has_bystanders: kernels.iter().any(|placed| is_plain(placed)),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.moves.contains(&name)
    }
}
