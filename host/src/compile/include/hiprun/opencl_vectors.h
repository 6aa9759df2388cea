// vloadN and vstoreN on generic pointers. AMD's library has them, but under the names that clang 19 gave
// them, and later compilers spell those otherwise.
#pragma clang system_header

#ifdef __opencl_c_generic_address_space
#define HIPRUN_MOVES(T, N)                                                                       \
  static __attribute__((overloadable, always_inline, unused)) T##N __hiprun_vload##N(size_t at, const T *from) { \
    T##N value;                                                                                  \
    for (int i = 0; i < N; i++) value[i] = from[at * N + i];                                     \
    return value;                                                                                \
  }                                                                                              \
  static __attribute__((overloadable, always_inline, unused)) T##N __hiprun_vload##N(size_t at, __constant T *from) { \
    T##N value;                                                                                  \
    for (int i = 0; i < N; i++) value[i] = from[at * N + i];                                     \
    return value;                                                                                \
  }                                                                                              \
  static __attribute__((overloadable, always_inline, unused)) void __hiprun_vstore##N(T##N value, size_t at, T *to) { \
    for (int i = 0; i < N; i++) to[at * N + i] = value[i];                                       \
  }
#define HIPRUN_WIDTHS(T) HIPRUN_MOVES(T, 2) HIPRUN_MOVES(T, 3) HIPRUN_MOVES(T, 4) HIPRUN_MOVES(T, 8) HIPRUN_MOVES(T, 16)
HIPRUN_WIDTHS(char) HIPRUN_WIDTHS(uchar) HIPRUN_WIDTHS(short) HIPRUN_WIDTHS(ushort) HIPRUN_WIDTHS(int)
HIPRUN_WIDTHS(uint) HIPRUN_WIDTHS(long) HIPRUN_WIDTHS(ulong) HIPRUN_WIDTHS(float) HIPRUN_WIDTHS(double)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
HIPRUN_WIDTHS(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable

#define vload2 __hiprun_vload2
#define vload3 __hiprun_vload3
#define vload4 __hiprun_vload4
#define vload8 __hiprun_vload8
#define vload16 __hiprun_vload16
#define vstore2 __hiprun_vstore2
#define vstore3 __hiprun_vstore3
#define vstore4 __hiprun_vstore4
#define vstore8 __hiprun_vstore8
#define vstore16 __hiprun_vstore16
#endif
