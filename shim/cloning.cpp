// Forwards LLVM's cloning and inlining. `src/llvm/edit.rs` declares every function here, in the same order.

#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"

using namespace llvm;

extern "C" {

Function *liCloneFunction(Function *F) {
  ValueToValueMapTy Map;
  return CloneFunction(F, Map);
}

void liEraseFunction(Function *F, FunctionAnalysisManager *FAM) {
  FAM->clear(*F, F->getName());
  F->eraseFromParent();
}

// The clones refer to each other, and have alias scopes of their own.
void liCloneBlocks(BasicBlock *const *Blocks, size_t Count, BasicBlock **Clones) {
  ValueToValueMapTy Map;
  for (size_t At = 0; At < Count; ++At) {
    Clones[At] = CloneBasicBlock(Blocks[At], Map, "", Blocks[At]->getParent());
    Map[Blocks[At]] = Clones[At];
  }
  remapInstructionsInBlocks(ArrayRef(Clones, Count), Map);
  SmallVector<MDNode *> Scopes;
  identifyNoAliasScopesToClone(ArrayRef(Blocks, Count), Scopes);
  cloneAndAdaptNoAliasScopes(Scopes, ArrayRef(Clones, Count), Blocks[0]->getContext(), "clone");
}

bool liMayInline(CallBase *Call, FunctionAnalysisManager *FAM) {
  Function *Callee = Call->getCalledFunction();
  if (Callee == nullptr || Callee->isDeclaration())
    return false;
  const auto Library = [&](Function &F) -> const TargetLibraryInfo & {
    return FAM->getResult<TargetLibraryAnalysis>(F);
  };
  const auto Verdict =
      getAttributeBasedInliningDecision(*Call, Callee, FAM->getResult<TargetIRAnalysis>(*Callee), Library);
  return (!Verdict || Verdict->isSuccess()) && isInlineViable(*Callee).isSuccess();
}

bool liInline(CallBase *Call) {
  InlineFunctionInfo Info;
  return InlineFunction(*Call, Info, true).isSuccess();
}
}
