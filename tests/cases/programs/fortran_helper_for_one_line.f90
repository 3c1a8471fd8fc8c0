! A helper whose sums may be contracted is inlined where the target cannot fuse them; expect: interchanged
! flags: -O2 -mllvm -inline-threshold=-1000
module work
  implicit none
contains
  subroutine smooth(a, rows, cols, i, pole)
    integer, value :: rows, cols, i
    real(8), value :: pole
    real(8), intent(inout) :: a(rows, cols)
    integer :: j
    do j = 2, cols
      a(i, j) = a(i, j) + pole * a(i, j - 1)
    end do
  end subroutine smooth

  subroutine kernel(a, rows, cols, pole)
    integer, value :: rows, cols
    real(8), value :: pole
    real(8), intent(inout) :: a(rows, cols)
    integer :: i
    do i = 1, rows
      call smooth(a, rows, cols, i, pole)
    end do
  end subroutine kernel
end module work

program main
  use work
  implicit none
  real(8) :: a(200, 150)
  real(8), volatile :: pole = 0.3d0
  integer, volatile :: rows = 200, cols = 150
  integer :: at
  a = reshape([(1d0 / (mod(at, 97) + 1), at = 1, size(a))], shape(a))
  call kernel(a, rows, cols, pole)
  print '(3z17)', a(1, 150), a(77, 3), a(200, 149)
end program main
