; Accessors whose panics cannot happen leave dead blocks in the draft, which no analysis may keep.
;
; options: force
; flags: -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 -passes=interchange

declare void @stop(...) noreturn

define i32 @kernel(ptr %values, ptr %out, ptr noalias %a0, ptr noalias %a1, ptr noalias %a2, ptr noalias %a3) {
entry:
  %t8 = icmp slt i32 0, 29
  br i1 %t8, label %header5, label %exit7
header5:
  %j3.9 = phi i32 [ 0, %entry ], [ %t22, %exit12 ]
  %t13 = icmp slt i32 0, 24
  br i1 %t13, label %header10, label %exit12
header10:
  %j4.14 = phi i32 [ 0, %header5 ], [ %t19, %header10 ]
  %t15 = mul nsw i32 %j3.9, 24
  %t16 = add nsw i32 %t15, %j4.14
  %t17 = sext i32 %t16 to i64
  %t18 = call ptr @element.0(ptr %a0, i64 %t17, i64 0)
  store double 0.0, ptr %t18, align 8
  %t19 = add nsw i32 %j4.14, 1
  %t20 = icmp slt i32 %t19, 24
  br i1 %t20, label %header10, label %exit12
exit12:
  %t22 = add nsw i32 %j3.9, 1
  %t23 = icmp slt i32 %t22, 29
  br i1 %t23, label %header5, label %exit7
exit7:
  %t29 = icmp slt i32 0, 10
  br i1 %t29, label %header26, label %exit28
header26:
  %j5.30 = phi i32 [ 0, %exit7 ], [ %t81, %exit33 ]
  %t34 = icmp slt i32 0, 29
  br i1 %t34, label %header31, label %exit33
header31:
  %j3.35 = phi i32 [ 0, %header26 ], [ %t77, %exit38 ]
  %t39 = icmp slt i32 0, 24
  br i1 %t39, label %header36, label %exit38
header36:
  %j4.40 = phi i32 [ 0, %header31 ], [ %t74, %header36 ]
  %t41 = mul nsw i32 %j3.35, 24
  %t42 = add nsw i32 %t41, %j4.40
  %t43 = sext i32 %t42 to i64
  %t44 = call ptr @element.0(ptr %a0, i64 %t43, i64 0)
  %t45 = load double, ptr %t44, align 8
  %t46 = mul nsw i32 %j3.35, 10
  %t47 = add nsw i32 %t46, %j5.30
  %t48 = sext i32 %t47 to i64
  %t49 = call ptr @element.1(ptr %a1, i64 %t48, i64 0)
  %t50 = load double, ptr %t49, align 8
  %t51 = mul nsw i32 %j5.30, 24
  %t52 = add nsw i32 %t51, %j4.40
  %t53 = sext i32 %t52 to i64
  %t54 = call ptr @element.2(ptr %a2, i64 %t53, i64 0)
  %t55 = load double, ptr %t54, align 8
  %t56 = fsub double %t50, %t55
  %t57 = mul nsw i32 %j3.35, 10
  %t58 = add nsw i32 %t57, %j5.30
  %t59 = sext i32 %t58 to i64
  %t60 = call ptr @element.1(ptr %a1, i64 %t59, i64 0)
  %t61 = load double, ptr %t60, align 8
  %t62 = mul nsw i32 %j5.30, 24
  %t63 = add nsw i32 %t62, %j4.40
  %t64 = sext i32 %t63 to i64
  %t65 = call ptr @element.2(ptr %a2, i64 %t64, i64 0)
  %t66 = load double, ptr %t65, align 8
  %t67 = fsub double %t61, %t66
  %t68 = fmul double %t56, %t67
  %t69 = fadd double %t45, %t68
  %t70 = mul nsw i32 %j3.35, 24
  %t71 = add nsw i32 %t70, %j4.40
  %t72 = sext i32 %t71 to i64
  %t73 = call ptr @element.0(ptr %a0, i64 %t72, i64 0)
  store double %t69, ptr %t73, align 8
  %t74 = add nsw i32 %j4.40, 1
  %t75 = icmp slt i32 %t74, 24
  br i1 %t75, label %header36, label %exit38
exit38:
  %t77 = add nsw i32 %j3.35, 1
  %t78 = icmp slt i32 %t77, 29
  br i1 %t78, label %header31, label %exit33
exit33:
  %t81 = add nsw i32 %j5.30, 1
  %t82 = icmp slt i32 %t81, 10
  br i1 %t82, label %header26, label %exit28
exit28:
  %t89 = icmp slt i32 0, 29
  br i1 %t89, label %header86, label %exit88
header86:
  %j3.90 = phi i32 [ 0, %exit28 ], [ %t110, %exit93 ]
  %t94 = icmp slt i32 0, 24
  br i1 %t94, label %header91, label %exit93
header91:
  %j4.95 = phi i32 [ 0, %header86 ], [ %t107, %header91 ]
  %t96 = mul nsw i32 %j3.90, 24
  %t97 = add nsw i32 %t96, %j4.95
  %t98 = sext i32 %t97 to i64
  %t99 = call ptr @element.0(ptr %a0, i64 %t98, i64 0)
  %t100 = load double, ptr %t99, align 8
  %t101 = fcmp ogt double %t100, 0.0
  %t102 = select i1 %t101, double %t100, double 0.0
  %t103 = mul nsw i32 %j3.90, 24
  %t104 = add nsw i32 %t103, %j4.95
  %t105 = sext i32 %t104 to i64
  %t106 = call ptr @element.0(ptr %a0, i64 %t105, i64 0)
  store double %t102, ptr %t106, align 8
  %t107 = add nsw i32 %j4.95, 1
  %t108 = icmp slt i32 %t107, 24
  br i1 %t108, label %header91, label %exit93
exit93:
  %t110 = add nsw i32 %j3.90, 1
  %t111 = icmp slt i32 %t110, 29
  br i1 %t111, label %header86, label %exit88
exit88:
  ret i32 0
}
define internal ptr @element.0(ptr %base, i64 %index, i64 %length) {
  %fits = icmp ult i64 %index, %length
  br i1 true, label %inside, label %outside
outside:
  call void @stop(i64 %index, i64 %length)
  unreachable
inside:
  %element = getelementptr inbounds double, ptr %base, i64 %index
  ret ptr %element
}
define internal ptr @element.1(ptr %base, i64 %index, i64 %length) {
  %fits = icmp ult i64 %index, %length
  br i1 true, label %inside, label %outside
outside:
  call void @stop(i64 %index, i64 %length)
  unreachable
inside:
  %element = getelementptr inbounds double, ptr %base, i64 %index
  ret ptr %element
}
define internal ptr @element.2(ptr %base, i64 %index, i64 %length) {
  %fits = icmp ult i64 %index, %length
  br i1 true, label %inside, label %outside
outside:
  call void @stop(i64 %index, i64 %length)
  unreachable
inside:
  %element = getelementptr inbounds double, ptr %base, i64 %index
  ret ptr %element
}
