! Derived types, and memory that no statement names. The figures are derived from the text.
module schemes
  type plain
  contains
    procedure, nopass :: apply => add
  end type
  type, extends(plain) :: scaled
    real(8) :: padding(4)
  contains
    procedure, nopass :: apply => add_scaled
  end type
  type cell
    real(8) :: u = 0, v = 0, w = 0, p = 1
  end type
  class(plain), allocatable :: chosen
contains
  subroutine add(x, y)
    real(8) :: x(:), y(:)
    y = y + x
  end subroutine

  subroutine add_scaled(x, y)
    real(8) :: x(:), y(:)
    y = y + 3*x
  end subroutine

! want: --function allocated_scheme --set n=1000 --target toy.yaml => certainty == derived and flops == 2000
  subroutine allocated_scheme(n, a, b)
    real(8) :: a(n), b(n)
    class(plain), allocatable :: scheme
    allocate (scaled :: scheme)
    call scheme%apply(a, b)
  end subroutine

! want: --function pointed_scheme --set n=1000 --target toy.yaml => certainty == derived and flops == 2000
  subroutine pointed_scheme(n, a, b)
    real(8) :: a(n), b(n)
    type(scaled), target :: own
    class(plain), pointer :: scheme
    scheme => own
    call scheme%apply(a, b)
  end subroutine

! want: --function chosen_scheme --set n=1000 --target toy.yaml => certainty != derived
  subroutine chosen_scheme(n, a, b)
    real(8) :: a(n), b(n)
    call chosen%apply(a, b)
  end subroutine

! want: --function defaults --set n=1000 --target toy.yaml => certainty == derived and footprint_bytes == 32000
  subroutine defaults(n, cells)
    type(cell), allocatable :: cells(:)
    allocate (cells(n))
  end subroutine

! The product is in memory of its own, beside the three arrays.
! want: --function passed --set n=1000 --target toy.yaml => flops == 2000 and footprint_bytes == 32000
  subroutine passed(n, a, b, c)
    real(8) :: a(n), b(n), c(n)
    call add(a*b, c)
  end subroutine

! want: --function conditional --target toy.yaml => certainty == assumed
! want: --function conditional --target toy.yaml -- -fopenmp => certainty == derived and flops == 1000
! want: --function conditional --target toy.yaml -- -fno-openmp => certainty == derived and flops == 10
  subroutine conditional(a)
    real(8) :: a(1000)
    m = 10
    !$ m = 1000
    a(:m) = 2*a(:m)
  end subroutine

! want: --function exponent --set n=37 --target toy.yaml --with 'order j,i' --emit-patch => status == 0 and says *2.d0
  subroutine exponent(n, a, b)
    real(8) :: a(n), b(n, n), d0
    do i = 1, n
      d0 = 0
      do j = 1, n
        d0 = d0 + b(i, j)*2.d0
      end do
      a(i) = d0
    end do
  end subroutine
end module
