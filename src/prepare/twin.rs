//! A clone of a loop that lacks the side exits, for when tests have ruled them out.

use crate::llvm::{Block, Builder, Loop, Opcode, Value};
use crate::read::Origin;
use rustc_hash::FxHashMap as HashMap;

pub struct Twin {
    pub blocks: Vec<Block>,
    twins: HashMap<Block, Block>,
    clones: HashMap<Value, Value>,
}

/// Whether every exit is a branch that could also stay.
pub fn has_plain_exits(natural: Loop) -> bool {
    let is_plain = |from: Block| from.terminator().opcode() == Some(Opcode::Br) && from.successors().len() == 2;
    natural.exits().into_iter().all(|(from, _)| is_plain(from))
}

impl Twin {
    /// Takes a loop with plain exits. Nothing leads to the clone yet, and the phis behind it do not know of it.
    pub fn of(origin: &Origin, builder: &Builder) -> Self {
        let (natural, originals) = (origin.loops[0], origin.loops[0].blocks());
        let blocks = Block::clone_all(&originals);
        let pairs = || originals.iter().copied().zip(blocks.iter().copied());
        let clones = pairs().flat_map(|(block, copy)| block.instructions().zip(copy.instructions())).collect();
        let twins: HashMap<_, _> = pairs().collect();
        for (from, to) in natural.exits().into_iter().filter(|&exit| exit != origin.counted_exits[0]) {
            let stay = from.successors().into_iter().find(|&other| other != to).expect("a plain exit");
            let branch = twins[&from].terminator();
            builder.move_before(branch);
            let jump = builder.jump(twins[&stay]);
            builder
                .function
                .metadata(branch, "llvm.loop")
                .inspect(|&id| builder.function.set_metadata(jump, "llvm.loop", id));
            branch.erase();
        }
        Self { blocks, twins, clones }
    }

    pub fn block(&self, block: Block) -> Block {
        self.twins[&block]
    }

    /// Not for the branches of side exits, which are gone.
    pub fn clone_of(&self, value: Value) -> Value {
        self.clones.get(&value).copied().unwrap_or(value)
    }

    /// A test that was left behind would still count as a use of a total. No clone may be asked for afterwards.
    pub fn remove_dead_code(&self) {
        let is_dead = |it: &Value| it.users().next().is_none() && it.ty().is_storable() && it.is_speculatable();
        while let Some(dead) = self.instructions().into_iter().rfind(is_dead) {
            dead.erase();
        }
    }

    pub fn instructions(&self) -> Vec<Value> {
        self.blocks.iter().copied().flat_map(Block::instructions).collect()
    }
}
