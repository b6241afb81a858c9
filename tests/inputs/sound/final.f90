! A final procedure runs where no statement calls it.
module owners
  type owner
    real(8), pointer :: v(:)
  contains
    final :: triple
  end type
contains
  subroutine triple(o)
    type(owner) :: o
    o%v = 3*o%v
  end subroutine

! want: --function leaves --set n=1000 --target toy.yaml => certainty == incomplete or flops == 1000
  subroutine leaves(n, a)
    real(8), target :: a(n)
    type(owner) :: o
    o%v => a
  end subroutine
end module
