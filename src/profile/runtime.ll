; What an instrumented program runs. `runtime.rs` fills in WORD, the width of a pointer, and TICKS, the fastest clock.
; Each module gets this text and the linker keeps one copy, so no library is needed but the C library.

$loop_interchange_start = comdat any

; One for each copy of a nest, side by side in a section. `off` is not null if the reordered copy must not run.
;                format, id, counters, off
%Nest = type { ptr, ptr, ptr, ptr }
; Threads spread over 16 shards, so that they seldom share a cache line. A shard has the ticks, then the calls by way.
%Counters = type [16 x [16 x i64]]

@__start_loop_interchange_nests = extern_weak hidden global %Nest
@__stop_loop_interchange_nests = extern_weak hidden global %Nest

; The ticks that this thread has given to nests. Shared libraries share it, so that none is given twice.
@loop_interchange_given = weak_odr thread_local global i64 0, comdat($loop_interchange_start), align 8
@first_tick = internal global i64 0, comdat($loop_interchange_start), align 8
@first_nanosecond = internal global i64 0, comdat($loop_interchange_start), align 8

@file_variable = private constant [25 x i8] c"LOOP_INTERCHANGE_PROFILE\00"
@copies_variable = private constant [24 x i8] c"LOOP_INTERCHANGE_COPIES\00"
@default_file = private constant [30 x i8] c"loop-interchange.profile.yaml\00"
@append = private constant [2 x i8] c"a\00"
@process_format = private constant [130 x i8] c"--- !Analysis\0APass: loop-interchange\0AName: Process\0AFunction: ''\0AArgs:\0A  - Id: %d\0A  - Start: %lld\0A  - End: %lld\0A  - Cpu: %lld\0A...\0A\00"

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @loop_interchange_start, ptr @loop_interchange_start }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @write_profile, ptr @loop_interchange_start }]
; LTO must not change how these are called, since the pass runs again after it.
@llvm.compiler.used = appending global [3 x ptr] [ptr @loop_interchange_enter, ptr @loop_interchange_leave, ptr @loop_interchange_may_copy], section "llvm.metadata"

; The thread's own clock, which stands still for the time that inner nests have taken.
define weak_odr hidden i64 @loop_interchange_enter() noinline nounwind comdat($loop_interchange_start) {
  %address = call ptr @llvm.threadlocal.address.p0(ptr @loop_interchange_given)
  %given = load i64, ptr %address, align 8
  %now = call i64 @TICKS()
  %own = sub i64 %now, %given
  ret i64 %own
}

define weak_odr hidden void @loop_interchange_leave(ptr %nest, i64 %entered, i32 %way) noinline nounwind comdat($loop_interchange_start) {
  %now = call i64 @TICKS()
  %address = call ptr @llvm.threadlocal.address.p0(ptr @loop_interchange_given)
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

define weak_odr hidden i32 @loop_interchange_may_copy(ptr %nest) noinline nounwind comdat($loop_interchange_start) {
  %field = getelementptr %Nest, ptr %nest, i32 0, i32 3
  %off = load volatile ptr, ptr %field
  %on = icmp eq ptr %off, null
  %answer = zext i1 %on to i32
  ret i32 %answer
}

define weak_odr hidden void @loop_interchange_start() nounwind comdat {
  call void @start_clocks()
  call i32 @pthread_atfork(ptr null, ptr null, ptr @start_child)
  %copies = call ptr @getenv(ptr @copies_variable)
  %all = icmp eq ptr %copies, null
  br i1 %all, label %done, label %some
some:
  call void @for_each_nest(ptr @set_switch, ptr %copies)
  br label %done
done:
  ret void
}

define internal void @start_clocks() nounwind comdat($loop_interchange_start) {
  %nanosecond = call i64 @nanoseconds()
  store i64 %nanosecond, ptr @first_nanosecond, align 8
  %tick = call i64 @TICKS()
  store i64 %tick, ptr @first_tick, align 8
  ret void
}

; The parent writes what it had counted before a `fork`.
define internal void @start_child() nounwind comdat($loop_interchange_start) {
  call void @for_each_nest(ptr @clear, ptr null)
  call void @start_clocks()
  ret void
}

define internal void @clear(ptr %nest, ptr %unused) nounwind comdat($loop_interchange_start) {
  %sums = alloca [16 x i64], align 8
  call i64 @take_sums(ptr %nest, ptr %sums)
  ret void
}

define internal void @set_switch(ptr %nest, ptr %copies) nounwind comdat($loop_interchange_start) {
  %id.field = getelementptr %Nest, ptr %nest, i32 0, i32 1
  %id = load ptr, ptr %id.field
  %found = call ptr @strstr(ptr %copies, ptr %id)
  %unlisted = icmp eq ptr %found, null
  %off = select i1 %unlisted, ptr %id, ptr null
  %off.field = getelementptr %Nest, ptr %nest, i32 0, i32 3
  store volatile ptr %off, ptr %off.field
  ret void
}

define internal void @for_each_nest(ptr %visit, ptr %argument) nounwind comdat($loop_interchange_start) {
entry:
  br label %test
test:
  %nest = phi ptr [ @__start_loop_interchange_nests, %entry ], [ %next, %body ]
  %more = icmp ult ptr %nest, @__stop_loop_interchange_nests
  br i1 %more, label %body, label %done
body:
  call void %visit(ptr %nest, ptr %argument)
  %next = getelementptr %Nest, ptr %nest, i32 1
  br label %test
done:
  ret void
}

; Moves the counts of all shards into one, and returns zero if all were zero. It writes to no page of an idle nest.
define internal i64 @take_sums(ptr %nest, ptr %sums) nounwind comdat($loop_interchange_start) {
entry:
  store <16 x i64> zeroinitializer, ptr %sums, align 8
  %field = getelementptr %Nest, ptr %nest, i32 0, i32 2
  %counters = load ptr, ptr %field
  br label %look
look:
  %at = phi i32 [ 0, %entry ], [ %next, %step ]
  %before = phi i64 [ 0, %entry ], [ %any, %step ]
  %counter = getelementptr i64, ptr %counters, i32 %at
  %seen = load atomic i64, ptr %counter monotonic, align 8
  %idle = icmp eq i64 %seen, 0
  br i1 %idle, label %step, label %take
take:
  %count = atomicrmw xchg ptr %counter, i64 0 monotonic, align 8
  %column = urem i32 %at, 16
  %sum = getelementptr i64, ptr %sums, i32 %column
  atomicrmw add ptr %sum, i64 %count monotonic, align 8
  br label %step
step:
  %any = or i64 %before, %seen
  %next = add i32 %at, 1
  %more = icmp ult i32 %next, 256
  br i1 %more, label %look, label %done
done:
  ret i64 %any
}

;                  file, nanoseconds a tick
%Output = type { ptr, double }

define internal void @write_profile() nounwind comdat($loop_interchange_start) {
  %output = alloca %Output, align 8
  %end = call i64 @nanoseconds()
  %last_tick = call i64 @TICKS()
  %cpu = call i64 @read_clock(i32 2) ; CLOCK_PROCESS_CPUTIME_ID
  %named = call ptr @getenv(ptr @file_variable)
  %unset = icmp eq ptr %named, null
  %given = select i1 %unset, ptr @default_file, ptr %named
  %letter = load i8, ptr %given
  %empty = icmp eq i8 %letter, 0
  %path = select i1 %empty, ptr @default_file, ptr %given
  %file = call ptr @fopen(ptr %path, ptr @append)
  %failed = icmp eq ptr %file, null
  br i1 %failed, label %complain, label %write
write:
  ; Keeps the records of several processes apart.
  %descriptor = call i32 @fileno(ptr %file)
  call i32 @flock(i32 %descriptor, i32 2) ; LOCK_EX
  %start = load i64, ptr @first_nanosecond, align 8
  %id = call i32 @getpid()
  call i32 (ptr, ptr, ...) @fprintf(ptr %file, ptr @process_format, i32 %id, i64 %start, i64 %end, i64 %cpu)

  %first_tick = load i64, ptr @first_tick, align 8
  %ticks = sub i64 %last_tick, %first_tick
  %elapsed = sub i64 %end, %start
  %ticks.real = sitofp i64 %ticks to double
  %elapsed.real = sitofp i64 %elapsed to double
  %scale = fdiv double %elapsed.real, %ticks.real
  %scale.field = getelementptr %Output, ptr %output, i32 0, i32 1
  store ptr %file, ptr %output
  store double %scale, ptr %scale.field, align 4
  call void @for_each_nest(ptr @write_nest, ptr %output)
  %closed = call i32 @fclose(ptr %file)
  %written = icmp eq i32 %closed, 0
  br i1 %written, label %done, label %complain
complain:
  call void @perror(ptr %path)
  br label %done
done:
  ret void
}

; The nest's format takes as many of the counts as it has ways.
define internal void @write_nest(ptr %nest, ptr %output) nounwind comdat($loop_interchange_start) {
  %sums = alloca [16 x i64], align 8
  %any = call i64 @take_sums(ptr %nest, ptr %sums)
  %idle = icmp eq i64 %any, 0
  br i1 %idle, label %done, label %write
write:
  %all = load [16 x i64], ptr %sums, align 8
  %ticks = extractvalue [16 x i64] %all, 0
  %file = load ptr, ptr %output
  %scale.field = getelementptr %Output, ptr %output, i32 0, i32 1
  %scale = load double, ptr %scale.field, align 4
  %ticks.real = sitofp i64 %ticks to double
  %time.real = fmul double %ticks.real, %scale
  %time = call i64 @llvm.fptosi.sat.i64.f64(double %time.real)
  %format = load ptr, ptr %nest
  %way0 = extractvalue [16 x i64] %all, 1
  %way1 = extractvalue [16 x i64] %all, 2
  %way2 = extractvalue [16 x i64] %all, 3
  %way3 = extractvalue [16 x i64] %all, 4
  %way4 = extractvalue [16 x i64] %all, 5
  %way5 = extractvalue [16 x i64] %all, 6
  %way6 = extractvalue [16 x i64] %all, 7
  %way7 = extractvalue [16 x i64] %all, 8
  %way8 = extractvalue [16 x i64] %all, 9
  %way9 = extractvalue [16 x i64] %all, 10
  %way10 = extractvalue [16 x i64] %all, 11
  %way11 = extractvalue [16 x i64] %all, 12
  %way12 = extractvalue [16 x i64] %all, 13
  %way13 = extractvalue [16 x i64] %all, 14
  %way14 = extractvalue [16 x i64] %all, 15
  call i32 (ptr, ptr, ...) @fprintf(ptr %file, ptr %format, i64 %time,
      i64 %way0, i64 %way1, i64 %way2, i64 %way3, i64 %way4, i64 %way5, i64 %way6, i64 %way7,
      i64 %way8, i64 %way9, i64 %way10, i64 %way11, i64 %way12, i64 %way13, i64 %way14)
  br label %done
done:
  ret void
}

define internal i64 @nanoseconds() nounwind comdat($loop_interchange_start) {
  %now = call i64 @read_clock(i32 1) ; CLOCK_MONOTONIC
  ret i64 %now
}

define internal i64 @read_clock(i32 %clock) nounwind comdat($loop_interchange_start) {
  %time = alloca [2 x i64], align 8
  call i32 @clock_gettime(i32 %clock, ptr %time)
  %second.field = getelementptr iWORD, ptr %time, i32 1
  %seconds.word = load iWORD, ptr %time
  %rest.word = load iWORD, ptr %second.field
  ; `zext` cannot go from a type to itself, and a way through i128 can.
  %seconds = zext iWORD %seconds.word to i128
  %rest = zext iWORD %rest.word to i128
  %whole = mul i128 %seconds, 1000000000
  %sum = add i128 %whole, %rest
  %result = trunc i128 %sum to i64
  ret i64 %result
}

declare i32 @clock_gettime(i32, ptr)
declare i32 @fclose(ptr)
declare i32 @fileno(ptr)
declare i32 @flock(i32, i32)
declare ptr @fopen(ptr, ptr)
declare i32 @fprintf(ptr, ptr, ...)
declare ptr @getenv(ptr)
declare i32 @getpid()
declare void @perror(ptr)
declare i32 @pthread_atfork(ptr, ptr, ptr)
declare ptr @strstr(ptr, ptr)
