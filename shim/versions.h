// What differs between the versions of LLVM in C++. `src/versions.rs` lists them, and has the rest.

#pragma once

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/ModRef.h"

#if LLVM_VERSION_MAJOR < 20 || LLVM_VERSION_MAJOR > 22
#error "loop-interchange supports LLVM 20, 21 and 22, and these are the headers of another version"
#endif

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

// Whether a call touches no memory but `errno`, which LLVM 20 has no way to say.
inline bool touchesOnlyErrno([[maybe_unused]] llvm::MemoryEffects Effects) {
#if LLVM_VERSION_MAJOR >= 21
  return Effects.getWithoutLoc(llvm::IRMemLocation::ErrnoMem).doesNotAccessMemory();
#else
  return false;
#endif
}
