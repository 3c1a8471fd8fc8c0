; for (j...) for (i...) a[i][200 - j] = a[i][201 - j] * 3 + 1;
;
; The new inner loop carries a dependence, so it may be neither marked as parallel nor turned round.
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s
; RUN: %opt -passes='interchange<force>' -S %s | not grep parallel_accesses

@a = external global [256 x [256 x i32]]

; CHECK: reordered
define void @leftwards() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %column = sub nsw i64 200, %j
  %right = sub nsw i64 201, %j
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %right
  %x = load i32, ptr %x.at
  %scaled = mul i32 %x, 3
  %y = add i32 %scaled, 1
  %to = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %column
  store i32 %y, ptr %to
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
  call void @leftwards()
  ret void
}
