! Loops that get no patch.
module refused
  implicit none
  integer :: row
contains
  subroutine read_after(n, a, last)
    integer :: n, last, i
    real(8) :: a(n)
    do i = 1, n
      a(i) = 1
    end do
    last = i
  end subroutine

  subroutine module_counter(n, a)
    integer :: n
    real(8) :: a(n)
    do row = 1, n
      a(row) = 1
    end do
  end subroutine

  subroutine changes_bound(n, a)
    integer :: n, m, i
    real(8) :: a(n)
    m = n
    do i = 1, m
      a(i) = 1
      m = 2
    end do
  end subroutine

  subroutine named_cycle(n, a)
    integer :: n, i, j
    real(8) :: a(n,n)
    do i = 1, n
      inner: do j = 1, n
        if (a(i,j) < 0) cycle inner
        a(i,j) = 1
      end do inner
    end do
  end subroutine

  subroutine conditional(n, a)
    integer :: n, i, j
    real(8) :: a(n,n)
    do i = 1, n
      do j = 1, n
#ifdef SKEWED
        a(i,j) = a(i-1,j+1)
#endif
        a(i,j) = a(i,j) + 1
      end do
    end do
  end subroutine

  subroutine under_openmp(n, a)
    integer :: n, i, j
    real(8) :: a(n,n)
    do i = 1, n
      do j = 1, n
        !$ a(i,j) = a(1,1)
        a(i,j) = a(i,j) + 1
      end do
    end do
  end subroutine

  subroutine collapsed(n, a)
    integer :: n, i, j
    real(8) :: a(n,n)
    !$omp parallel do collapse(2)
    do i = 1, n
      do j = 1, n
        a(i,j) = 1
      end do
    end do
  end subroutine

  subroutine threaded(n, a)
    integer :: n, i, j
    real(8) :: a(n,n)
    !$omp parallel do private(j)
    do i = 1, n
      do j = 1, n
        a(i,j) = 1
      end do
    end do
  end subroutine

  subroutine offloaded(n, a)
    integer :: n, i, j
    real(8) :: a(n,n)
    !$acc kernels
    do i = 1, n
      do j = 1, n
        a(i,j) = 1
      end do
    end do
    !$acc end kernels
  end subroutine

  subroutine hinted(n, a)
    integer :: n, i, j
    real(8) :: a(n,n)
    do i = 1, n
      !DEC$ IVDEP
      do j = 1, n
        a(i,j) = 1
      end do
    end do
  end subroutine

  subroutine divides(n, m, a)
    integer :: n, m, i, j
    real(8) :: a(n,n)
    do i = 1, m
      do j = 1, n / m
        a(i,j) = 1
      end do
    end do
  end subroutine

  subroutine concurrent(n, a)
    integer :: n, i, j
    real(8) :: a(n,n)
    do concurrent (i = 1:n, j = 1:n)
      a(i,j) = 1
    end do
  end subroutine

  subroutine one_line(n, a)
    integer :: n, i, j
    real(8) :: a(n,n)
    do i = 1, n; do j = 1, n
      a(i,j) = 1
    end do; end do
  end subroutine

  subroutine scales(n, a, x)
    integer :: n, i, j
    real(8) :: a(n,n), x(n), t
    do i = 1, n
      t = 2 * x(i)
      do j = 1, n
        a(i,j) = t
      end do
    end do
  end subroutine

  subroutine packs(n, a, x)
    integer :: n, i, j, at
    real(8) :: a(n,n), x(n*n)
    at = 0
    do i = 1, n
      do j = 1, n
        at = at + 1
        x(at) = a(i,j)
      end do
    end do
  end subroutine

  subroutine two_loops(n, a)
    integer :: n, i, j
    real(8) :: a(n,n)
    do i = 1, n
      a(i,1) = 1
    end do
    do j = 1, n
      a(j,2) = a(j,1)
    end do
  end subroutine
end module
