//! The length of a vector that a nest pushes onto. Each push stores it, which would tie all iterations to their order.
//!
//! The copy stores only the last length, behind the nest, and the guard shows that nothing else in the nest touches that
//! memory. So where a push also loads the length, it finds what the push before left, or what was there at the start.

use super::carried::Mirror;
use super::reader::{Reader, Spot};
use super::sym::Sym;
use crate::llvm::{Host, Opcode, Value};
use crate::model::{Action, Address, LoopId, Poly, Predicate, Reason, extend_unique};
use itertools::Itertools;

/// The load that a store adds a constant to before it writes the sum back, and that constant.
pub fn increment(store: Value, host: &Host) -> Option<(Value, i64)> {
    let sum = (store.opcode() == Some(Opcode::Store)).then(|| store.operand(0))?;
    let step = match sum.opcode()? {
        Opcode::Add => sum.operand(1).as_int()?,
        Opcode::GetElementPtr if sum.ty().is_pointer() => host.gep_offset(sum).filter(|it| it.1.is_empty())?.0,
        _ => return None,
    };
    let load = sum.operand(0);
    (load.opcode() == Some(Opcode::Load) && load.operand(0) == store.operand(1)).then_some((load, step))
}

impl Reader<'_> {
    /// The one store through an invariant pointer, if it counts up what was loaded just ahead of the nest.
    /// With the load in the nest, the step, and the load ahead.
    pub(super) fn counted_at(&mut self, pointer: Value) -> Option<(Value, i64, Value)> {
        (self.guesses.no_cold_paths && !self.root.defines(pointer) && !pointer.is_constant()).then_some(())?;
        let is_store = |user: &Value| user.opcode() == Some(Opcode::Store) && self.root.defines(*user);
        let store = self.live_users(pointer).into_iter().filter(is_store).exactly_one().ok()?;
        let (load, step) = increment(store, self.host).filter(|(load, _)| load.operand(0) == pointer)?;
        let address = self.sym(pointer).address()?;
        let mut ahead = self.earlier_loads.iter().filter(|earlier| earlier.is_current && earlier.address == address);
        let first = ahead.find(|earlier| earlier.load.ty() == load.ty())?.load;
        (self.scope_of(load.block()?) == self.scope_of(store.block()?)).then_some((load, step, first))
    }

    /// What such a load gives, if the loops around it have fixed lengths.
    pub(super) fn counted(&mut self, load: Value) -> Option<Sym> {
        let (_, step, first) = self.counted_at(load.operand(0)).filter(|found| found.0 == load)?;
        let (mut length, mut pushes) = (self.sym(first), Poly::ZERO);
        for id in self.loops_around(self.scope_of(load.block()?)).iter() {
            let (trips, symbols) = (self.trips(id)?, &self.nest.symbols);
            let count = Some(&trips.last - &trips.first + 1).filter(|count| symbols.loops(count).is_empty())?;
            pushes = pushes * count + symbols.counter(id) - trips.first;
            extend_unique(&mut length.assumed, trips.on_entry);
        }
        Some(Sym { poly: length.poly + pushes * i128::from(step), ..length })
    }

    /// The last of the stores of a length, if every iteration makes one.
    pub(super) fn as_length(&mut self, store: Value, spot: &Spot) -> Option<Mirror> {
        let (outermost, entry) = (LoopId(0), Predicate::default());
        let is_candidate = self.guesses.no_cold_paths && !self.root.defines(store.operand(1));
        let length =
            (is_candidate && self.is_sure_to_run(spot, outermost, &entry)).then(|| self.sym(store.operand(0)))?;
        let (symbols, number) = (&self.nest.symbols, length.number());
        if number.is_lost() || symbols.has_data(&number) || !symbols.loads(&number).is_empty() {
            return None;
        }
        let at_last = |poly: Poly, id| symbols.substitute(&poly, symbols.counter(id), &self.nest.at(id).last);
        let offset = self.loops_around(spot.scope).iter().rev().fold(length.poly, at_last);
        (symbols.is_small(&offset) && symbols.loads(&offset).is_empty()).then_some(())?;
        let value = match length.base {
            Some(base) => Action::Pointer(Address { base, offset }),
            None => Action::Index(offset),
        };
        self.assume(&length.assumed, spot, Reason::IndexWrap, store, None);
        Some(Mirror { store, value, outermost, entry, access: None })
    }
}
