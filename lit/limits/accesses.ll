; for (j...) for (i...) { p[1][i][j] = 1; p[2][i][j] = 2; ... }
;
; RUN: %repeat 257 < %s | %remarks -passes=interchange | FileCheck %s
; RUN: %repeat 16 < %s | %remarks -passes=interchange | grep Interchanged
;
; Within that limit, the pairs of accesses can still be too many to analyse.
; RUN: %repeat 256 < %s | %remarks -passes=interchange | FileCheck %s --check-prefix=WORK

; CHECK: Name: TooComplex
; CHECK: more than 256 loads and stores
; WORK: Name: TooComplex
; WORK: steps of analysis
define void @planes(ptr %p) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
; BEGIN
  %at_N = getelementptr inbounds [256 x [256 x i32]], ptr %p, i64 _N, i64 %i, i64 %j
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
