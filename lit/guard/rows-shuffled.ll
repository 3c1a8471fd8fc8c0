; for (j...) for (i...) rows[i][j] = rows[i][j] * 3 + i;
;
; Row `i` starts at `a[i * 37 % period][i]`. With a period of 67, rows overlap that are far apart in the table.
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]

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
  %x.entry = getelementptr inbounds ptr, ptr %rows, i64 %i
  %x.row = load ptr, ptr %x.entry
  %x.at = getelementptr inbounds i32, ptr %x.row, i64 %j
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

define void @shuffle(ptr %rows, i64 %period) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.loop ]
  %spread = mul i64 %i, 37
  %place = urem i64 %spread, %period
  %row = getelementptr inbounds [256 x i32], ptr @a, i64 %place, i64 %i
  %entry.at = getelementptr inbounds ptr, ptr %rows, i64 %i
  store ptr %row, ptr %entry.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  ret void
}

define void @test() {
  %rows = alloca [100 x ptr]
  call void @shuffle(ptr %rows, i64 101)
  call void @scale(ptr %rows)
  call void @shuffle(ptr %rows, i64 67)
  call void @scale(ptr %rows)
  ret void
}
