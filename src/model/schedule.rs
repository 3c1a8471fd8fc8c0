//! An order for a nest: for each run, the loops around it, outermost first.
//!
//! Neighbouring runs share the loops that their orders start with. So this one table says which loops
//! are swapped, distributed and cut into strips:
//!
//! ```text
//! [j]     s <- 0              for j { s <- 0 }
//! [i, j]  s <- s + a[i][j]    for i { for j { s <- s + a[i][j] } }
//! [j]     out[j] <- s         for j { out[j] <- s }
//! ```

use super::{Group, LoopId, Nest};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dim {
    Counter(LoopId),
    /// Steps from one strip of the loop's iterations to the next.
    Strip(LoopId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    pub orders: Vec<Vec<Dim>>,
    /// The iterations in a strip, for each loop that has strips.
    pub strips: BTreeMap<LoopId, i128>,
}

impl Schedule {
    pub fn as_written(nest: &Nest) -> Self {
        let orders = nest.groups.iter().map(|run| run.loops.iter().copied().map(Dim::Counter).collect());
        Self { orders: orders.collect(), strips: BTreeMap::new() }
    }

    /// A run's order without its strips.
    pub fn loops(&self, run: usize) -> Vec<LoopId> {
        self.orders[run].iter().filter_map(|dim| if let Dim::Counter(id) = dim { Some(*id) } else { None }).collect()
    }

    /// The loops that enclose both runs. An empty run between them does not part them.
    pub fn shared(&self, runs: &[Group], a: usize, b: usize) -> &[Dim] {
        let between = (a.min(b)..=a.max(b)).filter(|&run| run == b || !runs[run].statements.is_empty());
        let alike =
            |run: usize| self.orders[a].iter().zip(&self.orders[run]).take_while(|(own, other)| own == other).count();
        &self.orders[a][..between.map(alike).min().unwrap_or(0)]
    }

    /// Cuts a loop into strips, with the loop over them at `depth` in every run that the loop encloses.
    pub fn cut(&mut self, id: LoopId, length: i128, depth: usize) {
        self.strips.insert(id, length);
        for order in &mut self.orders {
            if let Some(own) = order.iter().position(|&dim| dim == Dim::Counter(id)) {
                order.insert(depth.min(own), Dim::Strip(id));
            }
        }
    }
}
