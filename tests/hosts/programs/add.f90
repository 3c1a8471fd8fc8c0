! `program ROWS COLS` adds two matrices.
subroutine kernel(rows, cols, a, b, c)
  implicit none
  integer, intent(in) :: rows, cols
  real(8), intent(in) :: a(rows, cols), b(rows, cols)
  real(8), intent(out) :: c(rows, cols)
  integer :: i, j
  do i = 1, rows ! outer loop
    do j = 1, cols ! inner loop
      c(i, j) = a(i, j) + b(i, j)
    end do
  end do
end subroutine

program main
  implicit none
  real(8), allocatable :: a(:), b(:), c(:)
  integer :: rows, cols, n
  character(16) :: text
  call get_command_argument(1, text)
  read (text, *) rows
  call get_command_argument(2, text)
  read (text, *) cols
  a = [(mod(n, 251), n = 1, rows * cols)]
  b = [(mod(n, 13), n = 1, rows * cols)]
  c = a
  !dir$ noinline
  call kernel(rows, cols, a, b, c)
  print *, sum([(c(n) * mod(n, 97), n = 1, rows * cols)])
end program
