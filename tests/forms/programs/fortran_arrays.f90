! Arrays in Fortran, walked along their rows. The flag keeps the subroutines out of the main program.
! flags: -mllvm -inline-threshold=-100000
#include "harness/harness.f90"

module forms
  implicit none
  real(8), allocatable :: field(:, :), source(:, :)

  type grid
    real(8), allocatable :: cells(:, :)
  end type

contains

  ! form: Explicit-shape arrays
  subroutine explicit(m, n, a, out)
    integer, intent(in) :: m, n
    real(8), intent(in) :: a(m, n)
    real(8), intent(inout) :: out(m, n)
    integer :: i, j
    do i = 1, m
      do j = 1, n
        out(i, j) = out(i, j) + 2 * a(i, j)
      end do
    end do
  end subroutine

  subroutine explicit_sum(m, n, a, out)
    integer, intent(in) :: m, n
    real(8), intent(in) :: a(m, n)
    real(8), intent(inout) :: out(m, n)
    real(8) :: total
    integer :: i, j
    do i = 1, m
      total = 0
      do j = 1, n
        total = total + a(i, j)
      end do
      out(i, 1) = total
    end do
  end subroutine

  subroutine explicit_triangle(m, n, a, out)
    integer, intent(in) :: m, n
    real(8), intent(in) :: a(m, n)
    real(8), intent(inout) :: out(m, n)
    integer :: i, j
    do i = 1, m
      do j = i, n
        out(i, j) = out(i, j) + 2 * a(i, j)
      end do
    end do
  end subroutine

  ! form: Assumed-size arrays with a leading dimension
  subroutine leading(m, n, ld, a, out)
    integer, intent(in) :: m, n, ld
    real(8), intent(in) :: a(ld, *)
    real(8), intent(inout) :: out(ld, *)
    integer :: i, j
    do i = 1, m
      do j = 1, n
        out(i, j) = out(i, j) + 2 * a(i, j)
      end do
    end do
  end subroutine

  subroutine leading_sum(m, n, ld, a, out)
    integer, intent(in) :: m, n, ld
    real(8), intent(in) :: a(ld, *)
    real(8), intent(inout) :: out(ld, *)
    real(8) :: total
    integer :: i, j
    do i = 1, m
      total = 0
      do j = 1, n
        total = total + a(i, j)
      end do
      out(i, 1) = total
    end do
  end subroutine

  subroutine leading_triangle(m, n, ld, a, out)
    integer, intent(in) :: m, n, ld
    real(8), intent(in) :: a(ld, *)
    real(8), intent(inout) :: out(ld, *)
    integer :: i, j
    do i = 1, m
      do j = i, n
        out(i, j) = out(i, j) + 2 * a(i, j)
      end do
    end do
  end subroutine

  ! form: Assumed-shape arrays, whose strides the guard compares
  subroutine assumed(a, out)
    real(8), intent(in) :: a(:, :)
    real(8), intent(inout) :: out(:, :)
    integer :: i, j
    do i = 1, size(a, 1)
      do j = 1, size(a, 2)
        out(i, j) = out(i, j) + 2 * a(i, j)
      end do
    end do
  end subroutine

  subroutine assumed_sum(a, out)
    real(8), intent(in) :: a(:, :)
    real(8), intent(inout) :: out(:, :)
    real(8) :: total
    integer :: i, j
    do i = 1, size(a, 1)
      total = 0
      do j = 1, size(a, 2)
        total = total + a(i, j)
      end do
      out(i, 1) = total
    end do
  end subroutine

  subroutine assumed_triangle(a, out)
    real(8), intent(in) :: a(:, :)
    real(8), intent(inout) :: out(:, :)
    integer :: i, j
    do i = 1, size(a, 1)
      do j = i, size(a, 2)
        out(i, j) = out(i, j) + 2 * a(i, j)
      end do
    end do
  end subroutine

  ! form: Allocatable arguments
  subroutine allocatables(a, out)
    real(8), allocatable, intent(in) :: a(:, :)
    real(8), allocatable, intent(inout) :: out(:, :)
    integer :: i, j
    do i = 1, size(a, 1)
      do j = 1, size(a, 2)
        out(i, j) = out(i, j) + 2 * a(i, j)
      end do
    end do
  end subroutine

  subroutine allocatables_sum(a, out)
    real(8), allocatable, intent(in) :: a(:, :)
    real(8), allocatable, intent(inout) :: out(:, :)
    real(8) :: total
    integer :: i, j
    do i = 1, size(a, 1)
      total = 0
      do j = 1, size(a, 2)
        total = total + a(i, j)
      end do
      out(i, 1) = total
    end do
  end subroutine

  subroutine allocatables_triangle(a, out)
    real(8), allocatable, intent(in) :: a(:, :)
    real(8), allocatable, intent(inout) :: out(:, :)
    integer :: i, j
    do i = 1, size(a, 1)
      do j = i, size(a, 2)
        out(i, j) = out(i, j) + 2 * a(i, j)
      end do
    end do
  end subroutine

  ! form: Allocatable arrays in a module
  subroutine in_module()
    integer :: i, j
    do i = 1, size(field, 1)
      do j = 1, size(field, 2)
        field(i, j) = field(i, j) + 2 * source(i, j)
      end do
    end do
  end subroutine

  subroutine in_module_sum()
    real(8) :: total
    integer :: i, j
    do i = 1, size(field, 1)
      total = 0
      do j = 1, size(field, 2)
        total = total + source(i, j)
      end do
      field(i, 1) = total
    end do
  end subroutine

  subroutine in_module_triangle()
    integer :: i, j
    do i = 1, size(field, 1)
      do j = i, size(field, 2)
        field(i, j) = field(i, j) + 2 * source(i, j)
      end do
    end do
  end subroutine

  ! form: Pointer arrays, which may overlap
  subroutine pointers(a, out)
    real(8), pointer, intent(in) :: a(:, :), out(:, :)
    integer :: i, j
    do i = 1, size(a, 1)
      do j = 1, size(a, 2)
        out(i, j) = out(i, j) + 2 * a(i, j)
      end do
    end do
  end subroutine

  subroutine pointers_sum(a, out)
    real(8), pointer, intent(in) :: a(:, :), out(:, :)
    real(8) :: total
    integer :: i, j
    do i = 1, size(a, 1)
      total = 0
      do j = 1, size(a, 2)
        total = total + a(i, j)
      end do
      out(i, 1) = total
    end do
  end subroutine

  subroutine pointers_triangle(a, out)
    real(8), pointer, intent(in) :: a(:, :), out(:, :)
    integer :: i, j
    do i = 1, size(a, 1)
      do j = i, size(a, 2)
        out(i, j) = out(i, j) + 2 * a(i, j)
      end do
    end do
  end subroutine

  ! form: An allocatable component of a derived type
  subroutine component(g)
    type(grid), intent(inout) :: g
    integer :: i, j
    do i = 1, size(g%cells, 1)
      do j = 1, size(g%cells, 2)
        g%cells(i, j) = 0.5d0 * g%cells(i, j) + j
      end do
    end do
  end subroutine

  ! form: Lower bounds other than 1, and a negative step
  subroutine backwards(m, n, out)
    integer, intent(in) :: m, n
    real(8), intent(inout) :: out(0:m - 1, -1:n - 2)
    integer :: i, j
    do i = 0, m - 1
      do j = n - 3, -1, -1
        out(i, j) = out(i, j) + 0.5d0 * out(i, j + 1)
      end do
    end do
  end subroutine

  ! form: `maxval` of a row
  subroutine row_maximum_sum(m, n, a, out)
    integer, intent(in) :: m, n
    real(8), intent(in) :: a(m, n)
    real(8), intent(inout) :: out(m)
    integer :: i
    do i = 1, m
      out(i) = maxval(a(i, :))
    end do
  end subroutine

  ! form: Assignment to a row: `out(i, :) = ...`
  subroutine row_assignment(m, n, a, out)
    integer, intent(in) :: m, n
    real(8), intent(in) :: a(m, n)
    real(8), intent(inout) :: out(m, n)
    integer :: i
    do i = 1, m
      out(i, :) = out(i, :) + 2 * a(i, :)
    end do
  end subroutine

  ! form: `max` over the whole nest
  subroutine peak_sum(m, n, a, peak)
    integer, intent(in) :: m, n
    real(8), intent(in) :: a(m, n)
    real(8), intent(out) :: peak
    integer :: i, j
    peak = 0
    do i = 1, m
      do j = 1, n
        peak = max(peak, abs(a(i, j)))
      end do
    end do
  end subroutine

  ! form: A maximum with its position, in arguments
  subroutine place_sum(m, n, a, peak, row, column)
    integer, intent(in) :: m, n
    real(8), intent(in) :: a(m, n)
    real(8), intent(inout) :: peak, row, column
    integer :: i, j
    peak = 0
    do i = 1, m
      do j = 1, n
        if (a(i, j) > peak) then
          peak = a(i, j)
          row = i
          column = j
        end if
      end do
    end do
  end subroutine

  ! form: The matrix product
  subroutine matrix_product(n, a, b, c)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n, n), b(n, n)
    real(8), intent(inout) :: c(n, n)
    integer :: i, j, k
    do i = 1, n
      do j = 1, n
        do k = 1, n
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine
end module

program main
  use forms
  use harness
  implicit none
  character(*), parameter :: views = sizes // "section best-order"
  real(8), pointer :: a_view(:, :), out_view(:, :)
  type(grid) :: g

  call read_input()
  call make_views(a_view, out_view)
  source = a
  field = out
  g%cells = out

  if (chosen("explicit", sizes)) call explicit(m, n, a, out)
  if (chosen("explicit_sum", sizes)) call explicit_sum(m, n, a, out)
  if (chosen("explicit_triangle", sizes)) call explicit_triangle(m, n, a, out)
  if (chosen("leading", sizes)) call leading(m - 1, n, m, a, out)
  if (chosen("leading_sum", sizes)) call leading_sum(m - 1, n, m, a, out)
  if (chosen("leading_triangle", sizes)) call leading_triangle(m - 1, n, m, a, out)
  if (chosen("assumed", views)) call assumed(a_view, out_view)
  if (chosen("assumed_sum", views)) call assumed_sum(a_view, out_view)
  if (chosen("assumed_triangle", views)) call assumed_triangle(a_view, out_view)
  if (chosen("allocatables", sizes)) call allocatables(a, out)
  if (chosen("allocatables_sum", sizes)) call allocatables_sum(a, out)
  if (chosen("allocatables_triangle", sizes)) call allocatables_triangle(a, out)
  if (chosen("in_module", sizes)) call in_module()
  if (chosen("in_module_sum", sizes)) call in_module_sum()
  if (chosen("in_module_triangle", sizes)) call in_module_triangle()
  if (chosen("pointers", views // " overlap")) call pointers(a_view, out_view)
  if (chosen("pointers_sum", views // " overlap")) call pointers_sum(a_view, out_view)
  if (chosen("pointers_triangle", views // " overlap")) call pointers_triangle(a_view, out_view)
  if (chosen("component", sizes)) call component(g)
  if (chosen("backwards", sizes)) call backwards(m, n, out)
  if (chosen("row_maximum_sum", "large tiny one no-rows")) call row_maximum_sum(m, n, a, out)
  if (chosen("row_assignment", sizes)) call row_assignment(m, n, a, out)
  if (chosen("peak_sum", sizes)) call peak_sum(m, n, a, storage(1))
  if (chosen("place_sum", sizes)) call place_sum(m, n, a, storage(1), storage(2), storage(3))
  if (chosen("matrix_product", sizes)) call matrix_product(min(m, n), a, source, out)

  call print_digest([out, field, g%cells, storage])
end program
