; A register that holds an element holds it as one type only; expect: same-output
; when forced: kernel reordered
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@cell = global [4 x [64 x i32]] zeroinitializer
@words = global [4 x i32] [i32 305419896, i32 -1698898192, i32 258, i32 65539]
@format = private constant [16 x i8] c"%x %x %x %x %x\0A\00"

declare i32 @printf(ptr, ...)

define void @kernel(i64 %n, ptr noalias %out, ptr noalias %in) noinline {
start:
  br label %column

column:
  %x = phi i64 [ 0, %start ], [ %x.next, %column.end ]
  br label %row

row:
  %y = phi i64 [ 0, %column ], [ %y.next, %row ]
  %from = getelementptr inbounds i32, ptr %in, i64 %y
  %word = load i32, ptr %from
  %byte = load i8, ptr %from
  %wide = zext i8 %byte to i32
  %new = mul i32 %word, %wide
  %to = getelementptr inbounds [64 x i32], ptr %out, i64 %y, i64 %x
  store i32 %new, ptr %to
  %y.next = add nuw nsw i64 %y, 1
  %y.more = icmp ult i64 %y.next, %n
  br i1 %y.more, label %row, label %column.end

column.end:
  %x.next = add nuw nsw i64 %x, 1
  %x.more = icmp ult i64 %x.next, %n
  br i1 %x.more, label %column, label %done

done:
  ret void
}

define i32 @main() {
  call void @kernel(i64 4, ptr @cell, ptr @words)
  %a = load i32, ptr @cell
  %b = load i32, ptr getelementptr (i32, ptr @cell, i64 3)
  %c = load i32, ptr getelementptr (i32, ptr @cell, i64 65)
  %d = load i32, ptr getelementptr (i32, ptr @cell, i64 130)
  %e = load i32, ptr getelementptr (i32, ptr @cell, i64 195)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e)
  ret i32 0
}
