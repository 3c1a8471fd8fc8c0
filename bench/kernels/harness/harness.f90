! Shared by the kernels in Fortran. The command line and the output are described in bench/README.md.
module harness
  use iso_fortran_env, only: error_unit, int64, real64
  implicit none
  private
  public :: size_or, rows_or, cols_or, depth_or, fill, print_checksum, start_timer, next_batch, batch

  ! The calls that are timed together. It grows until they take long enough for the clock.
  integer, protected :: batch = 1
  real(real64) :: deadline, batch_start, best = huge(1.0_real64)
  integer(int64) :: state = 88172645463325252_int64

contains

  ! The argument at `position` if there are at least `needed`, or else `fallback`.
  integer function argument_or(position, needed, fallback)
    integer, intent(in) :: position, needed, fallback
    character(32) :: text
    argument_or = fallback
    if (command_argument_count() < needed) return
    call get_command_argument(position, text)
    read (text, *) argument_or
  end function

  integer function size_or(own_size)
    integer, intent(in) :: own_size
    size_or = argument_or(1, 1, own_size)
  end function

  ! As in the other languages, ROWS counts the contiguous runs and COLS is their length. Fortran stores by
  ! columns, so an array of that shape is `a(cols, rows)`.
  integer function rows_or(from_size)
    integer, intent(in) :: from_size
    rows_or = argument_or(1, 2, from_size)
  end function

  integer function cols_or(from_size)
    integer, intent(in) :: from_size
    cols_or = argument_or(2, 2, from_size)
  end function

  ! The third size of a product with a ROWS x COLS operand. It shrinks as that operand grows, to bound the work.
  integer function depth_or(from_size)
    integer, intent(in) :: from_size
    depth_or = from_size
    if (command_argument_count() < 2) return
    depth_or = min(rows_or(0), cols_or(0), 2**25 / (rows_or(0) * cols_or(0) + 1) + 4)
  end function

  pure integer(int64) function scramble(x)
    integer(int64), intent(in) :: x
    scramble = ieor(x, shiftl(x, 13))
    scramble = ieor(scramble, shiftr(scramble, 7))
    scramble = ieor(scramble, shiftl(scramble, 17))
  end function

  subroutine fill(values, count)
    integer, intent(in) :: count
    real(real64), intent(out) :: values(count)
    integer :: i
    do i = 1, count
      state = scramble(state)
      values(i) = real(shiftr(state, 11), real64) * 2.0_real64**(-53) - 0.5_real64
    end do
  end subroutine

  subroutine print_checksum(values, count)
    integer, intent(in) :: count
    real(real64), intent(in) :: values(count)
    integer(int64) :: checksum
    integer :: i
    checksum = 1469598103934665603_int64
    do i = 1, count
      checksum = scramble(ieor(checksum, transfer(values(i), checksum)))
    end do
    write (*, '(a, z16.16)') 'checksum ', checksum
  end subroutine

  real(real64) function now()
    integer(int64), save :: first = -1
    integer(int64) :: ticks, rate
    call system_clock(ticks, rate)
    if (first < 0) first = ticks
    now = real(ticks - first, real64) / real(rate, real64)
  end function

  subroutine start_timer()
    character(32) :: text
    real(real64) :: budget
    budget = 0.1_real64
    call get_environment_variable('KERNEL_SECONDS', text)
    if (text /= '') read (text, *) budget
    batch_start = now()
    deadline = batch_start + budget
  end subroutine

  ! Ends a batch, and says whether there is time for another. If not, prints the best time of one call.
  logical function next_batch()
    real(real64) :: finish
    finish = now()
    best = min(best, (finish - batch_start) / batch)
    if (finish - batch_start < 1e-4_real64) batch = 2 * batch
    next_batch = finish < deadline
    if (.not. next_batch) write (error_unit, '(a, es13.6)') 'seconds', best
    batch_start = now()
  end function
end module
