! counter.f90: what a generated Fortran program counts its own work with. See fortran_counter.c.
module counter
  use iso_c_binding
  use points
  private
  public :: touch, place, trip, work, spare
  ! It stands for the temporary that a statement needs.
  real(8) :: spare(8192)
  interface
    pure subroutine see(address, bytes, flops) bind(c, name="fortran_see")
      import
      integer(c_intptr_t), value :: address
      integer(c_int), value :: bytes, flops
    end subroutine
    subroutine place_bytes(slot, address, bytes) bind(c, name="fortran_place")
      import
      integer(c_int), value :: slot, bytes
      integer(c_intptr_t), value :: address
    end subroutine
    pure subroutine trip(line) bind(c, name="fortran_trip")
      import
      integer(c_int), value :: line
    end subroutine
  end interface
  interface touch
    module procedure touch_real, touch_complex, touch_integer, touch_point
  end interface
  interface place
    module procedure place_vector, place_matrix
  end interface
contains
  elemental subroutine touch_real(x, flops)
    real(8), intent(in) :: x
    integer, intent(in) :: flops
    call see(loc(x), 8, flops)
  end subroutine

  elemental subroutine touch_complex(x, flops)
    complex(8), intent(in) :: x
    integer, intent(in) :: flops
    call see(loc(x), 16, flops)
  end subroutine

  elemental subroutine touch_integer(x, flops)
    integer, intent(in) :: x, flops
    call see(loc(x), 4, flops)
  end subroutine

  elemental subroutine touch_point(x, flops)
    type(point), intent(in) :: x
    integer, intent(in) :: flops
    call see(loc(x), 24, flops)
  end subroutine

  subroutine work(flops)
    integer :: flops
    call see(0_c_intptr_t, 0, flops)
  end subroutine

  subroutine place_vector(slot, x)
    integer :: slot
    class(*) :: x(:)
    call place_bytes(slot, loc(x(1)), size(x)*(storage_size(x)/8))
  end subroutine

  subroutine place_matrix(slot, x)
    integer :: slot
    class(*) :: x(:, :)
    call place_bytes(slot, loc(x(1, 1)), size(x)*(storage_size(x)/8))
  end subroutine
end module
