; for (t = 0; t < 3; t++) for (j...) for (i...) out[t][i][j] = in[t][i][j];
;
; The guard runs once in front of all three loops, or else once for each t.
; RUN: %compare %s 'interchange<trace>' | grep reordered | count 1
; RUN: %compare %s 'interchange<trace;no-hoist>' | grep reordered | count 3

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]

define void @planes(ptr %out, ptr %in) {
entry:
  br label %t.loop
t.loop:
  %t = phi i64 [ 0, %entry ], [ %t.next, %j.done ]
  %plane = mul nsw i64 %t, 64
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %t.loop ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %row = add nsw i64 %plane, %i
  %x.at = getelementptr inbounds [256 x i32], ptr %in, i64 %row, i64 %j
  %x = load i32, ptr %x.at
  %to = getelementptr inbounds [256 x i32], ptr %out, i64 %row, i64 %j
  store i32 %x, ptr %to
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 64
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %t.next = add nsw i64 %t, 1
  %t.more = icmp slt i64 %t.next, 3
  br i1 %t.more, label %t.loop, label %t.done
t.done:
  ret void
}

define void @test() {
  call void @planes(ptr @a, ptr @b)
  ret void
}
