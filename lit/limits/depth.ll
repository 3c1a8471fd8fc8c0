; for (p...) for (q...) ... for (i...) a[i][p]++;   // nine loops
;
; RUN: %remarks -passes=interchange %s | FileCheck %s

@a = external global [256 x [256 x i32]]

; CHECK: Name: UnsupportedLoopNestDepth
; CHECK: more than 8 levels
define void @deep() {
entry:
  br label %p.loop
p.loop:
  %p = phi i64 [ 0, %entry ], [ %p.next, %q.done ]
  br label %q.loop
q.loop:
  %q = phi i64 [ 0, %p.loop ], [ %q.next, %r.done ]
  br label %r.loop
r.loop:
  %r = phi i64 [ 0, %q.loop ], [ %r.next, %s.done ]
  br label %s.loop
s.loop:
  %s = phi i64 [ 0, %r.loop ], [ %s.next, %t.done ]
  br label %t.loop
t.loop:
  %t = phi i64 [ 0, %s.loop ], [ %t.next, %u.done ]
  br label %u.loop
u.loop:
  %u = phi i64 [ 0, %t.loop ], [ %u.next, %v.done ]
  br label %v.loop
v.loop:
  %v = phi i64 [ 0, %u.loop ], [ %v.next, %w.done ]
  br label %w.loop
w.loop:
  %w = phi i64 [ 0, %v.loop ], [ %w.next, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %w.loop ], [ %i.next, %i.loop ]
  %x.at = getelementptr inbounds [256 x i32], ptr @a, i64 %i, i64 %p
  %x = load i32, ptr %x.at
  %y = add i32 %x, 1
  store i32 %y, ptr %x.at
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 256
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %w.next = add nsw i64 %w, 1
  %w.more = icmp slt i64 %w.next, 2
  br i1 %w.more, label %w.loop, label %w.done
w.done:
  %v.next = add nsw i64 %v, 1
  %v.more = icmp slt i64 %v.next, 2
  br i1 %v.more, label %v.loop, label %v.done
v.done:
  %u.next = add nsw i64 %u, 1
  %u.more = icmp slt i64 %u.next, 2
  br i1 %u.more, label %u.loop, label %u.done
u.done:
  %t.next = add nsw i64 %t, 1
  %t.more = icmp slt i64 %t.next, 2
  br i1 %t.more, label %t.loop, label %t.done
t.done:
  %s.next = add nsw i64 %s, 1
  %s.more = icmp slt i64 %s.next, 2
  br i1 %s.more, label %s.loop, label %s.done
s.done:
  %r.next = add nsw i64 %r, 1
  %r.more = icmp slt i64 %r.next, 2
  br i1 %r.more, label %r.loop, label %r.done
r.done:
  %q.next = add nsw i64 %q, 1
  %q.more = icmp slt i64 %q.next, 2
  br i1 %q.more, label %q.loop, label %q.done
q.done:
  %p.next = add nsw i64 %p, 1
  %p.more = icmp slt i64 %p.next, 2
  br i1 %p.more, label %p.loop, label %p.done
p.done:
  ret void
}
