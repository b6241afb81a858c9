! The kernels of twins.c, as Fortran programmers write them.
module twins
  implicit none
  type body
    real(8) :: x, y, z, mass, pull
  end type
contains
  ! rafter: size(a)=4000000
  subroutine triad(s, a, b, c)
    real(8) :: s, a(:), b(:), c(:)
    a = b + s*c
  end subroutine

  ! rafter: n=2000
  subroutine jacobi(n, a, b)
    integer :: n
    real(8) :: a(0:n + 1, 0:n + 1), b(0:n + 1, 0:n + 1)
    b(1:n, 1:n) = 0.25d0*(a(0:n - 1, 1:n) + a(2:n + 1, 1:n) + a(1:n, 0:n - 1) + a(1:n, 2:n + 1))
  end subroutine

  ! rafter: n=200, steps=5
  subroutine heat(n, steps, u)
    integer :: n, steps, t, i, j, k
    real :: u(n, n, n)
    real, allocatable :: v(:, :, :)
    allocate (v(n, n, n))
    do t = 1, steps
      do concurrent(k=2:n - 1, j=2:n - 1, i=2:n - 1)
        v(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) + &
                     u(i, j, k + 1) - 6*u(i, j, k)
      end do
      u(2:n - 1, 2:n - 1, 2:n - 1) = u(2:n - 1, 2:n - 1, 2:n - 1) + 0.1*v(2:n - 1, 2:n - 1, 2:n - 1)
    end do
  end subroutine

  ! rafter: n=600
  subroutine product_of(n, a, b, c)
    integer :: n, j, k
    real(8) :: a(n, n), b(n, n), c(n, n)
    do j = 1, n
      do k = 1, n
        c(:, j) = c(:, j) + a(:, k)*b(k, j)
      end do
    end do
  end subroutine

  ! rafter: n=1500
  subroutine turn(n, a, b)
    integer :: n
    real(8) :: a(n, n), b(n, n)
    b = 2*transpose(a)
  end subroutine

  ! rafter: n=700
  subroutine factorise(n, a)
    integer :: n, j, k
    real(8) :: a(n, *)
    do k = 1, n
      a(k + 1:n, k) = a(k + 1:n, k)/a(k, k)
      do j = k + 1, n
        a(k + 1:n, j) = a(k + 1:n, j) - a(k + 1:n, k)*a(k, j)
      end do
    end do
  end subroutine

  ! rafter: n=3000
  subroutine substitute(n, u, x)
    integer :: n, i, j
    real(8) :: u(n, n), x(n)
    do j = n, 1, -1
      x(j) = x(j)/u(j, j)
      do i = 1, j - 1
        x(i) = x(i) - x(j)*u(i, j)
      end do
    end do
  end subroutine

  ! rafter: n=2000000
  real(8) function residual(n, s, r, q)
    integer :: n
    real(8) :: s, r(n), q(n)
    r = r - s*q
    residual = sqrt(dot_product(r, r))
  end function

  ! rafter: n=1000000
  subroutine rotate(n, r, u, w)
    integer :: n
    real(8) :: r
    complex(8) :: u(n), w(n)
    u = 2*u*w/r + 1
  end subroutine

  ! rafter: size(p)=3000
  subroutine attract(p)
    type(body) :: p(:)
    integer :: i
    do i = 1, size(p)
      p(i)%pull = sum(p%mass/sqrt((p%x - p(i)%x)**2 + (p%y - p(i)%y)**2 + (p%z - p(i)%z)**2 + 0.01d0))
    end do
  end subroutine
end module
