; for (j...) { s = 0; for (i...) s = s * 3 + a[i][j]; b[0][j] = s; }
; for (j...) { s = 0; for (i...) s = s * 3 + a[i][j]; c[0][j] += s; }
;
; RUN: %opt -passes=interchange -S %s | FileCheck %s
; RUN: %compare %s 'interchange<trace>' | FileCheck %s --check-prefix=RAN
; RUN: %compare %s 'interchange<trace;strip=7>' | FileCheck %s --check-prefix=RAN
; RUN: %opt -passes='interchange<strip=8>' -S %s | grep 'asm.*(i64 32)'
; RUN: %opt -passes='interchange<stack=256>' -S %s | grep 'asm.*(i64 256)'
; RUN: %compare %s 'interchange<trace;stack=256>' | FileCheck %s --check-prefix=RAN
; RUN: %opt -passes='interchange<stack=0>' -S %s | not grep alloca

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]
@c = external global [256 x [256 x i32]]

; The destination can hold each column's value on the way.
; CHECK-LABEL: @in_destination(
; CHECK-NOT: alloca
; RAN: in_destination ?:0: reordered
define void @in_destination() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %s = phi i32 [ 0, %j.loop ], [ %s.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %scaled = mul i32 %s, 3
  %s.next = add i32 %scaled, %x
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %to = getelementptr inbounds [256 x i32], ptr @b, i64 0, i64 %j
  store i32 %s.next, ptr %to
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

; Here its old value is needed at the end.
; CHECK-LABEL: @on_stack(
; CHECK: @llvm.stacksave
; CHECK-NEXT: %[[BYTES:.*]] = call i64 asm
; CHECK-NEXT: alloca i8, i64 %[[BYTES]]
; CHECK: @llvm.stackrestore
; RAN: on_stack ?:0: reordered
define void @on_stack() {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %s = phi i32 [ 0, %j.loop ], [ %s.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  %x = load i32, ptr %x.at
  %scaled = mul i32 %s, 3
  %s.next = add i32 %scaled, %x
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %old.at = getelementptr inbounds [256 x i32], ptr @c, i64 0, i64 %j
  %old = load i32, ptr %old.at
  %new = add i32 %old, %s.next
  store i32 %new, ptr %old.at
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @in_destination()
  call void @on_stack()
  ret void
}
