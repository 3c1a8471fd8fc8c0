; What the driver provides. `stop` takes two integers as wide as a pointer.
declare void @observe(i64)
declare void @stop(...) noreturn
