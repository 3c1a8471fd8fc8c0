; Shifts a run of bits up until all of them are clear in the word, and sets them. Returns the shift, or 64 if there is none.
define i64 @claim(ptr %word, i64 %lowest) {
start:
  br label %look

look:
  %seen = load atomic i64, ptr %word monotonic, align 8
  br label %try

try:
  %shift = phi i64 [ 0, %look ], [ %next, %taken ]
  %bits = shl i64 %lowest, %shift
  %both = and i64 %seen, %bits
  %are.free = icmp eq i64 %both, 0
  br i1 %are.free, label %take, label %taken

take:
  %wanted = or i64 %seen, %bits
  %pair = cmpxchg weak ptr %word, i64 %seen, i64 %wanted acquire monotonic, align 8
  %has.them = extractvalue { i64, i1 } %pair, 1
  br i1 %has.them, label %done, label %look

taken:
  %next = add i64 %shift, 1
  %is.last = icmp slt i64 %bits, 0
  br i1 %is.last, label %done, label %try

done:
  %result = phi i64 [ %shift, %take ], [ 64, %taken ]
  ret i64 %result
}
