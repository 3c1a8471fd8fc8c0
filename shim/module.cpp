// Forwards a pass over a whole module, which may add functions where a function pass may not.
// `src/llvm/module.rs` declares it.

#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace {

struct FinalPass : PassInfoMixin<FinalPass> {
  const char *Name;
  bool (*Run)(Module *M);

  PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*MAM*/) const {
    return Run(&M) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)> /*ClassToName*/) const { Out << Name; }

  static bool isRequired() { return true; }
};

} // namespace

// With `ByDefault`, the pass also ends each default pipeline.
extern "C" void liRegisterFinalPass(PassBuilder *Builder, const char *Name, bool (*Run)(Module *M), bool ByDefault) {
  const FinalPass Pass{{}, Name, Run};
  Builder->registerPipelineParsingCallback(
      [=](StringRef Given, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (Given == Name)
          Passes.addPass(FinalPass(Pass));
        return Given == Name;
      });
  const auto Add = [=](ModulePassManager &Passes, auto... /*Stage*/) { Passes.addPass(FinalPass(Pass)); };
  if (ByDefault) {
    Builder->registerOptimizerLastEPCallback(Add);
    Builder->registerFullLinkTimeOptimizationLastEPCallback(Add);
  }
}
