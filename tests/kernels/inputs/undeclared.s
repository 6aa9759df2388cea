// A kernel that stores its second argument through its first. Its metadata declares only the first.
.text
.globl k
.p2align 8
.type k,@function
k:
  s_load_dwordx2 s[2:3], s[0:1], 0
  s_load_dword s4, s[0:1], 16
  v_mov_b32 v0, 0
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v1, s4
  global_store_dword v0, v1, s[2:3]
  s_endpgm
.size k, . - k

.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 2
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 4
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - { .name: k, .symbol: k.kd, .wavefront_size: 64, .sgpr_count: 8, .vgpr_count: 2,
      .kernarg_segment_size: 24, .kernarg_segment_align: 8, .max_flat_workgroup_size: 64,
      .group_segment_fixed_size: 0, .private_segment_fixed_size: 0,
      .args: [{ .offset: 0, .size: 8, .value_kind: global_buffer }] }
.end_amdgpu_metadata
