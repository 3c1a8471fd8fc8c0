//! A choice by how many iterations of a loop have their flags set. With all of them, its first side needs no masks.

use super::bounds::Bounds;
use super::{Context, Level, Lowering, only_if};
use crate::model::{
    Action, Band, Block, Choice, CountedLoop, Flag, Heat, LoopId, Node, Place, Poly, Predicate, Quorum, Tree, placed,
};
use itertools::Itertools;

/// A loop with some flags set in most of its iterations, and so in at least one.
#[derive(Clone)]
pub struct Census {
    pub flags: Vec<Flag>,
    /// Its variable and bounds, if all leaves in it have the flags that were counted.
    range: Option<(LoopId, Poly, Poly)>,
}

impl<'v> Lowering<'v> {
    pub(super) fn by_census(&mut self, choice: &'v Choice, flags: &[Flag], context: &Context<'v>) -> Option<Vec<Node>> {
        let [Tree::Loop(band)] = &choice.no[..] else { return None };
        let Bounds { when, first, last, .. } = self.bounds(band, context)?;
        let mut inside = context.clone();
        inside.levels.push(Level { band, value: self.nest.symbols.counter(band.var).into(), aligned_to: None });
        let fetches =
            |leaf| flags.iter().map(|flag| self.fetch_ahead(leaf, flag.0, &inside)).collect::<Option<Vec<_>>>();
        let fetches = placed(&band.body).iter().map(|placed| fetches(placed.leaf)).collect_vec();
        let statements = fetches.first()?.clone()?;
        let counter = |leaf: &crate::model::Leaf| leaf.at.get(&band.var).cloned();
        let sides = [placed(&choice.yes), placed(&band.body)].concat();
        let is_exact =
            band.step == 1 && fetches.iter().all_equal() && sides.iter().map(|it| counter(it.leaf)).all_equal();

        let runs = [when, self.nest.symbols.conjuncts(&(&last - &first))].concat();
        let mut dense = context.clone();
        dense
            .mostly
            .push(Census { flags: flags.to_vec(), range: is_exact.then(|| (band.var, first.clone(), last.clone())) });
        let body = vec![Node::Block(Block { statements, ..Block::default() })];
        let census = Box::new(CountedLoop { keeps_pragmas: false, ..self.frame(band, first, last, body) });
        let when = Predicate { tests: Vec::new(), flags: flags.to_vec() };
        let by = |quorum, yes, no| vec![Node::Census { census: census.clone(), when: when.clone(), quorum, yes, no }];
        let written = Context { heat: Some(Heat::Written), ..context.clone() };
        let mut nodes = by(Quorum::Half, self.nodes(&choice.yes, &dense)?, self.nodes(&choice.no, &written)?);
        if is_exact && context.heat.is_none() {
            nodes = by(Quorum::All, self.nodes(&choice.yes, &dense.knowing(&when))?, nodes);
        }
        Some(only_if(self.unknown(runs, context), nodes))
    }

    /// Takes the counted flags from the loads that all iterations of that loop share, since one of them makes those.
    pub(super) fn unmask_shared_loads(&self, band: &Band, range: (&Poly, &Poly), body: &mut [Node], context: &Context) {
        let is_counted =
            |it: &&Census| it.range.as_ref().is_some_and(|(var, a, b)| (*var, (a, b)) == (band.var, range));
        let Some(census) = context.mostly.iter().find(is_counted).filter(|_| band.step == 1) else { return };
        let (symbols, counted) = (&self.nest.symbols, Predicate { tests: Vec::new(), flags: census.flags.clone() });
        for node in body {
            let Node::Block(Block { lanes: None, statements, .. }) = node else { continue };
            for statement in statements.iter_mut().filter(|it| counted.implies(&it.predicate) && !it.has_data(symbols))
            {
                if let Action::Load(Place::Memory(access)) = &statement.action
                    && band.held.contains(&statement.value)
                    && !symbols.loops(&access.address.sum()).contains(band.var)
                {
                    statement.predicate = Predicate::default();
                }
            }
        }
    }
}
