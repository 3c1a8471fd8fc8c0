; for (j...) { s = b[0][j]; b[0][j] = 0; for (i...) a[i][j] += s; }
;
; `s` needs a slot: loading it again in the inner loop would give 0.
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]

; CHECK: reordered
define void @spend() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  %s.at = getelementptr inbounds [256 x i32], ptr @b, i64 0, i64 %j
  %s = load i32, ptr %s.at
  store i32 0, ptr %s.at
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, %s
  store i32 %y, ptr %x.at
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
  call void @spend()
  ret void
}
