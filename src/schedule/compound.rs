//! Moves that are sentences of simple ones.

use super::Target;
use super::moves::roll;
use crate::model::{
    Band, Choice, Condition, Flag, LoopId, LoopSet, Mode, Nest, Placed, Poly, Schedule, Symbols, Tree, placed, unique,
    visit,
};
use crate::solver::domain::{self, Budget};
use itertools::Itertools;
use std::cmp::Reverse;

/// The results that a register tile holds: `rows` iterations of one loop by `vectors` vectors along another.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    pub rows: i128,
    pub vectors: i128,
    pub lanes: i128,
}

/// A loop that is to be written out, with the strip that it runs through.
#[derive(Clone, Copy)]
struct Span {
    var: LoopId,
    strip: LoopId,
    length: i128,
}

impl Band {
    /// Moves the loop `inner` around the target out past this one. What stands beside it gets loops of its own.
    pub fn hoist(mut self, inner: LoopId, target: Target) -> Option<Vec<Tree>> {
        if self.var == inner {
            return Some(self.into());
        }
        let at = self.body.iter().position(|node| node.holds(target))?;
        let Tree::Loop(child) = self.body.remove(at) else { return None };
        self.body.splice(at..at, child.hoist(inner, target)?);
        self.isolate(target, Self::interchange)
    }

    /// Distributes the loop so that one copy holds only the node with the target, and changes that copy.
    pub fn isolate(self, target: Target, change: impl FnOnce(Self) -> Option<Self>) -> Option<Vec<Tree>> {
        let at = self.body.iter().position(|node| node.holds(target))?;
        let [before, rest] = self.distribute(at);
        let [middle, after] = rest?.distribute(1);
        Some([before, Some(change(middle?)?), after].into_iter().flatten().map(Tree::Loop).collect())
    }

    /// Moves the loop in past all loops inside it, so that a copy of it stands around each stretch of leaves.
    pub fn sink(mut self) -> Option<Vec<Tree>> {
        let mut nodes = Vec::new();
        let is_leaf = |node: &Tree| matches!(node, Tree::Leaf(_));
        for part in std::mem::take(&mut self.body).chunk_by(|a, b| is_leaf(a) && is_leaf(b)) {
            nodes.push(Tree::Loop(match &part[0] {
                Tree::Leaf(_) => self.around(part.to_vec()),
                Tree::Loop(inner) if inner.is_rolled() => inner.around(self.around(inner.body.clone()).sink()?),
                Tree::Loop(_) => self.around(part.to_vec()),
                _ => return None,
            }));
        }
        Some(nodes)
    }

    /// Runs `count` iterations side by side in the innermost loops. Those left over run as they did.
    pub fn jam(self, nest: &Nest, outer: LoopSet, var: LoopId, count: i128) -> Option<Self> {
        let (mut strip, span) = (self.strip(var, count), |var, strip| Span { var, strip, length: count });
        let Some(Tree::Loop(within)) = strip.body.pop() else { return None };
        let spans = [span(within.var, var)];
        let jammed = within.clone().unroll().sink()?;
        strip.body = where_whole(nest, outer | LoopSet::of([var]), &spans, &spans, jammed, within.into())?;
        Some(strip)
    }

    /// Narrows the strips that [`Self::jam`] or a tile of one row has written out to those that pass a further test.
    /// The others run the loop `otherwise`.
    pub fn only_where(mut self, test: Poly, otherwise: Self) -> Self {
        let strip = self.var;
        let no = otherwise.clone().with_function_of(otherwise.var, strip).into();
        let (tests, yes) = match &mut self.body[..] {
            [Tree::Choice(Choice { when, yes, .. })] => (when.tests().to_vec(), std::mem::take(yes)),
            _ => (Vec::new(), self.body),
        };
        self.body = vec![Tree::Choice(Choice { when: Condition::Blocks([tests, vec![test]].concat()), yes, no })];
        self
    }

    /// Keeps a tile of results in registers while the loops further in pass. The vectors lie along this loop, or, with
    /// more than one row, along the loop that is its whole body.
    ///
    /// A tile that the domain cuts is done a vector at a time, and if need be a row at a time.
    pub fn tile_registers(self, nest: &Nest, outer: LoopSet, vars: [LoopId; 3], tile: Tile) -> Option<Self> {
        let [tall, wide, vector] = vars;
        let (row, along) = match &self.body[..] {
            [Tree::Loop(along)] if tile.rows > 1 => (Some(self.around(Vec::new())), along.clone()),
            _ if tile.rows > 1 => return None,
            _ => (None, self),
        };
        let (column, source) = (along.var, along.source);
        let vectors = Self { step: tile.lanes, ..Self::new(vector, source, Vec::new()) };
        let rows = Vec::from_iter(row.as_ref().map(|row| Span { var: row.var, strip: tall, length: tile.rows }));
        let strips = [(column, wide), (column, vector)].into_iter().chain(rows.iter().map(|span| (span.var, tall)));
        let along = strips.fold(along, |along, (var, strip)| along.with_function_of(var, strip));
        let lanes = along.vectorize().sink()?;
        let in_rows = |body: Vec<Tree>| match &row {
            Some(row) => row.around(body).unroll().sink(),
            None => Some(body),
        };
        let outer = outer | LoopSet::of(rows.iter().map(|span| span.strip).chain([wide]));
        let with = |strip, length| [&rows[..], &[Span { var: column, strip, length }]].concat();

        let one_row = row.as_ref().map_or(lanes.clone(), |row| row.around(lanes.clone()).into());
        let (narrow, inner) = (with(vector, tile.lanes), outer | LoopSet::of([vector]));
        let edge = vectors.around(where_whole(nest, inner, &rows, &narrow, in_rows(lanes.clone())?, one_row)?);
        let (spans, whole) = (with(wide, tile.vectors * tile.lanes), in_rows(vectors.around(lanes).unroll().sink()?)?);
        let body = where_whole(nest, outer, &spans, &spans, whole, edge.into())?;
        let tiles = Self { step: tile.vectors * tile.lanes, ..Self::new(wide, source, body) };
        Some(match row {
            Some(row) => Self { step: tile.rows, ..Self::new(tall, row.source, tiles.into()) },
            None => tiles,
        })
    }

    /// Hoists `inner` only in the strips where the flags mostly hold.
    pub fn hoist_if_mostly(self, flags: Vec<Flag>, inner: LoopId, target: Target) -> Option<Vec<Tree>> {
        let sets_flag = |node: &Tree| node.holds(&|leaf| flags.iter().any(|flag| leaf.statements.contains(&flag.0)));
        let count = self.body.iter().rposition(sets_flag)? + 1;
        let [head, rest] = self.distribute(count);
        let rest = rest?;
        let choice = Choice {
            when: Condition::Mostly(flags, Some(0)),
            yes: rest.clone().hoist(inner, target)?,
            no: rest.into(),
        };
        Some(vec![Tree::Loop(head?), Tree::Choice(choice)])
    }
}

impl Schedule {
    /// Puts the loops around the target into this order, starting at the outermost of them.
    pub fn arrange(self, target: Target, order: &[LoopId]) -> Option<Self> {
        (0..order.len()).try_fold(self, |schedule, done| {
            let leaves = schedule.leaves();
            let around = leaves.iter().find(|placed| target(placed.leaf))?.bands();
            let top = around.map(|band| band.var).find(|var| order[done..].contains(var))?;
            schedule.apply(target, top, |band| band.hoist(order[done], target))
        })
    }

    /// Says from how many iterations of a hoisted loop masks pay.
    pub fn masking_from(mut self, trips: Option<i128>) -> Self {
        visit(&mut self.nodes, &mut |node| {
            if let Tree::Choice(choice) = node
                && let Condition::Mostly(_, least) = &mut choice.when
            {
                *least = trips;
            }
        });
        self
    }

    /// Unrolls the loop `var` in those of its strips that are whole.
    pub fn unroll_whole_strips(self, nest: &Nest, target: Target, var: LoopId) -> Option<Self> {
        let leaves = self.leaves();
        let placed = leaves.iter().find(|placed| target(placed.leaf))?;
        let spans = [Span::of(placed, var)?];
        let outer = self.outside(target, spans[0].strip) | LoopSet::of([spans[0].strip]);
        self.apply(target, spans[0].strip, |mut strip| {
            let mut whole = strip.body.clone();
            visit(&mut whole, &mut |node| match node {
                Tree::Loop(band) if band.var == var => band.mode = Mode::Unrolled,
                _ => {}
            });
            strip.body = where_whole(nest, outer, &spans, &spans, whole, std::mem::take(&mut strip.body))?;
            Some(strip.into())
        })
    }

    /// Sets those iterations of the target's innermost loop apart in which a condition on the counters keeps one of its
    /// statements from running, as at the border of an image.
    pub fn peel_border(self, nest: &Nest, target: Target, budget: &Budget) -> Option<Self> {
        let (symbols, leaves) = (&nest.symbols, self.leaves());
        let placed = leaves.iter().find(|placed| target(placed.leaf))?;
        let (var, always) =
            (placed.bands().rfind(|band| band.is_rolled())?.var, nest.groups[placed.leaf.group].predicate());
        let own = placed.leaf.statements(&nest.groups).flat_map(|(_, one)| one.predicate.beyond(&always).tests);
        let (inverse, outer) = (placed.inverse(nest)?, self.outside(target, var));
        // Of two tests that exclude each other, the usual one has an access that moves on, or else more statements.
        let weight = |test: &&Poly| {
            let under = || placed.leaf.statements(&nest.groups).filter(|(_, one)| one.predicate.tests.contains(test));
            let mut offsets = under().flat_map(|(_, one)| one.accesses()).map(|it| &it.address.offset);
            let moves_on =
                offsets.any(|offset| domain::slope(&inverse.apply(symbols, offset), symbols.counter(var)) > 0);
            Reverse((moves_on, under().count()))
        };
        let (own, mut usual) = (own.collect_vec(), Vec::new());
        for test in own.iter().unique().sorted_by_key(weight) {
            if !domain::implies(symbols, &[&usual[..], &always.tests].concat(), &(-test - 1), budget) {
                usual.push(test.clone());
            }
        }
        let inside = domain::essential(symbols, usual, &always.tests, budget);
        let jammed = placed.bands().skip_while(|band| band.var != var).skip(1);
        let spans = jammed.filter_map(|band| Span::of(placed, band.var)).collect_vec();
        let tests = inside.iter().map(|test| inverse.apply(symbols, test));
        let tests =
            tests.filter(|test| !symbols.has_entries_of(test, var)).map(|test| at_corner(symbols, test, &spans));
        let (ahead, within): (Vec<_>, Vec<_>) = tests.partition(|test| !symbols.loops(test).contains(var));
        let is_bound = |test: &Poly| symbols.loops(test).without(outer | LoopSet::of([var])).is_empty();
        (!within.is_empty() && ahead.iter().chain(&within).all(is_bound)).then_some(())?;
        let choice = |tests, yes, no| vec![Tree::Choice(Choice { when: Condition::Tests(tests), yes, no })];
        let peeled = |band: Band| {
            let peeled = band.around(choice(within.clone(), band.body.clone(), band.body.clone())).into();
            if ahead.is_empty() { peeled } else { choice(ahead.clone(), peeled, band.into()) }
        };
        // The iterations that a jam leaves over have a loop of their own.
        let around = spans.first().map_or(var, |span| span.strip);
        self.apply(target, around, |band| Some(with_each(band.into(), target, var, &peeled)))
    }

    /// The variables of the loops around the loop `var` around the target.
    pub fn outside(&self, target: Target, var: LoopId) -> LoopSet {
        let leaves = self.leaves();
        let around = leaves.iter().find(|placed| target(placed.leaf)).into_iter().flat_map(|placed| placed.bands());
        LoopSet::of(around.map(|band| band.var).take_while(|&other| other != var))
    }
}

/// Replaces each loop `var` around the target.
fn with_each(nodes: Vec<Tree>, target: Target, var: LoopId, change: &dyn Fn(Band) -> Vec<Tree>) -> Vec<Tree> {
    let replace = |node: Tree| match (node.holds(target), node) {
        (true, Tree::Loop(band)) if band.var == var => change(band),
        (_, mut node) => {
            for body in node.bodies_mut() {
                *body = with_each(std::mem::take(body), target, var, change);
            }
            vec![node]
        }
    };
    nodes.into_iter().flat_map(replace).collect()
}

impl Span {
    /// That of a loop around a leaf, within its innermost strip.
    fn of(placed: &Placed, var: LoopId) -> Option<Self> {
        let strip = placed.bands().rfind(|band| band.step > 1 && placed.leaf.at[&band.var] == placed.leaf.at[&var])?;
        Some(Self { var, strip: strip.var, length: strip.step })
    }
}

/// A test at that corner of some spans where it is lowest.
fn at_corner(symbols: &Symbols, test: Poly, spans: &[Span]) -> Poly {
    spans.iter().fold(test, |test, span| {
        let counter = symbols.counter(span.var);
        let far = if domain::slope(&test, counter) < 0 { span.length - 1 } else { 0 };
        symbols.substitute(&test, counter, &(Poly::from(symbols.counter(span.strip)) + far))
    })
}

/// Runs `whole` where no bound cuts the `needed` spans, and else `partial`. Fails if that is nowhere, as when one
/// leaf runs for the first row and another for the rest.
///
/// A bound of any span that also depends on a loop inside `whole` is tested there, and that loop rolls its body up where it fails.
fn where_whole(
    nest: &Nest,
    outer: LoopSet,
    needed: &[Span],
    spans: &[Span],
    mut whole: Vec<Tree>,
    partial: Vec<Tree>,
) -> Option<Vec<Tree>> {
    let symbols = &nest.symbols;
    let corners = |nodes: &[Tree], needed: &[Span]| {
        let mut found = Vec::new();
        for placed in placed(nodes) {
            let points = placed.leaf.at.keys().copied().filter(|&var| var < LoopId::variable(super::FIRST_STRIP));
            let Some(inverse) = placed.leaf.inverse(nest, points) else { continue };
            let asked: Vec<_> = nest.groups[placed.leaf.group]
                .predicate()
                .tests
                .iter()
                .map(|test| inverse.apply(symbols, test))
                .collect();
            for test in domain::project(symbols, &asked, inverse.free) {
                let has_corners = !spans.iter().any(|span| symbols.has_entries_of(&test, span.var));
                if has_corners && needed.iter().any(|span| test.mentions(symbols.counter(span.var))) {
                    found.push(at_corner(symbols, test, spans));
                }
            }
        }
        unique(found)
    };
    let mut tests = corners(&whole, needed);
    tests.retain(|test| symbols.loops(test).without(outer).is_empty());
    peel(&mut whole, outer, &|band, around| {
        let mut tests = corners(&band.body, spans);
        tests.retain(|test| symbols.loops(test).contains(band.var) && symbols.loops(test).without(around).is_empty());
        tests.retain(|test| !symbols.has_entries_of(test, band.var));
        tests
    });
    tests.iter().array_combinations().all(|[a, b]| a.constant_sum(b).is_none_or(|sum| sum >= 0)).then_some(())?;
    Some(if tests.is_empty() {
        whole
    } else {
        vec![Tree::Choice(Choice { when: Condition::Tests(tests), yes: whole, no: partial })]
    })
}

/// Sets the iterations of each loop apart in which the unrolled loops inside it are not whole.
fn peel(nodes: &mut [Tree], outer: LoopSet, tests: &dyn Fn(&Band, LoopSet) -> Vec<Poly>) {
    for node in nodes {
        let Tree::Loop(band) = node else { continue };
        if !band.is_rolled() {
            continue;
        }
        let around = outer | LoopSet::of([band.var]);
        let (when, mut no) = (tests(band, around), band.body.clone());
        peel(&mut band.body, around, tests);
        if !when.is_empty() {
            roll(&mut no);
            let yes = std::mem::take(&mut band.body);
            band.body = vec![Tree::Choice(Choice { when: Condition::Tests(when), yes, no })];
        }
    }
}

/// Keeps LLVM's vectorizer off the innermost loops around the target.
pub fn keep_scalar(nodes: &mut [Tree], target: Target) {
    visit(nodes, &mut |node| match node {
        Tree::Loop(band) if band.mode == Mode::Serial => {
            let below = placed(&band.body);
            if below.iter().any(|placed| target(placed.leaf) && !placed.bands().any(Band::is_rolled)) {
                band.mode = Mode::Scalar;
            }
        }
        _ => {}
    });
}
