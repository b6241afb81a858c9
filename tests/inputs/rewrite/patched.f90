! Loops as people write them. The program prints every bit of what they compute.
module loops
  implicit none
  integer, parameter :: side = 37
  type grid
    integer :: nx, ny
    real(8), allocatable :: u(:,:)
  end type
contains
  subroutine transposes(n, m, a, b)
    integer, intent(in) :: n, m
    real(8) :: a(n,m), b(m,n)
    integer :: i, j ! the counters
    ! Row by row.
    rows: do i = 1, n ! outer
      columns: do j = 1, &
                      m
        if (a(i,j) < 0.25d0) cycle
        b(j,i) = b(j,i) + a(i,j) * &
                 2d0
        ! the end of the body
      end do columns
    end do rows ! done
  end subroutine

  subroutine multiplies(n, m, a, b, c)
    integer :: n, m
    real(8) :: a(n,m), b(m,n), c(n,n)
    integer(8) :: i, j, k
    integer :: i_tile
    i_tile = 3
    do i = 1, n
      do j = 1, n
        c(i,j) = i_tile
        do k = 1, m
          c(i,j) = c(i,j) + a(i,k) * b(k,j)
        enddo
        c(i,j) = c(i,j) / 4
      enddo
    enddo
  end subroutine

  subroutine accumulates(n, m, a, b, c)
    integer :: n, m, i, j, k
    real(8) :: a(n,m), b(m,n), c(n,n), s
    do i = 1, n
      do j = 1, n
        s = 0
        do k = 1, m
          s = s + a(i,k) * b(k,j)
        end do
        c(i,j) = s
      end do
    end do
  end subroutine

  subroutine strides(n, m, a, b)
    integer :: n, m, i, j
    real(8) :: a(n,m), b(m,n)
    do i = n, 2, -1
      do j = 2, m, 3
        b(j,i) = b(j,i) + a(i,j)
      end do
    end do
  end subroutine

  subroutine triangle(n, c)
    integer :: n, i, j
    real(8) :: c(n,n)
    do i = 1, n
      do j = i + 1, n
        c(i,j) = c(i,j) + i
      end do
    end do
  end subroutine

  subroutine neighbours(a, b)
    real(8) :: a(:,:), b(:,:)
    integer :: i, j, next
    do i = 1, size(a,1) - 1
      next = i + 1
      do j = 1, size(a,2)
        b(j,i) = a(next,j) - a(i,j)
      end do
    end do
  end subroutine

  subroutine threaded(n, m, a, b)
    integer :: n, m, i, j
    real(8) :: a(n,m), b(m,n)
    !$omp parallel do default(none) shared(a, b, n, m) &
    !$omp& private(i)
    do j = 1, m
      !$omp simd
      do i = 1, n
        b(j,i) = b(j,i) + a(i,j)
      end do
    end do
    !$omp end parallel do
  end subroutine

  subroutine components(g)
    type(grid) :: g
    integer :: i, j
    do i = 1, g%nx
      do j = 1, g%ny
        g%u(i,j) = g%u(i,j) * j
      end do
    end do
  end subroutine
end module

program check
  use loops
  implicit none
  call run(side, 23)
  call run(3, 0)
  call run(0, 5)
contains
  subroutine run(n, m)
    integer :: n, m, k
    real(8) :: a(n,m), b(m,n), c(n,n)
    type(grid) :: g
    a = reshape([(mod(k * 7, 13) / 13d0, k = 1, n * m)], [n, m])
    b = 1
    g = grid(n, m, a)
    call transposes(n, m, a, b)
    call multiplies(n, m, a, b, c)
    call triangle(n, c)
    print '(z16)', b, c
    call strides(n, m, a, b)
    call threaded(n, m, a, b)
    call accumulates(n, m, a, b, c)
    call neighbours(a, b)
    call components(g)
    print '(z16)', b, c, g%u
  end subroutine
end program
