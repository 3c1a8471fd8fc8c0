; for (j...) for (i...) if (b[i][j] == 9999) out[i][j + shift] = 1;
;
; No element matches, so the nest never uses `shift`, which may then be poison. The guard branches on it.
; RUN: %opt -passes='interchange<force>' -S %s | FileCheck %s
; RUN: %compare %s 'interchange<force;trace>' | grep reordered

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]

; CHECK: freeze i64 %shift
define void @mark(ptr %out, i64 %shift) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.latch ]
  %x.at = getelementptr inbounds [256 x i32], ptr @b, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %found = icmp eq i32 %x, 9999
  br i1 %found, label %update, label %i.latch
update:
  %column = add nsw i64 %j, %shift
  %to = getelementptr inbounds [256 x i32], ptr %out, i64 %i, i64 %column
  store i32 1, ptr %to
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
  call void @mark(ptr @a, i64 3)
  call void @mark(ptr @a, i64 poison)
  ret void
}
