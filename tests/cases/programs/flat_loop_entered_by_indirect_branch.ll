; A loop that hides a nest is not rewritten if its entry edge cannot be split; expect: same-output
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@cell = global [6 x i32] zeroinitializer
@words = global [6 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6]
@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(ptr, ...)

define void @kernel(i64 %n, i64 %side, ptr %out, ptr %in) noinline {
entry:
  %any = icmp slt i64 0, %n
  br i1 %any, label %start, label %done

start:
  indirectbr ptr blockaddress(@kernel, %each), [label %each]

each:
  %at = phi i64 [ 0, %start ], [ %next, %each ]
  %column = sdiv i64 %at, %side
  %from = getelementptr inbounds i32, ptr %in, i64 %column
  %word = load i32, ptr %from
  %to = getelementptr inbounds i32, ptr %out, i64 %at
  store i32 %word, ptr %to
  %next = add nsw i64 %at, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %each, label %done

done:
  ret void
}

define i32 @main() {
  call void @kernel(i64 6, i64 3, ptr @cell, ptr @words)
  %a = load i32, ptr @cell
  %b = load i32, ptr getelementptr (i32, ptr @cell, i64 3)
  %c = load i32, ptr getelementptr (i32, ptr @cell, i64 5)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c)
  ret i32 0
}
