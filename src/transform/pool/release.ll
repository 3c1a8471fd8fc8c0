; Frees the block whose word this is. All uses of the block come before the next claim of it.
define void @release(ptr %word) {
start:
  store atomic i32 0, ptr %word release, align 4
  ret void
}
