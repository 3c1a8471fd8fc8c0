//! Finds reductions that cross several loops and come out the same in any order.
//!
//! The reduction flows from a header phi through a *web* of phis, selects and one kind of operation, and back.
//! Nothing else may look at it on the way.

use super::instructions::classify;
use super::reader::Reader;
use crate::llvm::{Opcode, Type, Value};
use crate::model::{LoopId, Operator, extend_unique};
use itertools::Itertools;

pub struct Web {
    pub operator: Operator,
    pub members: Vec<Value>,
    /// A store that keeps a copy of the result in memory, as LLVM leaves `*sum += ...` in a loop that can panic.
    pub mirror: Option<Value>,
}

/// The operation, and the operands through which a reduction may enter it.
fn operation(value: Value) -> Option<(Operator, &'static [usize])> {
    const EITHER: &[usize] = &[0, 1];
    let found = match (value.opcode()?, value.intrinsic()) {
        (Opcode::Add, _) => (Operator::Add, EITHER),
        (Opcode::Sub, _) => (Operator::Add, &[0][..]),
        (Opcode::Mul, _) => (Operator::Mul, EITHER),
        (Opcode::And, _) => (Operator::And, EITHER),
        (Opcode::Or, _) => (Operator::Or, EITHER),
        (Opcode::Xor, _) => (Operator::Xor, EITHER),
        // LLVM's "any" and "all".
        (Opcode::Select, _) if value.ty().int_bits() == Some(1) && value.operand(1).as_int() == Some(-1) => {
            (Operator::Or, &[2][..])
        }
        (Opcode::Select, _) if value.ty().int_bits() == Some(1) && value.operand(2).as_int() == Some(0) => {
            (Operator::And, &[1][..])
        }
        (_, Some("smin")) => (Operator::SignedMin, EITHER),
        (_, Some("smax")) => (Operator::SignedMax, EITHER),
        (_, Some("umin")) => (Operator::UnsignedMin, EITHER),
        (_, Some("umax")) => (Operator::UnsignedMax, EITHER),
        _ if !value.allows_reassociation() => return None,
        (Opcode::FAdd, _) => (Operator::FloatAdd, EITHER),
        (Opcode::FSub, _) => (Operator::FloatAdd, &[0][..]),
        (_, Some("fmuladd")) => (Operator::FloatAdd, &[2][..]),
        (Opcode::FMul, _) => (Operator::FloatMul, EITHER),
        (_, Some("minnum")) if value.ignores_nan_and_zero_sign() => (Operator::FloatMin, EITHER),
        (_, Some("maxnum")) if value.ignores_nan_and_zero_sign() => (Operator::FloatMax, EITHER),
        _ => return None,
    };
    Some(found)
}

/// The value that changes no reduction.
pub fn identity(operator: Operator, ty: Type) -> Value {
    let lowest = || -1i64 << (ty.int_bits().unwrap_or(64) - 1);
    match operator {
        Operator::Add | Operator::Or | Operator::Xor | Operator::UnsignedMax => ty.int(0),
        Operator::Mul => ty.int(1),
        Operator::And | Operator::UnsignedMin => ty.int(-1),
        Operator::SignedMin => ty.int(!lowest()),
        Operator::SignedMax => ty.int(lowest()),
        Operator::FloatAdd => ty.float(-0.0),
        Operator::FloatMul => ty.float(1.0),
        Operator::FloatMin => ty.float(f64::INFINITY),
        Operator::FloatMax => ty.float(f64::NEG_INFINITY),
    }
}

impl Reader<'_> {
    /// The operation of the update `*p = *p op x` that a load or store is half of, if nothing else sees its values.
    pub(super) fn update(&mut self, access: Value) -> Option<Operator> {
        let only_user = |value: Value| value.users().exactly_one().ok();
        let change = match access.opcode()? {
            Opcode::Load => only_user(access)?,
            Opcode::Store => access.operand(0),
            _ => return None,
        };
        let (operator, entries) =
            operation(change).filter(|_| change.ty().int_bits().is_some_and(|bits| bits % 8 == 0))?;
        let store = only_user(change).filter(|store| store.opcode() == Some(Opcode::Store))?;
        let is_old = |&old: &Value| {
            old.opcode() == Some(Opcode::Load) && old.operand(0) == store.operand(1) && only_user(old) == Some(change)
        };
        let load = entries.iter().map(|&at| change.operand(at)).find(is_old)?;
        let mut between =
            load.block()?.instructions().skip_while(|&other| other != load).take_while(|&other| other != store);
        // Aligned elements of one size are the same or apart.
        let aligned = u64::from(load.alignment().min(store.alignment())) >= self.host.function.store_size(change.ty());
        let alone = load.block() == store.block() && !between.any(|other| classify(other).has_effect());
        (aligned && alone && [load, store].contains(&access)).then(|| {
            let change = self.id(change);
            self.origin.regrouped.insert(change);
            operator
        })
    }

    pub(super) fn web(&self, phi: Value, id: LoopId) -> Option<Web> {
        let natural = self.origin.loops[id.index()];
        let mut members = vec![phi];
        let mut next = 0;
        while let Some(&member) = members.get(next).filter(|_| members.len() < 256) {
            let users = if member.opcode() == Some(Opcode::Store) { Vec::new() } else { self.live_users(member) };
            extend_unique(&mut members, users.into_iter().filter(|&user| natural.defines(user)));
            next += 1;
        }
        let complete = next == members.len();
        let (stores, members): (Vec<_>, Vec<_>) =
            members.into_iter().partition(|member| member.opcode() == Some(Opcode::Store));
        let mirror = stores.into_iter().at_most_one().ok()?;
        let inside = |value: Value| members.contains(&value);
        let (operator, mark) = match members.iter().find_map(|&member| operation(member)) {
            Some((operator, _)) => (operator, None),
            None => self.as_flag(phi, &members, id).map(|(operator, mark)| (operator, Some(mark)))?,
        };
        let is_chosen = |value: Value| inside(value) || Some(value) == mark;
        let fits = |&member: &Value| match member.opcode() {
            Some(Opcode::Phi) if !self.is_at_loop(member) => {
                self.live_incoming(member).iter().all(|&(value, _)| is_chosen(value))
            }
            Some(Opcode::Phi) => self
                .live_incoming(member)
                .iter()
                .all(|&(value, from)| inside(value) || member == phi && !natural.contains(from)),
            Some(Opcode::Select) if operation(member).is_none() => {
                !inside(member.operand(0)) && is_chosen(member.operand(1)) && is_chosen(member.operand(2))
            }
            _ => operation(member).is_some_and(|(found, entries)| {
                let used: Vec<_> = (0..member.operand_count()).filter(|&at| inside(member.operand(at))).collect();
                found == operator && matches!(used[..], [at] if entries.contains(&at))
            }),
        };
        let scalar = phi.ty().int_bits().map_or(!phi.ty().is_vector(), |bits| bits <= 64);
        let linear = members.iter().all(|&member| self.is_handed_on(member, &members));
        let mirrored = mirror.is_none_or(|store| self.is_mirror(store, &members) && !natural.defines(store.operand(1)));
        (complete && mirrored && scalar && members.iter().all(fits) && linear).then_some(Web {
            operator,
            members,
            mirror,
        })
    }

    /// Whether a value is a phi of a loop's header or exit.
    pub(super) fn is_at_loop(&self, value: Value) -> bool {
        let at_loop = |block| self.shapes.iter().any(|shape| shape.header == block || shape.exit == block);
        value.opcode() == Some(Opcode::Phi) && value.block().is_some_and(at_loop)
    }

    /// A flag that any iteration may set to one constant is a maximum if it starts no higher, and a minimum if no lower.
    fn as_flag(&self, phi: Value, members: &[Value], id: LoopId) -> Option<(Operator, Value)> {
        phi.ty().int_bits().filter(|&bits| bits <= 64)?;
        let choices = members
            .iter()
            .filter(|&&member| !self.is_at_loop(member))
            .flat_map(|member| member.operands().skip(usize::from(member.opcode() == Some(Opcode::Select))));
        let mark = choices.filter(|choice| !members.contains(choice)).all_equal_value().ok()?;
        let (low, high) = self.host.signed_range(phi.incoming_from(self.shapes[id.index()].preheader));
        match mark.as_int()? {
            number if number >= high => Some((Operator::SignedMax, mark)),
            number => (number <= low).then_some((Operator::SignedMin, mark)),
        }
    }

    /// Whether a store writes the result after all that is ever added to it.
    fn is_mirror(&self, store: Value, members: &[Value]) -> bool {
        let scope = |value: Value| value.block().and_then(|block| self.scope_of(block));
        let Some((id, carrier)) = scope(store).and_then(|id| Some((id, self.carrier(id, members)?))) else {
            return false;
        };
        let is_handover = |&member: &Value| {
            member.opcode() == Some(Opcode::Phi) && self.live_incoming(member).len() == 1
                || self.shapes.iter().any(|shape| Some(shape.header) == member.block())
                    && member.opcode() == Some(Opcode::Phi)
        };
        store.operand(0) == carrier.incoming_from(self.shapes[id.index()].latch)
            && members.iter().all(|member| scope(*member) == Some(id) || is_handover(member))
    }

    pub(super) fn live_users(&self, value: Value) -> Vec<Value> {
        let is_live = |user: &Value| match (user.opcode(), user.block()) {
            (Some(Opcode::Phi), _) => self.live_incoming(*user).iter().any(|&(incoming, _)| incoming == value),
            (_, block) => {
                block.is_none_or(|block| block.successors().iter().any(|&to| !self.dead_edges.contains(&(block, to))))
            }
        };
        value.users().filter(is_live).collect()
    }

    /// The one phi of a loop's header that is in the web.
    fn carrier(&self, id: LoopId, members: &[Value]) -> Option<Value> {
        let mut phis = self.shapes[id.index()].header.phis().filter(|phi| members.contains(phi));
        phis.next().filter(|_| phis.next().is_none())
    }

    /// Whether a value of the web enters inner loops only as their start, leaves its own only as the final result,
    /// and is not picked up again after an inner loop has gone on from it.
    fn is_handed_on(&self, member: Value, members: &[Value]) -> bool {
        let Some((home, id)) = member.block().and_then(|block| Some((block, self.scope_of(block)?))) else {
            return false;
        };
        let Some(carrier) = self.carrier(id, members) else { return false };
        let shape = &self.shapes[id.index()];
        let result = if shape.tests_first { carrier } else { carrier.incoming_from(shape.latch) };
        if !result.block().is_some_and(|block| self.host.dominates(block, shape.exiting)) {
            return false;
        }
        let later = self.reachable(id, home, None);
        let loops =
            shape.order.iter().filter(|block| later.contains(block)).filter_map(|&block| self.inner_loop(id, block));
        let stale: Vec<_> = loops
            .filter(|&inner| self.carrier(inner, members).is_some())
            .map(|inner| self.reachable(id, self.shapes[inner.index()].exit, None))
            .collect();
        self.live_users(member).into_iter().all(|user| {
            let places = match user.opcode() {
                Some(Opcode::Phi) => self
                    .live_incoming(user)
                    .into_iter()
                    .filter(|&(value, _)| value == member)
                    .map(|(_, from)| from)
                    .collect(),
                _ => Vec::from_iter(user.block()),
            };
            (user.block() != Some(shape.exit) || member == result)
                && places.iter().all(|block| {
                    self.scope_of(*block) == Some(id) && stale.iter().all(|behind| !behind.contains(block))
                })
        })
    }
}
