; Sorts each unsorted family by eight of its differing bits at a time, lowest first. survey.ll describes a family.
; The scratch memory holds a tally of 256 counts, and then two arrays for each such family.
define void @sort(ptr %families, i64 %total, ptr %tally) {
entry:
  %pointer = ptrtoint ptr getelementptr (ptr, ptr null, i64 1) to i64
  %arrays = getelementptr i32, ptr %tally, i64 256
  br label %family

family:
  %f = phi i64 [ 0, %entry ], [ %f.next, %sorted ]
  %one = phi ptr [ %arrays, %entry ], [ %free, %sorted ]
  %table.at = getelementptr [7 x i64], ptr %families, i64 %f
  %stride.at = getelementptr i64, ptr %table.at, i64 1
  %count.at = getelementptr i64, ptr %table.at, i64 2
  %unsorted.at = getelementptr i64, ptr %table.at, i64 6
  %count = load i64, ptr %count.at
  %unsorted = load i64, ptr %unsorted.at
  %other = getelementptr ptr, ptr %one, i64 %count
  %is.ordered = icmp eq i64 %unsorted, 0
  br i1 %is.ordered, label %sorted, label %find

find:
  %shift = phi i64 [ 0, %family ], [ %shift.up, %skip ], [ %shift.next, %moved ]
  %bits = phi i64 [ %unsorted, %family ], [ %bits.up, %skip ], [ %bits.next, %moved ]
  %differs = trunc i64 %bits to i1
  br i1 %differs, label %clear, label %skip

skip:
  %shift.up = add i64 %shift, 1
  %bits.up = lshr i64 %bits, 1
  br label %find

clear:
  %c = phi i64 [ 0, %find ], [ %c.next, %clear ]
  %c.at = getelementptr i32, ptr %tally, i64 %c
  store i32 0, ptr %c.at
  %c.next = add i64 %c, 1
  %is.clear = icmp eq i64 %c.next, 256
  br i1 %is.clear, label %pass, label %clear

pass:
  %source = load ptr, ptr %table.at, align 8
  %stride = load i64, ptr %stride.at
  %is.in.one = icmp eq ptr %source, %one
  %target = select i1 %is.in.one, ptr %other, ptr %one
  br label %vote

vote:
  %v = phi i64 [ %count, %pass ], [ %v.next, %vote ]
  %v.at = phi ptr [ %source, %pass ], [ %v.at.next, %vote ]
  %v.row = load ptr, ptr %v.at, align 1
  %v.settled = freeze ptr %v.row
  %v.address = ptrtoint ptr %v.settled to i64
  %v.shifted = lshr i64 %v.address, %shift
  %v.digit = and i64 %v.shifted, 255
  %votes.at = getelementptr i32, ptr %tally, i64 %v.digit
  %votes = load i32, ptr %votes.at
  %votes.next = add i32 %votes, 1
  store i32 %votes.next, ptr %votes.at
  %v.at.next = getelementptr i8, ptr %v.at, i64 %stride
  %v.next = add i64 %v, -1
  %has.voted = icmp eq i64 %v.next, 0
  br i1 %has.voted, label %sum, label %vote

sum:
  %s = phi i64 [ 0, %vote ], [ %s.next, %sum ]
  %below = phi i32 [ 0, %vote ], [ %below.next, %sum ]
  %s.at = getelementptr i32, ptr %tally, i64 %s
  %share = load i32, ptr %s.at
  store i32 %below, ptr %s.at
  %below.next = add i32 %below, %share
  %s.next = add i64 %s, 1
  %is.summed = icmp eq i64 %s.next, 256
  br i1 %is.summed, label %move, label %sum

move:
  %m = phi i64 [ %count, %sum ], [ %m.next, %move ]
  %m.at = phi ptr [ %source, %sum ], [ %m.at.next, %move ]
  %m.row = load ptr, ptr %m.at, align 1
  %m.settled = freeze ptr %m.row
  %m.address = ptrtoint ptr %m.settled to i64
  %m.shifted = lshr i64 %m.address, %shift
  %m.digit = and i64 %m.shifted, 255
  %place.at = getelementptr i32, ptr %tally, i64 %m.digit
  %place = load i32, ptr %place.at
  %place.next = add i32 %place, 1
  store i32 %place.next, ptr %place.at
  %index = zext i32 %place to i64
  %to = getelementptr ptr, ptr %target, i64 %index
  store ptr %m.settled, ptr %to, align 4
  %m.at.next = getelementptr i8, ptr %m.at, i64 %stride
  %m.next = add i64 %m, -1
  %has.moved = icmp eq i64 %m.next, 0
  br i1 %has.moved, label %moved, label %move

moved:
  store ptr %target, ptr %table.at, align 8
  store i64 %pointer, ptr %stride.at
  %shift.next = add i64 %shift, 8
  %bits.next = lshr i64 %bits, 8
  %behind = getelementptr ptr, ptr %other, i64 %count
  %is.sorted = icmp eq i64 %bits.next, 0
  br i1 %is.sorted, label %sorted, label %find

sorted:
  %free = phi ptr [ %one, %family ], [ %behind, %moved ]
  %f.next = add i64 %f, 1
  %is.done = icmp eq i64 %f.next, %total
  br i1 %is.done, label %done, label %family

done:
  ret void
}
