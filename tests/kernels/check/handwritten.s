// Two kernels with code that compilers once wrote. WAVE is the wave size that the metadata states.
// `null_call` reaches, by `s_call_b64`, a call to a null that was set in an earlier basic block and spilled
// to a VGPR lane. In `null_call_twin`, one of the two paths to the call replaces that null.

.macro kernel name, replace
  .text
  .globl \name
  .p2align 8
  .type \name,@function
\name:
  s_call_b64 s[30:31], 2f
  s_endpgm
2:
  s_mov_b64 s[4:5], 0
  s_cbranch_scc1 1f
  .if \replace
  s_load_dwordx2 s[4:5], s[0:1], 0
  .endif
  s_waitcnt lgkmcnt(0)
1:
  v_writelane_b32 v1, s4, 0
  v_writelane_b32 v1, s5, 1
  s_mov_b64 s[4:5], s[0:1]
  v_readlane_b32 s6, v1, 0
  v_readlane_b32 s7, v1, 1
  s_swappc_b64 s[30:31], s[6:7]
  s_endpgm
  .size \name, . - \name

  .rodata
  .p2align 6
  .amdhsa_kernel \name
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 2
    .amdhsa_next_free_sgpr 32
    .amdhsa_accum_offset 4
  .end_amdhsa_kernel
.endm

kernel null_call, 0
kernel null_call_twin, 1

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - { .name: null_call, .symbol: null_call.kd, .wavefront_size: WAVE, .sgpr_count: 32, .vgpr_count: 2,
      .kernarg_segment_size: 8, .kernarg_segment_align: 8, .max_flat_workgroup_size: 64,
      .group_segment_fixed_size: 0, .private_segment_fixed_size: 0 }
  - { .name: null_call_twin, .symbol: null_call_twin.kd, .wavefront_size: WAVE, .sgpr_count: 32, .vgpr_count: 2,
      .kernarg_segment_size: 8, .kernarg_segment_align: 8, .max_flat_workgroup_size: 64,
      .group_segment_fixed_size: 0, .private_segment_fixed_size: 0 }
.end_amdgpu_metadata
