; What the driver provides. `stop` takes two integers as wide as a pointer.
declare void @observe(i64)
declare void @put(ptr, i64, i32)
declare i64 @get(ptr, i32) nounwind willreturn memory(argmem: read)
declare i32 @reciprocal(i32) nounwind willreturn memory(none)
declare i32 @together(i32) convergent nounwind willreturn memory(none)
declare void @stop(...) noreturn
; Without optimisation, the back end would drop a call that has no result and writes nothing at all.
declare void @stop_if(i32) memory(errnomem: write)

declare double @sqrt(double) nounwind willreturn memory(errnomem: write)
declare double @exp(double) nounwind willreturn memory(errnomem: write)
declare double @pow(double, double) nounwind willreturn memory(errnomem: write)
declare double @log(double) nounwind willreturn memory(errnomem: write)
declare double @sin(double) nounwind willreturn memory(errnomem: write)
declare double @cos(double) nounwind willreturn memory(errnomem: write)
declare double @acos(double) nounwind willreturn memory(errnomem: write)
declare float @expf(float) nounwind willreturn memory(errnomem: write)
declare float @logf(float) nounwind willreturn memory(errnomem: write)
declare float @sinf(float) nounwind willreturn memory(errnomem: write)
declare float @cosf(float) nounwind willreturn memory(errnomem: write)
declare float @acosf(float) nounwind willreturn memory(errnomem: write)

!0 = !{!"the domain of every alias scope"}
