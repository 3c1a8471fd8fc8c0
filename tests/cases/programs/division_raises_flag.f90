! A division under a condition raises no flag as written, and one in the vectorized copy; expect: same-output
! when forced: kernel reordered
! flags: -O2 -march=x86-64-v3
module work
contains
  subroutine kernel(a, b, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: a(n, n)
    real(8), intent(in) :: b(n, n)
    integer :: i, j
    do i = 1, n
      do j = 1, n
        if (b(i, j) /= 0) a(i, j) = a(i, j) / b(i, j)
      end do
    end do
  end subroutine
end module

program main
  use work
  use ieee_exceptions
  implicit none
  type holder
    procedure(kernel), pointer, nopass :: run
  end type
  type(holder), volatile :: opaque
  real(8), save :: a(64, 64), b(64, 64)
  logical :: raised
  a = 1
  b = 2
  b(5, 7) = 0
  opaque%run => kernel
  call opaque%run(a, b, 64)
  call ieee_get_flag(ieee_invalid, raised)
  print *, sum(a), raised
end program
