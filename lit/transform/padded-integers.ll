; for (j...) for (i...) p[i][j] += 1, in a data layout that aligns i32 to 8 bytes.
;
; The copy counts its addresses in bytes, since an i32 is no unit of four.
; RUN: %cross_opt -passes='interchange<verify>' -S %s | FileCheck %s
; CHECK: interchange.copy:
; CHECK-NOT: getelementptr i32
; CHECK: store float
target datalayout = "e-i32:64"

define void @columns(ptr %p) {
entry:
  br label %col
col:
  %j = phi i64 [ 0, %entry ], [ %j1, %next ]
  br label %row
row:
  %i = phi i64 [ 0, %col ], [ %i1, %row ]
  %at = getelementptr inbounds [1024 x float], ptr %p, i64 %i, i64 %j
  %x = load float, ptr %at
  %y = fadd float %x, 1.0
  store float %y, ptr %at
  %i1 = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %i1, 1024
  br i1 %more, label %row, label %next
next:
  %j1 = add nuw nsw i64 %j, 1
  %again = icmp ult i64 %j1, 1024
  br i1 %again, label %col, label %done
done:
  ret void
}
