; for (j...) for (i...) { a[i][j] = 1; a[i][100 - j] = 2; b[i][j] = a[i][j]; }
;
; In column 50, the load must not take its value from the first store.
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]

; CHECK: reordered
define void @both_ends() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %own = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  store i32 1, ptr %own
  %column = sub nsw i64 100, %j
  %opposite = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %column
  store i32 2, ptr %opposite
  %x = load i32, ptr %own
  %to = getelementptr inbounds [256 x i32], ptr @b, i64 %i, i64 %j
  store i32 %x, ptr %to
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
  call void @both_ends()
  ret void
}
