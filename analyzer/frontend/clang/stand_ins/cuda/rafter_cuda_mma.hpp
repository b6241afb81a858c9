// Warp matrix functions. Each thread moves and multiplies a 32nd of its warp's tile.
#pragma once
#pragma clang system_header

#include <rafter_cuda_half.hpp>

template <class In, class Sum> __device__ Sum __rafter_matrix(In a, In b, Sum c, int multiply_adds);

namespace nvcuda {
namespace wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major, mem_col_major };
namespace precision {
struct tf32;
}

template <class T> struct __stored { typedef T type; };
template <> struct __stored<precision::tf32> { typedef float type; };

template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
    typedef typename __stored<T>::type element_type;
    static constexpr int rows = __is_same(Use, matrix_b) ? K : M, columns = __is_same(Use, matrix_a) ? K : N;
    static constexpr int num_elements = rows * columns / 32, num_storage_elements = num_elements;
    element_type x[num_elements];
};

// Neighbouring threads take neighbouring pieces, of at most 16 bytes.
template <bool Loads, class Fragment, class T>
RAFTER_DEVICE void __move_tile(Fragment &tile, T *memory, unsigned pitch, bool by_rows) {
    constexpr int most = 16 / sizeof(T), piece = Fragment::num_elements < most ? Fragment::num_elements : most;
    int width = by_rows ? Fragment::columns : Fragment::rows;
    int lane = __nvvm_read_ptx_sreg_laneid();
#pragma unroll
    for (int k = 0; k < Fragment::num_elements / piece; k++) {
        int first = (k * 32 + lane) * piece;
        T *there = memory + (size_t)(first / width) * pitch + first % width;
        if (Loads)
            __rafter_copy((void *)&tile.x[k * piece], there, piece * sizeof(T));
        else
            __rafter_copy((void *)there, &tile.x[k * piece], piece * sizeof(T));
    }
}

template <class Use, int M, int N, int K, class T, class Layout>
RAFTER_DEVICE void load_matrix_sync(fragment<Use, M, N, K, T, Layout> &tile, const typename __stored<T>::type *from,
                                    unsigned pitch, layout_t layout = mem_row_major) {
    __move_tile<true>(tile, from, pitch, !__is_same(Layout, col_major) && layout == mem_row_major);
}

template <class Fragment>
RAFTER_DEVICE void store_matrix_sync(typename Fragment::element_type *to, const Fragment &tile, unsigned pitch,
                                     layout_t layout) {
    __move_tile<false>(tile, to, pitch, layout == mem_row_major);
}

template <class Fragment> RAFTER_DEVICE void fill_fragment(Fragment &tile, typename Fragment::element_type value) {
#pragma unroll
    for (int k = 0; k < Fragment::num_elements; k++)
        tile.x[k] = value;
}

// The first elements stand for their fragments.
template <int M, int N, int K, class T, class A, class B, class C>
RAFTER_DEVICE void mma_sync(fragment<accumulator, M, N, K, T> &d, const A &a, const B &b, const C &c, bool = false) {
    d.x[0] = __rafter_matrix(a.x[0], b.x[0], c.x[0], M * N * K / 32);
}

RAFTER_DEVICE float __float_to_tf32(float a) { return a; }

} // namespace wmma
} // namespace nvcuda
