; for (j = 0; j < 256; j++) for (i = 0; i < 100; i++) a[(uint16_t)(start + i * 256 + j)]++;
;
; RUN: %remarks -passes=interchange %s | FileCheck %s --check-prefix=REMARK
; RUN: %compare %s 'interchange<trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]

; REMARK: Checks: {{.*}}index wrap
; CHECK:      reordered
; CHECK-NEXT: original
define void @narrow(i16 %start) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %row = mul nsw i64 %i, 256
  %index = add nsw i64 %row, %j
  %short = trunc i64 %index to i16
  %moved = add i16 %short, %start
  %wide = zext i16 %moved to i64
  %x.at = getelementptr inbounds i32, ptr @a, i64 %wide
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @narrow(i16 10)
  call void @narrow(i16 50000)
  ret void
}
