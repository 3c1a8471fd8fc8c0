; for (i = 0; i < 256; i++) x = a[i][0];
; return x;
;
; A function without a nest does not even get LCSSA form.
; RUN: %opt -passes='interchange<force>' -S %s -o %t.after
; RUN: %opt -passes=verify -S %s -o %t.before
; RUN: diff %t.before %t.after

@a = external global [256 x [256 x i32]]

define i32 @single_loop() {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 0
  %x = load i32, ptr %x.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  ret i32 %x
}

define i32 @no_loop(i32 %x) {
entry:
  ret i32 %x
}
