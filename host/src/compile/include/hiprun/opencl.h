// OpenCL C's work-item functions, barriers, 32-bit atomics and plain arithmetic, which otherwise come
// from AMD's device libraries. `hiprun build` includes this where those are not installed.
#pragma clang system_header

#define HIPRUN_BUILTIN __attribute__((overloadable, always_inline))
#define HIPRUN_PER_AXIS(name, builtin, otherwise)                                                   \
  HIPRUN_BUILTIN size_t name(uint axis) {                                                           \
    return axis == 0   ? __builtin_amdgcn_##builtin##_x()                                           \
           : axis == 1 ? __builtin_amdgcn_##builtin##_y()                                           \
           : axis == 2 ? __builtin_amdgcn_##builtin##_z()                                           \
                       : otherwise;                                                                 \
  }
HIPRUN_PER_AXIS(get_local_id, workitem_id, 0)
HIPRUN_PER_AXIS(get_group_id, workgroup_id, 0)
HIPRUN_PER_AXIS(get_global_size, grid_size, 1)
HIPRUN_PER_AXIS(get_enqueued_local_size, workgroup_size, 1)

// The dispatch packet starts with a 16-bit header and the number of dimensions.
HIPRUN_BUILTIN uint get_work_dim(void) { return ((__constant ushort *)__builtin_amdgcn_dispatch_ptr())[1] & 3; }
// Neither hiprun nor HIP launches with an offset.
HIPRUN_BUILTIN size_t get_global_offset(uint axis) { return 0; }
HIPRUN_BUILTIN size_t get_global_id(uint axis) {
  return get_group_id(axis) * get_enqueued_local_size(axis) + get_local_id(axis);
}
HIPRUN_BUILTIN size_t get_local_size(uint axis) {
  size_t whole = get_enqueued_local_size(axis), left = get_global_size(axis) - get_group_id(axis) * whole;
  return left < whole ? left : whole;
}
HIPRUN_BUILTIN size_t get_num_groups(uint axis) {
  return ((uint)get_global_size(axis) - 1) / (uint)get_enqueued_local_size(axis) + 1;
}

HIPRUN_BUILTIN void mem_fence(cl_mem_fence_flags flags) { __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup"); }
HIPRUN_BUILTIN void barrier(cl_mem_fence_flags flags) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
HIPRUN_BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { barrier(flags); }

// Scope 4 is the device.
#define HIPRUN_FETCH(space, T, name, operation)                                                     \
  HIPRUN_BUILTIN T atomic_##name(volatile space T *p, T value) {                                    \
    return __hip_atomic_##operation(p, value, __ATOMIC_RELAXED, 4);                                 \
  }
#define HIPRUN_ATOMICS(space, T)                                                                    \
  HIPRUN_FETCH(space, T, add, fetch_add) HIPRUN_FETCH(space, T, sub, fetch_sub)                     \
  HIPRUN_FETCH(space, T, min, fetch_min) HIPRUN_FETCH(space, T, max, fetch_max)                     \
  HIPRUN_FETCH(space, T, and, fetch_and) HIPRUN_FETCH(space, T, or, fetch_or)                       \
  HIPRUN_FETCH(space, T, xor, fetch_xor) HIPRUN_FETCH(space, T, xchg, exchange)                     \
  HIPRUN_BUILTIN T atomic_inc(volatile space T *p) { return atomic_add(p, (T)1); }                  \
  HIPRUN_BUILTIN T atomic_dec(volatile space T *p) { return atomic_sub(p, (T)1); }                  \
  HIPRUN_BUILTIN T atomic_cmpxchg(volatile space T *p, T expected, T value) {                       \
    __hip_atomic_compare_exchange_strong(p, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, 4); \
    return expected;                                                                                \
  }
HIPRUN_ATOMICS(__global, int) HIPRUN_ATOMICS(__global, uint)
HIPRUN_ATOMICS(__local, int) HIPRUN_ATOMICS(__local, uint)

#define HIPRUN_ORDERED(T)                                                                           \
  HIPRUN_BUILTIN T min(T a, T b) { return b < a ? b : a; }                                          \
  HIPRUN_BUILTIN T max(T a, T b) { return a < b ? b : a; }                                          \
  HIPRUN_BUILTIN T clamp(T a, T low, T high) { return min(max(a, low), high); }
#define HIPRUN_UNARY(T, suffix, name) HIPRUN_BUILTIN T name(T a) { return __builtin_##name##suffix(a); }
#define HIPRUN_REAL(T, suffix)                                                                      \
  HIPRUN_ORDERED(T) HIPRUN_UNARY(T, suffix, sqrt) HIPRUN_UNARY(T, suffix, fabs)                     \
  HIPRUN_UNARY(T, suffix, floor) HIPRUN_UNARY(T, suffix, ceil) HIPRUN_UNARY(T, suffix, trunc)       \
  HIPRUN_BUILTIN T fmin(T a, T b) { return __builtin_fmin##suffix(a, b); }                          \
  HIPRUN_BUILTIN T fmax(T a, T b) { return __builtin_fmax##suffix(a, b); }                          \
  HIPRUN_BUILTIN T fma(T a, T b, T c) { return __builtin_fma##suffix(a, b, c); }                    \
  HIPRUN_BUILTIN T mad(T a, T b, T c) { return a * b + c; }
HIPRUN_ORDERED(int) HIPRUN_ORDERED(uint) HIPRUN_ORDERED(long) HIPRUN_ORDERED(ulong)
HIPRUN_REAL(float, f) HIPRUN_REAL(double, )
