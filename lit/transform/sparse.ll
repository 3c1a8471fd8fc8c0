; for (j...) if (b[0][j] > least) for (i...) a[i][j]++;
;
; The copy counts the chosen columns, and keeps the old order if they are few. So it has the store twice.
; RUN: %opt -passes='interchange<force;no-tile>' -S %s | FileCheck %s
; RUN: %compare %s 'interchange<force;no-tile;trace>' | FileCheck %s --check-prefix=RAN

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]

; CHECK: interchange.copy:
; CHECK-COUNT-2: store i32
; RAN-COUNT-3: reordered
define void @chosen(i32 %least) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %next ]
  %weight.at = getelementptr inbounds [256 x i32], ptr @b, i64 0, i64 %j
  %weight = load i32, ptr %weight.at
  %wanted = icmp sgt i32 %weight, %least
  br i1 %wanted, label %column, label %next
column:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %column ], [ %i.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  br label %next
next:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @chosen(i32 -1500)
  call void @chosen(i32 2000)
  call void @chosen(i32 5000)
  ret void
}
