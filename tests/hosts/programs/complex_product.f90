! Complex products, as a sum of an array expression as updates of columns, and of two conjugates.
subroutine by_sums(n, a, b, c)
  integer :: n, i, j
  complex(8) :: a(n, n), b(n, n), c(n, n)
  do j = 1, n
    do i = 1, n
      c(i, j) = sum(a(i, :) * b(:, j))
    end do
  end do
end subroutine

subroutine by_updates(n, a, b, c)
  integer :: n, i, j, k
  complex(8) :: a(n, n), b(n, n), c(n, n)
  do j = 1, n
    do k = 1, n
      do i = 1, n
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
end subroutine

subroutine of_conjugates(n, a, b, c)
  integer :: n, i, j, k
  complex(8) :: a(n, n), b(n, n), c(n, n), total
  do j = 1, n
    do i = 1, n
      total = 0
      do k = 1, n
        total = total + conjg(a(i, k)) * conjg(b(k, j))
      end do
      c(i, j) = total
    end do
  end do
end subroutine

program main
  external by_sums, by_updates, of_conjugates
  procedure(), pointer :: kernels
  complex(8), allocatable :: a(:), b(:), c(:)
  integer :: n, at, step
  n = 67 + command_argument_count()
  a = [(cmplx(mod(at, 97) - 40, mod(at, 13), 8) / 7, at = 1, n * n)]
  b = [(cmplx(mod(at, 89) - 50, mod(at, 11), 8) / 3, at = 1, n * n)]
  c = a
  do step = 1, 3
    kernels => by_sums
    if (step > 1 + command_argument_count()) kernels => by_updates
    if (step > 2 + command_argument_count()) kernels => of_conjugates
    call kernels(n, a, b, c)
    print '(2z17)', c
  end do
end program
