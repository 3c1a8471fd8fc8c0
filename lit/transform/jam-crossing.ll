; for (k...) for (j...) for (i...) { x = a[i][k][j + 1]; a[i][k + 1][j] = x * 3 + 1; c[i][j] ^= x; }
;
; Moving `i` outwards is legal. Jamming `k` would share the element of `c`, but read `a` too early.
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]
@c = external global [256 x [256 x i32]]

; CHECK: reordered
define void @sweep() {
entry:
  br label %k.loop
k.loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %k.loop ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %below = add nsw i64 %k, 1
  %right = add nsw i64 %j, 1
  %x.at = getelementptr inbounds [32 x [64 x i32]], ptr @a, i64 %i, i64 %k, i64 %right
  %x = load i32, ptr %x.at
  %scaled = mul i32 %x, 3
  %y = add i32 %scaled, 1
  %to = getelementptr inbounds [32 x [64 x i32]], ptr @a, i64 %i, i64 %below, i64 %j
  store i32 %y, ptr %to
  %bits.at = getelementptr inbounds [256 x i32], ptr @c, i64 %i, i64 %j
  %bits = load i32, ptr %bits.at
  %bits.new = xor i32 %bits, %x
  store i32 %bits.new, ptr %bits.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 32
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 63
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %k.next = add nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, 31
  br i1 %k.more, label %k.loop, label %k.done
k.done:
  ret void
}

define void @test() {
  call void @sweep()
  ret void
}
