; for (j...) for (i...) { if (i * 256 + j >= len) return -1; a[i * 256 + j]++; }
;
; A short array must leave after the same stores as before.
; RUN: %remarks -passes=interchange %s | FileCheck %s --check-prefix=REMARK
; RUN: %compare %s 'interchange<trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]
declare void @show(i32)

; REMARK: Checks: {{.*}}bounds
; CHECK:      reordered
; CHECK-NEXT: original
; CHECK-NEXT: original
define i32 @checked(i64 %len) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %fits ]
  %row = mul nsw i64 %i, 256
  %index = add nsw i64 %row, %j
  %inside = icmp ult i64 %index, %len
  br i1 %inside, label %fits, label %fail
fail:
  ret i32 -1
fits:
  %x.at = getelementptr inbounds i32, ptr @a, i64 %index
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
  ret i32 0
}

define void @test() {
  %result0 = call i32 @checked(i64 65536)
  call void @show(i32 %result0)
  %result1 = call i32 @checked(i64 65535)
  call void @show(i32 %result1)
  %result2 = call i32 @checked(i64 1000)
  call void @show(i32 %result2)
  ret void
}
