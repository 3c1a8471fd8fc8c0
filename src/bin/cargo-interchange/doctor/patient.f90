! Walks a matrix by rows, then checks the result.
subroutine add_row_numbers(rows, cols, cells)
  integer, intent(in) :: rows, cols
  integer(8), intent(inout) :: cells(rows, cols)
  integer :: i, j
  do i = 1, rows
    do j = 1, cols
      cells(i, j) = cells(i, j) + i
    end do
  end do
end subroutine

program patient
  integer, volatile :: rows = 300, cols = 200
  integer(8), save :: cells(300, 200) = 0
  integer :: i
  call add_row_numbers((rows), (cols), cells)
  do i = 1, 300
    if (any(cells(i, :) /= i)) error stop 1
  end do
end program
