; for (k...) for (j...) for (i...) a[i + 1][j][k] = a[i][j][k + 1] * 3 + 1;
;
; The best order, 3, 2, 1, reverses iterations in several ways. One of them has a dependence, which rules it out.
; RUN: %compare %s 'interchange<force;trace>' | grep reordered
; RUN: %remarks -passes='interchange<force>' %s | FileCheck %s

@a = external global [256 x [256 x i32]]

; CHECK: NewOrder: 2, 1, 3
define void @shift() {
entry:
  br label %k.loop
k.loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %k.loop ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %below = add nsw i64 %i, 1
  %right = add nsw i64 %k, 1
  %x.at = getelementptr inbounds [32 x [64 x i32]], ptr @a, i64 %i, i64 %j, i64 %right
  %x = load i32, ptr %x.at
  %scaled = mul i32 %x, 3
  %y = add i32 %scaled, 1
  %to = getelementptr inbounds [32 x [64 x i32]], ptr @a, i64 %below, i64 %j, i64 %k
  store i32 %y, ptr %to
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 31
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 32
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %k.next = add nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, 63
  br i1 %k.more, label %k.loop, label %k.done
k.done:
  ret void
}

define void @test() {
  call void @shift()
  ret void
}
