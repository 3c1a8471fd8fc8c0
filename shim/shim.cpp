// Forwards what the C API of LLVM lacks.
