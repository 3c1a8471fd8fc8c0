//! A choice by which iterations of a loop have their flags set. Within a run of them, its first side needs no masks.

use super::bounds::Bounds;
use super::{Context, Level, Lowering, only_if, tests};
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
    pub(super) fn by_census(
        &mut self,
        choice: &'v Choice,
        flags: &[Flag],
        masks_from: Option<i128>,
        context: &Context<'v>,
    ) -> Option<Vec<Node>> {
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
        let by = |when, quorum, yes, no| vec![Node::Census { census: census.clone(), when, quorum, yes, no }];
        let written = |context: &Context<'v>| Context { heat: Some(Heat::Written), ..context.clone() };
        let ends = self.spare.filter(|_| is_exact && context.heat.is_none() && context.part.is_none());
        let mut nodes = match ends {
            Some(ends) => {
                let [from, to] = ends.map(|end| Poly::from(self.nest.symbols.counter(end)));
                let within = tests(vec![&from - &census.first, &to - &from, &census.last - &to]);
                let part = Context { part: Some((band.var, ends)), ..context.knowing(&within) };
                let yes = self.nodes(&choice.yes, &part.knowing(&when))?;
                by(when.clone(), Quorum::Runs(ends), yes, self.nodes(&choice.no, &written(&part))?)
            }
            None => self.nodes(&choice.no, &written(context))?,
        };
        if let Some(least) = masks_from {
            let is_long = self.hoisted(&choice.yes, context).map(|it| it.last - it.first + 1 - least);
            let when = when.and(&tests(is_long.into_iter().filter(|it| least > 1 && !it.is_lost()).collect()));
            let quorum = Quorum::Half { is_scattered: ends.is_some() };
            nodes = by(when, quorum, self.nodes(&choice.yes, &dense)?, nodes);
        }
        Some(only_if(self.unknown(runs, context), nodes))
    }

    /// The bounds of the outermost loop that holds another.
    fn hoisted(&self, trees: &[Tree], context: &Context) -> Option<Bounds> {
        trees.iter().find_map(|tree| match tree {
            Tree::Loop(band) if placed(&band.body).iter().any(|it| it.bands().next().is_some()) => {
                self.bounds(band, context)
            }
            Tree::Buffer(_, body) => self.hoisted(body, context),
            _ => None,
        })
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
