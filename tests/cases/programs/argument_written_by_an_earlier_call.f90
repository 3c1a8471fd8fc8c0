! The first call writes through one argument what later calls read through another; expect: same-output
module totals
contains
  subroutine column(a, n, m, j, first, out)
    integer :: n, m, j, a(m, n), first, out, total, i
    ! This keeps LLVM from inlining the helper.
    if (n < 0) then
      print *, n, m, j
      print *, m, n, j
      print *, j, n, m
      stop 1
    end if
    total = 0
    do i = 1, n
      total = total + a(j, i)
    end do
    if (j > 1) total = total - first
    out = total
  end subroutine

  subroutine kernel(a, n, m, out)
    integer :: n, m, a(m, n), out(m), j
    out(1) = 0
    do j = 1, m
      call column(a, n, m, j, out(1), out(j))
    end do
  end subroutine
end module

program columns
  use totals
  integer, allocatable :: a(:, :), out(:)
  integer, volatile :: side = 512
  allocate (a(side, side), out(side))
  a = 1
  call kernel(a, side, side, out)
  print *, out(1), out(2), out(side)
end program
