; for (j...) { if (p) goto right; left: ...; right: if (q) goto left; for (i...) a[i][j]++; }
; for (;;) for (i...) a[i][0]++;
;
; RUN: %remarks -passes='interchange<force>' %s | FileCheck %s
; RUN: %opt -passes='print<interchange>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=PRINT
; RUN: %opt -passes='interchange<force>' -S %s | not grep interchange.copy

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]

; CHECK:      Name: IrreducibleCycle
; CHECK-NEXT: Function: two_entries
; PRINT: irreducible cycle through %{{left|right}}
define void @two_entries(i1 %p, i1 %q) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br i1 %p, label %left, label %right
left:
  store i32 0, ptr @b
  br label %right
right:
  br i1 %q, label %left, label %rest
rest:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %rest ], [ %i.next, %i.loop ]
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

; CHECK:      Name: NoExit
; CHECK-NEXT: Function: endless
; PRINT: function @endless
; PRINT: no exit
define void @endless() {
entry:
  br label %forever
forever:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %forever ], [ %i.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 0
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  br label %forever
}
