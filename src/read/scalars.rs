//! Values that pass from one iteration to the next, or out of a loop. Counters become polynomials, and the
//! others scalars.

use super::carried::{Carried, Mirror};
use super::reader::{Reader, Spot};
use super::reduction::identity;
use super::shape::Shape;
use super::sym::Sym;
use crate::llvm::Value;
use crate::model::{
    Access, Action, LoopId, LoopSet, Operator, Place, Predicate, Reason, Refusal, Scalar, ScalarId, Symbol, ValueId,
};

/// How a phi of the exit gets its value.
pub enum Leaving {
    Same(Value),
    Counter(Sym),
    Scalar(ScalarId),
}

impl Reader<'_> {
    fn new_scalar(&mut self, like: Value, private_to: LoopSet, order_free_in: LoopSet) -> ScalarId {
        self.refuse_if(!like.ty().is_storable(), Refusal::Instruction, like);
        let like = self.id(like);
        self.nest.scalars.push(Scalar { private_to, order_free_in, like });
        ScalarId(self.nest.scalars.len() - 1)
    }

    fn store(&mut self, scalar: ScalarId, like: Value, value: ValueId, spot: &Spot) {
        self.invent(like, spot, Action::Store(Place::Scalar(scalar), value));
    }

    /// The closed form of a phi, if the copy can compute it without more from the guard than its start needs.
    fn as_counter(&mut self, phi: Value) -> Option<Sym> {
        let (sym, itself) = (self.sym(phi), self.id(phi));
        let symbols = &self.nest.symbols;
        let plain = |poly| {
            !symbols.has(&poly, |symbol| {
                matches!(symbol, Symbol::Loaded { .. })
                    || matches!(symbol, Symbol::Data { value, .. } if *value == itself)
            })
        };
        let narrow = phi.ty().int_bits().is_some_and(|bits| bits < 64);
        let modest = sym
            .assumed
            .iter()
            .all(|assumption| plain(assumption.condition.clone()) && (assumption.throughout.is_none() || !narrow));
        (symbols.is_small(&sym.poly) && plain(sym.number()) && modest).then_some(sym)
    }

    pub(super) fn define_counter(&mut self, phi: Value, sym: Sym, spot: &Spot) {
        let value = self.define(phi, spot, sym.address().map_or(Action::Index(sym.poly), Action::Pointer));
        self.assume(&sym.assumed, spot, Reason::IndexWrap, phi, Some(value));
    }

    fn add_to_reduction(&mut self, scalar: ScalarId, operator: Operator, share: Value, spot: &Spot) {
        // The reduction's phis in headers and exits stand for nothing added.
        if !self.is_at_loop(share) {
            let (old, value) = (self.invent(share, spot, Action::Load(Place::Scalar(scalar))), self.id(share));
            let new = self.invent(share, spot, Action::Combine(operator, old, value));
            self.store(scalar, share, new, spot);
        }
    }

    /// In front of a loop: sorts its phis, and gives their scalars their first values.
    pub(super) fn enter_scalars(&mut self, id: LoopId, entry: &Spot) {
        let (shape, around) = (self.shapes[id.index()].clone(), self.loops_around(entry.scope));
        let inner = LoopSet::of(
            self.shapes.iter().filter(|other| other.path.contains(&id)).flat_map(|other| other.path.last().copied()),
        );
        for phi in shape.header.phis() {
            let start = phi.incoming_from(shape.preheader);
            if let Some(&Carried::Reduction(scalar, operator)) = self.scalars.carried.get(&phi) {
                self.add_to_reduction(scalar, operator, start, entry);
                continue;
            }
            let web = if inner.len() > 1 { self.web(phi, id) } else { None };
            let counter = self.as_counter(phi);
            let scalar = match (counter, web) {
                (Some(sym), _) => {
                    self.scalars.carried.insert(phi, Carried::Counter(sym));
                    continue;
                }
                (None, Some(web)) => {
                    let scalar = self.new_scalar(phi, around, inner);
                    self.scalars.mirrors.extend(web.mirror.map(|store| Mirror {
                        store,
                        value: Action::Load(Place::Scalar(scalar)),
                        outermost: id,
                        entry: entry.predicate.clone(),
                        access: None,
                    }));
                    for member in web.members {
                        self.scalars.carried.insert(member, Carried::Reduction(scalar, web.operator));
                        let member = self.id(member);
                        self.origin.regrouped.insert(member);
                    }
                    scalar
                }
                (None, None) if inner.len() > 1 && !shape.tests_first && self.is_reset(phi, id) => {
                    self.scalars.carried.insert(phi, Carried::Reset);
                    continue;
                }
                (None, None) => {
                    let scalar = self.new_scalar(phi, around, LoopSet::NONE);
                    self.scalars.carried.insert(phi, Carried::Scalar(scalar));
                    self.scalars.phi_scalars.push((scalar, id));
                    if inner.len() == 1 && self.web(phi, id).is_none() {
                        self.origin.recurrences.push((scalar, phi));
                    }
                    scalar
                }
            };
            let start = self.id(start);
            self.store(scalar, phi, start, entry);
        }
    }

    /// Whether each iteration leaves the same value in a phi, as when a sum is cleared after its use.
    fn is_reset(&self, phi: Value, id: LoopId) -> bool {
        phi.ty().is_element() && phi.incoming_from(self.shapes[id.index()].latch).is_constant()
    }

    /// Takes a store out of the walk if it mirrors a reduction or a length.
    pub(super) fn hold_back(&mut self, store: Value, access: &Access, spot: &Spot) -> bool {
        let length = self.as_length(store, spot);
        let is_lost = length.is_none() && self.counted_at(store.operand(1)).is_some();
        self.refuse_if(is_lost, Refusal::Carried, store.operand(0));
        self.scalars.mirrors.extend(length);
        let Some(at) = self.scalars.mirrors.iter().position(|mirror| mirror.store == store) else { return false };
        // Two such stores may hit one element, so they keep their order.
        let mirror = Mirror { access: Some(access.clone()), ..self.scalars.mirrors.remove(at) };
        let always = self.is_sure_to_run(spot, mirror.outermost, &mirror.entry);
        self.refuse_if(!always, Refusal::Carried, store.operand(0));
        self.scalars.mirrors.push(mirror);
        true
    }

    /// Whether each iteration of `outermost` and the loops inside comes by a spot, and there is at least one.
    pub(super) fn is_sure_to_run(&self, spot: &Spot, outermost: LoopId, entry: &Predicate) -> bool {
        let nest = &self.nest;
        let loops: Vec<_> = self.loops_around(spot.scope).iter().filter(|&id| id >= outermost).collect();
        let tests = loops.iter().flat_map(|&id| nest.bounds(id)).collect();
        entry.and(&Predicate { tests, flags: Vec::new() }).implies(&spot.predicate)
            && loops.iter().all(|&id| nest.at(id).never_empty)
    }

    /// At the top of the body.
    pub(super) fn load_scalars(&mut self, id: LoopId, inside: &Spot) {
        for phi in self.shapes[id.index()].header.phis() {
            let action = match self.scalars.carried[&phi].clone() {
                Carried::Counter(sym) => {
                    self.origin.counters.entry(id).and_modify(|phis| phis.push((phi, sym.number())));
                    self.define_counter(phi, sym, inside);
                    continue;
                }
                Carried::Scalar(scalar) => Action::Load(Place::Scalar(scalar)),
                Carried::Reset => {
                    let Shape { preheader, latch, .. } = self.shapes[id.index()];
                    let is_first = &self.nest.at(id).first - self.nest.symbols.counter(id);
                    let [yes, no] = [preheader, latch].map(|from| self.id(phi.incoming_from(from)));
                    Action::Choose { when: Predicate { tests: vec![is_first], flags: Vec::new() }, yes, no }
                }
                Carried::Reduction(_, operator) => Action::Copy(self.id(identity(operator, phi.ty()))),
            };
            self.define(phi, inside, action);
        }
    }

    /// At the end of the body. Returns how each phi of the exit gets its value.
    pub(super) fn store_scalars(&mut self, id: LoopId, inside: &Spot) -> Vec<(Value, Leaving)> {
        let shape = self.shapes[id.index()].clone();
        let mut finals = Vec::new();
        for phi in shape.header.phis() {
            let next = phi.incoming_from(shape.latch);
            let leaving = match self.scalars.carried[&phi] {
                Carried::Counter(_) | Carried::Reset => continue,
                Carried::Scalar(scalar) => {
                    let next = self.id(next);
                    self.store(scalar, phi, next, inside);
                    Ok(scalar)
                }
                Carried::Reduction(scalar, operator) => {
                    self.add_to_reduction(scalar, operator, next, inside);
                    let outermost = self.nest.scalars[scalar.0].order_free_in.iter().next() == Some(id);
                    if outermost { Ok(scalar) } else { Err(identity(operator, phi.ty())) }
                }
            };
            finals.push((if shape.tests_first { phi } else { next }, leaving));
        }
        let leaving = |phi: Value| {
            let value = phi.incoming_from(shape.exiting);
            let how = match finals.iter().find(|(last, _)| *last == value) {
                _ if !self.origin.loops[id.index()].defines(value) => Leaving::Same(value),
                Some((_, Ok(scalar))) => Leaving::Scalar(*scalar),
                Some((_, Err(nothing))) => Leaving::Same(*nothing),
                None => self.as_counter(phi).map(Leaving::Counter).unwrap_or_else(|| {
                    self.refuse_if(shape.tests_first, Refusal::Instruction, value);
                    let around = self.loops_around(Some(id)).without(LoopSet::of([id]));
                    let (scalar, last) = (self.new_scalar(value, around, LoopSet::NONE), self.id(value));
                    self.store(scalar, value, last, inside);
                    Leaving::Scalar(scalar)
                }),
            };
            (phi, how)
        };
        shape.exit.phis().map(leaving).collect()
    }

    /// Behind the loop.
    pub(super) fn leave_scalars(&mut self, id: LoopId, phis: Vec<(Value, Leaving)>, entry: &Spot) {
        for Mirror { store, value: last, access, .. } in
            self.scalars.mirrors.extract_if(.., |mirror| mirror.outermost == id).collect::<Vec<_>>()
        {
            let Some(access) = access else { continue };
            let (result, value) = (self.invent(store.operand(0), entry, last), self.id(store));
            self.push(value, store.operand(0), store, entry, Action::Store(Place::Memory(access), result));
            self.nest.held_back.push((value, id));
        }
        for (phi, how) in phis {
            match how {
                Leaving::Counter(sym) => self.define_counter(phi, sym, entry),
                Leaving::Scalar(scalar) => {
                    self.define(phi, entry, Action::Load(Place::Scalar(scalar)));
                }
                Leaving::Same(value) => {
                    let value = self.id(value);
                    self.define(phi, entry, Action::Copy(value));
                }
            }
            if id == LoopId(0) {
                let value = self.id(phi);
                self.origin.results.push((phi, value));
                self.nest.results.push(value);
            }
        }
    }
}
