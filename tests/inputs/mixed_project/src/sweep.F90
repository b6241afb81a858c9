subroutine sweep()
  use grid
  do k = 1, PASSES
    do i = 1, n
      do j = 1, n
        u(i, j) = 2*u(i, j)
      end do
    end do
  end do
end subroutine
