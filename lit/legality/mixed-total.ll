; for (j...) for (i...) total = total * 3 + a[i][j];
;
; Each operation alone is free of order, but not the two together.
; RUN: %compare %s 'interchange<force>'
; RUN: %remarks -passes='interchange<force>' %s | FileCheck %s

@a = external global [256 x [256 x i32]]
declare void @show(i32)

; CHECK: Name: UnsupportedPHI
define void @hash() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  %total.outer = phi i32 [ 0, %entry ], [ %total.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %total = phi i32 [ %total.outer, %j.loop ], [ %total.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %scaled = mul i32 %total, 3
  %total.next = add i32 %scaled, %x
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  call void @show(i32 %total.next)
  ret void
}

define void @test() {
  call void @hash()
  ret void
}
