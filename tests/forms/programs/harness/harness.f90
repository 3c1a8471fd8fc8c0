! Runs one subroutine of a Fortran program on one input, and prints its memory.
!
! `program SUBROUTINE` lists the inputs of a subroutine, and `program SUBROUTINE INPUT` runs one.
module harness
  use iso_c_binding, only: c_f_pointer, c_int64_t, c_loc
  implicit none
  character(*), parameter :: sizes = "large tiny one no-rows no-columns "
  character(64) :: subroutine_name, input_name
  integer :: m = 97, n = 131
  real(8), allocatable :: a(:, :), out(:, :)
  ! What the views point into.
  real(8), target :: storage(60000)

contains

  subroutine read_input()
    call get_command_argument(1, subroutine_name)
    call get_command_argument(2, input_name)
    select case (input_name)
    case ("tiny")
      m = 4
      n = 5
    case ("one")
      m = 1
      n = 1
    case ("no-rows")
      m = 0
    case ("no-columns")
      n = 0
    end select
    ! The spare column takes the sums when there is no other.
    allocate (a(m, n), out(m, max(n, 1)))
    call fill(a, size(a))
    call fill(out, size(out))
    call fill(storage, size(storage))
  end subroutine

  logical function chosen(name, inputs)
    character(*), intent(in) :: name, inputs
    chosen = name == subroutine_name
    if (chosen .and. input_name == "") then
      write (*, "(a)") inputs
      stop
    end if
  end function

  subroutine make_views(a_view, out_view)
    real(8), pointer, intent(out) :: a_view(:, :), out_view(:, :)
    real(8), pointer :: whole(:, :)
    select case (input_name)
    case ("section")
      whole(1:2 * m, 1:2 * n) => storage
      a_view => whole(1::2, :n)
      out_view => whole(2::2, n + 1:)
    case ("best-order")
      a_view(1:n, 1:m) => storage
      out_view(1:n, 1:m) => storage(30001:)
      call transpose_view(a_view)
      call transpose_view(out_view)
    case default
      a_view(1:m, 1:n) => storage
      out_view(1:m, 1:max(n, 1)) => storage(merge(m + 2, 30001, input_name == "overlap"):)
    end select
  end subroutine

  ! Gives a view the strides of an array that was made in C or NumPy. Fortran has no way to say this, so
  ! the two dimensions change places in the descriptor, which has the layout of ISO_Fortran_binding.h.
  subroutine transpose_view(view)
    real(8), pointer, intent(inout) :: view(:, :)
    type holder
      real(8), pointer :: view(:, :)
    end type
    type(holder), target, volatile :: held
    integer(c_int64_t), pointer, volatile :: words(:)
    held%view => view
    call c_f_pointer(c_loc(held), words, [9])
    words(4:9) = [words(7:9), words(4:6)]
    view => held%view
    if (size(view, 1) /= m .or. size(view, 2) /= n) error stop "the descriptor has another layout"
  end subroutine

  integer(8) function scramble(x)
    integer(8), intent(in) :: x
    scramble = ieor(x, shiftl(x, 13))
    scramble = ieor(scramble, shiftr(scramble, 7))
    scramble = ieor(scramble, shiftl(scramble, 17))
  end function

  subroutine fill(values, count)
    integer, intent(in) :: count
    real(8), intent(out) :: values(count)
    integer(8), save :: state = 88172645463325252_8
    integer :: i
    do i = 1, count
      state = scramble(state)
      values(i) = real(shiftr(state, 11), 8) * 2d0**(-53) - 0.5d0
    end do
  end subroutine

  subroutine print_digest(values)
    real(8), intent(in) :: values(:)
    integer(8) :: digest
    integer :: i
    digest = 1
    do i = 1, size(values)
      digest = scramble(ieor(digest, transfer(values(i), digest)))
    end do
    write (*, "(a, z16.16)") "memory ", digest
  end subroutine
end module
