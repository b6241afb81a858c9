module grid
  integer, parameter :: n = SIDE
  real(8) :: u(n, n)
end module
