; for (j...) for (i...) { b[0][i + j] += a[i][j]; b[0][i + j + 1] ^= a[i][j]; }
;
; Updates of memory may change places only if their operation is the same.
; RUN: %compare %s 'interchange<force>'
; RUN: %remarks -passes='interchange<force>' %s | FileCheck %s

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]

; CHECK: Name: Dependence
define void @mixed() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %own = add nsw i64 %i, %j
  %after = add nsw i64 %own, 1
  %sum.at = getelementptr inbounds [256 x i32], ptr @b, i64 0, i64 %own
  %sum = load i32, ptr %sum.at
  %sum.new = add i32 %sum, %x
  store i32 %sum.new, ptr %sum.at
  %bits.at = getelementptr inbounds [256 x i32], ptr @b, i64 0, i64 %after
  %bits = load i32, ptr %bits.at
  %bits.new = xor i32 %bits, %x
  store i32 %bits.new, ptr %bits.at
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
  call void @mixed()
  ret void
}
