//! Turns small arrays that live for one iteration into registers.
//!
//! LLVM leaves such an array in memory once it has turned a loop that shifts its elements into a `memmove`. Of an array
//! of variable length whose size is constant, it leaves the calls that save and restore the stack.

use crate::llvm::{Block, Builder, Host, Loop, Opcode, Type, Value};
use crate::read::{Kind, classify};
use itertools::Itertools;

const MOST_ELEMENTS: i64 = 16;

/// What an instruction does to an array, at offsets in bytes.
#[derive(Clone, Copy)]
enum Use {
    Starts,
    Ends,
    Load(i64),
    Store(i64),
    Clear { at: i64, bytes: i64 },
    Fill { at: i64, bytes: i64 },
    Shift { to: i64, from: i64, bytes: i64 },
}

struct Local {
    element: Type,
    size: i64,
    count: i64,
    uses: Vec<(Value, Use)>,
}

fn instructions(root: Loop) -> impl Iterator<Item = Value> {
    root.blocks().into_iter().flat_map(Block::instructions)
}

pub fn fits(root: Loop, host: &Host) -> bool {
    !idle_stack_marks(root).is_empty() || !locals(root, host).is_empty()
}

/// The calls that save and restore the stack, with each restore ahead of its save, if nothing between them moves it.
fn idle_stack_marks(root: Loop) -> Vec<Value> {
    let saves = instructions(root).filter(|it| it.intrinsic() == Some("stacksave")).collect_vec();
    let is_restore = |it: &Value| it.intrinsic() == Some("stackrestore");
    let restores = saves.iter().flat_map(|save| save.users()).collect_vec();
    let is_idle = !saves.is_empty()
        && restores.iter().all(|user| is_restore(user) && root.defines(*user))
        && instructions(root).filter(is_restore).count() == restores.len()
        && instructions(root).all(|it| it.opcode() != Some(Opcode::Alloca));
    if is_idle { [restores, saves].concat() } else { Vec::new() }
}

fn locals(root: Loop, host: &Host) -> Vec<Local> {
    let starts = instructions(root).filter(|&it| matches!(classify(it), Kind::Lifetime { starts: true }));
    starts.filter_map(|start| local(start, root, host)).collect()
}

/// The array whose life starts here, if only the loop uses it, and only by whole elements at constant places.
fn local(start: Value, root: Loop, host: &Host) -> Option<Local> {
    let array = Some(start.operand(start.operand_count() - 2)).filter(|it| it.opcode() == Some(Opcode::Alloca))?;
    let (mut pointers, mut users, mut next) = (vec![(array, 0i64)], Vec::new(), 0);
    while let Some(&(pointer, at)) = pointers.get(next) {
        for user in pointer.users() {
            if user.is_gep() && user.ty().is_pointer() {
                let (offset, _) = host.gep_offset(user).filter(|(_, indices)| indices.is_empty())?;
                pointers.push((user, at.checked_add(offset)?));
            } else {
                users.push(user);
            }
        }
        next += 1;
    }
    let offset = |pointer: Value| pointers.iter().find(|it| it.0 == pointer).map(|it| it.1);
    let follows_start = |user: Value| {
        let (first, own) = (start.block()?, user.block()?);
        let is_later = || first.instructions().find(|&it| it == start || it == user) == Some(start);
        (root.contains(own) && if first == own { is_later() } else { host.dominates(first, own) }).then_some(())
    };
    let read = |user: Value| {
        let at = |index: usize| follows_start(user).and_then(|()| offset(user.operand(index)));
        Some(match classify(user) {
            Kind::Lifetime { starts: true } => (user == start).then_some(Use::Starts)?,
            Kind::Lifetime { starts: false } => Use::Ends,
            Kind::Load => Use::Load(at(0)?),
            Kind::Store if offset(user.operand(0)).is_none() => Use::Store(at(1)?),
            Kind::Bulk { copies: false } if user.operand(1).as_int() == Some(0) => {
                Use::Clear { at: at(0)?, bytes: user.operand(2).as_int()? }
            }
            Kind::Bulk { copies: true } if offset(user.operand(1)).is_none() => {
                Use::Fill { at: at(0)?, bytes: user.operand(2).as_int()? }
            }
            Kind::Bulk { copies: true } => Use::Shift { to: at(0)?, from: at(1)?, bytes: user.operand(2).as_int()? },
            _ => return None,
        })
    };
    let uses: Vec<_> = users.into_iter().unique().map(|user| Some((user, read(user)?))).collect::<Option<_>>()?;
    let types = uses.iter().filter_map(|&(user, how)| match how {
        Use::Load(_) => Some(user.ty()),
        Use::Store(_) => Some(user.operand(0).ty()),
        _ => None,
    });
    let is_number = |ty: &Type| ty.float_bits().or(ty.int_bits()).is_some_and(|bits| matches!(bits, 8 | 16 | 32 | 64));
    let element = types.into_iter().all_equal_value().ok().filter(|ty| is_number(ty) && !ty.is_vector())?;
    let size = i64::try_from(host.function.store_size(element)).ok()?;
    let ranges = uses.iter().flat_map(|&(_, how)| match how {
        Use::Starts | Use::Ends => vec![],
        Use::Load(at) | Use::Store(at) => vec![(at, size)],
        Use::Clear { at, bytes } | Use::Fill { at, bytes } => vec![(at, bytes)],
        Use::Shift { to, from, bytes } => vec![(to, bytes), (from, bytes)],
    });
    let elements = |bytes: i64| Some(bytes / size).filter(|it| bytes % size == 0 && (0..=MOST_ELEMENTS).contains(it));
    let ends: Vec<_> = ranges.map(|(at, bytes)| Some(elements(at)? + elements(bytes)?)).collect::<Option<_>>()?;
    Some(Local { element, size, count: ends.into_iter().max()?, uses })
}

pub fn promote(root: Loop, host: &Host, builder: &Builder) -> Option<()> {
    let (marks, locals) = (idle_stack_marks(root), locals(root, host));
    (!marks.is_empty() || !locals.is_empty()).then_some(())?;
    marks.into_iter().for_each(Value::erase);
    for Local { element, size, count, uses } in locals {
        let variables = (0..count).map(|_| builder.variable(element)).collect_vec();
        let part = |at: i64, bytes: i64| &variables[(at / size) as usize..][..(bytes / size) as usize];
        let clear = |part: &[Value]| part.iter().for_each(|&variable| _ = builder.store(element.zero(), variable));
        for (user, how) in uses {
            builder.move_before(user);
            match how {
                Use::Starts => clear(&variables),
                Use::Ends if !root.defines(user) => continue,
                Use::Ends => {}
                Use::Load(at) => user.replace_uses(builder.load(element, part(at, size)[0])),
                Use::Store(at) => _ = builder.store(user.operand(0), part(at, size)[0]),
                Use::Clear { at, bytes } => clear(part(at, bytes)),
                Use::Fill { at, bytes } => {
                    for (index, &variable) in (0..).zip(part(at, bytes)) {
                        let index = host.function.int_type(64).int(index);
                        let value = builder.load(element, builder.element(element, user.operand(1), index));
                        value.set_alignment(1);
                        builder.store(value, variable);
                    }
                }
                Use::Shift { to, from, bytes } => {
                    let values = part(from, bytes).iter().map(|&it| builder.load(element, it)).collect_vec();
                    values.into_iter().zip(part(to, bytes)).for_each(|(value, &it)| _ = builder.store(value, it));
                }
            }
            user.erase();
        }
    }
    Some(())
}
