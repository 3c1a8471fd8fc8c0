//! Metadata of the copy: each loop's pragmas, and what the guard proved, so that the vectorizer need not check again.

use super::Emitter;
use super::spare_lanes::Vectorizing;
use crate::llvm::{Function, Location, Loop, Node, Value};
use crate::model::{CountedLoop, Heat, LoopId, LoopSet, Statement, ValueId, unique};
use crate::read::survey::DONE;
use rustc_hash::FxHashMap as HashMap;

const PARALLEL: &str = "llvm.loop.parallel_accesses";

#[derive(Default)]
pub struct Hints {
    /// The loops around the builder's position.
    open: Vec<LoopId>,
    /// Those of them that LLVM might unroll in full.
    pub may_be_short: Vec<LoopId>,
    /// The access group of the innermost of them, if it is parallel.
    pub group: Option<Node>,
    /// Whether accesses go without the type tags of their sources.
    pub drops_tags: bool,
    /// See [`Emitter::hidden_zero`].
    pub zero: Option<Value>,
    /// For each access, its alias scope and those of the accesses that it never meets.
    scopes: HashMap<ValueId, (Node, Node)>,
}

/// Where a loop starts in the source.
pub fn loop_location(function: Function, own: Loop) -> Option<Location> {
    let stated = own.properties(function).into_iter().find_map(Node::as_location);
    let has_line = |location: &Location| location.line() != 0;
    let counting = || {
        own.exits()
            .into_iter()
            .map(|(from, _)| from)
            .filter(|&from| Some(from) == own.latch())
            .chain(own.preheader())
            .chain([own.header()])
    };
    stated.or_else(|| counting().filter_map(|block| Location::of(block.terminator())).find(has_line))
}

fn switch(function: Function, name: &str) -> Node {
    function.tuple(&[function.text_node(name)])
}

fn no_vectors(function: Function) -> Node {
    function.tuple(&[function.text_node("llvm.loop.isvectorized"), function.int_node(32, 1)])
}

/// Keeps LLVM from unrolling the scalar loop that it leaves behind a vector one.
fn short_remainder(function: Function) -> Node {
    let key = function.text_node("llvm.loop.vectorize.followup_epilogue");
    function.tuple(&[key, switch(function, DONE), switch(function, "llvm.loop.unroll.disable"), no_vectors(function)])
}

/// Keeps later runs from a loop that has had its verdict.
pub fn mark_done(function: Function, own: Loop) {
    add_property(function, own, switch(function, DONE));
}

/// Keeps the loop vectorizer from a loop.
pub fn keep_scalar(function: Function, own: Loop) {
    add_property(function, own, no_vectors(function));
}

fn add_property(function: Function, own: Loop, property: Node) {
    let id = function.identity(&[own.properties(function), vec![property]].concat());
    own.back_edges().for_each(|branch| function.set_metadata(branch, "llvm.loop", id));
}

/// Gives a new loop nothing but the place of its source.
pub fn locate(function: Function, back_edge: Value, source: Loop) {
    let places: Vec<_> = source.properties(function).into_iter().filter(|it| it.as_location().is_some()).collect();
    function.set_metadata(back_edge, "llvm.loop", function.identity(&places));
}

/// Keeps a loop of the guard small.
pub fn mark_helper_loop(function: Function, back_edge: Value) {
    let properties = [switch(function, DONE), switch(function, "llvm.loop.unroll.disable"), no_vectors(function)];
    function.set_metadata(back_edge, "llvm.loop", function.identity(&properties));
}

impl Hints {
    pub fn open(&mut self, id: LoopId) {
        self.open.push(id);
    }

    pub fn close(&mut self) {
        self.open.pop();
        self.group = None;
    }

    pub fn open_loops(&self) -> &[LoopId] {
        &self.open
    }

    /// Lanes belong to the access group of the loop around them.
    pub fn close_lanes(&mut self) {
        self.open.pop();
    }

    /// How deep the innermost open one of the loops is.
    pub fn depth(&self, loops: LoopSet) -> Option<usize> {
        self.open.iter().rposition(|&id| loops.contains(id))
    }

    pub fn add_to_group(&self, function: Function, access: Value) {
        self.group.inspect(|&group| function.set_metadata(access, "llvm.access.group", group));
    }

    pub fn add_scopes(&self, function: Function, access: Value, source: ValueId) {
        if let Some(&(own, others)) = self.scopes.get(&source) {
            function.set_metadata(access, "alias.scope", own);
            function.set_metadata(access, "noalias", others);
        }
    }

    pub fn describe(&self, function: Function, back_edge: Value, own: &CountedLoop, how: Vectorizing, source: Loop) {
        let stays_scalar = how == Vectorizing::Never;
        let heat = if stays_scalar { own.heat.without_vectors() } else { own.heat };
        let key = |property: &Node| property.key(function).unwrap_or_default();
        let (places, mut pragmas): (Vec<_>, Vec<_>) =
            source.properties(function).into_iter().partition(|property| property.as_location().is_some());
        let innermost = own.is_innermost();
        let stays_innermost = innermost && source.children().is_empty();
        pragmas.retain(|&pragma| own.keeps_pragmas && super::pragmas::lasts(function, pragma, stays_innermost));
        let says = |topic: &str| pragmas.iter().any(|pragma| key(pragma).starts_with(topic));
        let mut more = vec![switch(function, DONE)];
        more.extend(self.group.map(|group| function.tuple(&[function.text_node(PARALLEL), group])));
        let unrolling = if heat == Heat::Hot { "llvm.loop.unroll.runtime.disable" } else { "llvm.loop.unroll.disable" };
        let may_unroll = innermost && matches!(heat, Heat::Written | Heat::Scalar) || says("llvm.loop.unroll");
        more.extend(((innermost || own.holds_loops()) && !may_unroll).then(|| switch(function, unrolling)));
        let asked = says("llvm.loop.vectorize") || says("llvm.loop.interleave");
        more.extend(
            (innermost && (matches!(heat, Heat::Cold | Heat::Scalar) || stays_scalar) && !asked)
                .then(|| no_vectors(function)),
        );
        more.extend((innermost && heat == Heat::Hot && !asked).then(|| short_remainder(function)));
        if let Vectorizing::WholeVectors(trips) = how {
            let number = |key, bits, value| function.tuple(&[function.text_node(key), function.int_node(bits, value)]);
            more.push(number("llvm.loop.vectorize.predicate.enable", 1, 0));
            more.push(number("llvm.loop.estimated_trip_count", 32, trips as _));
        }
        // The vectorizer counts the shuffles that reverse each vector, which cancel later, and then does not interleave.
        let twice = function.tuple(&[function.text_node("llvm.loop.interleave.count"), function.int_node(32, 2)]);
        more.extend((own.runs_downwards && heat == Heat::Hot && !asked).then_some(twice));
        function.set_metadata(back_edge, "llvm.loop", function.identity(&[places, pragmas, more].concat()));
    }
}

impl Emitter<'_> {
    /// Gives each base pointer an alias scope that lasts for this run of the copy.
    pub(super) fn declare_scopes(&mut self) {
        let (function, apart) = (self.builder.function, &self.program.apart);
        let domain = function.identity(&[]);
        let scopes: Vec<_> = unique(apart.iter().flat_map(|&(a, b)| [a, b]))
            .into_iter()
            .map(|base| (base, function.identity(&[domain])))
            .collect();
        for &(base, scope) in &scopes {
            let own = function.tuple(&[scope]);
            let others = scopes.iter().filter(|(other, _)| apart.contains(&(base.min(*other), base.max(*other))));
            let others = function.tuple(&others.map(|&(_, scope)| scope).collect::<Vec<_>>());
            self.builder.intrinsic("experimental.noalias.scope.decl", &[], &[own.as_value(function)]);
            let accesses =
                self.nest.statements().flat_map(Statement::accesses).filter(|access| access.address.base == base);
            self.hints.scopes.extend(accesses.map(|access| (access.source, (own, others))));
        }
    }
}
