; for (t = 0; t < 3; t++) { for (j...) for (i...) a[i][j]++; show(a[0][0]); }
;
; RUN: %compare %s 'interchange<trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]
declare void @show(i32)

; CHECK-COUNT-3: steps ?:0: reordered
define void @steps() {
entry:
  br label %t.loop
t.loop:
  %t = phi i64 [ 0, %entry ], [ %t.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %t.loop ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %corner = load i32, ptr @a
  call void @show(i32 %corner)
  %t.next = add nsw i64 %t, 1
  %t.more = icmp slt i64 %t.next, 3
  br i1 %t.more, label %t.loop, label %t.done
t.done:
  ret void
}

define void @test() {
  call void @steps()
  ret void
}
