; for (i...) for (j...) { s = 0; for (k = 0; k < n; k++) s += a[i][k] * b[k][j]; c[i][j] = s; }
;
; RUN: %remarks -passes=interchange %s | FileCheck %s
; RUN: %remarks -passes='interchange<no-jam>' %s | FileCheck %s --check-prefix=OFF --implicit-check-not=jammed
; RUN: %compare %s 'interchange<trace>' | FileCheck %s --check-prefix=RAN
; RUN: %compare %s 'interchange<trace;strip=5>' | FileCheck %s --check-prefix=RAN

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]
@c = external global [256 x [256 x i32]]

; CHECK: NewOrder: 1, 3, 2
; CHECK: Also: distributed{{.*}}jammed
; OFF: NewOrder: 1, 3, 2
; RAN-COUNT-2: reordered
define void @product(i64 %n) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %k.done ]
  br label %k.loop
k.loop:
  %k = phi i64 [ 0, %j.loop ], [ %k.next, %k.loop ]
  %s = phi i32 [ 0, %j.loop ], [ %s.next, %k.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %k
  %x = load i32, ptr %x.at
  %y.at = getelementptr inbounds [256 x i32], ptr @b, i64 %k, i64 %j
  %y = load i32, ptr %y.at
  %term = mul i32 %x, %y
  %s.next = add i32 %s, %term
  %k.next = add nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %n
  br i1 %k.more, label %k.loop, label %k.done
k.done:
  %to = getelementptr inbounds [256 x i32], ptr @c, i64 %i, i64 %j
  store i32 %s.next, ptr %to
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  ret void
}

define void @test() {
  call void @product(i64 67)
  call void @product(i64 32)
  ret void
}
