; for (j...) for (i...) if (a[i][j] > 0) b[i][j] = 1000 / a[i][j];
; for (j...) for (i...) { switch (a[i][j] & 3) { case 0: continue; case 1: case 2: y = 5; break; default: y = 9; } c[i][j] = y; }
;
; RUN: %compare %s 'interchange<trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]
@c = external global [256 x [256 x i32]]

; The division would trap if it left its branch.
; CHECK: branch ?:0: reordered
define void @branch() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %join ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %then, label %join
then:
  %y = sdiv i32 1000, %x
  %to = getelementptr inbounds [256 x i32], ptr @b, i64 %i, i64 %j
  store i32 %y, ptr %to
  br label %join
join:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

; CHECK: cases ?:0: reordered
define void @cases() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %join ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %kind = and i32 %x, 3
  switch i32 %kind, label %write [ i32 0, label %join  i32 1, label %low  i32 2, label %low ]
low:
  br label %write
write:
  %y = phi i32 [ 5, %low ], [ 9, %i.loop ]
  %to = getelementptr inbounds [256 x i32], ptr @c, i64 %i, i64 %j
  store i32 %y, ptr %to
  br label %join
join:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @branch()
  call void @cases()
  ret void
}
