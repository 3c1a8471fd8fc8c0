// Forwards LLVM's cloning and inlining. `src/llvm/edit.rs` declares every function here, in the same order.

#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Scalar/SROA.h"

using namespace llvm;

extern "C" {

// The clone shares the debug information of the original, so it must be gone before the module is verified.
Function *liCloneFunction(Function *F) {
  Function *Clone = Function::Create(F->getFunctionType(), F->getLinkage(), F->getAddressSpace(), "", F->getParent());
  Clone->copyAttributesFrom(F);
  ValueToValueMapTy Map;
  for (auto [Old, New] : zip(F->args(), Clone->args())) {
    New.setName(Old.getName());
    Map[&Old] = &New;
  }
  SmallVector<BasicBlock *> Blocks;
  for (const BasicBlock &Block : *F)
    Map[&Block] = Blocks.emplace_back(CloneBasicBlock(&Block, Map, "", Clone));
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block) {
      I.dropDbgRecords();
      I.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    }
  remapInstructionsInBlocks(Blocks, Map);
  return Clone;
}

void liEraseFunction(Function *F, FunctionAnalysisManager *FAM) {
  FAM->clear(*F, F->getName());
  F->eraseFromParent();
}

void liMoveFunctionBefore(Function *F, Function *Next) {
  auto &Functions = Next->getParent()->getFunctionList();
  Functions.splice(Next->getIterator(), Functions, F->getIterator());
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

void liSplitSlots(Function *F, FunctionAnalysisManager *FAM) { SROAPass(SROAOptions::PreserveCFG).run(*F, *FAM); }

bool liRunPasses(Function *F, FunctionAnalysisManager *FAM, const char *Pipeline, size_t Size) {
  FunctionPassManager Passes;
  if (errorToBool(PassBuilder().parsePassPipeline(Passes, StringRef(Pipeline, Size))))
    return false;
  FAM->clear(*F, F->getName());
  Passes.run(*F, *FAM);
  return true;
}

MemoryAccess *liClobber(Function *F, FunctionAnalysisManager *FAM, const Instruction *Load) {
  return FAM->getResult<MemorySSAAnalysis>(*F).getMSSA().getWalker()->getClobberingMemoryAccess(Load);
}

Instruction *liClobberInstruction(MemoryAccess *Clobber) {
  const auto *Definition = dyn_cast<MemoryDef>(Clobber);
  return Definition != nullptr ? Definition->getMemoryInst() : nullptr;
}

void liForgetClobbers(Function *F, FunctionAnalysisManager *FAM) {
  PreservedAnalyses Kept = PreservedAnalyses::all();
  Kept.abandon<MemorySSAAnalysis>();
  FAM->invalidate(*F, Kept);
}

bool liIsDsoLocal(const Function *F) { return F->isDSOLocal(); }

bool liIsTargetIntrinsic(const Function *F) { return F->isTargetIntrinsic(); }

void liDeleteBody(Function *F) { F->deleteBody(); }

BasicBlock *liSplitBefore(Instruction *I) { return I->getParent()->splitBasicBlock(I); }

void liRemoveIncoming(PHINode *Phi, const BasicBlock *From) { Phi->removeIncomingValue(From, false); }
}
