//! A complex number that is loaded as one short vector, or carried round a loop as one struct, although only its parts
//! are used. Each part gets a load or a phi of its own, which a vector of many such parts can then hold.

use crate::llvm::{Builder, Host, Location, Loop, Opcode, Value};
use itertools::Itertools;
use std::iter::successors;

/// The part of a pair that an instruction takes.
fn part(user: Value) -> Option<u32> {
    let at = match user.opcode()? {
        Opcode::ExtractElement => u32::try_from(user.operand(1).as_int()?).ok()?,
        Opcode::ExtractValue => user.only_field()?,
        _ => return None,
    };
    (at < 2 && matches!(user.ty().float_bits(), Some(32 | 64))).then_some(at)
}

fn pairs(natural: Loop) -> Vec<Value> {
    let is_pair = |value: &Value| {
        let is_whole = match value.opcode() {
            Some(Opcode::Load) => value.ty().lanes() == Some(2) && !value.is_atomic_or_volatile(),
            Some(Opcode::Phi) => {
                let ways = value.incoming();
                !value.ty().is_vector()
                    && ways.iter().all(|way| is_built(way.0))
                    && ways.iter().map(|way| way.1).all_unique()
            }
            _ => false,
        };
        is_whole && value.users().next().is_some() && value.users().all(|user| part(user).is_some())
    };
    natural.instructions().filter(is_pair).collect()
}

fn is_built(pair: Value) -> bool {
    pair.is_constant() || pair.opcode() == Some(Opcode::InsertValue)
}

/// A part of a struct, without an instruction if it has just been put in.
fn field_of(pair: Value, at: u32, builder: &Builder) -> Value {
    let field = |it: &Value| it.only_field().filter(|_| it.opcode() == Some(Opcode::InsertValue));
    let mut last_two = successors(Some(pair), |it| field(it).map(|_| it.operand(0))).take(2);
    last_two.find(|it| field(it) == Some(at)).map_or_else(|| builder.field(pair, at), |it| it.operand(1))
}

pub fn fits(natural: Loop) -> bool {
    !pairs(natural).is_empty()
}

pub fn split(natural: Loop, host: &Host, builder: &Builder) -> Option<()> {
    for pair in Some(pairs(natural)).filter(|pairs| !pairs.is_empty())? {
        let users = pair.users().collect_vec();
        for (at, users) in users.into_iter().into_group_map_by(|&user| part(user)).into_iter().sorted_by_key(|it| it.0)
        {
            let (at, ty) = (at?, users[0].ty());
            builder.move_before(pair);
            builder.set_location(Location::of(pair));
            let own = if pair.opcode() == Some(Opcode::Load) {
                let load =
                    builder.load(ty, builder.element(ty, pair.operand(0), host.function.int_type(32).int(at.into())));
                load.set_alignment(pair.alignment().min(load.alignment()));
                load
            } else {
                let phi = builder.phi(ty, c"");
                for (value, from) in pair.incoming() {
                    builder.move_before(from.terminator());
                    phi.add_incoming(field_of(value, at, builder), from);
                }
                phi
            };
            for user in users {
                user.replace_uses(own);
                user.erase();
            }
        }
        pair.erase();
    }
    Some(())
}
