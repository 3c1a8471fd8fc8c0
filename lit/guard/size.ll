; for (j = 0; j < cols; j++) for (i = 0; i < rows; i++) a[i][j]++;
;
; RUN: %remarks -passes=interchange %s | FileCheck %s --check-prefix=REMARK
; RUN: %compare %s 'interchange<trace>' | FileCheck %s
; RUN: %compare %s 'interchange<trace;force>' | FileCheck %s --check-prefix=FORCE

@a = external global [256 x [256 x i32]]

; REMARK: Checks: {{.*}}size
; CHECK:      reordered
; CHECK-NEXT: original
; CHECK-NEXT: reordered
; CHECK-NEXT: original
; FORCE-COUNT-4: reordered
define void @sized(i64 %rows, i64 %cols) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, %rows
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %cols
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @sized(i64 200, i64 200)
  call void @sized(i64 200, i64 2)
  call void @sized(i64 2, i64 200)
  call void @sized(i64 3, i64 3)
  ret void
}
