module points
  type point
    sequence
    real(8) :: x, y, z
  end type
end module
