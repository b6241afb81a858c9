// CUB's reductions over a warp and a block, by the method that it uses by default: shuffles in each warp, and then one
// thread adds up the warps.
#pragma once
#pragma clang system_header

#include <rafter_cuda_groups.hpp>
#include <rafter_cuda_half.hpp>

#include <float.h>

namespace cub {

enum BlockReduceAlgorithm { BLOCK_REDUCE_WARP_REDUCTIONS };

template <class Key, class Value> struct KeyValuePair {
    Key key;
    Value value;
    KeyValuePair() = default;
    RAFTER_BOTH KeyValuePair(Key key, Value value) : key(key), value(value) {}
};

struct Sum {
    template <class T> RAFTER_BOTH T operator()(T a, T b) const { return a + b; }
};
struct Min {
    template <class T> RAFTER_BOTH T operator()(T a, T b) const { return __builtin_elementwise_min(a, b); }
};
struct Max {
    template <class T> RAFTER_BOTH T operator()(T a, T b) const { return __builtin_elementwise_max(a, b); }
};
struct ArgMax {
    template <class Pair> RAFTER_BOTH Pair operator()(Pair a, Pair b) const {
        return b.value > a.value || (b.value == a.value && b.key < a.key) ? b : a;
    }
};

template <class T, int Threads = 32> struct WarpReduce {
    struct TempStorage {};
    RAFTER_DEVICE WarpReduce(TempStorage &) {}
    template <class Combine> RAFTER_DEVICE T Reduce(T value, Combine combine) {
        return reduce(cooperative_groups::thread_block_tile<Threads>(), value, combine);
    }
    RAFTER_DEVICE T Sum(T value) { return Reduce(value, cub::Sum()); }
};

template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1> struct BlockReduce {
    static constexpr int warps = (X * Y * Z + 31) / 32;
    struct TempStorage {
        T of_warp[warps];
    };
    TempStorage &storage;
    RAFTER_DEVICE BlockReduce(TempStorage &storage) : storage(storage) {}
    template <class Combine> RAFTER_DEVICE T Reduce(T value, Combine combine) {
        unsigned rank = (Z > 1 ? threadIdx.z * X * Y : 0) + (Y > 1 ? threadIdx.y * X : 0) + threadIdx.x;
        value = reduce(cooperative_groups::thread_block_tile<32>(), value, combine);
        if (rank % 32 == 0)
            storage.of_warp[rank / 32] = value;
        __syncthreads();
        if (rank == 0) {
#pragma unroll
            for (int k = 1; k < warps; k++)
                value = combine(value, storage.of_warp[k]);
        }
        return value;
    }
    RAFTER_DEVICE T Sum(T value) { return Reduce(value, cub::Sum()); }
};

} // namespace cub
