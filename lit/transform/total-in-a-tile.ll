; for (y...) for (x...) { s = 0; for (i < n) for (k < n) s += a[y + i][x + k] * b[i][k]; c[y][x] = s; }
; A total over two loops stays in vectors.
;
; RUN: echo '{"filter": {"build": "1234+tile1x4@16"}}' > %t.json
; RUN: %opt -passes='interchange<measure=%t.json>' -S %s | FileCheck %s
; RUN: %compare %s 'interchange<measure=%t.json;trace>' | FileCheck %s --check-prefix=RAN

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]
@c = external global [256 x [256 x i32]]

; CHECK: phi <4 x i32>
; CHECK: mul <4 x i32>
; CHECK: add <4 x i32>
; RAN-COUNT-2: reordered
define void @filter(i64 %cols, i64 %n) {
entry:
  br label %y.loop
y.loop:
  %y = phi i64 [ 0, %entry ], [ %y.next, %x.done ]
  br label %x.loop
x.loop:
  %x = phi i64 [ 0, %y.loop ], [ %x.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %x.loop ], [ %i.next, %k.done ]
  %outer = phi i32 [ 0, %x.loop ], [ %s.next, %k.done ]
  br label %k.loop
k.loop:
  %k = phi i64 [ 0, %i.loop ], [ %k.next, %k.loop ]
  %s = phi i32 [ %outer, %i.loop ], [ %s.next, %k.loop ]
  %column = add nsw i64 %x, %k
  %row = add nsw i64 %y, %i
  %pixel.at = getelementptr inbounds [256 x i32], ptr @a, i64 %row, i64 %column
  %pixel = load i32, ptr %pixel.at
  %weight.at = getelementptr inbounds [256 x i32], ptr @b, i64 %i, i64 %k
  %weight = load i32, ptr %weight.at
  %term = mul i32 %pixel, %weight
  %s.next = add i32 %s, %term
  %k.next = add nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %n
  br i1 %k.more, label %k.loop, label %k.done
k.done:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %to = getelementptr inbounds [256 x i32], ptr @c, i64 %y, i64 %x
  store i32 %s.next, ptr %to
  %x.next = add nsw i64 %x, 1
  %x.more = icmp slt i64 %x.next, %cols
  br i1 %x.more, label %x.loop, label %x.done
x.done:
  %y.next = add nsw i64 %y, 1
  %y.more = icmp slt i64 %y.next, %cols
  br i1 %y.more, label %y.loop, label %y.done
y.done:
  ret void
}

define void @test() {
  call void @filter(i64 160, i64 3)
  call void @filter(i64 167, i64 4)
  ret void
}
