//! Tells the metadata on aliasing that holds for a whole run from that which holds within one call of a function.
//!
//! Alias scopes are of the second kind. So are flang's type tags, which say that two dummy arguments lie apart. Once the
//! function is inlined into a loop, one call may well read what another has written through a different argument.

use super::{Block, Function, Node, Value};
use std::iter::successors;

/// The types between a tag and its root are far fewer.
const MOST_PARENTS: usize = 64;

impl Function {
    /// The type tag of an access, if it holds against the accesses of any other call too.
    pub fn lasting_tag(self, access: Value) -> Option<Node> {
        let tag = self.metadata(access, "tbaa")?;
        // The second operand of a tag is its type, and that of a type is its parent.
        let types = successors(Some(tag), |node| node.operands().get(1).copied()).take(MOST_PARENTS);
        let mut names = types.filter_map(|node| node.key(self));
        (!names.any(|name| name.starts_with("Flang function root"))).then_some(tag)
    }

    /// Where in its struct the type tag of an access says that it lies. Elements of arrays have no such tag.
    pub fn member_offset(self, access: Value) -> Option<i64> {
        let [base, own, offset, ..] = self.lasting_tag(access)?.operands()[..] else { return None };
        offset.as_int(self).filter(|_| base != own)
    }

    /// Drops from an instruction what holds within one call alone.
    pub fn drop_facts_of_one_call(self, instruction: Value) {
        let tag = self.lasting_tag(instruction).is_none().then_some("tbaa");
        ["alias.scope", "noalias"].into_iter().chain(tag).for_each(|kind| self.remove_metadata(instruction, kind));
    }

    /// The same for the whole function.
    pub fn drop_all_facts_of_one_call(self) {
        self.blocks().flat_map(Block::instructions).for_each(|instruction| self.drop_facts_of_one_call(instruction));
    }
}
