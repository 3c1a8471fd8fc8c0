subroutine scale(rows, cols, cells, factor)
  integer, intent(in) :: rows, cols
  real(8), intent(inout) :: cells(rows, cols)
  real(8), intent(in) :: factor
  integer :: i, j
  do i = 1, rows
    do j = 1, cols
      cells(i, j) = cells(i, j) * factor
    end do
  end do
end subroutine

program main
  real(8) :: cells(300, 400)
  cells = 1
  call scale(300, 400, cells, 2d0)
  print '(a, i0)', 'total ', nint(sum(cells))
end program
