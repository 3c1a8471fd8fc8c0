; Clears the bits of a claim. All uses of its blocks come before the next claim of them.
define void @release(ptr %word, i64 %bits) {
start:
  %old = atomicrmw xor ptr %word, i64 %bits release, align 8
  ret void
}
