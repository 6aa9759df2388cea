// Two local pointers and static local memory, which must not overlap.
__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void reverse(global long *out, local char *small, local long *large) {
  local int fixed[8];
  uint i = __builtin_amdgcn_workitem_id_x();
  fixed[i] = 100 * i;
  small[i] = i;
  large[i] = 10000 * i;
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  __builtin_amdgcn_s_barrier();
  out[i] = fixed[7 - i] + small[7 - i] + large[7 - i];
}
