; Whether no row overlaps a row of a rival. All families are in address order; survey.ll describes them.
; Two families are walked side by side, unless one lies wholly below the other. Within one, each row meets the next.
define i1 @compare(ptr %families, i64 %total) {
entry:
  br label %family

family:
  %f = phi i64 [ 0, %entry ], [ %f.next, %compared ]
  %a = getelementptr [7 x i64], ptr %families, i64 %f
  %rivals.at = getelementptr i64, ptr %a, i64 5
  %rivals = load i64, ptr %rivals.at
  br label %rival

rival:
  %g = phi i64 [ 0, %family ], [ %g.next, %apart ]
  %bits = lshr i64 %rivals, %g
  %is.rival = trunc i64 %bits to i1
  br i1 %is.rival, label %ends, label %apart

ends:
  %b = getelementptr [7 x i64], ptr %families, i64 %g
  %a.stride.at = getelementptr i64, ptr %a, i64 1
  %b.stride.at = getelementptr i64, ptr %b, i64 1
  %a.count.at = getelementptr i64, ptr %a, i64 2
  %b.count.at = getelementptr i64, ptr %b, i64 2
  %a.start.at = getelementptr i64, ptr %a, i64 3
  %b.start.at = getelementptr i64, ptr %b, i64 3
  %a.end.at = getelementptr i64, ptr %a, i64 4
  %b.end.at = getelementptr i64, ptr %b, i64 4
  %a.table = load ptr, ptr %a, align 8
  %b.table = load ptr, ptr %b, align 8
  %a.stride = load i64, ptr %a.stride.at
  %b.stride = load i64, ptr %b.stride.at
  %a.count = load i64, ptr %a.count.at
  %b.count = load i64, ptr %b.count.at
  %a.start = load i64, ptr %a.start.at
  %b.start = load i64, ptr %b.start.at
  %a.end = load i64, ptr %a.end.at
  %b.end = load i64, ptr %b.end.at
  ; A row of b lies behind one of a if it is at least this far on, and in front of it if at most that far.
  %behind = sub i64 %a.end, %b.start
  %in.front = sub i64 %a.start, %b.end
  %a.steps = add i64 %a.count, -1
  %b.steps = add i64 %b.count, -1
  %a.length = mul i64 %a.steps, %a.stride
  %b.length = mul i64 %b.steps, %b.stride
  %a.last.at = getelementptr i8, ptr %a.table, i64 %a.length
  %b.last.at = getelementptr i8, ptr %b.table, i64 %b.length
  %a.first.row = load ptr, ptr %a.table, align 1
  %b.first.row = load ptr, ptr %b.table, align 1
  %a.last.row = load ptr, ptr %a.last.at, align 1
  %b.last.row = load ptr, ptr %b.last.at, align 1
  %a.first = ptrtoint ptr %a.first.row to i64
  %b.first = ptrtoint ptr %b.first.row to i64
  %a.last = ptrtoint ptr %a.last.row to i64
  %b.last = ptrtoint ptr %b.last.row to i64
  %least = sub i64 %b.first, %a.last
  %most = sub i64 %b.last, %a.first
  %all.behind = icmp sge i64 %least, %behind
  %all.in.front = icmp sle i64 %most, %in.front
  %is.one.side = or i1 %all.behind, %all.in.front
  %is.one.side.settled = freeze i1 %is.one.side
  br i1 %is.one.side.settled, label %apart, label %begin

begin:
  %is.same = icmp eq i64 %f, %g
  %same = zext i1 %is.same to i64
  %same.stride = select i1 %is.same, i64 %b.stride, i64 0
  %b.from = getelementptr i8, ptr %b.table, i64 %same.stride
  %b.rows = sub i64 %b.count, %same
  %is.alone = icmp eq i64 %b.rows, 0
  br i1 %is.alone, label %apart, label %walk

walk:
  %x.at = phi ptr [ %a.table, %begin ], [ %x.at.next, %pass.a ], [ %x.at, %pass.b ]
  %y.at = phi ptr [ %b.from, %begin ], [ %y.at.along, %pass.a ], [ %y.at.next, %pass.b ]
  %x.left = phi i64 [ %a.count, %begin ], [ %x.left.next, %pass.a ], [ %x.left, %pass.b ]
  %y.left = phi i64 [ %b.rows, %begin ], [ %y.left.along, %pass.a ], [ %y.left.next, %pass.b ]
  %x.row = load ptr, ptr %x.at, align 1
  %y.row = load ptr, ptr %y.at, align 1
  %x = ptrtoint ptr %x.row to i64
  %y = ptrtoint ptr %y.row to i64
  %difference = sub i64 %y, %x
  %distance = freeze i64 %difference
  %is.behind = icmp sge i64 %distance, %behind
  br i1 %is.behind, label %pass.a, label %not.behind

pass.a:
  %x.at.next = getelementptr i8, ptr %x.at, i64 %a.stride
  %y.at.along = getelementptr i8, ptr %y.at, i64 %same.stride
  %x.left.next = add i64 %x.left, -1
  %y.left.along = sub i64 %y.left, %same
  %a.is.over = icmp eq i64 %x.left.next, %same
  br i1 %a.is.over, label %apart, label %walk

not.behind:
  %is.in.front = icmp sle i64 %distance, %in.front
  br i1 %is.in.front, label %pass.b, label %overlap

pass.b:
  %y.at.next = getelementptr i8, ptr %y.at, i64 %b.stride
  %y.left.next = add i64 %y.left, -1
  %b.is.over = icmp eq i64 %y.left.next, 0
  br i1 %b.is.over, label %apart, label %walk

apart:
  %g.next = add i64 %g, 1
  %has.met.all = icmp eq i64 %g.next, %total
  br i1 %has.met.all, label %compared, label %rival

compared:
  %f.next = add i64 %f, 1
  %is.done = icmp eq i64 %f.next, %total
  br i1 %is.done, label %done, label %family

done:
  ret i1 true

overlap:
  ret i1 false
}
