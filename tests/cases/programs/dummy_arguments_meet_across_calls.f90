! The tags that keep two dummy arguments apart hold for one call, not from row to row; expect: same-output
! when forced: kernel reordered
module filters
contains
  subroutine smooth(n, x, y)
    integer :: n, i
    real(8) :: x(:), y(:), t
    t = 0
    do i = 1, n
      t = t * 0.5 + x(i)
      y(i) = t
    end do
  end subroutine

  subroutine kernel(n, a)
    integer :: n, j
    real(8) :: a(n, n)
    do j = 2, n
      call smooth(n, a(j - 1, :), a(j, :))
    end do
  end subroutine
end module

program rows
  use filters
  real(8), allocatable :: a(:, :)
  integer, volatile :: side = 512
  allocate (a(side, side))
  do j = 1, side
    do i = 1, side
      a(i, j) = mod(i * 7 + j * 13, 17)
    end do
  end do
  call kernel(side, a)
  print *, a(side, side), a(side / 2, 3)
end program
