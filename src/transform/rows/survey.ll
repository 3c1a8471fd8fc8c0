; The first of the three routines of the row test. None refers to anything outside itself.
;
; A family of rows is seven fields of eight bytes:
;   0 table     the address of its first pointer
;   1 stride    the bytes from one pointer to the next
;   2 count
;   3 start     the bytes of each row that the nest touches, up to
;   4 end
;   5 rivals    a bit for each family that it must not overlap; its own bit stands for its other rows
;   6 unsorted  the bits in which its addresses differ, while they are out of order
;
; Addresses and offsets must be below 2^58, and counts at most 2^27, so that no sum overflows.

; Turns round each family that runs down, and settles those that are in order and apart in the same pass.
; Returns the bytes that sorting the others takes, or -1 if the test has failed.
define i64 @survey(ptr %families, i64 %total) {
entry:
  %two.pointers = ptrtoint ptr getelementptr (ptr, ptr null, i64 2) to i64
  br label %family

family:
  %f = phi i64 [ 0, %entry ], [ %f.next, %surveyed ]
  %bytes = phi i64 [ 0, %entry ], [ %bytes.next, %surveyed ]
  %table.at = getelementptr [7 x i64], ptr %families, i64 %f
  %stride.at = getelementptr i64, ptr %table.at, i64 1
  %count.at = getelementptr i64, ptr %table.at, i64 2
  %start.at = getelementptr i64, ptr %table.at, i64 3
  %end.at = getelementptr i64, ptr %table.at, i64 4
  %rivals.at = getelementptr i64, ptr %table.at, i64 5
  %unsorted.at = getelementptr i64, ptr %table.at, i64 6
  %count = load i64, ptr %count.at
  %start = load i64, ptr %start.at
  %end = load i64, ptr %end.at
  %steps = add i64 %count, -1
  %start.biased = add i64 %start, u0x200000000000000
  %end.biased = add i64 %end, u0x200000000000000
  %offsets = or i64 %start.biased, %end.biased
  %offsets.fit = icmp ult i64 %offsets, u0x400000000000000
  %count.fits = icmp ult i64 %steps, u0x8000000
  %fits = and i1 %offsets.fit, %count.fits
  br i1 %fits, label %orient, label %failed

orient:
  %head.at = load ptr, ptr %table.at, align 8
  %given.stride = load i64, ptr %stride.at
  %length = mul i64 %steps, %given.stride
  %tail.at = getelementptr i8, ptr %head.at, i64 %length
  ; The rows at the ends are the likeliest to be out of order, so two further in give the direction.
  %back = sub i64 0, %given.stride
  %quarter = lshr i64 %steps, 2
  %onward = mul i64 %quarter, %given.stride
  %backward = sub i64 0, %onward
  %early.at = getelementptr i8, ptr %head.at, i64 %onward
  %late.at = getelementptr i8, ptr %tail.at, i64 %backward
  %early = load ptr, ptr %early.at, align 1
  %late = load ptr, ptr %late.at, align 1
  %is.lower = icmp ult ptr %late, %early
  %falls = freeze i1 %is.lower
  %table = select i1 %falls, ptr %tail.at, ptr %head.at
  %stride = select i1 %falls, i64 %back, i64 %given.stride
  %first.row = load ptr, ptr %table, align 1
  %first.settled = freeze ptr %first.row
  %first = ptrtoint ptr %first.settled to i64
  store ptr %table, ptr %table.at, align 8
  store i64 %stride, ptr %stride.at
  %rivals = load i64, ptr %rivals.at
  %own.bit = shl i64 1, %f
  %own.rival = and i64 %rivals, %own.bit
  %is.own.rival = icmp ne i64 %own.rival, 0
  %width = sub i64 %end, %start
  %has.width = icmp sgt i64 %width, 0
  %needs.gap = and i1 %is.own.rival, %has.width
  %gap = select i1 %needs.gap, i64 %width, i64 0
  %is.single = icmp eq i64 %steps, 0
  br i1 %is.single, label %ordered, label %ascend

ascend:
  %left = phi i64 [ %steps, %orient ], [ %left.next, %ascended ]
  %before.at = phi ptr [ %table, %orient ], [ %row.at, %ascended ]
  %before = phi i64 [ %first, %orient ], [ %row, %ascended ]
  %seen = phi i64 [ %first, %orient ], [ %seen.next, %ascended ]
  %row.at = getelementptr i8, ptr %before.at, i64 %stride
  %row.loaded = load ptr, ptr %row.at, align 1
  %row.settled = freeze ptr %row.loaded
  %row = ptrtoint ptr %row.settled to i64
  %earliest = add i64 %before, %gap
  %is.clear = icmp uge i64 %row, %earliest
  br i1 %is.clear, label %ascended, label %too.low

ascended:
  %seen.next = or i64 %seen, %row
  %left.next = add i64 %left, -1
  %is.last = icmp eq i64 %left.next, 0
  br i1 %is.last, label %ordered, label %ascend

ordered:
  %ordered.bits = phi i64 [ %first, %orient ], [ %seen.next, %ascended ]
  %other.rivals = xor i64 %rivals, %own.rival
  store i64 %other.rivals, ptr %rivals.at
  br label %judge

too.low:
  %overlaps = icmp uge i64 %row, %before
  br i1 %overlaps, label %failed, label %differ

differ:
  %at = phi i64 [ 0, %too.low ], [ %at.next, %differ ]
  %differing = phi i64 [ 0, %too.low ], [ %differing.next, %differ ]
  %any.offset = mul i64 %at, %stride
  %any.at = getelementptr i8, ptr %table, i64 %any.offset
  %any.loaded = load ptr, ptr %any.at, align 1
  %any.settled = freeze ptr %any.loaded
  %any = ptrtoint ptr %any.settled to i64
  %difference = xor i64 %any, %first
  %differing.next = or i64 %differing, %difference
  %at.next = add i64 %at, 1
  %has.all = icmp eq i64 %at.next, %count
  br i1 %has.all, label %shuffled, label %differ

shuffled:
  %shuffled.bits = or i64 %differing.next, %first
  %two.arrays = mul i64 %count, %two.pointers
  br label %judge

judge:
  %bits = phi i64 [ %ordered.bits, %ordered ], [ %shuffled.bits, %shuffled ]
  %unsorted = phi i64 [ 0, %ordered ], [ %differing.next, %shuffled ]
  %more = phi i64 [ 0, %ordered ], [ %two.arrays, %shuffled ]
  store i64 %unsorted, ptr %unsorted.at
  %addresses.fit = icmp ult i64 %bits, u0x400000000000000
  br i1 %addresses.fit, label %surveyed, label %failed

surveyed:
  %bytes.next = add i64 %bytes, %more
  %f.next = add i64 %f, 1
  %is.done = icmp eq i64 %f.next, %total
  br i1 %is.done, label %done, label %family

done:
  %sorts = icmp ne i64 %bytes.next, 0
  %with.tally = add i64 %bytes.next, 1024
  %needed = select i1 %sorts, i64 %with.tally, i64 0
  ret i64 %needed

failed:
  ret i64 -1
}
