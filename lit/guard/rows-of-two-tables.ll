; for (j...) for (i...) out[i][j] = in[i][j] + 1;   // both are tables of rows
;
; The rows of each table are apart. The second time, those of `in` overlap those of `out`.
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]

; CHECK:      reordered
; CHECK-NEXT: original
define void @copy(ptr %out, ptr %in) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %x.entry = getelementptr inbounds ptr, ptr %in, i64 %i
  %x.row = load ptr, ptr %x.entry
  %x.at = getelementptr inbounds i32, ptr %x.row, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  %y.entry = getelementptr inbounds ptr, ptr %out, i64 %i
  %y.row = load ptr, ptr %y.entry
  %y.at = getelementptr inbounds i32, ptr %y.row, i64 %j
  store i32 %y, ptr %y.at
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

define void @lay_out(ptr %rows, ptr %base) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.loop ]
  %start = mul i64 %i, 256
  %row = getelementptr inbounds i32, ptr %base, i64 %start
  %entry.at = getelementptr inbounds ptr, ptr %rows, i64 %i
  store ptr %row, ptr %entry.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 100
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  ret void
}

define void @test() {
  %out = alloca [100 x ptr]
  %in = alloca [100 x ptr]
  call void @lay_out(ptr %out, ptr @a)
  call void @lay_out(ptr %in, ptr getelementptr (i32, ptr @a, i64 100))
  call void @copy(ptr %out, ptr %in)
  call void @lay_out(ptr %in, ptr getelementptr (i32, ptr @a, i64 255))
  call void @copy(ptr %out, ptr %in)
  ret void
}
