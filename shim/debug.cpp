// Forwards changes to debug information. `src/llvm/moving.rs` declares every function here, in the same order.

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

extern "C" {

void liDropVariables(Instruction *I) {
  I->dropDbgRecords();
  I->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
}

// Gives a function a subprogram of its own, and moves its source locations there from `Old`.
void liNewSubprogram(Function *F, DISubprogram *Old, const char *Name, size_t Size) {
  DIBuilder Builder(*F->getParent(), false, Old->getUnit());
  DISubroutineType *Type = Builder.createSubroutineType(Builder.getOrCreateTypeArray({}));
  DISubprogram *New =
      Builder.createFunction(Old->getUnit(), StringRef(Name, Size), F->getName(), Old->getFile(), Old->getLine(), Type,
                             Old->getScopeLine(), DINode::FlagZero, DISubprogram::toSPFlags(true, true, true));
  F->setSubprogram(New);
  Builder.finalizeSubprogram(New);
  DenseMap<const MDNode *, MDNode *> Cache;
  const auto Move = [&](const DebugLoc &Place) {
    return DebugLoc::replaceInlinedAtSubprogram(Place, *New, F->getContext(), Cache);
  };
  for (Instruction &I : instructions(F)) {
    if (I.getDebugLoc())
      I.setDebugLoc(Move(I.getDebugLoc()));
    updateLoopMetadataDebugLocations(I, [&](Metadata *Node) -> Metadata * {
      const auto *Place = dyn_cast_or_null<DILocation>(Node);
      return Place != nullptr ? Move(Place).get() : Node;
    });
  }
}
}
