! Comes before the Fortran kernels.

module driver
  implicit none
  interface
    subroutine observe(value) bind(c)
      integer(8), value :: value
    end subroutine
    subroutine put_real(to, value) bind(c)
      integer(8) :: to
      real(8), value :: value
    end subroutine
    subroutine stop_if(condition) bind(c)
      integer(4), value :: condition
    end subroutine
    integer(4) function descends() bind(c)
    end function
    pure integer(4) function reciprocal(value) bind(c)
      integer(4), value :: value
    end function
  end interface
end module
