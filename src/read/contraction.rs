//! Which products the back end fuses with a sum, where the flag `contract` lets it. The copy must round as that does.
//!
//! It fuses within one block only, and only a product that nothing else uses. Of two such it takes the first.

use super::Reader;
use crate::llvm::{Block, Function, Opcode, Value};
use crate::model::Refusal;
use itertools::{Itertools, iproduct};

pub fn is_product(value: Value) -> bool {
    value.opcode() == Some(Opcode::FMul) && value.allows_contraction()
}

/// Whether a value is a product, or one with another sign or width, that a sum could take in. A store rounds it.
pub fn may_fuse(value: Value) -> bool {
    match value.opcode() {
        Some(Opcode::FNeg | Opcode::FPExt) => may_fuse(value.operand(0)),
        _ => {
            is_product(value) && value.users().any(|user| !matches!(user.opcode(), Some(Opcode::FMul | Opcode::Store)))
        }
    }
}

/// Whether an instruction is a sum that may be fused. One that may also be regrouped promises no bits.
pub fn is_sum(value: Value) -> bool {
    matches!(value.opcode(), Some(Opcode::FAdd | Opcode::FSub))
        && value.allows_contraction()
        && !value.allows_reassociation()
}

/// The operand of a sum that the original fuses with it, if its target [`can_fuse`].
pub fn fused_operand(sum: Value) -> Option<usize> {
    let fuses = |value: Value| is_product(value) && value.block() == sum.block() && value.users().count() == 1;
    is_sum(sum).then(|| sum.operands().position(fuses))?
}

pub fn is_x86(function: Function) -> bool {
    let triple = function.triple();
    ["x86_64", "i386", "i486", "i586", "i686"].iter().any(|name| triple.starts_with(name))
}

/// Whether the function's own target may have a fused multiply-add.
pub fn can_fuse(function: Function) -> bool {
    let (features, processor) = (function.attribute_text("target-features"), function.attribute_text("target-cpu"));
    // A processor's name implies features that the list need not repeat.
    let is_old = ["", "generic", "x86-64", "x86-64-v2", "pentium4", "i686", "penryn", "core2"].contains(&&*processor);
    let lists = |wanted: &str| features.split(',').any(|feature| feature == wanted);
    !is_x86(function) || ["+fma", "+fma4", "+avx512f"].into_iter().any(lists) || !is_old && !lists("-fma")
}

/// A sum of two products whose second has a factor in common with the first of another such sum, as in a complex product.
///
/// LLVM may put both into one vector. It then fuses the other product of one, or none, and often only in the iterations
/// that are left over. Only x86 has an instruction for one shape, a difference beside a sum, that rounds as the two do
/// alone. LLVM finds it where all factors are loaded on the spot, and both halves go on in the same way.
fn crossed_sum(block: Block, is_x86: bool) -> Option<Value> {
    let of_products = |sum: &Value| fused_operand(*sum).is_some() && sum.operands().all(is_product);
    let sums = block.instructions().filter(of_products).collect_vec();
    let factors = |sum: Value| sum.operands().flat_map(Value::operands);
    let unsigned = |factor: Value| if factor.opcode() == Some(Opcode::FNeg) { factor.operand(0) } else { factor };
    let is_loaded = |factor: Value| factor.opcode() == Some(Opcode::Load) && factor.block() == Some(block);
    let only_use = |sum: Value| sum.users().exactly_one().ok().filter(|user| user.block() == Some(block))?.opcode();
    let is_one_instruction = |a: Value, b: Value| {
        is_x86
            && a.opcode() != b.opcode()
            && factors(a).chain(factors(b)).all(is_loaded)
            && only_use(a) == only_use(b)
            && matches!(only_use(a), Some(Opcode::Store | Opcode::FAdd | Opcode::FSub))
    };
    let is_crossed = |a: Value, b: Value| {
        let [mut second, first] = [a.operand(1), b.operand(0)].map(|product| product.operands().map(unsigned));
        let first = first.collect_vec();
        a != b && second.any(|factor| first.contains(&factor))
    };
    iproduct!(&sums, &sums).find(|&(&a, &b)| is_crossed(a, b) && !is_one_instruction(a, b)).map(|(&sum, _)| sum)
}

impl Reader<'_> {
    /// Runs just ahead of the statement for `sum`. Nothing can then come between it and the product that it fuses.
    pub(super) fn bring_product(&mut self, sum: Value) {
        let Some(product) = fused_operand(sum).map(|at| self.id(sum.operand(at))) else { return };
        if let Some(group) = self.nest.groups.last_mut()
            && let Some(at) = group.statements.iter().rposition(|statement| statement.value == product)
        {
            group.statements[at..].rotate_left(1);
        }
    }

    pub(super) fn check_contraction(&mut self) {
        if !can_fuse(self.host.function) {
            return;
        }
        let is_x86 = is_x86(self.host.function);
        if let Some(product) = self.carried_product() {
            self.refuse_if(true, Refusal::Contraction, product);
        } else if let Some(sum) = self.root.blocks().into_iter().find_map(|block| crossed_sum(block, is_x86)) {
            self.refuse_if(true, Refusal::CrossedProducts, sum);
        }
    }

    /// A product that only the next iteration adds is fused in those iterations that LLVM happens to unroll together.
    fn carried_product(&self) -> Option<Value> {
        let innermost = self.origin.loops.iter().filter(|own| own.children().is_empty());
        innermost.filter_map(|own| Some((own, own.latch()?))).find_map(|(&own, latch)| {
            let used_inside = |value: Value| value.users().filter(|&user| own.defines(user)).exactly_one().ok();
            let reaches_sum = |phi: Value| {
                let chain = std::iter::successors(Some(phi), |&value| used_inside(value));
                chain
                    .take(own.header().phis().count() + 1)
                    .find(|value| value.opcode() != Some(Opcode::Phi))
                    .is_some_and(is_sum)
            };
            let carries = |phi: Value| {
                let next = phi.incoming_from(latch);
                (is_product(next) && own.defines(next) && used_inside(next) == Some(phi) && reaches_sum(phi))
                    .then_some(next)
            };
            own.header().phis().find_map(carries)
        })
    }
}
