! Automatic arrays hold one column's system at a time; expect: interchanged
! flags: -ffp-contract=off
module compute
  implicit none
contains
  subroutine kernel(nx, nz, field, mixing)
    integer, intent(in) :: nx, nz
    real(8), intent(inout) :: field(nx, nz)
    real(8), intent(in) :: mixing(nx, nz)
    real(8) :: side(nz), middle(nz), right(nz), factor
    integer :: i, k
    do i = 1, nx
      do k = 1, nz
        side(k) = -mixing(i, k)
        middle(k) = 1 - 2 * side(k)
        right(k) = field(i, k)
      end do
      do k = 2, nz
        factor = side(k) / middle(k - 1)
        middle(k) = middle(k) - factor * side(k - 1)
        right(k) = right(k) - factor * right(k - 1)
      end do
      field(i, nz) = right(nz) / middle(nz)
      do k = nz - 1, 1, -1
        field(i, k) = (right(k) - side(k) * field(i, k + 1)) / middle(k)
      end do
    end do
  end subroutine
end module

program main
  use compute
  implicit none
  real(8) :: field(200 * 60), mixing(200 * 60)
  integer, volatile :: nx, nz
  integer :: at, shape
  mixing = [(mod(at * 7, 13) / 8d0, at = 1, size(mixing))]
  do shape = 1, 8
    nx = merge(200, 19, shape <= 4)
    nz = merge(60, mod(shape, 4), mod(shape, 4) == 0)
    field = [(mod(at * 37, 101), at = 1, size(field))]
    !dir$ noinline
    call kernel(nx, nz, field, mixing)
    print '(z16)', iparity(transfer(field, 0_8, size(field)))
  end do
end program
