// One source for hiprun and for Oclgrind. Without AMD's device libraries, clang has only its own built-ins.
#ifdef __AMDGPU__
#define get_local_id(axis) (axis ? __builtin_amdgcn_workitem_id_y() : __builtin_amdgcn_workitem_id_x())
#define get_group_id(axis) (axis ? __builtin_amdgcn_workgroup_id_y() : __builtin_amdgcn_workgroup_id_x())
#define barrier(flags) \
  (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), \
   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#endif

kernel void matmul(global const float *a, global const float *b, global float *c, uint n) {
  local float left[16][16], right[16][16];
  uint x = get_local_id(0), y = get_local_id(1);
  uint column = get_group_id(0) * 16 + x, row = get_group_id(1) * 16 + y;
  float sum = 0;
  for (uint first = 0; first < n; first += 16) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = 0; i < 16; i++) sum += left[y][i] * right[i][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void scale(global const float *in, global float *out) {
  uint i = get_group_id(0) * 256 + get_local_id(0);
  out[i] = in[i] * 2;
}
