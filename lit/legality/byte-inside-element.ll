; for (j...) for (i...) ((char *)&a[i][j])[1] = (a[i + 1][j - 1] >> 8) + 1;
;
; The accesses never start at the same address, and still meet.
; RUN: %compare %s 'interchange<force>'
; RUN: %remarks -passes='interchange<force>' %s | FileCheck %s

@a = external global [256 x [256 x i32]]

; CHECK: Name: Dependence
define void @bytes() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 1, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %below = add nsw i64 %i, 1
  %left = add nsw i64 %j, -1
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %below, i64 %left
  %x = load i32, ptr %x.at
  %high = lshr i32 %x, 8
  %byte = trunc i32 %high to i8
  %y = add i8 %byte, 1
  %element = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %to = getelementptr inbounds i8, ptr %element, i64 1
  store i8 %y, ptr %to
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
  call void @bytes()
  ret void
}
