; 2  #pragma unroll 2
; 3  for (j...)
; 4    #pragma unroll 4
; 5    for (i...)
; 6      a[i][j] = 1;
;
; RUN: %opt -passes=interchange -S %s | FileCheck %s
; RUN: %opt -passes=interchange -pass-remarks=loop-interchange -disable-output %s 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: %compare %s 'interchange<trace>' | grep 'fill nest.c:3: reordered'

@a = external global [256 x [256 x i32]]

; REMARK: nest.c:3:1: interchanged: loops 1, 2 now run in the order 2, 1 (lines 5, 3)

; The inner loop is now the one over j, with its line and its pragma.
; CHECK: store i32 1, {{.*}}!dbg [[STORE:![0-9]+]]
; CHECK: br {{.*}}!llvm.loop [[J:![0-9]+]]
; CHECK-DAG: [[STORE]] = !DILocation(line: 6,
; CHECK-DAG: [[J_LINE:![0-9]+]] = !DILocation(line: 3,
; CHECK-DAG: [[I_LINE:![0-9]+]] = !DILocation(line: 5,
; CHECK-DAG: [[TWO:![0-9]+]] = !{!"llvm.loop.unroll.count", i32 2}
; CHECK-DAG: [[FOUR:![0-9]+]] = !{!"llvm.loop.unroll.count", i32 4}
; CHECK-DAG: [[J]] = distinct !{[[J]], [[J_LINE]], [[TWO]],
; CHECK-DAG: distinct !{!{{[0-9]+}}, [[I_LINE]], [[FOUR]],
define void @fill() !dbg !3 {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %to = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %j
  store i32 1, ptr %to, !dbg !6
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done, !dbg !5, !llvm.loop !8
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done, !dbg !4, !llvm.loop !7
j.done:
  ret void
}

define void @test() {
  call void @fill()
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "nest.c", directory: "/")
!3 = distinct !DISubprogram(name: "fill", file: !2, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 3, column: 1, scope: !3)
!5 = !DILocation(line: 5, column: 3, scope: !3)
!6 = !DILocation(line: 6, column: 5, scope: !3)
!7 = distinct !{!7, !4, !{!"llvm.loop.unroll.count", i32 2}}
!8 = distinct !{!8, !5, !{!"llvm.loop.unroll.count", i32 4}}
