; for (j = 0; j < 256; j++) for (i = 0; i < 100; i++) out[i][j] = in[i][j] + 1;
;
; `in` starts right behind `out`, in its last element, and in its first row.
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]

; CHECK:      reordered
; CHECK-NEXT: original
; CHECK-NEXT: original
define void @copy(ptr %out, ptr %in) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr %in, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %to = getelementptr inbounds [256 x i32], ptr %out, i64 %i, i64 %j
  store i32 %y, ptr %to
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @copy(ptr @a, ptr getelementptr (i32, ptr @a, i64 25600))
  call void @copy(ptr @a, ptr getelementptr (i32, ptr @a, i64 25599))
  call void @copy(ptr @a, ptr getelementptr (i32, ptr @a, i64 255))
  ret void
}
