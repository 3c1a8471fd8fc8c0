// Forwards LLVM's comparisons. `src/llvm/comparing.rs` declares every function here, in the same order.

#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;

extern "C" {

bool liAreDeclaredAlike(const Function *A, const Function *B) {
  return A->getFunctionType() == B->getFunctionType() && A->getAttributes() == B->getAttributes() &&
         A->getCallingConv() == B->getCallingConv() && A->getLinkage() == B->getLinkage() &&
         A->getComdat() == B->getComdat() && A->getSection() == B->getSection();
}

bool liIsSameOperation(const Instruction *A, const Instruction *B) {
  return A->isSameOperationAs(B) && A->hasSameSubclassOptionalData(B);
}

Value *liSimplified(Instruction *I) { return simplifyInstruction(I, SimplifyQuery(I->getDataLayout())); }
}
