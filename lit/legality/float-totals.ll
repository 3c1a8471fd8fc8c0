; for (j...) for (i...) sum += (double)a[i][j];   // exact in any order, so that results can be compared
;
; RUN: %remarks -passes='interchange<force>' %s | FileCheck %s
; RUN: %compare %s 'interchange<trace>' | FileCheck %s --check-prefix=RAN --implicit-check-not=reordered

@a = external global [256 x [256 x i32]]
declare void @show(i32)

; CHECK:      Name: UnsupportedPHI
; CHECK-NEXT: Function: ordered
define i32 @ordered() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  %outer = phi double [ 0.0, %entry ], [ %sum.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %sum = phi double [ %outer, %j.loop ], [ %sum.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %real = sitofp i32 %x to double
  %sum.next = fadd double %sum, %real
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %whole = fptosi double %sum.next to i32
  ret i32 %whole
}

; CHECK:      Name: Interchanged
; CHECK-NEXT: Function: any_order
; RAN: any_order ?:0: reordered
define i32 @any_order() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  %outer = phi double [ 0.0, %entry ], [ %sum.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %sum = phi double [ %outer, %j.loop ], [ %sum.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %real = sitofp i32 %x to double
  %sum.next = fadd reassoc double %sum, %real
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %whole = fptosi double %sum.next to i32
  ret i32 %whole
}

define void @test() {
  %result0 = call i32 @ordered()
  call void @show(i32 %result0)
  %result1 = call i32 @any_order()
  call void @show(i32 %result1)
  ret void
}
