; for (j...) for (i...) { if (j >= lengths[i]) return; a[i][j]++; }
;
; The guard looks at the length of every row, up to the last.
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]

; CHECK:      reordered
; CHECK-NEXT: original
define void @checked(ptr %lengths) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %fits ]
  %length.at = getelementptr inbounds i64, ptr %lengths, i64 %i
  %length = load i64, ptr %length.at
  %inside = icmp slt i64 %j, %length
  br i1 %inside, label %fits, label %fail
fail:
  ret void
fits:
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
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

define void @test() {
  %lengths = alloca [100 x i64]
  call void @llvm.memset.p0.i64(ptr %lengths, i8 1, i64 800, i1 false)
  call void @checked(ptr %lengths)
  %last = getelementptr inbounds i64, ptr %lengths, i64 99
  store i64 50, ptr %last
  call void @checked(ptr %lengths)
  ret void
}
