; for (j...) for (i = 0; i <= j; i++) { to[i][j] = from[i][j] - i; odd ^= flags[i][j] > 0; }
;
; This schedule leaves the end of a strip as a branch in the innermost loop. The vectorizer would subtract in all lanes,
; which can raise a flag.
; RUN: %opt -passes='interchange<seed=274;strip=1;no-jam;print>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=COPY
; RUN: %opt -mtriple=x86_64-linux-gnu -force-vector-width=4 -S %s \
; RUN:   -passes='interchange<seed=274;strip=1;no-jam>,early-cse,simplifycfg,loop-vectorize' \
; RUN:   | FileCheck %s --implicit-check-not='fsub <'

; COPY: for t1 in t10 + 2 ..= %n - 1
; COPY-NOT: for
; COPY: if t9 - t10 + 2 >= 0
; COPY-NOT: for
; COPY: fsub
; CHECK: interchange.loop
define i32 @triangle(ptr %values, ptr %out, ptr %unused, ptr %flags, ptr %to, ptr %from) {
entry:
  %t1 = getelementptr i64, ptr %values, i32 14
  %n = load i64, ptr %t1
  %t3 = getelementptr i64, ptr %values, i32 18
  %origin = load i64, ptr %t3
  %t5 = getelementptr i64, ptr %values, i32 22
  %flag.pitch = load i64, ptr %t5
  %t6 = getelementptr i64, ptr %values, i32 23
  %from.pitch = load i64, ptr %t6
  %t10 = add nsw i64 %origin, 0
  br label %j.loop
j.loop:
  %odd.j = phi i32 [ 7, %entry ], [ %odd.i, %i.done ]
  %j = phi i64 [ %t10, %entry ], [ %j.next, %i.done ]
  %t14 = sub nsw i64 %n, 1
  %t15 = add nsw i64 %origin, %t14
  %j.more = icmp sle i64 %j, %t15
  br i1 %j.more, label %j.body, label %done
j.body:
  br label %i.loop
i.loop:
  %odd.i = phi i32 [ %odd.j, %j.body ], [ %t43, %i.body ]
  %i = phi i64 [ 0, %j.body ], [ %i.next, %i.body ]
  %t22 = sub nsw i64 %j, %origin
  %t23 = add nsw i64 %t22, 1
  %t24 = sub nsw i64 %t23, 1
  %i.more = icmp sle i64 %i, %t24
  br i1 %i.more, label %i.body, label %i.done
i.body:
  %t26 = mul nsw i64 %i, %from.pitch
  %t27 = sub nsw i64 %j, %origin
  %t28 = add nsw i64 %t26, %t27
  %t29 = getelementptr inbounds double, ptr %from, i64 %t28
  %x = load double, ptr %t29, align 8
  %row = sitofp i64 %i to double
  %difference = fsub double %x, %row
  %t33 = getelementptr inbounds [80 x double], ptr %to, i64 %i
  %t34 = sub nsw i64 %j, %origin
  %t35 = getelementptr inbounds double, ptr %t33, i64 %t34
  store double %difference, ptr %t35, align 8
  %t36 = mul nsw i64 %i, %flag.pitch
  %t37 = sub nsw i64 %j, %origin
  %t38 = add nsw i64 %t36, %t37
  %t39 = getelementptr inbounds double, ptr %flags, i64 %t38
  %flag = load double, ptr %t39, align 8
  %positive = fcmp ogt double %flag, 0.0
  %t42 = zext i1 %positive to i32
  %t43 = xor i32 %odd.i, %t42
  %i.next = add nsw i64 %i, 1
  br label %i.loop
i.done:
  %j.next = add nsw i64 %j, 1
  br label %j.loop
done:
  %t47 = getelementptr i64, ptr %out, i32 0
  store i32 %odd.j, ptr %t47
  ret i32 0
}
