      SUBROUTINE HALVE(X)
      INCLUDE 'sizes.inc'
      REAL X(M)
      DO 10 I = 1, M
         X(I) = 0.5*X(I)
   10 CONTINUE
      END
