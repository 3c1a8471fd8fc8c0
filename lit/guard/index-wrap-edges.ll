; for (j...) for (i...) a[i][(uint8_t)(j + shift)]++;
;
; With 200 columns, the index wraps for a shift below 0 or above 56.
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]

; CHECK:      reordered
; CHECK-NEXT: original
; CHECK-NEXT: reordered
; CHECK-NEXT: original
define void @bump(i8 %shift) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %narrow = trunc i64 %j to i8
  %shifted = add i8 %narrow, %shift
  %column = zext i8 %shifted to i64
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %column
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 200
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @bump(i8 0)
  call void @bump(i8 -1)
  call void @bump(i8 56)
  call void @bump(i8 57)
  ret void
}
