--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 12930
  - Start: 648554652279
  - End: 648555160762
  - Cpu: 1101192
...
--- !Passed
Pass: loop-interchange
Name: Interchanged
DebugLoc: { File: "/src/c/scale.c", Line: 2, Column: 3 }
Function: "scale"
Args:
  - String: "interchanged: loops 1, 2 now run in the order 2, 1 (lines 3, 2); checked at run time: index wrap, size, trip counts; the original runs below 8 iterations of loop 1 or below 134 iterations of loops 1, 2 together"
  - Loop: "1"
    DebugLoc: { File: "/src/c/scale.c", Line: 2, Column: 3 }
  - Loop: "2"
    DebugLoc: { File: "/src/c/scale.c", Line: 3, Column: 5 }
  - OldOrder: "1, 2"
  - NewOrder: "2, 1"
  - Access: "load"
    DebugLoc: { File: "/src/c/scale.c", Line: 4, Column: 27 }
  - Stride: "a run-time number of bytes"
  - Checks: "index wrap, size, trip counts"
  - Sizes: "below 8 iterations of loop 1 or below 134 iterations of loops 1, 2 together"
  - Moves: "interchange"
  - Gain: "4.1"
  - Id: 'd5d9b807f44a0393'
  - Nanoseconds: 17193
  - Original: 0
  - Copy: 1
  - Failed: '0 trip counts'
  - Failed: '0 index wrap'
  - Failed: '0 size'
...
