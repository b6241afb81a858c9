! Fortran's kinds of array. The figures are derived from the text.
module kernels
  implicit none
  integer, parameter :: dp = kind(1.d0)
  type field
    integer :: nx, ny
    real(dp), allocatable :: u(:, :), v(:, :)
  end type
contains
! want: --function smooth --set n=4000 --target xeon-8480 => certainty == derived and flops == 64e6 and memory_bytes == 384e6 within 0.02 and loops.0.variable == j
! want: --function smooth --set n=4000 --target xeon-8480 -- -fopenmp => threads == 56
  subroutine smooth(n, a, b)
    integer, intent(in) :: n
    real(dp) :: a(0:n + 1, 0:n + 1), b(0:n + 1, 0:n + 1)
    integer :: i, j
    !$omp parallel do
    do j = 1, n
      do i = 1, n
        b(i, j) = 0.25_dp*(a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1))
      end do
    end do
  end subroutine

! want: check --function by_rows --set n=8000 --target xeon-8480 --format text => says strided-access and says a(i, j)
  subroutine by_rows(n, a)
    integer, intent(in) :: n
    real(dp) :: a(n, n)
    integer :: i, j
    do i = 1, n
      do j = 1, n
        a(i, j) = 2*a(i, j)
      end do
    end do
  end subroutine

! want: --function whole_arrays --set 'size(b,1)=3000,size(b,2)=5000' --target xeon-8480 => flops == 30e6 and memory_bytes == 360e6 within 0.02
  subroutine whole_arrays(a, b, s)
    real(dp), intent(in) :: a(:, :), s
    real(dp), intent(inout) :: b(:, :)
    b = b + s*a
  end subroutine

! want: --function components --set 'f%nx=3000,f%ny=5000' --target xeon-8480 => certainty != incomplete and flops == 15e6 and footprint_bytes == 240e6 within 0.02
  subroutine components(f)
    type(field) :: f
    integer :: i, j
    do concurrent(j=1:f%ny, i=1:f%nx)
      f%u(i, j) = f%v(i, j)**2
    end do
  end subroutine

! want: --function intrinsics --set n=1000 --target xeon-8480 => certainty == derived and flops == 2001002000 within 0.0001
  subroutine intrinsics(n, a, b, c, r)
    integer, intent(in) :: n
    real(dp) :: a(n, n), b(n, n), c(n, n), r
    c = matmul(a, b)
    r = sum(c) + dot_product(a(:, 1), b(:, 1))
  end subroutine
end module

! want: --function old_transpose --set n=96 --target toy.yaml => certainty == derived and footprint_bytes == 294912
subroutine old_transpose(n, a, b, c)
  real(8) :: a(n, n), b(n, n), c(n, n)
  associate (x => transpose(a))
    a = a*2
    c = matmul(x, b)
  end associate
end subroutine

! want: --function empty_product --set n=96,m=0 --target toy.yaml => certainty != derived
subroutine empty_product(n, m, a, b, c)
  real(8) :: a(n, m), b(m, n), c(n, n)
  c = matmul(a, b)
end subroutine

! want: --function interior --set 'size(u,1)=512,size(u,2)=512' --target toy.yaml => says `size(v,1)` is assumed to be 509
subroutine interior(u, v)
  real(8) :: u(:, :), v(:, :)
  do j = 1, size(u, 2)
    do i = 4, size(u, 1) - 3
      v(i, j) = u(i + 3, j) - u(i - 3, j)
    end do
  end do
end subroutine

! want: --function block_after_temporary --set n=100 --target toy.yaml => certainty == assumed and says this block is assumed not to get
subroutine block_after_temporary(n, a, y)
  real(8) :: a(n, n), y(n)
  real(8), allocatable :: t(:)
  a = a + transpose(a)
  allocate (t(n))
  t = 2*y
  y = t(n:1:-1)
end subroutine
