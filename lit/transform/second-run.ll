; for (j = 0; j < cols; j++) for (i = 0; i < rows; i++) out[i * cols + j] = in[i * cols + j];
;
; Neither the copy nor the fallback is taken up again.
; RUN: %opt -passes='interchange<force>' -S %s -o %t.once
; RUN: %opt -passes='interchange<force>,interchange<force>' -S %s -o %t.twice
; RUN: diff %t.once %t.twice
; RUN: grep interchange.copy %t.once
;
; Analyses that were computed before the pass must be right, or gone, after it.
; RUN: %compare %s 'function(require<scalar-evolution>,require<memoryssa>,interchange<trace>,verify<domtree>,verify<loops>,verify<scalar-evolution>,verify<memoryssa>,loop-mssa(licm))' | grep reordered
;
; The standard pipelines include the pass.
; RUN: env LOOP_INTERCHANGE=trace %compare %s 'default<O2>' | grep reordered
; RUN: env LOOP_INTERCHANGE=trace %compare %s 'default<O3>' | grep reordered

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]

define void @copy(ptr %out, ptr %in, i64 %rows, i64 %cols) noinline {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %row = mul nsw i64 %i, %cols
  %index = add nsw i64 %row, %j
  %x.at = getelementptr inbounds i32, ptr %in, i64 %index
  %x = load i32, ptr %x.at
  %to = getelementptr inbounds i32, ptr %out, i64 %index
  store i32 %x, ptr %to
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, %rows
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %cols
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @copy(ptr @a, ptr @b, i64 100, i64 90)
  ret void
}
