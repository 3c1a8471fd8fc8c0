; for (k = 0; k < 64; k++) for (j = 0; j < 32; j++) for (i = 0; i < 32; i++) cube[i][j][k]++;
;
; RUN: %remarks -passes=interchange %s | FileCheck %s
; RUN: %compare %s 'interchange<trace>' | grep reordered

@a = external global [256 x [256 x i32]]

; CHECK: OldOrder: 1, 2, 3
; CHECK: NewOrder: 3, 2, 1
define void @cube() {
entry:
  br label %k.loop
k.loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %k.loop ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %at = getelementptr inbounds [32 x [64 x i32]], ptr @a, i64 %i, i64 %j, i64 %k
  %x = load i32, ptr %at
  %y = add i32 %x, 1
  store i32 %y, ptr %at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 32
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 32
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %k.next = add nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, 64
  br i1 %k.more, label %k.loop, label %k.done
k.done:
  ret void
}

define void @test() {
  call void @cube()
  ret void
}
