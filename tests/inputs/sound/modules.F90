! A module that uses another, through the preprocessor. The figures are derived from the text.
! want: --function step kinds.f90 --target toy.yaml => certainty == derived and flops == 40007 and footprint_bytes == 320000
! want: --function step kinds.f90 -DSQUARE --set NX=50,repeats=3 --target toy.yaml => certainty == derived and flops == 15003
! want: --target toy.yaml => status == 2 and says modules.F90:7:7: error and says the module `kinds` and says name kinds.f90 too
! want: kinds.f90 -DMISTYPED --target toy.yaml => status == 2 and says modules.F90:18: and says help:
module grid
  use kinds
  implicit none
  include 'repeats.inc'
  real(wp) :: u(nx, ny), v(nx, ny)
contains
  subroutine step()
    integer :: i, j
    do j = 1, ny
      do i = 1, nx
#ifdef MISTYPED
        ! an operand is missing
        u(i, j) = u(i, j) + *2
#elif defined(SQUARE)
        u(i, j) = u(i, j) + 0.3_wp*v(i, j)*v(i, j)
#else
        u(i, j) = u(i, j) + 0.3_wp*v(i, j)
#endif
      end do
    end do
    call edge(repeats)
  contains
    subroutine edge(count)
      integer :: count, k
      do k = 1, count
        v(1, k) = v(1, k)*2
      end do
    end subroutine
  end subroutine
end module
