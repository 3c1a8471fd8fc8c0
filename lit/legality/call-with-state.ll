; for (j...) for (i...) a[i][j] = ticket();
;
; The call always returns, but it touches memory.
; RUN: %compare %s 'interchange<force>'
; RUN: %remarks -passes='interchange<force>' %s | FileCheck %s

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]

; CHECK: Name: CallInst
define void @number() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %x = call i32 @ticket()
  %to = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  store i32 %x, ptr %to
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

define i32 @ticket() nounwind willreturn nosync nofree {
  %old = load i32, ptr @b
  %new = add i32 %old, 1
  store i32 %new, ptr @b
  ret i32 %old
}

define void @test() {
  call void @number()
  ret void
}
