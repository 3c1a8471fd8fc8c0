; for (j...) for (i...) out[i][j] = in[i][j];
;
; RUN: %opt -passes=verify -S %s -o %t.before
; RUN: %opt -passes='interchange<dry-run>' -pass-remarks=loop-interchange -S %s -o %t.after 2>&1 | FileCheck %s --check-prefix=DRY
; RUN: diff %t.before %t.after
; DRY: : interchanged: loops 1, 2 now run in the order 2, 1
;
; A panic after the copy is built leaves the function as it was.
; RUN: %opt -passes='interchange<fail-on-purpose>' -pass-remarks=loop-interchange -S %s -o %t.after 2>&1 | FileCheck %s --check-prefix=BUG --implicit-check-not=interchanged
; RUN: sed -n '/^define/,/^}/p' %t.before > %t.function
; RUN: sed -n '/^define/,/^}/p' %t.after | diff %t.function -
; BUG: warning: loop-interchange left a loop nest as it was {{.*}} please report this bug
;
; RUN: not %opt -passes='interchange<fast>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; RUN: env LOOP_INTERCHANGE=fast not %opt -passes='default<O2>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: error: {{.*}}unknown option `fast`; the options are force, dry-run,
;
; RUN: rm -f %t.yaml
; RUN: env LOOP_INTERCHANGE_RECORDS=%t.yaml %opt -passes='interchange<dry-run>' -disable-output %s
; RUN: FileCheck %s --check-prefix=RECORD < %t.yaml
; RECORD: Name: Interchanged

define void @copy(ptr %out, ptr %in) {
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
