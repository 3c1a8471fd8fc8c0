; What an instrumented program runs. `runtime.rs` fills in WORD, the width of a pointer, and TICKS, the fastest clock.
; It also turns the dot at the start of a name into the prefix `__loop_interchange_`.
;
; Each module gets this text, so no library is needed but the C library. The linker keeps one copy, except that lld
; ignores comdats in the output of LTO. So all state is in weak symbols, and the constructor and the destructor do their
; work once however often they are called.
;
; Every external name is reserved by ISO C: a program may have its own `flock`, `getpid` or `clock_gettime`.

$.start = comdat any

; One for each copy of a nest, side by side in a section. `off` is not null if the reordered copy must not run.
;                format, id, counters, off
%Nest = type { ptr, ptr, ptr, ptr }
; Threads spread over 16 shards, so that they seldom share a cache line. A shard has the ticks, then the calls by way.
%Counters = type [16 x [16 x i64]]

@__start_loop_interchange_nests = extern_weak hidden global %Nest
@__stop_loop_interchange_nests = extern_weak hidden global %Nest

; The ticks that this thread has given to nests. Shared libraries share it, so that none is given twice.
@.given = weak_odr thread_local global i64 0, comdat($.start), align 8
; How many calls this thread has left untimed since it last timed one.
@.untimed = weak_odr hidden thread_local global i32 0, comdat($.start), align 4
@.running = weak_odr hidden global i32 0, comdat($.start), align 4
@.first_tick = weak_odr hidden global i64 0, comdat($.start), align 8
@.first_nanosecond = weak_odr hidden global i64 0, comdat($.start), align 8
; The process that the counts belong to, or zero if a handler clears them in the child of a `fork`.
@.owner = weak_odr hidden global i32 0, comdat($.start), align 4
@__dso_handle = extern_weak hidden global i8

@file_variable = private constant [25 x i8] c"LOOP_INTERCHANGE_PROFILE\00"
@copies_variable = private constant [24 x i8] c"LOOP_INTERCHANGE_COPIES\00"
@default_file = private constant [30 x i8] c"loop-interchange.profile.yaml\00"
@append = private constant [2 x i8] c"a\00"
@read = private constant [2 x i8] c"r\00"
@status_file = private constant [16 x i8] c"/proc/self/stat\00"
@number_format = private constant [3 x i8] c"%d\00"
@process_format = private constant [130 x i8] c"--- !Analysis\0APass: loop-interchange\0AName: Process\0AFunction: ''\0AArgs:\0A  - Id: %d\0A  - Start: %lld\0A  - End: %lld\0A  - Cpu: %lld\0A...\0A\00"

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @.start, ptr @.start }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @.finish, ptr @.start }]
; LTO must not change how these are called, since the pass runs again after it.
@llvm.compiler.used = appending global [5 x ptr]
    [ptr @.enter, ptr @.leave, ptr @.enter_brief, ptr @.leave_brief, ptr @.may_copy], section "llvm.metadata"

define weak_odr hidden i32 @.may_copy(ptr %nest) noinline nounwind comdat($.start) {
  %field = getelementptr %Nest, ptr %nest, i32 0, i32 3
  %off = load volatile ptr, ptr %field
  %on = icmp eq ptr %off, null
  %answer = zext i1 %on to i32
  ret i32 %answer
}

define weak_odr hidden void @.start() nounwind comdat {
  %running = atomicrmw xchg ptr @.running, i32 1 monotonic, align 4
  %again = icmp ne i32 %running, 0
  br i1 %again, label %done, label %first
first:
  call void @.watch_forks()
  call void @.start_clocks()
  %copies = call ptr @getenv(ptr @copies_variable)
  %all = icmp eq ptr %copies, null
  br i1 %all, label %done, label %some
some:
  call void @.for_each_nest(ptr @.set_switch, ptr %copies)
  br label %done
done:
  ret void
}

; `__register_atfork` is the reserved name behind `pthread_atfork`. musl has none.
define internal void @.watch_forks() nounwind comdat($.start) {
  %has_handlers = icmp ne ptr @__register_atfork, null
  br i1 %has_handlers, label %register, label %remember
register:
  call i32 @__register_atfork(ptr null, ptr null, ptr @.start_child, ptr @__dso_handle)
  ret void
remember:
  %id = call i32 @.process_id()
  store i32 %id, ptr @.owner, align 4
  ret void
}

; Zero if `/proc` is not mounted.
define internal i32 @.process_id() nounwind comdat($.start) {
  %number = alloca i32, align 4
  store i32 0, ptr %number, align 4
  %file = call ptr @fopen(ptr @status_file, ptr @read)
  %missing = icmp eq ptr %file, null
  br i1 %missing, label %done, label %scan
scan:
  call i32 (ptr, ptr, ...) @fscanf(ptr %file, ptr @number_format, ptr %number)
  call i32 @fclose(ptr %file)
  br label %done
done:
  %id = load i32, ptr %number, align 4
  ret i32 %id
}

define internal void @.start_clocks() nounwind comdat($.start) {
  %nanosecond = call i64 @.nanoseconds()
  store i64 %nanosecond, ptr @.first_nanosecond, align 8
  %tick = call i64 @TICKS()
  store i64 %tick, ptr @.first_tick, align 8
  ret void
}

; The parent writes what it had counted before a `fork`.
define internal void @.start_child() nounwind comdat($.start) {
  call void @.for_each_nest(ptr @.clear, ptr null)
  call void @.start_clocks()
  ret void
}

define internal void @.clear(ptr %nest, ptr %unused) nounwind comdat($.start) {
  %sums = alloca [16 x i64], align 8
  call i64 @.take_sums(ptr %nest, ptr %sums)
  ret void
}

define internal void @.set_switch(ptr %nest, ptr %copies) nounwind comdat($.start) {
  %id.field = getelementptr %Nest, ptr %nest, i32 0, i32 1
  %id = load ptr, ptr %id.field
  %found = call ptr @strstr(ptr %copies, ptr %id)
  %unlisted = icmp eq ptr %found, null
  %off = select i1 %unlisted, ptr %id, ptr null
  %off.field = getelementptr %Nest, ptr %nest, i32 0, i32 3
  store volatile ptr %off, ptr %off.field
  ret void
}

define internal void @.for_each_nest(ptr %visit, ptr %argument) nounwind comdat($.start) {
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
define internal i64 @.take_sums(ptr %nest, ptr %sums) nounwind comdat($.start) {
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

define weak_odr hidden void @.finish() nounwind comdat($.start) {
  %running = atomicrmw xchg ptr @.running, i32 0 monotonic, align 4
  %again = icmp eq i32 %running, 0
  br i1 %again, label %done, label %first
first:
  %id = call i32 @.process_id()
  %owner = load i32, ptr @.owner, align 4
  %cleared = icmp eq i32 %owner, 0
  %same = icmp eq i32 %owner, %id
  %own_counts = or i1 %cleared, %same
  br i1 %own_counts, label %write, label %done
write:
  %longest = alloca iWORD, align 8
  store iWORD 0, ptr %longest
  call void @.for_each_nest(ptr @.measure_format, ptr %longest)
  %format_bytes = load iWORD, ptr %longest
  ; Enough for the record of the process, and for 16 numbers of 20 digits.
  %record_bytes = add iWORD %format_bytes, 512
  call void @.write_profile(i32 %id, iWORD %record_bytes)
  br label %done
done:
  ret void
}

define internal void @.measure_format(ptr %nest, ptr %longest) nounwind comdat($.start) {
  %format = load ptr, ptr %nest
  %length = call iWORD @strlen(ptr %format)
  %before = load iWORD, ptr %longest
  %longer = icmp ugt iWORD %length, %before
  %after = select i1 %longer, iWORD %length, iWORD %before
  store iWORD %after, ptr %longest
  ret void
}

; Each record fits the stream's buffer and is flushed alone. One write in append mode keeps processes apart.
define internal void @.write_profile(i32 %id, iWORD %record_bytes) nounwind comdat($.start) {
  %output = alloca %Output, align 8
  %buffer = alloca i8, iWORD %record_bytes, align 8
  %end = call i64 @.nanoseconds()
  %last_tick = call i64 @TICKS()
  %cpu = call i64 @.processor_nanoseconds()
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
  call i32 @setvbuf(ptr %file, ptr %buffer, i32 0, iWORD %record_bytes) ; _IOFBF
  %start = load i64, ptr @.first_nanosecond, align 8
  call i32 (ptr, ptr, ...) @fprintf(ptr %file, ptr @process_format, i32 %id, i64 %start, i64 %end, i64 %cpu)
  call i32 @fflush(ptr %file)

  %first_tick = load i64, ptr @.first_tick, align 8
  %ticks = sub i64 %last_tick, %first_tick
  %elapsed = sub i64 %end, %start
  %ticks.real = sitofp i64 %ticks to double
  %elapsed.real = sitofp i64 %elapsed to double
  %scale = fdiv double %elapsed.real, %ticks.real
  %scale.field = getelementptr %Output, ptr %output, i32 0, i32 1
  store ptr %file, ptr %output
  store double %scale, ptr %scale.field, align 4
  call void @.for_each_nest(ptr @.write_nest, ptr %output)
  %flushed = call i32 @ferror(ptr %file)
  %closed = call i32 @fclose(ptr %file)
  %errors = or i32 %flushed, %closed
  %written = icmp eq i32 %errors, 0
  br i1 %written, label %done, label %complain
complain:
  call void @perror(ptr %path)
  br label %done
done:
  ret void
}

; The nest's format takes as many of the counts as it has ways.
define internal void @.write_nest(ptr %nest, ptr %output) nounwind comdat($.start) {
  %sums = alloca [16 x i64], align 8
  %any = call i64 @.take_sums(ptr %nest, ptr %sums)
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
  call i32 @fflush(ptr %file)
  br label %done
done:
  ret void
}

define internal i64 @.processor_nanoseconds() nounwind comdat($.start) {
  %microseconds.long = call iWORD @clock()
  %unknown = icmp eq iWORD %microseconds.long, -1
  %microseconds = zext iWORD %microseconds.long to i128
  %product = mul i128 %microseconds, 1000
  %known = trunc i128 %product to i64
  %result = select i1 %unknown, i64 0, i64 %known
  ret i64 %result
}

define internal i64 @.nanoseconds() nounwind comdat($.start) {
  %time = alloca [2 x i64], align 8
  call i32 @timespec_get(ptr %time, i32 1) ; TIME_UTC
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

declare extern_weak i32 @__register_atfork(ptr, ptr, ptr, ptr)
declare iWORD @clock()
declare i32 @fclose(ptr)
declare i32 @ferror(ptr)
declare i32 @fflush(ptr)
declare ptr @fopen(ptr, ptr)
declare i32 @fprintf(ptr, ptr, ...)
declare i32 @fscanf(ptr, ptr, ...)
declare ptr @getenv(ptr)
declare void @perror(ptr)
declare i32 @setvbuf(ptr, ptr, i32, iWORD)
declare iWORD @strlen(ptr)
declare ptr @strstr(ptr, ptr)
declare i32 @timespec_get(ptr, i32)
