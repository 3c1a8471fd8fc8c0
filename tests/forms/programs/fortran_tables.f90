! Bounds that come from tables, in Fortran. The flag keeps the subroutines out of the main program.
! flags: -mllvm -inline-threshold=-100000
#include "harness/harness.f90"

module forms
  implicit none

contains

  ! form: Each water column has a depth of its own
  subroutine depths(m, n, depth, a, out)
    integer, intent(in) :: m, n, depth(m)
    real(8), intent(in) :: a(m, n)
    real(8), intent(inout) :: out(m, n)
    integer :: i, k
    do i = 1, m
      do k = 2, depth(i)
        out(i, k) = 0.5d0 * out(i, k - 1) + a(i, k)
      end do
    end do
  end subroutine

  subroutine depths_sum(m, n, depth, a, out) ! gains beyond the cache
    integer, intent(in) :: m, n, depth(m)
    real(8), intent(in) :: a(m, n)
    real(8), intent(inout) :: out(m)
    real(8) :: total
    integer :: i, k
    do i = 1, m
      total = 0
      do k = 1, depth(i)
        total = total + a(i, k)
      end do
      out(i) = total
    end do
  end subroutine
end module

program main
  use forms
  use harness
  implicit none
  character(*), parameter :: tables = sizes // "empty-rows one-long-row"
  integer :: depth(97), i

  call read_input()
  do i = 1, m
    depth(i) = n - mod(i, 4) * (n / 8)
    if (input_name == "empty-rows" .and. mod(i, 9) < 2) depth(i) = -mod(i, 9)
    if (input_name == "one-long-row" .and. i /= 40) depth(i) = mod(i, 3)
  end do

  if (chosen("depths", tables)) call depths(m, n, depth, a, out)
  if (chosen("depths_sum", tables)) call depths_sum(m, n, depth, a, out)

  call print_digest([out])
end program
