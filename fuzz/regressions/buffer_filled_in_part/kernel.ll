; A random schedule computes a constant once, into a buffer with a slot for each iteration. The constant is the divisor in
;
;     a0[j][i] = a1[i][j] / (3 & 63 | 1) - a1[i - 2][j - 1];
;     a2[j] = a2[j] * 31 + 2 * a3[i][j];
;
; options: seed=160493;strip=6;no-tile;no-hoist
; flags: -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 -passes=interchange

declare void @stop(i64, i64) noreturn

define i32 @kernel(ptr %values, ptr %out, ptr %a0, ptr %a1, ptr %a2, ptr %a3) {
entry:
  %t1 = getelementptr i64, ptr %values, i32 0
  %len0 = load i64, ptr %t1
  %t2 = getelementptr i64, ptr %values, i32 1
  %len1 = load i64, ptr %t2
  %t3 = getelementptr i64, ptr %values, i32 2
  %len2 = load i64, ptr %t3
  %t4 = getelementptr i64, ptr %values, i32 3
  %len3 = load i64, ptr %t4
  %t5 = getelementptr i64, ptr %values, i32 14
  %n0 = load i64, ptr %t5
  %t6 = getelementptr i64, ptr %values, i32 15
  %n1 = load i64, ptr %t6
  %t10 = sub i64 %n0, 2
  br label %header7
header7:
  %j2.11 = phi i64 [ %t10, %entry ], [ %t13, %exit16 ]
  %t12 = icmp ugt i64 %j2.11, 2
  br i1 %t12, label %body8, label %exit9
body8:
  %t13 = sub i64 %j2.11, 1
  br label %header14
header14:
  %j3.17 = phi i64 [ 2, %body8 ], [ %t72, %inside69 ]
  %t18 = sub i64 %n1, 2
  %t19 = icmp ne i64 %j3.17, %t18
  br i1 %t19, label %body15, label %exit16
body15:
  %t20 = mul i64 %j3.17, %n0
  %t21 = add i64 %t20, %t13
  %t22 = icmp ult i64 %t21, %len1
  br i1 %t22, label %inside23, label %outside24
outside24:
  call void @stop(i64 %t21, i64 %len1)
  unreachable
inside23:
  %t25 = getelementptr inbounds i64, ptr %a1, i64 %t21
  %t26 = load i64, ptr %t25, align 8
  %t27 = and i64 3, 63
  %t28 = or i64 %t27, 1
  %t29 = udiv i64 %t26, %t28
  %t30 = sub i64 %j3.17, 2
  %t31 = mul i64 %t30, %n0
  %t32 = sub i64 %t13, 1
  %t33 = add i64 %t31, %t32
  %t34 = icmp ult i64 %t33, %len1
  br i1 %t34, label %inside35, label %outside36
outside36:
  call void @stop(i64 %t33, i64 %len1)
  unreachable
inside35:
  %t37 = getelementptr inbounds i64, ptr %a1, i64 %t33
  %t38 = load i64, ptr %t37, align 8
  %t39 = sub i64 %t29, %t38
  %t40 = mul i64 %t13, %n1
  %t41 = add i64 %t40, %j3.17
  %t42 = icmp ult i64 %t41, %len0
  br i1 %t42, label %inside43, label %outside44
outside44:
  call void @stop(i64 %t41, i64 %len0)
  unreachable
inside43:
  %t45 = getelementptr inbounds i64, ptr %a0, i64 %t41
  store i64 %t39, ptr %t45, align 8
  %t46 = icmp ult i64 %t13, %len2
  br i1 %t46, label %inside47, label %outside48
outside48:
  call void @stop(i64 %t13, i64 %len2)
  unreachable
inside47:
  %t49 = getelementptr inbounds i64, ptr %a2, i64 %t13
  %t50 = load i64, ptr %t49, align 8
  %t51 = mul i64 %t50, 31
  %t52 = mul i64 %j3.17, %n0
  %t53 = add i64 %t52, %t13
  %t54 = icmp ult i64 %t53, %len3
  br i1 %t54, label %inside55, label %outside56
outside56:
  call void @stop(i64 %t53, i64 %len3)
  unreachable
inside55:
  %t57 = getelementptr inbounds i64, ptr %a3, i64 %t53
  %t58 = load i64, ptr %t57, align 8
  %t59 = mul i64 %j3.17, %n0
  %t60 = add i64 %t59, %t13
  %t61 = icmp ult i64 %t60, %len3
  br i1 %t61, label %inside62, label %outside63
outside63:
  call void @stop(i64 %t60, i64 %len3)
  unreachable
inside62:
  %t64 = getelementptr inbounds i64, ptr %a3, i64 %t60
  %t65 = load i64, ptr %t64, align 8
  %t66 = add i64 %t58, %t65
  %t67 = add i64 %t51, %t66
  %t68 = icmp ult i64 %t13, %len2
  br i1 %t68, label %inside69, label %outside70
outside70:
  call void @stop(i64 %t13, i64 %len2)
  unreachable
inside69:
  %t71 = getelementptr inbounds i64, ptr %a2, i64 %t13
  store i64 %t67, ptr %t71, align 8
  %t72 = add i64 %j3.17, 1
  br label %header14, !llvm.loop !0
exit16:
  br label %header7, !llvm.loop !1
exit9:
  ret i32 0
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}}
