module kinds
  integer, parameter :: wp = selected_real_kind(12), nx = 100, ny = nx*2
end module
