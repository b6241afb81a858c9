! A smoother whose loops run across the columns, and an update in array syntax.
module smoothing
  implicit none
  integer, parameter :: dp = kind(1.d0)
contains
  subroutine smooth(n, a, b)
    integer, intent(in) :: n
    real(dp), intent(in) :: a(0:n + 1, 0:n + 1)
    real(dp), intent(out) :: b(n, n)
    integer :: i, j
    do i = 1, n
      do j = 1, n
        b(i, j) = 0.25_dp*(a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1))
      end do
    end do
  end subroutine

  subroutine relax(u, v, weight)
    real(dp), intent(inout) :: u(:, :)
    real(dp), intent(in) :: v(:, :), weight
    u = u + weight*(v - u)
  end subroutine
end module
