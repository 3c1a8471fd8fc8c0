; What the driver provides. `stop` takes two integers as wide as a pointer.
declare void @observe(i64)
declare void @put(ptr, i64, i32)
declare void @stop(...) noreturn

declare double @sqrt(double) nounwind willreturn memory(errnomem: write)
declare double @exp(double) nounwind willreturn memory(errnomem: write)
declare double @log(double) nounwind willreturn memory(errnomem: write)

!0 = !{!"the domain of every alias scope"}
