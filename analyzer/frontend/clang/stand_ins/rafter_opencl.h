// Included before each OpenCL C file: the built-in functions that are plain code. Clang declares the others, and the
// extractor knows them by name (extract/opencl.c).
#pragma once
#pragma clang system_header

#define RAFTER_AXES(name, register, beyond)                                                                            \
    static inline size_t __rafter_##name(uint axis) {                                                                  \
        return axis == 0   ? __nvvm_read_ptx_sreg_##register##_x()                                                     \
               : axis == 1 ? __nvvm_read_ptx_sreg_##register##_y()                                                     \
               : axis == 2 ? __nvvm_read_ptx_sreg_##register##_z()                                                     \
                           : beyond;                                                                                   \
    }
RAFTER_AXES(local_id, tid, 0)
RAFTER_AXES(group_id, ctaid, 0)
RAFTER_AXES(local_size, ntid, 1)
RAFTER_AXES(num_groups, nctaid, 1)
static inline size_t __rafter_global_id(uint axis) {
    return __rafter_group_id(axis) * __rafter_local_size(axis) + __rafter_local_id(axis);
}
static inline size_t __rafter_global_size(uint axis) { return __rafter_num_groups(axis) * __rafter_local_size(axis); }

#define get_local_id(axis) __rafter_local_id(axis)
#define get_group_id(axis) __rafter_group_id(axis)
#define get_global_id(axis) __rafter_global_id(axis)
#define get_local_size(axis) __rafter_local_size(axis)
#define get_enqueued_local_size(axis) __rafter_local_size(axis)
#define get_num_groups(axis) __rafter_num_groups(axis)
#define get_global_size(axis) __rafter_global_size(axis)
#define get_global_offset(axis) ((size_t)0)
