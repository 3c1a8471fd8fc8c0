! A product as three plain loops. Prints a hash of the result for each size.
subroutine product_f64(m, n, k, a, b, c)
  integer :: m, n, k, i, j, p
  real(8) :: a(m, k), b(k, n), c(m, n)
  do i = 1, m
    do j = 1, n
      do p = 1, k
        c(i, j) = c(i, j) + a(i, p) * b(p, j)
      end do
    end do
  end do
end subroutine

program main
  integer, parameter :: room = 8000
  integer :: sizes(3, 8) = reshape([0, 9, 9, 9, 9, 0, 1, 1, 1, 1, 67, 45, 67, 1, 45, 49, 17, 19, 487, 9, 13, 53, 51, 131], [3, 8])
  real(8) :: a(room), b(room), c(room)
  integer(8) :: hash
  integer :: at, run
  do at = 1, room
    a(at) = (mod(at, 97) - 40) / 7d0
    b(at) = (mod(at, 89) - 50) / 7d0
    c(at) = mod(at, 5)
  end do
  do run = 1, size(sizes, 2)
    !dir$ noinline
    call product_f64(sizes(1, run), sizes(2, run), sizes(3, run), a, b, c)
    hash = 0
    do at = 1, room
      hash = ieor(ishftc(hash, 7), transfer(c(at), hash))
    end do
    print *, sizes(:, run), hash
  end do
end program
