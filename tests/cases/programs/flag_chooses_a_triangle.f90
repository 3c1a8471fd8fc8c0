! A flag chooses between an element and its mirror image, and the copy runs where it is not set; expect: interchanged
subroutine kernel(is_upper, n, t, x, y)
  logical :: is_upper
  integer :: n, i, j, k
  real(8) :: t(n, n), x(n, n), y(n, n), factor
  logical :: flag
  flag = is_upper
  do j = 1, n
    do k = 1, j
      if (flag) then
        factor = t(k, j)
      else
        factor = t(j, k)
      end if
      do i = 1, n
        y(i, j) = y(i, j) + factor * x(i, k)
      end do
    end do
  end do
end subroutine

program main
  integer, parameter :: side = 200
  integer, volatile :: n = side
  logical, volatile :: is_upper = .false.
  real(8) :: t(side, side), x(side, side), y(side, side)
  t = reshape([(mod(i, 89) / 13d0, i = 1, side * side)], shape(t))
  x = reshape([(mod(i, 83) / 17d0, i = 1, side * side)], shape(x))
  y = 0
  call kernel((is_upper), (n), t, x, y)
  print '(z16)', y(1, :), y(side, :)
end program
