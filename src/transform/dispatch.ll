; The bytes of the widest vectors that the processor has and the system saves: 64 for AVX-512 with its parts VL, BW and
; DQ, 32 for AVX2 with FMA, and else 16. Asking takes long in a virtual machine, so the answer is kept. Threads that ask
; at once all store the same. The other arguments are functions that each read one register of the answers.
define i32 @vector_bytes(ptr %known, ptr %read.leaves, ptr %read.basic, ptr %read.features, ptr %read.saved) {
start:
  %kept = load atomic i32, ptr %known monotonic, align 4
  %is.kept = icmp ne i32 %kept, 0
  br i1 %is.kept, label %done, label %ask

ask:
  %leaves = call i32 %read.leaves()
  %has.leaf7 = icmp uge i32 %leaves, 7
  %basic = call i32 %read.basic()
  ; Bit 12 is FMA, bit 27 allows xgetbv, and bit 28 is AVX.
  %basic.wanted = and i32 %basic, u0x18001000
  %has.avx = icmp eq i32 %basic.wanted, u0x18001000
  %may.ask = and i1 %has.leaf7, %has.avx
  br i1 %may.ask, label %extended, label %keep

extended:
  %saved = call i32 %read.saved()
  %features = call i32 %read.features()
  ; The system saves the lower and the upper halves of the registers, and bit 5 is AVX2.
  %saved.256 = and i32 %saved, 6
  %saves.256 = icmp eq i32 %saved.256, 6
  %avx2 = and i32 %features, 32
  %has.avx2 = icmp ne i32 %avx2, 0
  %can.256 = and i1 %saves.256, %has.avx2
  ; It also saves the masks and the 32 whole registers, and bits 16, 17, 30 and 31 are F, DQ, BW and VL.
  %saved.512 = and i32 %saved, u0xE6
  %saves.512 = icmp eq i32 %saved.512, u0xE6
  %avx512 = and i32 %features, -1073545184
  %has.avx512 = icmp eq i32 %avx512, -1073545184
  %can.512 = and i1 %saves.512, %has.avx512
  %narrow = select i1 %can.256, i32 32, i32 16
  %widest = select i1 %can.512, i32 64, i32 %narrow
  br label %keep

keep:
  %bytes = phi i32 [ 16, %ask ], [ %widest, %extended ]
  store atomic i32 %bytes, ptr %known monotonic, align 4
  br label %done

done:
  %result = phi i32 [ %kept, %start ], [ %bytes, %keep ]
  ret i32 %result
}
