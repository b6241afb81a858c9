C     Fortran 77 as it is found. The figures are derived from the text.
! want: --function axpy --set n=1e7 --target xeon-8480 => certainty == derived and flops == 2e7 and memory_bytes == 24e7 within 0.02
! want: --function axpy --set m=3 --target xeon-8480 => status == 2 and says there is no size named `m` and says `N`
      SUBROUTINE AXPY(S, X, Y)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      COMMON /SIZES/ N
      DIMENSION X(*), Y(*)
      DO 10 I = 1, N
         Y(I) = Y(I)
     &        + S*X(I)                                                  SEQ00010
   10 CONTINUE
      END

C     A and C are one array, so there are two of 4000 bytes.
! want: --function shared --set nn=1000 --target xeon-8480 => certainty == derived and flops == 2000 and footprint_bytes == 8000 within 0.02 and threads == 56
      SUBROUTINE SHARED
      PARAMETER (M=1000)
      DIMENSION A(M)
      COMMON /W/ C(M), D(M), NN
      EQUIVALENCE (A(1), C(1))
C$OMP PARALLEL DO
C$OMP& PRIVATE(I)
      DO 10 I = 1, NN
   10 A(I) = C(I)*2 + D(I)
      END

! want: --function jumps --set n=500 --target xeon-8480 => certainty == derived and flops == 1000
      SUBROUTINE JUMPS(N, X)
      DIMENSION X(*)
      F(Y) = Y*Y + 1
      I = 1
   20 IF (I - N) 30, 30, 40
   30 X(I) = F(X(I))
      I = I + 1
      GOTO 20
   40 RETURN
      END
! want: --function scale --set n=1000 --target xeon-8480 -- -fopenmp => certainty == derived and flops == 1000
      SUBROUTINE SCALE(N, X)
      REAL X(N)
C$OMP PARALLEL DO
C$OMP&PRIVATE(I)
      DO 10 I = 1, N
         X(I) = 3*X(I)
   10 CONTINUE
      END
