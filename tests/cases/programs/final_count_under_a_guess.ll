; The start of an inner loop is where it ended before, and its end is a maximum; expect: same-output
target triple = "x86_64-unknown-linux-gnu"

@a = global [256 x [256 x i32]] zeroinitializer
@format = constant [9 x i8] c"%016llx\0A\00"

declare i32 @printf(ptr, ...)

define void @kernel(i64 %n, i64 %least) noinline {
entry:
  br label %outer
outer:
  %j = phi i64 [ 0, %entry ], [ %j.next, %latch ]
  %from = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %usual = add i64 %from, 4
  %end = call i64 @llvm.smax.i64(i64 %usual, i64 %least)
  br label %inner
inner:
  %i = phi i64 [ %from, %outer ], [ %i.next, %inner ]
  %at = getelementptr [256 x i32], ptr @a, i64 %i, i64 %j
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp ne i64 %i.next, %end
  br i1 %more, label %inner, label %latch
latch:
  %j.next = add i64 %j, 1
  %again = icmp ne i64 %j.next, %n
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

define i32 @main() {
entry:
  call void @kernel(i64 20, i64 120)
  br label %sum
sum:
  %k = phi i64 [ 0, %entry ], [ %k.next, %sum ]
  %digest = phi i64 [ 1, %entry ], [ %digest.next, %sum ]
  %at = getelementptr i64, ptr @a, i64 %k
  %item = load i64, ptr %at, align 4
  %mixed = xor i64 %digest, %item
  %digest.next = mul i64 %mixed, 1099511628211
  %k.next = add i64 %k, 1
  %more = icmp ne i64 %k.next, 32768
  br i1 %more, label %sum, label %done
done:
  call i32 (ptr, ...) @printf(ptr @format, i64 %digest.next)
  ret i32 0
}
