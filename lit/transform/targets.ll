; for (j = 0; j < cols; j++) for (i = 0; i < rows; i++) out[i * cols + j] = in[i * cols + j];
;
; RUN: %cross_opt -mtriple=aarch64-unknown-linux-gnu -passes=interchange -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll && llc -O0 %t.ll -o %t.s
; RUN: %cross_opt -mtriple=i686-unknown-linux-gnu -passes=interchange -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll && llc -O0 %t.ll -o %t.s
; RUN: %cross_opt -mtriple=wasm32-unknown-unknown -passes=interchange -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll && llc -O0 %t.ll -o %t.s
;
; The cost model does not describe a GPU.
; RUN: %cross_opt -mtriple=nvptx64-nvidia-cuda -passes='interchange<force>' -S %s -o %t.ll
; RUN: not grep interchange.copy %t.ll

; CHECK: interchange.guard:
; CHECK: interchange.copy:
define void @copy(ptr %out, ptr %in, i32 %short.rows, i32 %short.cols) {
entry:
  %rows = sext i32 %short.rows to i64
  %cols = sext i32 %short.cols to i64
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
