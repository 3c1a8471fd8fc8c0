; for (j...) for (i...) { x = a[i][j]; a[i][j] = x + 1; }
; return x + i;
;
; RUN: %compare %s 'interchange<trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]
declare void @show(i32)

; CHECK: last ?:0: reordered
; CHECK: last ?:0: original
define i32 @last(i64 %rows, i64 %cols) {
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
  %count = trunc i64 %i.next to i32
  %both = add i32 %x, %count
  ret i32 %both
}

define void @test() {
  %result0 = call i32 @last(i64 90, i64 70)
  call void @show(i32 %result0)
  %result1 = call i32 @last(i64 2, i64 3)
  call void @show(i32 %result1)
  ret void
}
