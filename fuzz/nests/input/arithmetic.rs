//! Operations on integers that do not wrap.

use crate::nests::model::{Cmp, Op};

pub fn apply(op: Op, left: i128, right: i128) -> i128 {
    match op {
        Op::Add | Op::ExactAdd | Op::CheckedAdd | Op::LooseAdd => left + right,
        Op::Sub | Op::ExactSub => left - right,
        Op::Mul | Op::ExactMul | Op::LooseMul => left.wrapping_mul(right),
        Op::Div => left / right,
        Op::Rem => left % right,
        Op::And => left & right,
        Op::Or => left | right,
        Op::Xor => left ^ right,
        Op::Shr => left >> (right & 63),
        Op::Min | Op::LooseMin => left.min(right),
        Op::Max | Op::LooseMax => left.max(right),
    }
}

pub fn holds(cmp: Cmp, left: i128, right: i128) -> bool {
    match cmp {
        Cmp::Lt => left < right,
        Cmp::Le => left <= right,
        Cmp::Gt => left > right,
        Cmp::Ge => left >= right,
        Cmp::Eq => left == right,
        Cmp::Ne => left != right,
    }
}
