; for (j = 1; j < 255; j++) for (i = 1; i < 255; i++) a[i][j] = a[i + di][j + dj] + 1;
;
; RUN: %remarks -passes=interchange %s | FileCheck %s
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s --check-prefix=RAN --implicit-check-not=reordered

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]
@c = external global [256 x [256 x i32]]

; CHECK:      Name: Interchanged
; CHECK-NEXT: Function: diagonal
; RAN: diagonal ?:0: reordered
define void @diagonal() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 1, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 1, %j.loop ], [ %i.next, %i.loop ]
  %up = add nsw i64 %i, -1
  %left = add nsw i64 %j, -1
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %up, i64 %left
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %to = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  store i32 %y, ptr %to
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 255
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 255
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

; CHECK:      Name: Dependence
; CHECK-NEXT: Function: antidiagonal
define void @antidiagonal() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 1, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 1, %j.loop ], [ %i.next, %i.loop ]
  %down = add nsw i64 %i, 1
  %left = add nsw i64 %j, -1
  %x.at = getelementptr inbounds [256 x i32], ptr @b, i64 %down, i64 %left
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %to = getelementptr inbounds [256 x i32], ptr @b, i64 %i, i64 %j
  store i32 %y, ptr %to
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 255
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 255
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

; The same direction does no harm when even rows are written and odd ones read.
; CHECK:      Name: Interchanged
; CHECK-NEXT: Function: odd_rows
; RAN: odd_rows ?:0: reordered
define void @odd_rows() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 1, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %even = shl nsw i64 %i, 1
  %odd = add nsw i64 %even, 3
  %left = add nsw i64 %j, -1
  %x.at = getelementptr inbounds [256 x i32], ptr @c, i64 %odd, i64 %left
  %x = load i32, ptr %x.at
  %to = getelementptr inbounds [256 x i32], ptr @c, i64 %even, i64 %j
  store i32 %x, ptr %to
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 126
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 255
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @diagonal()
  call void @antidiagonal()
  call void @odd_rows()
  ret void
}
