; for (j = 0; j < 1; j += 4) { memset(a, 0, 2 * n); for (i = 0; i < 1; i++) last = *(long *)&a[j + 1]; }
;
; A subscript that splitting at a pitch leaves as it was must not be split for ever.
; RUN: %remarks -passes='interchange<force>' %s | FileCheck %s

; CHECK:      Pass: loop-interchange
; CHECK:      Function: wide_load
define i16 @wide_load(ptr %a, i32 %n) {
entry:
  br label %j.test
j.test:
  %j = phi i32 [ 0, %entry ], [ %j.next, %i.done ]
  %result = phi i16 [ 0, %entry ], [ %last, %i.done ]
  %j.more = icmp slt i32 %j, 1
  br i1 %j.more, label %j.body, label %j.done
j.body:
  %count = sext i32 %n to i64
  %bytes = mul i64 %count, 2
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 %bytes, i1 false)
  br label %i.test
i.test:
  %last = phi i16 [ 1, %j.body ], [ %low, %i.body ]
  %i = phi i32 [ 0, %j.body ], [ %i.next, %i.body ]
  %i.more = icmp slt i32 %i, 1
  br i1 %i.more, label %i.body, label %i.done
i.body:
  %index = add nsw i32 %j, 1
  %at = getelementptr inbounds i16, ptr %a, i32 %index
  %wide = load i64, ptr %at, align 2
  %low = trunc i64 %wide to i16
  %i.next = add nsw i32 %i, 1
  br label %i.test
i.done:
  %j.next = add nsw i32 %j, 4
  br label %j.test
j.done:
  ret i16 %result
}
