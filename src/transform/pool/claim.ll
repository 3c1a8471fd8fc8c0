; Claims the first block that is free, and returns its number, or else the count of blocks.
define i32 @claim(ptr %words, i32 %count) {
start:
  br label %look

look:
  %number = phi i32 [ 0, %start ], [ %next, %taken ]
  %word = getelementptr i32, ptr %words, i32 %number
  ; A plain look keeps the line in the caches of the other threads.
  %seen = load atomic i32, ptr %word monotonic, align 4
  %seems.free = icmp eq i32 %seen, 0
  br i1 %seems.free, label %take, label %taken

take:
  %old = atomicrmw xchg ptr %word, i32 1 acquire, align 4
  %was.free = icmp eq i32 %old, 0
  br i1 %was.free, label %done, label %taken

taken:
  %next = add i32 %number, 1
  %more = icmp ne i32 %next, %count
  br i1 %more, label %look, label %done

done:
  %result = phi i32 [ %number, %take ], [ %count, %taken ]
  ret i32 %result
}
