; for (j...) { n = *rows; for (i = 0; i < n; i++) a[i][j] = 50; }
;
; The guard loads the bound once, so the nest must not write it.
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]

; CHECK:      reordered
; CHECK-NEXT: original
define void @fill(ptr %rows) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  %count = load i32, ptr %rows
  %n = sext i32 %count to i64
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %to = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  store i32 50, ptr %to
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  store i32 100, ptr @b
  call void @fill(ptr @b)
  store i32 200, ptr getelementptr (i32, ptr @a, i64 5)
  call void @fill(ptr getelementptr (i32, ptr @a, i64 5))
  ret void
}
