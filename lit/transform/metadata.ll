; for (j...) for (i...) out[i][j] = in[i][j];   // with a range, and alias scopes that last for one iteration of j
;
; RUN: %opt -passes=interchange -S %s | FileCheck %s
; RUN: %compare %s 'function(interchange<trace>),default<O2>' | grep reordered

@a = external global [256 x [256 x i32]]
@b = external global [256 x [256 x i32]]

; The original keeps what it had.
; CHECK: %x = load i32, {{.*}}!range
; CHECK: store i32 %x, {{.*}}!noalias

; The copy has what the guard proved instead.
; CHECK: call void @llvm.experimental.noalias.scope.decl(metadata [[FIRST:![0-9]+]])
; CHECK: load i32, ptr %{{[a-z.0-9]+}}, align 4, !alias.scope [[IN:![0-9]+]], !noalias [[OUT:![0-9]+]], !llvm.access.group [[GROUP:![0-9]+]]
; CHECK: store i32 {{.*}}, !alias.scope [[OUT]], !noalias [[IN]], !llvm.access.group [[GROUP]]
; CHECK-DAG: [[IN]] = !{[[SCOPE:![0-9]+]]}
; CHECK-DAG: [[SCOPE]] = distinct !{[[SCOPE]], !{{[0-9]+}}}
; CHECK-DAG: !{!"llvm.loop.parallel_accesses", [[GROUP]]}
define void @copy(ptr %out, ptr %in) {
entry:
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %entry ], [ %j.next, %i.done ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %j.loop ], [ %i.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr %in, i64 %i, i64 %j
  %x = load i32, ptr %x.at, !range !3, !alias.scope !0
  %to = getelementptr inbounds [256 x i32], ptr %out, i64 %i, i64 %j
  store i32 %x, ptr %to, !noalias !0
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 256
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  ret void
}

define void @test() {
  call void @copy(ptr @a, ptr @b)
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2, !"in"}
!2 = distinct !{!2, !"column"}
!3 = !{i32 -4096, i32 4096}
