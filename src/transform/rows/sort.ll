; Sorts each unsorted family; survey.ll describes one. An allocator mostly leaves only a few rows out of order, so
; insertion comes first. After four moves per row, the sort starts again by eight differing bits at a time, lowest first.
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
  %behind = getelementptr ptr, ptr %other, i64 %count
  %given = load ptr, ptr %table.at, align 8
  %given.stride = load i64, ptr %stride.at
  %most.moves = shl i64 %count, 2
  br i1 %is.ordered, label %sorted, label %take

take:
  %taken = phi i64 [ 0, %family ], [ %taken.next, %put ]
  %new.at = phi ptr [ %given, %family ], [ %new.at.next, %put ]
  %allowed = phi i64 [ %most.moves, %family ], [ %moves.left, %put ]
  %new.row = load ptr, ptr %new.at, align 1
  %new = freeze ptr %new.row
  br label %seek

seek:
  %hole = phi i64 [ %taken, %take ], [ %hole.next, %raise ]
  %moves.left = phi i64 [ %allowed, %take ], [ %moves.next, %raise ]
  %hole.at = getelementptr ptr, ptr %one, i64 %hole
  %is.lowest = icmp eq i64 %hole, 0
  br i1 %is.lowest, label %put, label %look

look:
  %hole.next = add i64 %hole, -1
  %lower.at = getelementptr ptr, ptr %one, i64 %hole.next
  %lower = load ptr, ptr %lower.at, align 4
  %is.in.place = icmp ule ptr %lower, %new
  br i1 %is.in.place, label %put, label %raise

raise:
  store ptr %lower, ptr %hole.at, align 4
  %moves.next = add i64 %moves.left, -1
  %gives.up = icmp eq i64 %moves.next, 0
  br i1 %gives.up, label %find, label %seek

put:
  store ptr %new, ptr %hole.at, align 4
  %new.at.next = getelementptr i8, ptr %new.at, i64 %given.stride
  %taken.next = add i64 %taken, 1
  %has.taken.all = icmp eq i64 %taken.next, %count
  br i1 %has.taken.all, label %inserted, label %take

inserted:
  store ptr %one, ptr %table.at, align 8
  store i64 %pointer, ptr %stride.at
  br label %sorted

find:
  %shift = phi i64 [ 0, %raise ], [ %shift.up, %skip ], [ %shift.next, %moved ]
  %bits = phi i64 [ %unsorted, %raise ], [ %bits.up, %skip ], [ %bits.next, %moved ]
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
  %is.sorted = icmp eq i64 %bits.next, 0
  br i1 %is.sorted, label %sorted, label %find

sorted:
  %free = phi ptr [ %one, %family ], [ %behind, %inserted ], [ %behind, %moved ]
  %f.next = add i64 %f, 1
  %is.done = icmp eq i64 %f.next, %total
  br i1 %is.done, label %done, label %family

done:
  ret void
}
