; for (j = 0; j < 100; j++) for (i = 0; i < 100; i++) rows[i][j] = rows[i][j] * 3 + i;
;
; RUN: %remarks -passes=interchange %s | FileCheck %s --check-prefix=REMARK
; RUN: %compare %s 'interchange<trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]

; REMARK: Checks: {{.*}}row table
; CHECK:      reordered
; CHECK-NEXT: original
define void @scale(ptr %rows) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %entry.at = getelementptr inbounds ptr, ptr %rows, i64 %i
  %row = load ptr, ptr %entry.at
  %x.at = getelementptr inbounds i32, ptr %row, i64 %j
  %x = load i32, ptr %x.at
  %scaled = mul i32 %x, 3
  %number = trunc i64 %i to i32
  %y = add i32 %scaled, %number
  store i32 %y, ptr %x.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @with_rows(i64 %pitch) {
entry:
  %rows = alloca [100 x ptr]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.loop ]
  %start = mul i64 %i, %pitch
  %row = getelementptr inbounds i32, ptr @a, i64 %start
  %entry.at = getelementptr inbounds ptr, ptr %rows, i64 %i
  store ptr %row, ptr %entry.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  call void @scale(ptr %rows)
  ret void
}

define void @test() {
  call void @with_rows(i64 100)
  call void @with_rows(i64 99)
  ret void
}
