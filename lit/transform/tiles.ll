; for (i = 0; i < n; i++) for (j = 0; j < n; j++) out[i * n + j] = in[j * n + i];
;
; RUN: %remarks -passes=interchange %s | FileCheck %s
; RUN: %remarks -passes='interchange<no-tile>' %s | FileCheck %s --check-prefix=OFF
; RUN: %compare %s 'interchange<trace;force;strip=7>' | FileCheck %s --check-prefix=RAN

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]
@c = external global [256 x [256 x i32]]

; CHECK: Also: {{.*}}tiled
; OFF: Name: InterchangeNotProfitable
; RAN-COUNT-3: reordered
define void @transpose(ptr noalias %out, ptr noalias %in, i64 %n) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %row = mul nsw i64 %i, %n
  %index = add nsw i64 %row, %j
  %column = mul nsw i64 %j, %n
  %mirrored = add nsw i64 %column, %i
  %x.at = getelementptr inbounds i32, ptr %in, i64 %mirrored
  %x = load i32, ptr %x.at
  %to = getelementptr inbounds i32, ptr %out, i64 %index
  store i32 %x, ptr %to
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
  call void @transpose(ptr @a, ptr @b, i64 200)
  call void @transpose(ptr @c, ptr @b, i64 14)
  call void @transpose(ptr @b, ptr @a, i64 3)
  ret void
}
