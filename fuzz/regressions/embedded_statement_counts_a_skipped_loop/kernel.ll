; A random schedule moves the statements behind an inner loop into its last iteration. A test of the outer counter
; skips that loop, so the copy must not count through it.
;
; options: seed=494978;strip=7;no-jam
; flags: -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 -passes=interchange

define i32 @kernel(ptr %values, ptr %out, ptr noalias %a0, ptr noalias %a1, ptr noalias %a2, ptr noalias %a3, ptr noalias %a4, ptr noalias %a5) {
entry:
  %t1 = getelementptr i64, ptr %values, i32 14
  %n0 = load i32, ptr %t1
  %t2 = getelementptr i64, ptr %values, i32 15
  %n1 = load i32, ptr %t2
  %t6 = sub i32 %n0, 1
  %t7 = sub i32 %t6, 1
  br label %header3
header3:
  %j2.8 = phi i32 [ %t7, %entry ], [ %t99, %join33 ]
  %t14 = icmp sge i32 %j2.8, 1
  br i1 %t14, label %body4, label %exit5
body4:
  %t15 = sub i32 %j2.8, 2
  %t16 = shl nuw i32 %t15, 7
  %t17 = freeze i32 %t16
  %t18 = sext i32 %j2.8 to i64
  %t19 = getelementptr inbounds i64, ptr %a1, i64 %t18
  %t20 = load i64, ptr %t19, align 8
  %t21 = trunc i64 %t20 to i32
  %t22 = sext i32 %j2.8 to i64
  %t23 = getelementptr inbounds i64, ptr %a2, i64 %t22
  %t24 = load i64, ptr %t23, align 8
  %t25 = trunc i64 %t24 to i32
  %t26 = xor i32 %t21, %t25
  %t27 = sext i32 %j2.8 to i64
  %t28 = getelementptr inbounds i64, ptr %a1, i64 %t27
  %t29 = load i64, ptr %t28, align 8
  %t30 = trunc i64 %t29 to i32
  %t31 = add i32 %t26, %t30
  %t32 = add i32 %t31, %t17
  %t35 = icmp eq i32 %j2.8, 3
  br i1 %t35, label %then34, label %join33
then34:
  %t36 = mul i32 0, %n0
  %t37 = add i32 %t36, %j2.8
  %t38 = sext i32 %t37 to i64
  %t39 = getelementptr inbounds i64, ptr %a4, i64 %t38
  %t40 = mul i32 %n0, 1
  %t41 = sub i32 %n1, 1
  %t42 = freeze i32 %t41
  %t43 = sub i32 %t42, 1
  %t44 = mul i32 %t40, %t43
  %t45 = sext i32 %t44 to i64
  %t46 = getelementptr i64, ptr %t39, i64 %t45
  %t50 = icmp ult ptr %t39, %t46
  br i1 %t50, label %header47, label %exit49
header47:
  %s3.51 = phi i32 [ 0, %then34 ], [ %t79, %header47 ]
  %j6.52 = phi i32 [ 1, %then34 ], [ %t83, %header47 ]
  %p7.53 = phi ptr [ %t39, %then34 ], [ %t82, %header47 ]
  %t54 = freeze i32 %j6.52
  %t55 = mul i32 %t54, %n0
  %t56 = add i32 %t55, %j2.8
  %t57 = sext i32 %t56 to i64
  %t58 = getelementptr inbounds i64, ptr %a5, i64 %t57
  %t59 = load i64, ptr %t58, align 8
  %t60 = mul i64 %t59, 3
  %t61 = sext i32 %j2.8 to i64
  %t62 = getelementptr inbounds i64, ptr %a2, i64 %t61
  %t63 = load i64, ptr %t62, align 8
  %t64 = sext i32 %j2.8 to i64
  %t65 = getelementptr inbounds i64, ptr %a2, i64 %t64
  %t66 = load i64, ptr %t65, align 8
  %t67 = mul i64 %t63, %t66
  %t68 = add i64 %t60, %t67
  %t69 = freeze i32 %j6.52
  %t70 = mul i32 %t69, %n0
  %t71 = add i32 %t70, %j2.8
  %t72 = sext i32 %t71 to i64
  %t73 = getelementptr inbounds i64, ptr %a5, i64 %t72
  store i64 %t68, ptr %t73, align 8
  %t74 = getelementptr i64, ptr %p7.53, i64 0
  %t75 = load i64, ptr %t74, align 8
  %t76 = trunc i64 %t75 to i8
  %t77 = freeze i8 %t76
  %t78 = zext i8 %t77 to i32
  %t79 = add nsw i32 %s3.51, %t78
  %t80 = mul i32 %n0, 1
  %t81 = sext i32 %t80 to i64
  %t82 = getelementptr i64, ptr %p7.53, i64 %t81
  %t83 = add i32 %j6.52, 1
  %t84 = icmp ult ptr %t82, %t46
  br i1 %t84, label %header47, label %exit49
exit49:
  %t85 = phi i32 [ 0, %then34 ], [ %t79, %header47 ]
  br label %join33
join33:
  %t88 = phi i32 [ %t85, %exit49 ], [ 0, %body4 ]
  %t92 = sext i32 %t88 to i64
  %t93 = sext i32 %j2.8 to i64
  %t94 = getelementptr inbounds i64, ptr %a0, i64 %t93
  store i64 %t92, ptr %t94, align 8
  %t95 = sub i32 %t32, %t17
  %t96 = zext i32 %t95 to i64
  %t97 = sext i32 %j2.8 to i64
  %t98 = getelementptr inbounds i64, ptr %a3, i64 %t97
  store i64 %t96, ptr %t98, align 8
  %t99 = sub i32 %j2.8, 1
  br label %header3
exit5:
  ret i32 0
}
