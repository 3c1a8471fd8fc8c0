//! An LLVM plugin that reorders loop nests so that they walk memory in order.
