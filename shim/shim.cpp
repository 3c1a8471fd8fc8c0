// Forwards what the C API of LLVM lacks over a plain C ABI. It decides nothing.
// `src/llvm/ffi.rs` declares every function here, in the same order.

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

extern "C" {

struct LiText {
  const char *Data;
  size_t Size;
};

// The Rust side of a pass. `Create` returns null for a name that is not ours.
struct LiCallbacks {
  void *(*Create)(LiText Name, bool OnModule, bool Standard);
  void (*Destroy)(void *State);
  bool (*Run)(void *State, Function *F, FunctionAnalysisManager *FAM);
  bool (*RunOnModule)(void *State, Module *M);
};

struct LiStandard {
  LiText BeforeThinLink;
  LiText AfterImporting;
  LiText BeforeInlining;
  LiText AfterInlining;
  LiText BeforeVectorizing;
  LiText LastOnModule;
};

struct LiRemarkArgument {
  LiText Key;
  LiText Text;
  const DILocation *Location;
};

struct LiRemark {
  bool Passed;
  LiText Name;
  LiText Message;
  const DILocation *Location;
  const BasicBlock *Block;
  const LiRemarkArgument *Extra;
  size_t ExtraCount;
};

struct LiCallFacts {
  bool NoMemory;
  bool OnlyErrno;
  bool AlwaysReturns;
  bool Movable;
};

struct LiTargetFacts {
  uint32_t LineBytes;
  uint32_t L1Bytes;
  uint32_t L2Bytes;
  uint32_t VectorBits;
};
}

namespace {

constexpr const char *RemarkPassName = "loop-interchange";

StringRef text(LiText Text) { return {Text.Data, Text.Size}; }

struct InterchangePass : PassInfoMixin<InterchangePass> {
  LiCallbacks Callbacks;
  std::shared_ptr<void> State;
  std::string Name;

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) const {
    return Callbacks.Run(State.get(), &F, &FAM) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)> /*ClassToName*/) const { Out << Name; }
};

struct InterchangeModulePass : PassInfoMixin<InterchangeModulePass> {
  InterchangePass Inner;

  PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*MAM*/) const {
    return Inner.Callbacks.RunOnModule(Inner.State.get(), &M) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)> /*ClassToName*/) const { Out << Inner.Name; }

  // Without it, what the function pass has declared would not link.
  static bool isRequired() { return true; }
};

template <typename Manager> bool addPass(LiCallbacks Callbacks, StringRef Name, bool Standard, Manager &Passes) {
  constexpr bool OnModule = std::is_same_v<Manager, ModulePassManager>;
  void *State = Callbacks.Create({Name.data(), Name.size()}, OnModule, Standard);
  if (State == nullptr)
    return false;
  InterchangePass Pass{{}, Callbacks, {State, Callbacks.Destroy}, Name.str()};
  if constexpr (OnModule)
    Passes.addPass(InterchangeModulePass{{}, std::move(Pass)});
  else
    Passes.addPass(std::move(Pass));
  return true;
}

template <typename Remark> void emitRemark(const LiRemark &Given, OptimizationRemarkEmitter &Emitter) {
  Remark Out(RemarkPassName, text(Given.Name), DebugLoc(Given.Location), Given.Block);
  Out << text(Given.Message) << DiagnosticInfoOptimizationBase::setExtraArgs();
  for (const LiRemarkArgument &Extra : ArrayRef(Given.Extra, Given.ExtraCount)) {
    DiagnosticInfoOptimizationBase::Argument Argument(text(Extra.Key), text(Extra.Text));
    Argument.Loc = DebugLoc(Extra.Location);
    Out << Argument;
  }
  Emitter.emit(Out);
}

template <typename T> T *const *view(ArrayRef<T *> Items, size_t *Count) {
  *Count = Items.size();
  return Items.data();
}

} // namespace

extern "C" {

// Registration

void liRegister(PassBuilder *Builder, LiCallbacks Callbacks, LiStandard Names) {
  using Inner = ArrayRef<PassBuilder::PipelineElement>;
  Builder->registerPipelineParsingCallback(
      [=](StringRef Name, FunctionPassManager &Passes, Inner) { return addPass(Callbacks, Name, false, Passes); });
  Builder->registerPipelineParsingCallback(
      [=](StringRef Name, ModulePassManager &Passes, Inner) { return addPass(Callbacks, Name, false, Passes); });

  const auto Adding = [=](LiText Name) {
    return [=](auto &Passes, OptimizationLevel Level, auto... /*Phase*/) {
      if (Level.getSpeedupLevel() != 0)
        addPass(Callbacks, text(Name), true, Passes);
    };
  };
  using Phase = ThinOrFullLTOPhase;
  Builder->registerPipelineEarlySimplificationEPCallback(
      [=](ModulePassManager &Passes, OptimizationLevel Level, Phase Now) {
        if (Now == Phase::ThinLTOPostLink)
          Adding(Names.AfterImporting)(Passes, Level);
      });
  Builder->registerOptimizerEarlyEPCallback([=](ModulePassManager &Passes, OptimizationLevel Level, Phase Now) {
    Adding(Now == Phase::ThinLTOPreLink ? Names.BeforeThinLink : Names.AfterInlining)(Passes, Level);
  });
  Builder->registerFullLinkTimeOptimizationEarlyEPCallback(Adding(Names.AfterInlining));
  Builder->registerPipelineStartEPCallback([=](ModulePassManager &Passes, OptimizationLevel Level) {
    FunctionPassManager Early;
    Adding(Names.BeforeInlining)(Early, Level);
    if (!Early.isEmpty())
      Passes.addPass(createModuleToFunctionPassAdaptor(std::move(Early)));
  });
  Builder->registerPeepholeEPCallback(Adding(Names.BeforeInlining));
  Builder->registerVectorizerStartEPCallback(Adding(Names.BeforeVectorizing));
  Builder->registerOptimizerLastEPCallback(Adding(Names.LastOnModule));
  Builder->registerFullLinkTimeOptimizationLastEPCallback(Adding(Names.LastOnModule));
}

// Loops and dominators

LoopInfo *liLoopInfo(Function *F, FunctionAnalysisManager *FAM) { return &FAM->getResult<LoopAnalysis>(*F); }

DominatorTree *liDominators(Function *F, FunctionAnalysisManager *FAM) {
  return &FAM->getResult<DominatorTreeAnalysis>(*F);
}

void liRecompute(Function *F, DominatorTree *Tree, LoopInfo *Loops) {
  Tree->recalculate(*F);
  Loops->releaseMemory();
  Loops->analyze(*Tree);
}

Loop *const *liTopLoops(const LoopInfo *Loops, size_t *Count) { return view<Loop>(Loops->getTopLevelLoops(), Count); }

Loop *const *liSubLoops(const Loop *L, size_t *Count) { return view<Loop>(L->getSubLoops(), Count); }

BasicBlock *const *liLoopBlocks(const Loop *L, size_t *Count) { return view(L->getBlocks(), Count); }

Loop *liLoopOf(const LoopInfo *Loops, const BasicBlock *Block) { return Loops->getLoopFor(Block); }

Loop *liLoopParent(const Loop *L) { return L->getParentLoop(); }

bool liLoopContains(const Loop *L, const BasicBlock *Block) { return L->contains(Block); }

BasicBlock *liLoopPreheader(const Loop *L) { return L->getLoopPreheader(); }

BasicBlock *liLoopLatch(const Loop *L) { return L->getLoopLatch(); }

bool liLoopHasDedicatedExits(const Loop *L) { return L->hasDedicatedExits(); }

bool liSimplifyLoop(Loop *L, DominatorTree *Tree, LoopInfo *Loops) {
  return simplifyLoop(L, Tree, Loops, nullptr, nullptr, nullptr, false);
}

bool liFormLcssa(Loop *L, const DominatorTree *Tree, const LoopInfo *Loops) {
  return formLCSSARecursively(*L, *Tree, Loops, nullptr);
}

bool liDominates(const DominatorTree *Tree, const BasicBlock *A, const BasicBlock *B) { return Tree->dominates(A, B); }

BasicBlock *liImmediateDominator(const DominatorTree *Tree, const BasicBlock *Block) {
  const DomTreeNode *Node = Tree->getNode(Block);
  return Node != nullptr && Node->getIDom() != nullptr ? Node->getIDom()->getBlock() : nullptr;
}

// Facts about values

bool liDistinctObjects(Function *F, FunctionAnalysisManager *FAM, const Value *A, const Value *B) {
  return FAM->getResult<AAManager>(*F).isNoAlias(A, B);
}

bool liMayWriteAt(Function *F, FunctionAnalysisManager *FAM, const Instruction *Call, const Instruction *Access,
                  MDNode *Tag) {
  std::optional<MemoryLocation> Place = MemoryLocation::getOrNone(Access);
  if (Place) {
    Place->AATags = AAMDNodes();
    Place->AATags.TBAA = Tag;
  }
  return isModSet(FAM->getResult<AAManager>(*F).getModRefInfo(Call, Place));
}

bool liMayWriteObject(Function *F, FunctionAnalysisManager *FAM, const Instruction *Writer, const Value *Pointer,
                      MDNode *Tag) {
  MemoryLocation Place = MemoryLocation::getBeforeOrAfter(Pointer);
  Place.AATags.TBAA = Tag;
  return isModSet(FAM->getResult<AAManager>(*F).getModRefInfo(Writer, Place));
}

bool liIsLibraryCall(Function *F, FunctionAnalysisManager *FAM, const CallBase *Call) {
  LibFunc Known{};
  return FAM->getResult<TargetLibraryAnalysis>(*F).getLibFunc(*Call, Known);
}

bool liIsColdBlock(Function *F, FunctionAnalysisManager *FAM, const BasicBlock *Block) {
  const ProfileSummaryInfo *Summary =
      FAM->getResult<ModuleAnalysisManagerFunctionProxy>(*F).getCachedResult<ProfileSummaryAnalysis>(*F->getParent());
  return Summary != nullptr && Summary->hasInstrumentationProfile() &&
         Summary->isColdBlock(Block, &FAM->getResult<BlockFrequencyAnalysis>(*F));
}

// The analysis is made afresh, so that nothing of it outlives a change.
unsigned liMostTrips(Function *F, FunctionAnalysisManager *FAM, const Loop *Natural) {
  ScalarEvolution Evolution(*F, FAM->getResult<TargetLibraryAnalysis>(*F), FAM->getResult<AssumptionAnalysis>(*F),
                            FAM->getResult<DominatorTreeAnalysis>(*F), FAM->getResult<LoopAnalysis>(*F));
  return Evolution.getSmallConstantMaxTripCount(Natural);
}

uint64_t liDereferenceableBytes(const Function *F, const Value *Pointer) {
  bool CanBeNull = false;
  bool CanBeFreed = false;
  const uint64_t Bytes = Pointer->getPointerDereferenceableBytes(F->getDataLayout(), CanBeNull, CanBeFreed);
  return CanBeNull || CanBeFreed ? 0 : Bytes;
}

void liSignedRange(const Function *F, const Value *Integer, int64_t *Low, int64_t *High) {
  const ConstantRange Bits = ConstantRange::fromKnownBits(computeKnownBits(Integer, F->getDataLayout()), true);
  const ConstantRange Range = computeConstantRange(Integer, true).intersectWith(Bits, ConstantRange::Signed);
  *Low = Range.getSignedMin().getSExtValue();
  *High = Range.getSignedMax().getSExtValue();
}

// Returns the number of variable terms, or -1 where the offset has no such form or too many terms.
int liGepOffset(const Function *F, const GEPOperator *Gep, int64_t *Constant, Value **Indices, int64_t *Scales,
                int Capacity) {
  const DataLayout &Layout = F->getDataLayout();
  const unsigned Width = Layout.getIndexTypeSizeInBits(Gep->getType());
  SmallMapVector<Value *, APInt, 4> Terms;
  APInt Offset(Width, 0);
  if (!Gep->collectOffset(Layout, Width, Terms, Offset) || static_cast<int>(Terms.size()) > Capacity)
    return -1;
  *Constant = Offset.getSExtValue();
  int Count = 0;
  for (const auto &[Index, Scale] : Terms) {
    Indices[Count] = Index;
    Scales[Count++] = Scale.getSExtValue();
  }
  return Count;
}

ConstantInt *liSwitchCase(SwitchInst *Switch, unsigned Case) { return (Switch->case_begin() + Case)->getCaseValue(); }

bool liIsNeverPoison(const Value *V) { return isGuaranteedNotToBeUndefOrPoison(V); }

bool liIsSpeculatable(const Instruction *I) { return isSafeToSpeculativelyExecute(I); }

bool liIsAtomicOrVolatile(const Instruction *I) { return I->isAtomic() || I->isVolatile(); }

LiText liIntrinsicName(Intrinsic::ID Id) {
  const StringRef Name = Intrinsic::getBaseName(Id);
  return {Name.data(), Name.size()};
}

LiCallFacts liCallFacts(const CallBase *Call) {
  const MemoryEffects Effects = Call->getMemoryEffects();
#ifdef LI_NAMES_ERRNO // From `src/versions.rs`.
  const bool OnlyErrno = Effects.getWithoutLoc(IRMemLocation::ErrnoMem).doesNotAccessMemory();
#else
  const bool OnlyErrno = false;
#endif
  return {Effects.doesNotAccessMemory(), OnlyErrno && Effects.onlyWritesMemory(),
          Call->willReturn() && Call->doesNotThrow(),
          !Call->isConvergent() && !Call->cannotDuplicate() && !Call->hasOperandBundles() && !Call->isInlineAsm() &&
              !Call->isStrictFP() && !Call->isMustTailCall()};
}

LiTargetFacts liTargetFacts(Function *F, FunctionAnalysisManager *FAM) {
  using Info = TargetTransformInfo;
  const Info &Target = FAM->getResult<TargetIRAnalysis>(*F);
  return {Target.getCacheLineSize(), Target.getCacheSize(Info::CacheLevel::L1D).value_or(0),
          Target.getCacheSize(Info::CacheLevel::L2D).value_or(0),
          static_cast<uint32_t>(Target.getRegisterBitWidth(Info::RGK_FixedWidthVector).getFixedValue())};
}

// Changes

// Returns null for a text with errors. The parser refuses a context that discards names, as clang's does.
Module *liParse(LLVMContext *Context, LiText Text) {
  const bool Discards = Context->shouldDiscardValueNames();
  Context->setDiscardValueNames(false);
  SMDiagnostic Error;
  std::unique_ptr<Module> Parsed = parseAssemblyString(text(Text).str(), Error, *Context);
  Context->setDiscardValueNames(Discards);
  return Parsed.release();
}

void liKeepOnlyMetadata(Instruction *I, const unsigned *Kinds, size_t Count) {
  I->dropUnknownNonDebugMetadata(ArrayRef(Kinds, Count));
  I->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
}

void liDropPromises(Instruction *I) {
  I->dropPoisonGeneratingAnnotations();
  if (auto *Call = dyn_cast<CallBase>(I))
    Call->setAttributes({});
}

// With `SelfFirst`, the node itself goes in front of its operands, as loop identifiers and scopes want.
MDNode *liDistinctNode(LLVMContext *Context, Metadata *const *Operands, size_t Count, bool SelfFirst) {
  SmallVector<Metadata *> All(SelfFirst ? 1 : 0, nullptr);
  All.append(Operands, Operands + Count);
  MDNode *Node = MDNode::getDistinct(*Context, All);
  if (SelfFirst)
    Node->replaceOperandWith(0, Node);
  return Node;
}

const MDOperand *liNodeOperands(const Metadata *Node, size_t *Count) {
  const auto *Tuple = dyn_cast<MDTuple>(Node);
  *Count = Tuple != nullptr ? Tuple->getNumOperands() : 0;
  return Tuple != nullptr ? Tuple->op_begin() : nullptr;
}

bool liIsLocation(const Metadata *Node) { return isa<DILocation>(Node); }

LiText liSymbolAt(const DILocation *Location) {
  const StringRef Symbol = Location->getSubprogramLinkageName();
  return {Symbol.data(), Symbol.size()};
}

void liRenamePredecessor(BasicBlock *Block, BasicBlock *Old, BasicBlock *New) { Block->replacePhiUsesWith(Old, New); }

void liRemoveUnreachableBlocks(Function *F) { EliminateUnreachableBlocks(*F, nullptr, true); }

void liPromoteToRegisters(Function *F, AllocaInst *const *Variables, size_t Count) {
  DominatorTree Tree(*F);
  PromoteMemToReg(ArrayRef(Variables, Count), Tree);
}

// Remarks

bool liRemarksWanted(const Function *F) { return OptimizationRemarkEmitter::allowExtraAnalysis(*F, RemarkPassName); }

void liEmitRemark(Function *F, FunctionAnalysisManager *FAM, const LiRemark *Remark) {
  OptimizationRemarkEmitter &Emitter = FAM->getResult<OptimizationRemarkEmitterAnalysis>(*F);
  if (Remark->Passed)
    emitRemark<OptimizationRemark>(*Remark, Emitter);
  else
    emitRemark<OptimizationRemarkMissed>(*Remark, Emitter);
}

// rustc drops the kinds of diagnostic that it does not know, and this is one that it does.
void liReportError(const Function *F, LiText Message) {
  F->getContext().diagnose(DiagnosticInfoUnsupported(*F, text(Message), F->getSubprogram()));
}
}
