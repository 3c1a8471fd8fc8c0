; for (j...) for (i...) a[j][i]++;   // already in its best order
;
; RUN: %remarks -passes=interchange %s | FileCheck %s
; RUN: %compare %s 'interchange<force;trace>' | grep reordered

@a = external global [256 x [256 x i32]]

; CHECK: Name: InterchangeNotProfitable
; CHECK: Walk: fine
define void @by_rows() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %j, i64 %i
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @by_rows()
  ret void
}
