//! Counts what one pass through a leaf's innermost loop does, at a given length.

use super::compute::Analysis;
use super::features::{Counts, Feature::*};
use super::iteration::{Iteration, Lanes};
use super::steps::Setting;
use crate::model::{Ancestor, LONG_LOOP, LoopSet, Mode, Placed};

/// The instructions that can wait for their operands at once, in a small processor and in a large one.
const WINDOWS: [f64; 2] = [128.0, 512.0];
/// The lanes of the shorter vectors that LLVM puts behind a loop which takes at least twice as many at once.
const EPILOGUE_LANES: f64 = 8.0;
/// The iterations up to which a processor foresees the end of a loop.
const FORESEEN: f64 = 48.0;
const FEW_VECTORS: f64 = 4.0;

pub struct Body {
    /// The iteration as the schedule has it.
    own: Iteration,
    /// The trips of the loop, if they are constant.
    length: Option<f64>,
    /// If LLVM will vectorize the loop: an iteration, and its lanes.
    pub vector: Option<(Iteration, f64)>,
    /// The lanes of a tile of registers.
    pub tile: Option<Lanes>,
    /// The chain from one pass to the next.
    across: [f64; 3],
    /// Whether a chain through the loop goes on in the next pass.
    has_one_chain: bool,
    pub is_original: bool,
    is_jammed: bool,
    /// Whether the loop holds other loops, whose leaves count its starts.
    pub is_outer: bool,
    /// Whether data decides if a whole pass runs.
    pub is_skipped: bool,
    /// The loops that the conditions on data vary with.
    pub flag_loops: LoopSet,
}

/// Whether a leaf's innermost loop is neither parted by a choice nor cut into short strips.
fn is_long(placed: &Placed) -> bool {
    let Some(Ancestor::Loop(inner)) = placed.path.iter().rfind(|it| !matches!(it, Ancestor::Buffer(_))) else {
        return false;
    };
    let mut strips = placed.bands().filter(|band| placed.leaf.at[&band.var] == placed.leaf.at[&inner.var]);
    strips.all(|band| band.step == 1 || band.step >= LONG_LOOP)
}

impl Body {
    /// `is_edge` says that the leaf runs beside whole strips or tiles, where only long loops get vectors.
    pub fn new(setting: &Setting, placed: &Placed, is_edge: bool) -> Self {
        let analysis = Analysis::new(setting, placed);
        let (chains, across) = (analysis.chains(analysis.innermost.map(|it| it.1)), analysis.chains(analysis.around));
        let tile = analysis.written_out.iter().find(|(band, ..)| band.mode == Mode::Vector);
        let tile =
            tile.map(|&(_, along, count)| Lanes { along, count, is_llvms: false, are_copies: false, is_cut: is_edge });
        let vector = analysis.lanes(&chains).filter(|_| tile.is_none() && (!is_edge || is_long(placed))).map(
            |(along, count)| {
                (
                    analysis.iteration(
                        &chains,
                        Some(Lanes { along, count, is_llvms: true, are_copies: false, is_cut: false }),
                    ),
                    count,
                )
            },
        );
        let packed = analysis.packed_copies().filter(|_| !is_edge && vector.is_none());
        let own = analysis.iteration(&chains, tile.or(packed));
        // LLVM makes no vectors that take more work for each lane than the scalar loop.
        let work = |it: &Iteration| it.always[Instructions] + it.conditional[Instructions] + it.always[Branches];
        let vector = vector.filter(|(vector, lanes)| work(vector) < lanes * (work(&own) + 1.0));
        let model = analysis.innermost.map(|(_, id)| setting.nest.at(id));
        let length = model.and_then(|it| (&it.last - &it.first + 1).as_constant()).map(|length| length as f64);
        // LLVM writes out a loop of a few vectors, and then keeps its elements in registers from pass to pass.
        let is_short = |(_, lanes): &(Iteration, f64)| length.is_some_and(|length| length <= FEW_VECTORS * lanes);
        let [latency, floats, integers] = analysis.longest(&across);
        Self {
            across: if vector.as_ref().is_some_and(is_short) {
                [latency, 0.0, 0.0]
            } else {
                [latency, floats, integers]
            },
            own,
            length,
            vector,
            tile,
            has_one_chain: chains.iter().any(|chain| {
                analysis.is_held(chain.store) && across.iter().any(|it| it.store.value == chain.store.value)
            }),
            flag_loops: analysis.flag_loops(),
            is_original: setting.is_original,
            is_jammed: !analysis.written_out.is_empty(),
            is_outer: analysis.is_outer(),
            is_skipped: analysis.is_skipped(),
        }
    }

    /// Whether the time depends on how often conditions on data hold.
    pub fn has_conditions(&self) -> bool {
        self.is_skipped || self.own.always[Branches] > 0.0
    }

    /// One pass of so many iterations, in which the share `density` of the conditions on data holds.
    pub fn pass(&self, trips: f64, density: f64) -> Counts {
        let mut counts = self.own.once;
        counts.add(Addresses, self.own.addresses);
        counts.add(PassChain, self.across[0]);
        counts.add(PassForwards, self.across[1] + self.across[2]);
        let Some((vector, lanes)) = &self.vector else {
            counts.add(if self.tile.is_some() { TileStarts } else { ScalarStarts }, f64::from(!self.is_outer));
            // LLVM unrolls the original.
            self.add_loop(&mut counts, &self.own, trips, if self.is_original { 4.0 } else { 1.0 }, density);
            return counts;
        };
        counts.add(VectorStarts, 1.0);
        // LLVM puts two vectors side by side, unless the loop is jammed. Run-time lengths are not round.
        let interleaved = if self.is_jammed { 1.0 } else { 2.0 };
        let width = interleaved * lanes;
        let least = if width >= 2.0 * EPILOGUE_LANES { EPILOGUE_LANES } else { width };
        let left_over =
            |step: f64| if trips < step || self.length == Some(trips) { trips % step } else { (step - 1.0) / 2.0 };
        let (beside_main, scalar) = (left_over(width), left_over(least));
        let vectors = (trips - beside_main) / lanes + (beside_main - scalar).max(0.0) / least.min(*lanes);
        let mut vector_loop = Counts::default();
        self.add_loop(&mut vector_loop, vector, vectors, interleaved, 1.0);
        // A sum that may be regrouped has a chain for each vector.
        [Chain, LongChain].into_iter().for_each(|feature| vector_loop[feature] /= interleaved);
        counts.add_all(&vector_loop, 1.0);
        counts.add(VectorForwards, if vectors > 0.0 { self.across[1] + self.across[2] } else { 0.0 });
        self.add_loop(&mut counts, &self.own, scalar, 1.0, density);
        counts.add(Remainders, scalar * self.own.always[Instructions]);
        counts
    }

    fn add_loop(&self, counts: &mut Counts, iteration: &Iteration, trips: f64, unrolled: f64, density: f64) {
        counts.add_all(&iteration.always, trips);
        let is_conditional = iteration.always[Branches] > 0.0;
        counts.add_all(&iteration.conditional, if is_conditional { trips * density } else { trips });
        counts.add(Iterations, trips / unrolled);
        counts.add(LongEnds, (trips / unrolled / FORESEEN).powi(2).min(1.0));
        // The chains of neighbouring passes overlap as far as the window reaches.
        let length = trips * (iteration.always[Instructions] + iteration.conditional[Instructions] + 1.0);
        let links = trips * if is_conditional { density } else { 1.0 };
        let [short, long] = WINDOWS.map(|window| if self.has_one_chain { 1.0 } else { (length / window).min(1.0) });
        counts.add(Chain, links * iteration.chain[0] * short);
        counts.add(LongChain, links * iteration.chain[0] * long);
        counts.add(Forwards, links * iteration.chain[1] * short);
        counts.add(IntegerForwards, links * iteration.chain[2] * short);
    }
}
