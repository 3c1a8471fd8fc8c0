; for (j...) for (i...) { a[i][j]++; /* and one thing that cannot be reordered */ }
;
; RUN: %remarks -passes='interchange<force>' %s | FileCheck %s

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]

declare void @log()

; CHECK:      Name: CallInst
; CHECK-NEXT: Function: calls
; CHECK:      Obstacle: call to log
; CHECK:      Walk: strided
define void @calls() {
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
  call void @log()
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

; CHECK:      Name: UnsupportedInstruction
; CHECK-NEXT: Function: volatile
define void @volatile() {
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
  store volatile i32 %y, ptr @b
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

; CHECK:      Name: UnsupportedControlFlow
; CHECK-NEXT: Function: computed_goto
define void @computed_goto(ptr %target) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %skip ]
  indirectbr ptr %target, [label %bump, label %skip]
bump:
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
  br label %skip
skip:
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

; CHECK:      Name: UnsupportedAddress
; CHECK-NEXT: Function: row_under_condition
define void @row_under_condition(ptr %rows) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %join ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %then, label %join
then:
  %row.at = getelementptr inbounds ptr, ptr %rows, i64 %i
  %row = load ptr, ptr %row.at
  %to = getelementptr inbounds i32, ptr %row, i64 %j
  store i32 0, ptr %to
  br label %join
join:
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

; A value of 2 KB for each column does not fit the stack buffer.
; CHECK:      Name: NotTightlyNested
; CHECK-NEXT: Function: wide_value
define void @wide_value(i64 %n) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %levels = phi <512 x i32> [ zeroinitializer, %j.loop ], [ %levels.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %doubled = add <512 x i32> %levels, %levels
  %levels.next = insertelement <512 x i32> %doubled, i32 %x, i32 %x
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %most = call i32 @llvm.vector.reduce.smax.v512i32(<512 x i32> %levels.next)
  %to = getelementptr inbounds [256 x i32], ptr @b, i64 0, i64 %j
  store i32 %most, ptr %to
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}
