// Forwards what the C API of LLVM lacks for vector code. `src/llvm/vectors.rs` declares every function here.

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PassManager.h"

using namespace llvm;

extern "C" {

unsigned liVectorRegisters(Function *F, FunctionAnalysisManager *FAM) {
  const TargetTransformInfo &Target = FAM->getResult<TargetIRAnalysis>(*F);
  return Target.getNumberOfRegisters(Target.getRegisterClassForType(true));
}

// Returns 0 where the target has no figure.
unsigned liArithmeticCost(Function *F, FunctionAnalysisManager *FAM, const Instruction *I, Type *Ty) {
  const InstructionCost Cost = FAM->getResult<TargetIRAnalysis>(*F).getArithmeticInstrCost(
      I->getOpcode(), Ty, TargetTransformInfo::TCK_RecipThroughput, {},
      TargetTransformInfo::getOperandInfo(I->getOperand(1)));
  unsigned Cycles = 0;
  while (Cost.isValid() && Cost > Cycles && Cycles < 256)
    ++Cycles;
  return Cycles;
}

void liSetType(Value *V, Type *Ty) { V->mutateType(Ty); }

Value *liMaskedLoad(IRBuilder<> *Builder, Value *Address, unsigned Alignment, Value *Mask, Value *Otherwise) {
  return Builder->CreateMaskedLoad(Otherwise->getType(), Address, Align(Alignment), Mask, Otherwise);
}

Value *liMaskedStore(IRBuilder<> *Builder, Value *Address, unsigned Alignment, Value *Mask, Value *Stored) {
  return Builder->CreateMaskedStore(Stored, Address, Align(Alignment), Mask);
}

bool liHasVectorVariant(Function *F, FunctionAnalysisManager *FAM, const char *Name, size_t Size) {
  return FAM->getResult<TargetLibraryAnalysis>(*F).isFunctionVectorizable(StringRef(Name, Size));
}
}
