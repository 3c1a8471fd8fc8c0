; Fills three 256 x 256 arrays with noise, calls the test's `@test`, and prints a checksum of each.

@a = global [256 x [256 x i32]] zeroinitializer
@b = global [256 x [256 x i32]] zeroinitializer
@c = global [256 x [256 x i32]] zeroinitializer
@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)
declare void @test()

define void @show(i32 %value) {
entry:
  call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

define internal void @fill(ptr %array, i32 %seed) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.loop ]
  %state = phi i32 [ %seed, %entry ], [ %state.next, %i.loop ]
  %scaled = mul i32 %state, 1664525
  %state.next = add i32 %scaled, 1013904223
  %noise = ashr i32 %state.next, 20
  %to = getelementptr inbounds i32, ptr %array, i64 %i
  store i32 %noise, ptr %to
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 65536
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  ret void
}

define internal void @checksum(ptr %array) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %i.loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %i.loop ]
  %x.at = getelementptr inbounds i32, ptr %array, i64 %i
  %x = load i32, ptr %x.at
  %scaled = mul i32 %sum, 16777619
  %sum.next = xor i32 %scaled, %x
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 65536
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  call void @show(i32 %sum.next)
  ret void
}

define i32 @main() {
entry:
  call void @fill(ptr @a, i32 1)
  call void @fill(ptr @b, i32 2)
  call void @fill(ptr @c, i32 3)
  call void @test()
  call void @checksum(ptr @a)
  call void @checksum(ptr @b)
  call void @checksum(ptr @c)
  ret i32 0
}
