//! A local array with an element for each channel, such as the sums of a pixel.
//!
//! If only the counters of the loops over the channels index it, each pixel and channel has a scalar of its own. That
//! is the program's meaning only once those loops are joined with the one over the pixels; see `collapse`.

use super::reader::Reader;
use crate::llvm::{Loop, Opcode, Value};
use crate::model::{
    Access, Action, Assumption, Flag, LoopId, LoopSet, Place, Poly, Predicate, Reason, Scalar, ScalarId, Statement,
    Var, reached, unique,
};
use itertools::Itertools;

struct Channels {
    loops: LoopSet,
    scalar: Scalar,
    /// A call that must clear the array, and how many bytes the channels take.
    clearing: Option<(Value, Poly)>,
    /// The invariants under which it runs, such as that there is a channel.
    flags: Vec<Flag>,
}

fn touches(statement: &Statement, base: Var) -> bool {
    statement.accesses().iter().any(|it| it.address.base == base)
}

/// The arrays that come to life in a nest, and that loops three or more deep store elements of. In any other, the original
/// could find what an earlier pixel has left, on a way that the guard keeps the copy from.
pub fn slots(root: Loop) -> Vec<Value> {
    let deep = root.children().into_iter().flat_map(Loop::children).flat_map(Loop::instructions);
    let pointers = deep.filter(|it| it.opcode() == Some(Opcode::Store)).map(|it| it.operand(1));
    let bases = pointers.filter(|&it| root.defines(it)).filter_map(|it| it.gep_chain().last());
    let starts = |user: Value| root.defines(user) && user.intrinsic() == Some("lifetime.start");
    unique(bases.filter(|it| it.opcode() == Some(Opcode::Alloca) && it.users().any(starts)))
}

/// Whether no other pointer can lead to a slot.
fn is_private(slot: Value) -> bool {
    let is_plain = |user: Value, pointer: Value| match (user.opcode(), user.intrinsic()) {
        (Some(Opcode::Store), _) => user.operand(0) != pointer,
        (Some(Opcode::Call), None) => !user.may_keep(pointer),
        (opcode, None) => matches!(opcode, Some(Opcode::Load | Opcode::GetElementPtr)),
        (_, Some(name)) => matches!(name, "memcpy" | "memset" | "lifetime.start" | "lifetime.end"),
    };
    let mut pointers = reached([slot], |pointer| pointer.users().filter(|user| user.is_gep()));
    pointers.all(|pointer| pointer.users().all(|user| is_plain(user, pointer)))
}

impl Reader<'_> {
    /// Makes scalars of all the [`slots`], and returns the loops over their channels. Fails if a slot that comes to life in
    /// the nest is left.
    pub(super) fn make_channel_scalars(&mut self) -> Option<LoopSet> {
        let bases = |reader: &Self| {
            let all = reader.nest.statements().flat_map(Statement::accesses).map(|it| it.address.base);
            unique(all).into_iter().filter_map(|base| Some((base, reader.pointer_of(base)?))).collect_vec()
        };
        let (slots, mut loops) = (slots(self.root), LoopSet::NONE);
        for (base, slot) in bases(self).into_iter().filter(|(_, slot)| slots.contains(slot)) {
            loops = loops | self.make_scalar(base, slot)?;
        }
        let is_left = |&(slot, ..): &(Value, _, _)| bases(self).iter().any(|it| it.1.gep_chain().last() == Some(slot));
        (!loops.is_empty() && !self.lifetimes.iter().any(is_left)).then_some(loops)
    }

    fn find_channels(&self, base: Var, slot: Value) -> Option<Channels> {
        let nest = &self.nest;
        let within = |other: Var| self.pointer_of(other).is_some_and(|it| it.gep_chain().last() == Some(slot));
        let mut others = nest.statements().flat_map(Statement::accesses).map(|it| it.address.base);
        let mut sizes = nest.invariant_loads.iter().map(|it| it.access.address.base);
        (others.all(|it| it == base || !within(it)) && !sizes.any(within)).then_some(())?;
        let all = nest.groups.iter().flat_map(|group| group.statements.iter().map(|one| (one, &group.loops[..])));
        let uses = all.filter(|(one, _)| touches(one, base)).collect_vec();
        let element = |&(one, loops): &(&Statement, &[LoopId])| {
            let Place::Memory(Access { address, bytes, .. }) = one.place()? else { return None };
            let indexes = |&id: &LoopId| address.offset == Poly::from(nest.symbols.counter(id)) * i128::from(*bytes);
            Some((loops.iter().copied().find(indexes)?, *bytes, one.like))
        };
        let ((first, around), is_cleared) = (uses[0], uses[0].0.place().is_none());
        let elements: Vec<_> = uses[usize::from(is_cleared)..].iter().map(element).collect::<Option<_>>()?;
        let &(id, bytes, like) = elements.first()?;
        let (last, loops) = (&nest.at(id).last, LoopSet::of(elements.iter().map(|it| it.0)));
        let is_alike = |&(other, _, value): &(LoopId, _, _)| {
            nest.at(other).first.is_zero() && nest.at(other).last == *last && nest.type_of(value) == nest.type_of(like)
        };
        // Each pixel first sets all the elements.
        let pixel = if is_cleared { around } else { around.strip_suffix(&[id]).filter(|_| first.is_store())? };
        let asked = first.predicate.beyond(&nest.at(*pixel.last()?).predicate);
        let is_fixed = |flag: &Flag| {
            is_cleared && !self.root.defines(self.origin.value(flag.0)) && nest.statement(flag.0).is_none()
        };
        let is_sure =
            asked.flags.iter().all(is_fixed) && asked.tests.iter().all(|it| it == last || nest.bounds(id).contains(it));
        let is_within = uses.iter().all(|it| it.1.starts_with(pixel)) && pixel.iter().all(|&it| !loops.contains(it));
        (elements.iter().all(is_alike) && is_sure && is_within && is_private(slot)).then(|| Channels {
            loops,
            scalar: Scalar {
                private_to: LoopSet::of(pixel.iter().copied()) | loops,
                order_free_in: LoopSet::NONE,
                like,
            },
            clearing: is_cleared.then(|| (self.origin.value(first.source), (last + 1) * i128::from(bytes))),
            flags: asked.flags.clone(),
        })
    }

    fn make_scalar(&mut self, base: Var, slot: Value) -> Option<LoopSet> {
        let Channels { loops, scalar, clearing, flags } = self.find_channels(base, slot)?;
        if let Some((call, needed)) = clearing {
            let clears =
                call.intrinsic() == Some("memset") && (call.operand(0), call.operand(1).as_int()) == (slot, Some(0));
            let size = clears.then(|| self.exact(call.operand(2), false).poly)?;
            (size == needed || size.as_constant() == Some(self.host.dereferenceable_bytes(slot).into()))
                .then_some(())?;
        }
        let (place, like) = (Place::Scalar(ScalarId(self.nest.scalars.len())), scalar.like);
        self.nest.scalars.push(scalar);
        for &Flag(source, is_set) in &flags {
            let condition = self.formula(self.origin.value(source)).holds_if(is_set).as_sym(&self.nest.symbols).poly;
            let (predicate, reason) = (Predicate::default(), Reason::TripCounts);
            self.nest.assumptions.push(Assumption { condition, predicate, reason, source, steers: true, position: 0 });
        }
        let element = self.origin.value(like);
        let (value, zero) = (self.fresh(element), self.id(element.ty().zero()));
        for one in self.nest.groups.iter_mut().flat_map(|group| &mut group.statements).filter(|it| touches(it, base)) {
            let (predicate, action) = (
                one.predicate.beyond(&Predicate { tests: Vec::new(), flags: flags.clone() }),
                Action::Store(place.clone(), zero),
            );
            match one.place_mut() {
                Some(own) => *own = place.clone(),
                None => *one = Statement { value, like, source: like, predicate, action },
            }
        }
        Some(loops)
    }
}
