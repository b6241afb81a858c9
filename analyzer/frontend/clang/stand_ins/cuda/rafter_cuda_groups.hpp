// Cooperative groups, and the asynchronous copies and barriers of <cuda/barrier> and <cuda_pipeline.h>.
#pragma once
#pragma clang system_header

namespace cooperative_groups {

struct thread_block {
    RAFTER_DEVICE static void sync() { __syncthreads(); }
    RAFTER_DEVICE static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    RAFTER_DEVICE static unsigned num_threads() { return size(); }
    RAFTER_DEVICE static unsigned thread_rank() {
        return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    }
    RAFTER_DEVICE static dim3 group_index() { return blockIdx; }
    RAFTER_DEVICE static dim3 thread_index() { return threadIdx; }
    RAFTER_DEVICE static dim3 group_dim() { return blockDim; }
    RAFTER_DEVICE static dim3 dim_threads() { return blockDim; }
};

struct grid_group {
    __device__ static void sync(); // not modelled, so it is reported as left out
    RAFTER_DEVICE static size_t num_blocks() { return (size_t)gridDim.x * gridDim.y * gridDim.z; }
    RAFTER_DEVICE static size_t block_rank() {
        return ((size_t)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    RAFTER_DEVICE static size_t size() { return num_blocks() * thread_block::size(); }
    RAFTER_DEVICE static size_t num_threads() { return size(); }
    RAFTER_DEVICE static size_t thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
};

template <unsigned Size, class Parent = void> struct thread_block_tile {
    unsigned parent_rank, parent_size;
    RAFTER_DEVICE static void sync() {}
    RAFTER_DEVICE static constexpr unsigned size() { return Size; }
    RAFTER_DEVICE static constexpr unsigned num_threads() { return Size; }
    RAFTER_DEVICE unsigned thread_rank() const { return parent_rank % Size; }
    RAFTER_DEVICE unsigned meta_group_rank() const { return parent_rank / Size; }
    RAFTER_DEVICE unsigned meta_group_size() const { return (parent_size + Size - 1) / Size; }
    template <class T> RAFTER_DEVICE T shfl(T value, int lane) const { return __shfl(value, lane); }
    template <class T> RAFTER_DEVICE T shfl_up(T value, int by) const { return __shfl_up(value, by); }
    template <class T> RAFTER_DEVICE T shfl_down(T value, int by) const { return __shfl_down(value, by); }
    template <class T> RAFTER_DEVICE T shfl_xor(T value, int mask) const { return __shfl_xor(value, mask); }
    RAFTER_DEVICE int any(int predicate) const { return __any(predicate); }
    RAFTER_DEVICE int all(int predicate) const { return __all(predicate); }
    RAFTER_DEVICE unsigned ballot(int predicate) const { return __ballot(predicate); }
};

// Which lanes are active together is not modelled, so the call is reported as left out. The group is a whole warp.
typedef thread_block_tile<32> coalesced_group;
__device__ void find_coalesced_threads();
RAFTER_DEVICE coalesced_group coalesced_threads() {
    find_coalesced_threads();
    return {thread_block::thread_rank() % 32, 32};
}

RAFTER_DEVICE thread_block this_thread_block() { return {}; }
RAFTER_DEVICE grid_group this_grid() { return {}; }
template <class Group> RAFTER_DEVICE void sync(const Group &group) { group.sync(); }
template <unsigned Size, class Group> RAFTER_DEVICE thread_block_tile<Size> tiled_partition(const Group &parent) {
    return {parent.thread_rank(), parent.size()};
}

template <class T> struct plus {
    RAFTER_DEVICE T operator()(T a, T b) const { return a + b; }
};
template <class T> struct less {
    RAFTER_DEVICE T operator()(T a, T b) const { return __builtin_elementwise_min(a, b); }
};
template <class T> struct greater {
    RAFTER_DEVICE T operator()(T a, T b) const { return __builtin_elementwise_max(a, b); }
};

template <class Tile, class T, class Combine> RAFTER_DEVICE T reduce(const Tile &tile, T value, Combine combine) {
#pragma unroll
    for (int mask = Tile::size() / 2; mask > 0; mask /= 2)
        value = combine(value, tile.shfl_xor(value, mask));
    return value;
}

template <class Tile, class T, class Combine = plus<T>>
RAFTER_DEVICE T inclusive_scan(const Tile &tile, T value, Combine combine = {}) {
#pragma unroll
    for (int by = 1; by < (int)Tile::size(); by *= 2) {
        T before = tile.shfl_up(value, by);
        if ((int)tile.thread_rank() >= by)
            value = combine(value, before);
    }
    return value;
}

template <class Tile, class T, class Combine = plus<T>>
RAFTER_DEVICE T exclusive_scan(const Tile &tile, T value, Combine combine = {}) {
    T before = tile.shfl_up(inclusive_scan(tile, value, combine), 1);
    return tile.thread_rank() ? before : T();
}

} // namespace cooperative_groups

RAFTER_DEVICE void __pipeline_memcpy_async(void *to, const void *from, size_t bytes) { __rafter_copy(to, from, bytes); }
RAFTER_DEVICE void __pipeline_commit() {}
RAFTER_DEVICE void __pipeline_wait_prior(size_t) {}

namespace cuda {

enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread };

template <size_t Alignment> struct aligned_size_t {
    size_t value;
    RAFTER_BOTH explicit constexpr aligned_size_t(size_t bytes) : value(bytes) {}
    RAFTER_BOTH constexpr operator size_t() const { return value; }
};

template <thread_scope Scope> struct barrier {
    struct arrival_token {};
    RAFTER_DEVICE friend void init(barrier *, long) {}
    RAFTER_DEVICE arrival_token arrive() { return {}; }
    RAFTER_DEVICE void wait(arrival_token) { __syncthreads(); }
    RAFTER_DEVICE void arrive_and_wait() { __syncthreads(); }
};

template <class Barrier> RAFTER_DEVICE void memcpy_async(void *to, const void *from, size_t bytes, Barrier &) {
    __rafter_copy(to, from, bytes);
}

// The group's threads take turns, an element each.
template <class Group, class T, class Barrier>
RAFTER_DEVICE void memcpy_async(const Group &group, T *to, const T *from, size_t bytes, Barrier &) {
    for (size_t k = group.thread_rank(); k < bytes / sizeof(T); k += group.size())
        to[k] = from[k];
}

} // namespace cuda
