; if (skip) j = 1; else j = 0;   // two ways into the outer loop, and `last` is used behind it
; for (; j < 256; j++) for (i = 0; i < 256; i++) last = a[j][i];
;
; A nest that stays differs from its input by the normal form, and by nothing else.
; RUN: %opt -passes=interchange -S %s -o %t.ours
; RUN: %opt -passes=loop-simplify,lcssa -S %s -o %t.llvm
; RUN: diff %t.ours %t.llvm
; RUN: FileCheck %s < %t.ours

@a = external global [256 x [256 x i32]]

; CHECK: j.loop.preheader:
; CHECK: %last.lcssa = phi i32 [ %last, %i.loop ]
define i32 @stays(i1 %skip) {
entry:
  br i1 %skip, label %second, label %j.loop
second:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ 1, %second ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %last.at = getelementptr inbounds [256 x i32], ptr @a, i64 %j, i64 %i
  %last = load i32, ptr %last.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret i32 %last
}
