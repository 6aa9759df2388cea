// A required block, a local pointer and a vector.
__attribute__((reqd_work_group_size(4, 1, 1))) kernel void reverse(global float *values, local float *tile, float2 line) {
  unsigned i = __builtin_amdgcn_workitem_id_x();
  tile[i] = values[i];
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  __builtin_amdgcn_s_barrier();
  values[i] = tile[3 - i] * line.x + line.y;
}
