// Included before each C++ file. Eigen is read as scalar code on one thread: the work and the addresses are the same,
// without the peeling and the remainders of its packets. Its types keep the alignment that they have with packets.
#if !defined(EIGEN_DONT_VECTORIZE) && !defined(EIGEN_DONT_ALIGN) && !defined(EIGEN_DONT_ALIGN_STATICALLY) &&           \
    !defined(EIGEN_MAX_STATIC_ALIGN_BYTES)
#if defined(__AVX512F__)
#define EIGEN_MAX_STATIC_ALIGN_BYTES 64
#elif defined(__AVX__)
#define EIGEN_MAX_STATIC_ALIGN_BYTES 32
#else
#define EIGEN_MAX_STATIC_ALIGN_BYTES 16
#endif
#endif
#define EIGEN_DONT_VECTORIZE
#define EIGEN_DONT_PARALLELIZE
#define EIGEN_ASM_COMMENT(text)
