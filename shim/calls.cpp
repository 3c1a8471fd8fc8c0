// Forwards changes to the callee of a call. `src/llvm/calls.rs` declares every function here, in the same order.

#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

extern "C" {

bool liHasAddressTaken(const Function *F) { return F->hasAddressTaken(); }

CallBase *liPromoteCall(CallBase *Call, Function *Callee) { return &promoteCallWithIfThenElse(*Call, Callee); }

void liChangeToCall(InvokeInst *Invoke) { changeToCall(Invoke); }
}
