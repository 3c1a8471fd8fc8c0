; for (j...) for (i...) a[i][j]++;          // needs no guard
; for (j...) for (i...) out[i][j] = in[i][j];   // needs one
;
; RUN: %remarks -passes=interchange %s | FileCheck %s --implicit-check-not=Name:
; RUN: %compare %s 'interchange<trace>' | FileCheck %s --check-prefix=RAN --implicit-check-not=loop-interchange

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]
@c = external global [256 x [256 x i32]]

define void @unoptimised() noinline optnone {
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

; CHECK:      Name: Disabled
; CHECK-NEXT: Function: pragma
define void @pragma() {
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
  br i1 %i.more, label %i.loop, label %i.done, !llvm.loop !0
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

; CHECK:      Name: Interchanged
; CHECK-NEXT: Function: small_without_guard
; RAN: loop-interchange: small_without_guard ?:0: reordered
define void @small_without_guard() minsize {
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

; CHECK:      Name: NeedsGuard
; CHECK-NEXT: Function: small
define void @small(ptr %out, ptr %in) optsize {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr %in, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %to = getelementptr inbounds [256 x i32], ptr %out, i64 %i, i64 %j
  store i32 %x, ptr %to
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

; CHECK:      Name: NeedsGuard
; CHECK-NEXT: Function: smallest
define void @smallest(ptr %out, ptr %in) minsize {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr %in, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %to = getelementptr inbounds [256 x i32], ptr %out, i64 %i, i64 %j
  store i32 %x, ptr %to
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
  call void @unoptimised()
  call void @pragma()
  call void @small_without_guard()
  call void @small(ptr @b, ptr @a)
  call void @smallest(ptr @c, ptr @b)
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.disable_nonforced"}}
