; for (j...) { for (i...) a[i][j] = 1; for (i...) a[i][j] = 2; ... }
;
; RUN: %repeat 32 < %s | %remarks -passes=interchange | FileCheck %s
; RUN: %repeat 4 < %s | %remarks -passes=interchange | grep Interchanged

@a = external global [256 x [256 x i32]]

; CHECK: Name: TooComplex
; CHECK: more than 32 loops
define void @siblings() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %latch ]
; BEGIN
  br label %start_N
start_N:
  br label %i_N.loop
i_N.loop:
  %i_N = phi i64 [ 0, %start_N ], [ %i_N.next, %i_N.loop ]
  %at_N = getelementptr inbounds [256 x i32], ptr @a, i64 %i_N, i64 %j
  store i32 _N, ptr %at_N
  %i_N.next = add nsw i64 %i_N, 1
  %i_N.more = icmp slt i64 %i_N.next, 256
  br i1 %i_N.more, label %i_N.loop, label %i_N.done
i_N.done:
; END
  br label %latch
latch:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}
