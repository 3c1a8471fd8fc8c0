; for (j = 0; j < 256; j++) for (i = 0; i < 256; i++) a[i][j]++;
;
; With nothing to check, the original goes.
; RUN: %remarks -passes=interchange %s | FileCheck %s --check-prefix=REMARK
; RUN: %opt -passes=interchange -S %s | FileCheck %s --implicit-check-not=i.loop --implicit-check-not='store '
; RUN: %compare %s 'interchange<trace>' | grep reordered

@a = external global [256 x [256 x i32]]

; REMARK: Checks: nothing
; CHECK: interchange.copy:
; CHECK: store i32
define void @fixed() {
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
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @fixed()
  ret void
}
