; for (j = 0; j < cols; j++) for (i = 0; i < 50; i++) a[i * pitch + j] = a[i * pitch + j] * 3 + i;
;
; RUN: %remarks -passes=interchange %s | FileCheck %s --check-prefix=REMARK
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]

; REMARK: Checks: {{.*}}row pitch
; CHECK:      reordered
; CHECK-NEXT: reordered
; CHECK-NEXT: original
; CHECK-NEXT: original
define void @pitched(i64 %cols, i64 %pitch) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %row = mul nsw i64 %i, %pitch
  %index = add nsw i64 %row, %j
  %x.at = getelementptr inbounds i32, ptr @a, i64 %index
  %x = load i32, ptr %x.at
  %scaled = mul i32 %x, 3
  %number = trunc i64 %i to i32
  %y = add i32 %scaled, %number
  store i32 %y, ptr %x.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 50
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %cols
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @pitched(i64 40, i64 64)
  call void @pitched(i64 40, i64 40)
  call void @pitched(i64 40, i64 39)
  call void @pitched(i64 40, i64 0)
  ret void
}
