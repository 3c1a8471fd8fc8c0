; A flag in memory chooses the layout, and unswitching has frozen it; expect: same-output
; when forced: kernel reordered, kernel original
target triple = "x86_64-unknown-linux-gnu"

@cells = global [65536 x i32] zeroinitializer
@set = global i8 1
@clear = global i8 0
@format = constant [9 x i8] c"%016llx\0A\00"

declare i32 @printf(ptr, ...)

define void @kernel(ptr %flag, ptr %cells, i64 %n) noinline {
entry:
  br label %outer
outer:
  %j = phi i64 [ 0, %entry ], [ %j.next, %latch ]
  br label %inner
inner:
  %i = phi i64 [ 0, %outer ], [ %i.next, %inner ]
  %byte = load i8, ptr %flag
  %frozen = freeze i8 %byte
  %by.rows = trunc i8 %frozen to i1
  %major = select i1 %by.rows, i64 %i, i64 %j
  %minor = select i1 %by.rows, i64 %j, i64 %i
  %line = mul i64 %major, %n
  %index = add i64 %line, %minor
  %at = getelementptr i32, ptr %cells, i64 %index
  %old = load i32, ptr %at
  %tripled = mul i32 %old, 3
  %row = trunc i64 %i to i32
  %new = add i32 %tripled, %row
  store i32 %new, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp ne i64 %i.next, %n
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
  call void @kernel(ptr @set, ptr @cells, i64 200)
  call void @kernel(ptr @clear, ptr @cells, i64 200)
  ; The flag lies in what the nest writes.
  %own = getelementptr i8, ptr @cells, i64 801
  call void @kernel(ptr %own, ptr @cells, i64 200)
  br label %sum
sum:
  %k = phi i64 [ 0, %entry ], [ %k.next, %sum ]
  %digest = phi i64 [ 1, %entry ], [ %digest.next, %sum ]
  %at = getelementptr i64, ptr @cells, i64 %k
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
