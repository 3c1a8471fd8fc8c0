; for (j = 0; j < cols; j++) for (i = 0; i < rows; i++) { if (i * cols + j >= len) abort(); sum += p[i * cols + j]; }
;
; RUN: %opt -passes='print<interchange>' -disable-output %s 2>&1 | FileCheck %s

; CHECK:      function @total
; CHECK-NEXT:   loop at depth 1
; CHECK-NEXT:     header %j.loop, preheader %entry, latch %i.done
; CHECK-NEXT:     body %j.loop, %i.loop, %fits, %i.done
; CHECK-NEXT:     counted exit %j.done, side exits %fail
; CHECK-NEXT:     counter i1 from 0 to %cols - 1, trip count %cols; %j = i1
; CHECK-NEXT:     values that leave: %sum.next.lcssa
; CHECK-NEXT:     loop at depth 2
; CHECK-NEXT:       header %i.loop, preheader %j.loop, latch %fits
; CHECK:            counter i2 from 0 to %rows - 1, trip count %rows; %i = i2
; CHECK-NEXT:       load 4 bytes at %p[4*%cols*i2 + 4*i1], strides i1: 4, i2: 4*%cols
define i32 @total(ptr %p, i64 %rows, i64 %cols, i64 %len) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  %outer = phi i32 [ 0, %entry ], [ %sum.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %fits ]
  %sum = phi i32 [ %outer, %j.loop ], [ %sum.next, %fits ]
  %row = mul nsw i64 %i, %cols
  %index = add nsw i64 %row, %j
  %inside = icmp slt i64 %index, %len
  br i1 %inside, label %fits, label %fail
fail:
  call void @abort()
  unreachable
fits:
  %x.at = getelementptr inbounds i32, ptr %p, i64 %index
  %x = load i32, ptr %x.at
  %sum.next = add i32 %sum, %x
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, %rows
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %cols
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret i32 %sum.next
}

declare void @abort()
