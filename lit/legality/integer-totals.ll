; for (j...) for (i...) total = total OP a[i][j];   // for each order-free OP
;
; Partial results differ in the new order, so flags that speak of them must go.
; RUN: %opt -passes=interchange -S %s | FileCheck %s --implicit-check-not='nsw i32' --implicit-check-not=disjoint
; RUN: %compare %s 'interchange<trace>' | grep reordered

@a = external global [256 x [256 x i32]]
declare void @show(i32)

; CHECK: interchange.copy:
; CHECK-DAG: add i32
; CHECK-DAG: mul i32
; CHECK-DAG: and i32
; CHECK-DAG: xor i32
; CHECK-DAG: call i32 @llvm.smin
; CHECK-DAG: call i32 @llvm.smax
; CHECK-DAG: call i32 @llvm.umin
; CHECK-DAG: call i32 @llvm.umax
define void @totals() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  %add.outer = phi i32 [ 7, %entry ], [ %add.next, %i.done ]
  %mul.outer = phi i32 [ 1, %entry ], [ %mul.next, %i.done ]
  %and.outer = phi i32 [ -1, %entry ], [ %and.next, %i.done ]
  %or.outer = phi i32 [ 64, %entry ], [ %or.next, %i.done ]
  %xor.outer = phi i32 [ 5, %entry ], [ %xor.next, %i.done ]
  %smin.outer = phi i32 [ 9, %entry ], [ %smin.next, %i.done ]
  %smax.outer = phi i32 [ 9, %entry ], [ %smax.next, %i.done ]
  %umin.outer = phi i32 [ 9, %entry ], [ %umin.next, %i.done ]
  %umax.outer = phi i32 [ 9, %entry ], [ %umax.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %add = phi i32 [ %add.outer, %j.loop ], [ %add.next, %i.loop ]
  %mul = phi i32 [ %mul.outer, %j.loop ], [ %mul.next, %i.loop ]
  %and = phi i32 [ %and.outer, %j.loop ], [ %and.next, %i.loop ]
  %or = phi i32 [ %or.outer, %j.loop ], [ %or.next, %i.loop ]
  %xor = phi i32 [ %xor.outer, %j.loop ], [ %xor.next, %i.loop ]
  %smin = phi i32 [ %smin.outer, %j.loop ], [ %smin.next, %i.loop ]
  %smax = phi i32 [ %smax.outer, %j.loop ], [ %smax.next, %i.loop ]
  %umin = phi i32 [ %umin.outer, %j.loop ], [ %umin.next, %i.loop ]
  %umax = phi i32 [ %umax.outer, %j.loop ], [ %umax.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %odd = or i32 %x, 1
  %size = call i32 @llvm.abs.i32(i32 %x, i1 false)
  %none = lshr i32 %size, 16
  %add.next = add nsw i32 %add, %x
  %mul.next = mul i32 %mul, %odd
  %and.next = and i32 %and, %odd
  %or.next = or disjoint i32 %or, %none
  %xor.next = xor i32 %xor, %x
  %smin.next = call i32 @llvm.smin.i32(i32 %smin, i32 %x)
  %smax.next = call i32 @llvm.smax.i32(i32 %smax, i32 %x)
  %umin.next = call i32 @llvm.umin.i32(i32 %umin, i32 %x)
  %umax.next = call i32 @llvm.umax.i32(i32 %umax, i32 %x)
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  call void @show(i32 %add.next)
  call void @show(i32 %mul.next)
  call void @show(i32 %and.next)
  call void @show(i32 %or.next)
  call void @show(i32 %xor.next)
  call void @show(i32 %smin.next)
  call void @show(i32 %smax.next)
  call void @show(i32 %umin.next)
  call void @show(i32 %umax.next)
  ret void
}

define void @test() {
  call void @totals()
  ret void
}
