; for (j...) for (i...) if (i >= from) a[i][j + *shift]++;
;
; The guard may load `*shift` only if the nest would.
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]

; CHECK:      reordered
; CHECK-NEXT: original
define void @bump(i64 %from, ptr %shift) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.latch ]
  %wanted = icmp sge i64 %i, %from
  br i1 %wanted, label %update, label %i.latch
update:
  %by = load i64, ptr %shift
  %column = add nsw i64 %j, %by
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %column
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
  br label %i.latch
i.latch:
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
  store i64 7, ptr @b
  call void @bump(i64 10, ptr @b)
  call void @bump(i64 100, ptr null)
  ret void
}
