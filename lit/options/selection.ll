; first, second, third: for (j...) for (i...) a[i][j]++;
;
; RUN: %compare %s 'interchange<trace;verify>' | FileCheck %s --check-prefixes=FIRST,SECOND,THIRD
; DEFINE: %{ran} = FileCheck %s --implicit-check-not=reordered
; RUN: %compare %s 'interchange<trace;only=second>' | %{ran} --check-prefix=SECOND
; RUN: env LOOP_INTERCHANGE=only=first,third %compare %s 'interchange<trace>' | %{ran} --check-prefixes=FIRST,THIRD
; RUN: %compare %s 'interchange<trace;skip=first;skip=third>' | %{ran} --check-prefix=SECOND
; RUN: %compare %s 'interchange<trace;limit=2>' | %{ran} --check-prefixes=FIRST,SECOND
; RUN: %remarks -passes='interchange<limit=2>' %s | FileCheck %s --check-prefix=LIMIT
;
; Parameters add to the variable.
; RUN: env LOOP_INTERCHANGE='trace;skip=first' %compare %s 'interchange<skip=second>' | %{ran} --check-prefix=THIRD

@a = external global [256 x [256 x i32]]

; FIRST: first ?:0: reordered
define void @first() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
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

; SECOND: second ?:0: reordered
define void @second() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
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

; THIRD: third ?:0: reordered
; LIMIT:      Name: Disabled
; LIMIT-NEXT: Function: third
define void @third() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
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
  call void @first()
  call void @second()
  call void @third()
  ret void
}
