; for (j...) for (i...) out[i][255 - j] = in[i * stride + j] + 1;
;
; The span of `in` is worked out for a stride that is not negative. With -1 it would seem to end in front of `out`.
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]

; CHECK:      reordered
; CHECK-NEXT: original
define void @mirror(ptr %out, ptr %in, i64 %stride) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %row = mul nsw i64 %i, %stride
  %index = add nsw i64 %row, %j
  %x.at = getelementptr inbounds i32, ptr %in, i64 %index
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %column = sub nsw i64 255, %j
  %to = getelementptr inbounds [256 x i32], ptr %out, i64 %i, i64 %column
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
  call void @mirror(ptr @b, ptr @a, i64 256)
  call void @mirror(ptr getelementptr (i32, ptr @a, i64 413), ptr getelementptr (i32, ptr @a, i64 256), i64 -1)
  ret void
}
