; for (j...) for (i = 0; i < n; i++) { if (8 * i * pitch + j >= len) return; a[i][j]++; }
;
; 99 times the second pitch fits 64 bits, but eight times that is just over 2^64.
; RUN: %compare %s 'interchange<force;trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]

; CHECK:      reordered
; CHECK-NEXT: original
define void @checked(i64 %pitch, i64 %n, i64 %len) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %fits ]
  %row = mul i64 %i, %pitch
  %start = shl i64 %row, 3
  %index = add i64 %start, %j
  %inside = icmp ult i64 %index, %len
  br i1 %inside, label %fits, label %fail
fail:
  ret void
fits:
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 100
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @checked(i64 32, i64 100, i64 65536)
  call void @checked(i64 23291343527411051, i64 100, i64 65536)
  ret void
}
