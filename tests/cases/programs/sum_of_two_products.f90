! The original fuses one product of a sum, and the copy the other; expect: same-output
! when forced: kernel reordered
! flags: -O2 -march=x86-64-v3
module work
contains
  subroutine kernel(a, b, w, x, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: a(n, n)
    real(8), intent(in) :: b(n, n), w(n), x
    real(8) :: s
    integer :: i, j
    do i = 1, n
      do j = 1, n
        a(i, j) = w(j) * x + b(i, j) * a(i, j)
      end do
    end do
  end subroutine
end module

program main
  use work
  implicit none
  type holder
    procedure(kernel), pointer, nopass :: run
  end type
  type(holder), volatile :: opaque
  real(8), save :: a(64, 64), b(64, 64), w(64)
  integer :: p
  a = reshape([(1d0 / p, p = 1, 4096)], [64, 64])
  b = reshape([(1d0 / (p + 7), p = 1, 4096)], [64, 64])
  w = [(1d0 / (p + 2), p = 1, 64)]
  opaque%run => kernel
  call opaque%run(a, b, w, 0.3d0, 64)
  print '(i0)', iparity(transfer(a, [0_8]))
end program
