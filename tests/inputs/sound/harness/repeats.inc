integer, parameter :: repeats = 7
