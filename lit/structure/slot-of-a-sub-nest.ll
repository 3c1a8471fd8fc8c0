; for (p...) for (j...) for (i...) { union { int narrow; long wide; } local; local.narrow = 1; a[1] = local.narrow; }
; Only the inner two loops are read, so the slot must leave no value in the loop around them.
;
; RUN: %opt -passes='interchange<force>' -pass-remarks=loop-interchange -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=warning

; CHECK: interchanged: loops 1, 2
define i32 @kernel(ptr noalias %a) {
entry:
  %local = alloca i64
  %any.plane = icmp ne i64 1, 1
  br i1 %any.plane, label %plane, label %done
plane:
  %p = phi i64 [ 1, %entry ], [ %p.next, %plane.end ]
  %width = sub nsw i64 22, 1
  %last = sub nsw i64 %width, 1
  %any.column = icmp sge i64 %last, 1
  br i1 %any.column, label %column, label %plane.end
column:
  %j = phi i64 [ %last, %plane ], [ %j.next, %column.end ]
  %any.row = icmp sle i64 1, 1
  br i1 %any.row, label %row, label %column.end
row:
  %i = phi i64 [ 1, %column ], [ %i.next, %row ]
  call void @llvm.lifetime.start.p0(i64 8, ptr %local)
  store i32 1, ptr %local
  %kept = load i32, ptr %local
  call void @llvm.lifetime.end.p0(i64 8, ptr %local)
  %value = uitofp i32 %kept to float
  %at = getelementptr inbounds float, ptr %a, i64 1
  store float %value, ptr %at, align 4
  %i.next = add nsw i64 %i, 1
  %more.rows = icmp sle i64 %i.next, 1
  br i1 %more.rows, label %row, label %column.end
column.end:
  %j.next = sub nsw i64 %j, 1
  %more.columns = icmp sge i64 %j.next, 1
  br i1 %more.columns, label %column, label %plane.end
plane.end:
  %p.next = add nsw i64 %p, 1
  %more.planes = icmp ne i64 %p.next, 1
  br i1 %more.planes, label %plane, label %done
done:
  ret i32 0
}
