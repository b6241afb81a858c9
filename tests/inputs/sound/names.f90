! What users give and read, in Fortran's terms. The figures are derived from the text.
module layout
  type tile
    real :: weight
    integer :: first, last
  end type
  type ranks
    logical :: team
    integer :: count
  end type
  type(ranks) :: team
  type(tile), allocatable :: tiles(:)
contains
! want: --function by_team --set team%count=70 --target toy.yaml => certainty == derived and flops == 70
  subroutine by_team(x)
    real :: x(*)
    x(1:team%count) = 2*x(1:team%count)
  end subroutine

! want: --function by_tile --set 'k=2,tiles(k)%last=50' --target toy.yaml => certainty == derived and flops == 50
  subroutine by_tile(k, x)
    real :: x(*)
    x(1:tiles(k)%last) = 2*x(1:tiles(k)%last)
  end subroutine

! want: --function with_halo --set 'n=98,lbound(u,1)=-1,lbound(u,2)=-1,size(u,1)=100' --target toy.yaml => certainty == derived and flops == 10000 and footprint_bytes == 80000
  subroutine with_halo(n, u)
    real(8), allocatable :: u(:, :)
    do j = -1, n
      do i = -1, n
        u(i, j) = 2*u(i, j)
      end do
    end do
  end subroutine

! want: --function by_length --set 'len(text)=30' --target toy.yaml => flops == 30 and loops.0.variable == i
! want: --function by_length --target toy.yaml --format text => says --set 'len(text)=N'
  subroutine by_length(text, x)
    character(*) :: text
    real :: x(*)
    do 10 i = 1, len(text)
      x(i) = 2*x(i)
      if (i > 40) goto 10
      x(i) = 0
10  continue
  end subroutine
end module
