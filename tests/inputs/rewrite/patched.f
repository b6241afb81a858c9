C     Loops in fixed form. The program prints all that they compute.
      SUBROUTINE SHARED(N, M, A, B)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      DIMENSION A(N,M), B(M,N)
      DO 10 K = 1, 3
      DO 10 I = 1, N
      DO 10 J = 1, M
   10 B(J,I) = B(J,I) + A(I,J) * K
      END

      SUBROUTINE WIDE(NUMBEROFROWSINTHEGRID, M, A, B)
      IMPLICIT NONE
      INTEGER NUMBEROFROWSINTHEGRID, M, INDEXOFTHEROW,
     &        J
      DOUBLE PRECISION A(NUMBEROFROWSINTHEGRID,M), B(M,*)
      DO 30 INDEXOFTHEROW = 1, NUMBEROFROWSINTHEGRID                    WIDE0010
C        The next statement ends in column 72.
         DO 20 J = 1,
     $             M
            B(J,INDEXOFTHEROW) = B(J,INDEXOFTHEROW)+A(INDEXOFTHEROW,J)*3WIDE0020
     $                           5
            B(J,INDEXOFTHEROW) = B(J,INDEXOFTHEROW) / 2
   20    CONTINUE
   30 CONTINUE
      END

      subroutine tabs(n, m, a, b)
	real*8 a(n,m), b(m,n)
	do 20 i=1,n
	  do 10 j=1,m
	    b(j,i) = b(j,i) -
	1     a(i,j)
10	  continue
20	continue
      end

      PROGRAM CHECK
      DOUBLE PRECISION A(37,23), B(23,37)
      DO 10 J = 1, 23
      DO 10 I = 1, 37
      A(I,J) = MOD(I * 7 + J, 13) / 13D0
   10 B(J,I) = I
      CALL SHARED(37, 23, A, B)
      CALL WIDE(37, 23, A, B)
      CALL TABS(37, 23, A, B)
      PRINT '(Z16)', B
      END
