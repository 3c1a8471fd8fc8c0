; for (j = 0; j < 32; j++) for (i = 0; i < 16; i++) a[i * 4096 + j * step]++;
;
; RUN: %remarks -passes=interchange %s | FileCheck %s --check-prefix=REMARK
; RUN: %compare %s 'interchange<trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]

; REMARK: Checks: {{.*}}strides
; CHECK:      reordered
; CHECK-NEXT: original
define void @strided(i64 %step) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %row = mul nsw i64 %i, 4096
  %column = mul nsw i64 %j, %step
  %index = add nsw i64 %row, %column
  %x.at = getelementptr inbounds i32, ptr @a, i64 %index
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 16
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 32
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @strided(i64 2)
  call void @strided(i64 100)
  ret void
}
