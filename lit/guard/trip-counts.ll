; j = 0; do { i = 0; do a[i][j]++; while (++i != rows); } while (++j != 256);   // with an 8-bit i
;
; With `rows == 0` the counter goes all the way round. Without `force`, the size test would cover that.
; RUN: %remarks -passes='interchange<force>' %s | FileCheck %s --check-prefix=REMARK
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]

; REMARK: Checks: {{.*}}trip counts
; CHECK:      reordered
; CHECK-NEXT: original
define void @until_equal(i8 %rows) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i8 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %wide = zext i8 %i to i64
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %wide, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
  %i.next = add i8 %i, 1
  %i.more = icmp ne i8 %i.next, %rows
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @until_equal(i8 100)
  call void @until_equal(i8 0)
  ret void
}
