; for (j...) for (i...) { if (a[i][j] < 0) return; ... }
; for (j...) { i = 0; do b[i][j] = 0; while (a[i++][j] > 0); }
; for (j...) { for (i = 0; x = a[i][j], i < 255; i++) a[i][j] = 0; b[0][j] = x; }
;
; RUN: %remarks -passes=interchange %s | FileCheck %s

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]

; CHECK:      Name: UnsupportedExit{{$}}
; CHECK-NEXT: Function: leaves_on_data
define void @leaves_on_data() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %stay ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %j.done, label %stay
stay:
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

; CHECK:      Name: UnknownTripCount
; CHECK-NEXT: Function: searches
define void @searches() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %to = getelementptr inbounds [256 x i32], ptr @b, i64 %i, i64 %j
  store i32 0, ptr %to
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp sgt i32 %x, 0
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

; A test in the middle of the body, whose value is used afterwards, is no obstacle.
; CHECK:      Name: Interchanged
; CHECK-NEXT: Function: value_from_test
define void @value_from_test() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.test
i.test:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %body ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %i.more = icmp slt i64 %i, 255
  br i1 %i.more, label %body, label %i.done
body:
  store i32 0, ptr %x.at
  %i.next = add nsw i64 %i, 1
  br label %i.test
i.done:
  %to = getelementptr inbounds [256 x i32], ptr @b, i64 0, i64 %j
  store i32 %x, ptr %to
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}
