; The timers, which `runtime.rs` appends to `runtime.ll`.

; The thread's own clock, which stands still for the time that inner nests have taken.
define weak_odr hidden i64 @.enter() noinline nounwind comdat($.start) {
  %address = call ptr @llvm.threadlocal.address.p0(ptr @.given)
  %given = load i64, ptr %address, align 8
  %now = call i64 @TICKS()
  %own = sub i64 %now, %given
  ret i64 %own
}

define weak_odr hidden void @.leave(ptr %nest, i64 %entered, i32 %way) noinline nounwind comdat($.start) {
  %now = call i64 @TICKS()
  %address = call ptr @llvm.threadlocal.address.p0(ptr @.given)
  %given = load i64, ptr %address, align 8
  %total = sub i64 %now, %entered
  %ticks = sub i64 %total, %given
  store i64 %total, ptr %address, align 8

  ; Fibonacci hashing of the address that tells threads apart.
  %thread = ptrtoint ptr %address to i64
  %hash = mul i64 %thread, u0x9E3779B97F4A7C15
  %shard = lshr i64 %hash, 60
  %field = getelementptr %Nest, ptr %nest, i32 0, i32 2
  %counters = load ptr, ptr %field
  %time = getelementptr %Counters, ptr %counters, i32 0, i64 %shard
  %index = add i32 %way, 1
  %calls = getelementptr i64, ptr %time, i32 %index
  atomicrmw add ptr %time, i64 %ticks monotonic, align 8
  atomicrmw add ptr %calls, i64 1 monotonic, align 8
  ret void
}

; `%state` counts the short calls of one place. After 1024, only one call in 61 is timed, until long ones come again.
; The least number stands for a call that is not timed.
define weak_odr hidden i64 @.enter_brief(ptr %state) noinline nounwind comdat($.start) {
  %short = load atomic i32, ptr %state monotonic, align 4
  %is_off = icmp uge i32 %short, 1024
  br i1 %is_off, label %count, label %time
count:
  %address = call ptr @llvm.threadlocal.address.p0(ptr @.untimed)
  %before = load i32, ptr %address, align 4
  %is_due = icmp uge i32 %before, 60
  %more = add i32 %before, 1
  %after = select i1 %is_due, i32 0, i32 %more
  store i32 %after, ptr %address, align 4
  br i1 %is_due, label %time, label %skip
time:
  %own = call i64 @.enter()
  ret i64 %own
skip:
  ret i64 u0x8000000000000000
}

; A call is short below 1000 ticks, and a long one makes up for 16 short ones. `%nest` is null for the time of a callee.
define weak_odr hidden void @.leave_brief(ptr %nest, ptr %state, i64 %entered, i32 %way) noinline nounwind comdat($.start) {
  %is_timed = icmp ne i64 %entered, u0x8000000000000000
  br i1 %is_timed, label %measure, label %done
measure:
  %own = call i64 @.enter()
  %ticks = sub i64 %own, %entered
  %is_short = icmp slt i64 %ticks, 1000
  %before = load atomic i32, ptr %state monotonic, align 4
  %more = add i32 %before, 1
  %capped = call i32 @llvm.umin.i32(i32 %more, i32 1024)
  %fewer = call i32 @llvm.usub.sat.i32(i32 %before, i32 16)
  %after = select i1 %is_short, i32 %capped, i32 %fewer
  ; Threads share the cache line, so it is written only when it changes.
  %changes = icmp ne i32 %after, %before
  br i1 %changes, label %note, label %sort
note:
  store atomic i32 %after, ptr %state monotonic, align 4
  br label %sort
sort:
  br i1 %is_short, label %done, label %long
long:
  %is_callee = icmp eq ptr %nest, null
  br i1 %is_callee, label %callee, label %loop
callee:
  %address = call ptr @llvm.threadlocal.address.p0(ptr @.given)
  %given = load i64, ptr %address, align 8
  %total = add i64 %given, %ticks
  store i64 %total, ptr %address, align 8
  br label %done
loop:
  call void @.leave(ptr %nest, i64 %entered, i32 %way)
  br label %done
done:
  ret void
}
