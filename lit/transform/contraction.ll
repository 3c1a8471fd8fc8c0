; for (j = 0; j < 100; j++) for (i = 0; i < 100; i++) a[i][j] += x * b[i][j];    with contraction allowed
;
; The back end would fuse the original's product and sum. In the copy, no later pass may part them.
; RUN: %opt -passes='interchange<force>' -S %s | FileCheck %s
; RUN: %compare %s 'interchange<force;trace>' | grep reordered

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]

; CHECK: call float @llvm.fmuladd.f32
define void @test() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %a.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %b.at = getelementptr inbounds [256 x i32], ptr @b, i64 %i, i64 %j
  %a.int = load i32, ptr %a.at
  %b.int = load i32, ptr %b.at
  %a = sitofp i32 %a.int to float
  %b = sitofp i32 %b.int to float
  %product = fmul contract float %b, 0x3FD5555560000000
  %sum = fadd contract float %a, %product
  store float %sum, ptr %a.at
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
