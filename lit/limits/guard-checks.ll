; for (j...) for (i...) { p1[i][j] = 1; p2[i][j] = 2; ... }   // each pair of pointers needs a check
;
; RUN: %repeat 17 < %s | %remarks -passes=interchange | FileCheck %s
; RUN: %repeat 16 < %s | %remarks -passes=interchange | grep Interchanged

declare ptr @array()

; CHECK: Name: TooComplex
; CHECK: more than 128 run-time checks
define void @pointers() {
entry:
; BEGIN
  %p_N = call ptr @array()
; END
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
; BEGIN
  %at_N = getelementptr inbounds [256 x i32], ptr %p_N, i64 %i, i64 %j
  store i32 _N, ptr %at_N
; END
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
