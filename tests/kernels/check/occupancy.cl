// Kernels at the edges of each resource that limits occupancy.

#define BLOCK(min, max) __attribute__((amdgpu_flat_work_group_size(min, max)))
#define EXACTLY(n) __attribute__((reqd_work_group_size(n, 1, 1)))

#define REGISTER(name) kernel BLOCK(1, 64) void up_to_##name() { __asm volatile("" ::: #name); }
REGISTER(v23) REGISTER(v24) REGISTER(v48) REGISTER(v63) REGISTER(v64) REGISTER(v84) REGISTER(v95) REGISTER(v96)
REGISTER(v120) REGISTER(v128) REGISTER(v168) REGISTER(v192) REGISTER(v255)
REGISTER(s73) REGISTER(s80) REGISTER(s88) REGISTER(s93) REGISTER(s99)
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
REGISTER(a0) REGISTER(a200)
kernel BLOCK(1, 64) void both_files() { __asm volatile("" ::: "v65", "a70"); }
#endif

#define LDS(name, bytes, sizes) \
  kernel sizes void name(global char *p) { \
    volatile local char cells[bytes]; \
    cells[p[0]] = 1; \
  }
#define EACH_BLOCK(bytes) \
  LDS(any_##bytes, bytes, BLOCK(1, 1024)) LDS(small_##bytes, bytes, BLOCK(1, 64)) \
  LDS(medium_##bytes, bytes, BLOCK(1, 320)) LDS(one_wave_##bytes, bytes, EXACTLY(32)) \
  LDS(two_waves_##bytes, bytes, EXACTLY(128)) LDS(odd_##bytes, bytes, EXACTLY(768))
EACH_BLOCK(4) EACH_BLOCK(1700) EACH_BLOCK(3100) EACH_BLOCK(5000) EACH_BLOCK(9000) EACH_BLOCK(13100) EACH_BLOCK(21840)
EACH_BLOCK(32768) EACH_BLOCK(32769) EACH_BLOCK(65536)

#define WAVES(max) kernel BLOCK(1, 64) __attribute__((amdgpu_waves_per_eu(1, max))) void waves_##max() {}
WAVES(1) WAVES(2) WAVES(4) WAVES(7)
