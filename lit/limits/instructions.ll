; for (j...) for (i...) { x = a[i][j]; x * 1; x * 2; ...; a[i][j] = x + 1; }
;
; RUN: %repeat 4000 < %s | %remarks -passes=interchange | FileCheck %s
; RUN: %repeat 3900 < %s | %remarks -passes=interchange | grep Interchanged

@a = external global [256 x [256 x i32]]

; CHECK: Name: TooComplex
; CHECK: more than 4000 instructions
define void @long() {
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
; BEGIN
  %product_N = mul i32 %x, _N
; END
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
