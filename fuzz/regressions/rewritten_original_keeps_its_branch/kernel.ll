; With its accessors inlined, the nest behind the guard could be vectorized, and would divide in all lanes.
;
;     for (j = 0; j < cols; j++)
;       for (i = 0; i < rows; i++)
;         if (a0[i][j] > 0) a1[i][j] /= a0[i][j];
;
; options: seed=522362;strip=6;no-jam;no-tile;no-hoist
; flags: -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 -force-vector-width=8 -force-vector-interleave=1
; flags: -passes=simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm),gvn,loop(indvars),interchange,early-cse,simplifycfg,loop-vectorize

declare void @stop(i64, i64) noreturn

define i32 @kernel(ptr %values, ptr %out, ptr %a0, ptr %a1) {
entry:
  %t1 = getelementptr i64, ptr %values, i32 14
  %n0 = load i64, ptr %t1
  %t2 = getelementptr i64, ptr %values, i32 15
  %n1 = load i64, ptr %t2
  %t7 = icmp ult i64 0, %n0
  br i1 %t7, label %header4, label %exit6
header4:
  %j3.8 = phi i64 [ 0, %entry ], [ %t34, %exit11 ]
  %t12 = icmp ult i64 0, %n1
  br i1 %t12, label %header9, label %exit11
header9:
  %j2.13 = phi i64 [ 0, %header4 ], [ %t31, %join14 ]
  %t16 = getelementptr inbounds [128 x float], ptr %a0, i64 %j2.13
  %t17 = call ptr @element.0(ptr %t16, i64 %j3.8, i64 0)
  %t18 = load float, ptr %t17, align 4
  %t19 = fcmp ogt float %t18, 0.0
  br i1 %t19, label %then15, label %join14
then15:
  %t20 = mul nuw i64 %j2.13, 128
  %t21 = add nuw i64 %t20, %j3.8
  %t22 = call ptr @element.1(ptr %a1, i64 %t21, i64 0)
  %t23 = load float, ptr %t22, align 4
  %t24 = getelementptr inbounds [128 x float], ptr %a0, i64 %j2.13
  %t25 = call ptr @element.0(ptr %t24, i64 %j3.8, i64 0)
  %t26 = load float, ptr %t25, align 4
  %t27 = fdiv float %t23, %t26
  %t28 = mul nuw i64 %j2.13, 128
  %t29 = add nuw i64 %t28, %j3.8
  %t30 = call ptr @element.1(ptr %a1, i64 %t29, i64 0)
  store float %t27, ptr %t30, align 4
  br label %join14
join14:
  %t31 = add nuw i64 %j2.13, 1
  %t32 = icmp ult i64 %t31, %n1
  br i1 %t32, label %header9, label %exit11
exit11:
  %t34 = add nuw i64 %j3.8, 1
  %t35 = icmp ult i64 %t34, %n0
  br i1 %t35, label %header4, label %exit6
exit6:
  ret i32 0
}

define internal ptr @element.0(ptr %base, i64 %index, i64 %length) {
  %fits = icmp ult i64 %index, %length
  br i1 true, label %inside, label %outside
outside:
  call void @stop(i64 %index, i64 %length)
  unreachable
inside:
  %element = getelementptr inbounds float, ptr %base, i64 %index
  ret ptr %element
}

define internal ptr @element.1(ptr %base, i64 %index, i64 %length) {
  %fits = icmp ult i64 %index, %length
  br i1 true, label %inside, label %outside
outside:
  call void @stop(i64 %index, i64 %length)
  unreachable
inside:
  %element = getelementptr inbounds float, ptr %base, i64 %index
  ret ptr %element
}
