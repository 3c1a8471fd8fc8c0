; for (j = 0, top = a; j < 256; j++, top++)
;   for (i = 0, p = top, down = 999; i < 256; i++, p += 256, down -= 3) *p += down;
;
; RUN: %compare %s 'interchange<trace>' | FileCheck %s

@a = external global [256 x [256 x i32]]

; CHECK: several ?:0: reordered
define void @several() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  %top = phi ptr [ @a, %entry ], [ %top.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %p = phi ptr [ %top, %j.loop ], [ %p.next, %i.loop ]
  %down = phi i32 [ 999, %j.loop ], [ %down.next, %i.loop ]
  %x = load i32, ptr %p
  %y = add i32 %x, %down
  store i32 %y, ptr %p
  %p.next = getelementptr i32, ptr %p, i64 256
  %down.next = sub nsw i32 %down, 3
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %top.next = getelementptr i32, ptr %top, i64 1
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @several()
  ret void
}
