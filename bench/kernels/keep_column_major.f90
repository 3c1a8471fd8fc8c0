! Rank-1 update that already walks each column in memory order.
#include "harness/harness.f90"

module compute
  use iso_fortran_env, only: real64
  implicit none
contains
  ! The written order is the best one: BY_HAND builds the same code.
  subroutine kernel(m, n, x, y, a)
    integer, intent(in) :: m, n
    real(real64), intent(in) :: x(m), y(n)
    real(real64), intent(inout) :: a(m, n)
    integer :: i, j
    do j = 1, n
      do i = 1, m
        a(i, j) = a(i, j) + x(i) * y(j)
      end do
    end do
  end subroutine kernel
end module compute

program main
  use iso_fortran_env, only: real64
  use compute
  use harness
  implicit none
  real(real64), allocatable :: x(:), y(:), a(:, :)
  integer :: side, m, n, repeat

  side = size_or(1200)
  m = cols_or(side)
  n = rows_or(side + side / 3)
  allocate (x(m), y(n), a(m, n))
  call fill(x, size(x))
  call fill(y, size(y))
  call fill(a, size(a))

  !dir$ noinline
  call kernel(m, n, x, y, a)
  call print_checksum(a, size(a))

  call start_timer()
  do
    do repeat = 1, batch
      !dir$ noinline
      call kernel(m, n, x, y, a)
    end do
    if (.not. next_batch()) exit
  end do
end program main
