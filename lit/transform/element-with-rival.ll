; for (j...) for (i...) a[i][7] = a[i][7] * 3 + a[i][j];
;
; `a[i][7]` stands still in the new inner loop, but cannot live in a register, since `a[i][j]` passes over it.
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]

; CHECK: reordered
define void @fold() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %old.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 7
  %old = load i32, ptr %old.at
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %scaled = mul i32 %old, 3
  %y = add i32 %scaled, %x
  store i32 %y, ptr %old.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @fold()
  ret void
}
