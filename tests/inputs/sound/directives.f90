! OpenMP and OpenACC. The figures are derived from the text: each of 64 threads has its own copy of what is private.
module work
  implicit none
  integer, parameter :: dp = kind(1d0), nb = 64
contains

! want: --function triad --set n=4000 --target epyc-7763 => certainty == derived and flops == 8000 and threads == 64
! want: --function triad --set n=4000 --target epyc-7763 -- -fno-openmp => threads == 1
  subroutine triad(n,a,b,c)
    integer :: n,i
    real(dp) :: a(n),b(n),c(n)
    !$omp parallel do schedule(static)
    do i=1,n
      a(i)=b(i)+3*c(i)
    end do
    !$omp end parallel do
  end subroutine

! want: --function red --set n=4000 --target epyc-7763 => certainty == derived and flops == 32e6 and threads == 64
  subroutine red(n,a,s)
    integer :: n,i,j
    real(dp) :: a(n,n),s,t
    !$OMP PARALLEL DO PRIVATE(t) &
    !$OMP& REDUCTION(+:s) COLLAPSE(2)
    do j=1,n
      do i=1,n
        t=a(i,j)*2
        s=s+t
      end do
    end do
  end subroutine

! want: --function ws --set n=4000 --target epyc-7763 => flops == 4000 and threads == 64
  subroutine ws(n,a,b)
    integer :: n
    real(dp) :: a(n),b(n)
    !$omp parallel workshare
    a=a+b
    !$omp end parallel workshare
  end subroutine

! want: --function region --set n=4000 --target epyc-7763 -- -fopenmp => certainty == derived and flops == 4740
  subroutine region(n,a,b)
    use omp_lib
    integer :: n,i,me,nt
    real(dp) :: a(n),b(n)
    !$omp parallel private(me)
    me = 0
    !$ me = omp_get_thread_num()
    !$omp do
    do i=1,n
      a(i)=a(i)+b(i)
    end do
    !$omp end do nowait
    !$omp single
    do i=1,100
      b(i)=b(i)*2
    end do
    !$omp end single
    do i=1,10
      a(me*10+i)=a(me*10+i)*2
    end do
    !$omp end parallel
  end subroutine

! want: --function crit --set n=4000 --target epyc-7763 => held_by == atomics
  subroutine crit(n,a,s)
    integer :: n,i
    real(dp) :: a(n),s
    !$omp parallel do
    do i=1,n
      !$omp atomic
      s=s+a(i)
    end do
  end subroutine

! want: --function simd --set n=4000 --target epyc-7763 => threads == 1 and held_by != latency
  subroutine simd(n,a,s)
    integer :: n,i
    real(dp) :: a(n),s
    !$omp simd reduction(+:s)
    do i=1,n
      s=s+a(i)
    end do
  end subroutine

! want: --function acc --set n=4000 --target h100-sxm => flops == 4000 and transfer_bytes == 96000
  subroutine acc(n,a,b)
    integer :: n,i
    real(dp) :: a(n),b(n)
    !$acc parallel loop copy(a) copyin(b(1:n))
    do i=1,n
      a(i)=a(i)+b(i)
    end do
  end subroutine

! want: --function tgt --set n=4000 --target h100-sxm => flops == 4000 and transfer_bytes == 96000
  subroutine tgt(n,a,b)
    integer :: n,i
    real(dp) :: a(n),b(n)
    !$omp target teams distribute parallel do map(tofrom:a) map(to:b(1:n))
    do i=1,n
      a(i)=a(i)+b(i)
    end do
  end subroutine

! want: --function priv --set n=4000 --target epyc-7763 => flops == 256000 and footprint_bytes == 2080768
  subroutine priv(n,a)
    integer :: n,i,j
    real(dp) :: a(n,n),w(nb)
    !$omp parallel do private(w,i)
    do j=1,n
      do i=1,nb
        w(i)=a(i,j)*2
      end do
      do i=1,nb
        a(i,j)=w(nb+1-i)
      end do
    end do
  end subroutine
end module
