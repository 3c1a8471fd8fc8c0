; for (j = 0; j < cols; j++) for (i = 0; i < rows; i++) a[i][j]++;   // tested in the headers, so loops may be empty
;
; RUN: %compare %s 'interchange<trace>' | FileCheck %s
; RUN: %compare %s 'function(loop(loop-rotate),interchange<trace>)' | FileCheck %s

@a = external global [256 x [256 x i32]]

; CHECK: top_tested ?:0: reordered
; CHECK-NOT: reordered
define void @top_tested(i64 %rows, i64 %cols) {
entry:
  br label %j.test
j.test:
  %j = phi i64 [ 0, %entry ], [ %j.next, %j.step ]
  %j.more = icmp slt i64 %j, %cols
  br i1 %j.more, label %i.test, label %done
i.test:
  %i = phi i64 [ 0, %j.test ], [ %i.next, %body ]
  %i.more = icmp slt i64 %i, %rows
  br i1 %i.more, label %body, label %j.step
body:
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
  %i.next = add nsw i64 %i, 1
  br label %i.test
j.step:
  %j.next = add nsw i64 %j, 1
  br label %j.test
done:
  ret void
}

define void @test() {
  call void @top_tested(i64 100, i64 70)
  call void @top_tested(i64 0, i64 70)
  call void @top_tested(i64 100, i64 -1)
  ret void
}
