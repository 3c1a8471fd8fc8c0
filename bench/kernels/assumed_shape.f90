! Element-wise multiply-add on assumed-shape arrays, row by row.
#include "harness/harness.f90"

module compute
  use iso_fortran_env, only: real64
  implicit none
contains
  subroutine kernel(a, b, c)
    real(real64), intent(in) :: a(:, :), b(:, :)
    real(real64), intent(inout) :: c(:, :)
    integer :: i, j
#ifndef BY_HAND
    do i = 1, size(c, 1)
      do j = 1, size(c, 2)
        c(i, j) = c(i, j) + a(i, j) * b(i, j)
      end do
    end do
#else
    do j = 1, size(c, 2)
      do i = 1, size(c, 1)
        c(i, j) = c(i, j) + a(i, j) * b(i, j)
      end do
    end do
#endif
  end subroutine kernel
end module compute

program main
  use iso_fortran_env, only: real64
  use compute
  use harness
  implicit none
  real(real64), allocatable :: a(:, :), b(:, :), c(:, :)
  integer :: side, m, n, repeat

  side = size_or(900)
  m = cols_or(side)
  n = rows_or(side + side / 3)
  allocate (a(m, n), b(m, n), c(m, n))
  call fill(a, size(a))
  call fill(b, size(b))
  call fill(c, size(c))

  !dir$ noinline
  call kernel(a, b, c)
  call print_checksum(c, size(c))

  call start_timer()
  do
    do repeat = 1, batch
      !dir$ noinline
      call kernel(a, b, c)
    end do
    if (.not. next_batch()) exit
  end do
end program main
