! A product built column by column, in the best order for Fortran.
#include "../harness/harness.f90"

module compute
  use iso_fortran_env, only: real64
  implicit none
contains
  subroutine kernel(m, n, p, a, b, c)
    integer, intent(in) :: m, n, p
    real(real64), intent(in) :: a(m, p), b(p, n)
    real(real64), intent(out) :: c(m, n)
    integer :: i, j, k
    real(real64) :: factor
#ifndef BY_BLAS
    do j = 1, n
      do i = 1, m
        c(i, j) = 0.0_real64
      end do
      do k = 1, p
        factor = b(k, j)
        do i = 1, m
          c(i, j) = c(i, j) + factor * a(i, k)
        end do
      end do
    end do
#else
    external :: dgemm
    call dgemm('N', 'N', m, n, p, 1.0_real64, a, m, b, p, 0.0_real64, c, m)
#endif
  end subroutine kernel
end module compute

program main
  use iso_fortran_env, only: real64
  use compute
  use harness
  implicit none
  real(real64), allocatable :: a(:, :), b(:, :), c(:, :)
  integer :: side, m, n, p, repeat

  side = size_or(900)
  m = cols_or(side + 3)
  n = depth_or(side + 5)
  p = rows_or(side)
  allocate (a(m, p), b(p, n), c(m, n))
  call fill(a, size(a))
  call fill(b, size(b))
  call fill(c, size(c))

  !dir$ noinline
  call kernel(m, n, p, a, b, c)
  call print_checksum(c, size(c))

  call start_timer()
  do
    do repeat = 1, batch
      !dir$ noinline
      call kernel(m, n, p, a, b, c)
    end do
    if (.not. next_batch()) exit
  end do
end program main
