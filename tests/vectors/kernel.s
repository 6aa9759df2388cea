// The frame in which the rows run: one wave, which for each row loads its registers, runs its
// instructions and stores the registers. The test sets WAVE and GENERATION, and adds the rows.
//
// A record is 32 scalar words (s0 to s15, vcc, exec, m0, scc, mode), then each lane's registers.
// A row may read these:
//   v58       32 times the lane's number: where its 32 bytes of memory start
//   v59       the lane's number
//   v[60:61]  the address of its 32 bytes of global memory
//   v62       zero
//   s[20:21]  the address of global memory
//   s[24:27]  a descriptor of it as a buffer, with a size of 2,048 bytes

// Leaves the address of the code that follows in a pair of registers, and skips that code.
.macro routine address
  s_call_b64 \address, 9f
.endm
.macro end_routine
  s_setpc_b64 s[30:31]
9:
.endm
.macro call address
  s_swappc_b64 s[30:31], \address
.endm

.macro all_lanes
  s_mov_b32 exec_lo, -1
  .if WAVE == 64
    s_mov_b32 exec_hi, -1
  .else
    s_mov_b32 exec_hi, 0
  .endif
.endm

// Moves v8 to v15 to or from each lane's 32 bytes of a memory.
.macro memory_routine address, first, second
  routine \address
  s_mov_b64 s[34:35], exec
  all_lanes
  \first
  \second offset:16
  s_waitcnt 0
  s_mov_b64 exec, s[34:35]
  end_routine
.endm

.macro row inputs, registers
  s_mov_b32 s28, \inputs
  s_mov_b32 s29, \registers
  call s[48:49]
.endm
.macro end_row
  call s[50:51]
.endm

// A row's prefix NAME puts its instructions between `before_NAME` and `after_NAME`.
.macro memory_prefix name, first, second, back
  .macro before_\name
    call \first
    .ifnb \second
      call \second
    .endif
  .endm
  .macro after_\name
    call \back
  .endm
.endm
memory_prefix global, s[52:53], , s[54:55]
memory_prefix lds, s[56:57], , s[58:59]
memory_prefix scratch, s[60:61], , s[62:63]
memory_prefix global_to_lds, s[52:53], s[56:57], s[58:59]
memory_prefix scratch_to_lds, s[60:61], s[56:57], s[58:59]
memory_prefix lds_to_global, s[52:53], s[56:57], s[54:55]

// Runs once for each lane, whose v0 to v7, v10 and v[12:13] stand for s0 to s7, SCC and EXEC.
.macro before_scalar
  s_mov_b32 s36, 0
1:
  call s[64:65]
.endm
.macro after_scalar
  call s[66:67]
  s_cbranch_scc1 1b
.endm

  s_load_dwordx4 s[16:19], s[0:1], 0
  s_load_dwordx2 s[20:21], s[0:1], 16
  s_waitcnt 0
  v_mov_b32 v59, v0
  v_lshlrev_b32 v58, 5, v0
  v_add3_u32 v60, s20, v58, 0
  v_mov_b32 v61, s21
  v_mov_b32 v62, 0
  s_mov_b64 s[24:25], s[20:21]
  s_mov_b32 s26, 2048
  .if GENERATION == 9
    s_mov_b32 s27, 0x20000
  .else
    s_mov_b32 s27, 0x31014000
  .endif

  routine s[48:49]
  s_add_u32 s32, s16, s28
  s_addc_u32 s33, s17, 0
  v_mul_u32_u24 v56, s29, v59
  v_lshlrev_b32 v56, 2, v56
  .irp first, 0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44
    .if \first == 16
      s_cmp_eq_u32 s29, 16
      s_cbranch_scc1 2f
    .endif
    global_load_dwordx4 v[\first:\first + 3], v56, s[32:33] offset:128 + 4 * \first
  .endr
2:
  s_load_dwordx16 s[0:15], s[32:33], 0
  s_load_dwordx8 s[40:47], s[32:33], 64
  s_waitcnt 0
  s_mov_b32 vcc_lo, s40
  s_mov_b32 vcc_hi, s41
  s_mov_b64 exec, s[42:43]
  s_mov_b32 m0, s44
  s_cmp_lg_u32 s45, 0
  s_setreg_b32 hwreg(HW_REG_MODE, 0, 24), s46
  end_routine

  routine s[50:51]
  s_cselect_b32 s45, 1, 0
  s_getreg_b32 s46, hwreg(HW_REG_MODE, 0, 24)
  s_mov_b64 s[42:43], exec
  all_lanes
  v_mov_b32 v57, 0
  lane = 0
  .irp from, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, s12, s13, s14, s15, vcc_lo, vcc_hi, s42, s43, m0, s45, s46
    v_writelane_b32 v57, \from, lane
    lane = lane + 1
  .endr
  // The upper half of a wave of 64 stores zeros, which the registers then replace.
  v_lshlrev_b32 v55, 2, v59
  global_store_dword v55, v57, s[18:19]
  s_waitcnt 0
  .irp first, 0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44
    .if \first == 16
      s_cmp_eq_u32 s29, 16
      s_cbranch_scc1 2f
    .endif
    global_store_dwordx4 v56, v[\first:\first + 3], s[18:19] offset:128 + 4 * \first
  .endr
2:
  s_mul_i32 s29, s29, 4 * WAVE
  s_add_u32 s29, s29, 128
  s_add_u32 s18, s18, s29
  s_addc_u32 s19, s19, 0
  end_routine

  memory_routine s[52:53], "global_store_dwordx4 v58, v[8:11], s[20:21]", "global_store_dwordx4 v58, v[12:15], s[20:21]"
  memory_routine s[54:55], "global_load_dwordx4 v[8:11], v58, s[20:21]", "global_load_dwordx4 v[12:15], v58, s[20:21]"
  memory_routine s[56:57], "ds_write_b128 v58, v[8:11]", "ds_write_b128 v58, v[12:15]"
  memory_routine s[58:59], "ds_read_b128 v[8:11], v58", "ds_read_b128 v[12:15], v58"
  memory_routine s[60:61], "scratch_store_dwordx4 v62, v[8:11], off", "scratch_store_dwordx4 v62, v[12:15], off"
  memory_routine s[62:63], "scratch_load_dwordx4 v[8:11], v62, off", "scratch_load_dwordx4 v[12:15], v62, off"

  routine s[64:65]
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    v_readlane_b32 s\number, v\number, s36
  .endr
  v_readlane_b32 s42, v12, s36
  v_readlane_b32 s43, v13, s36
  v_readlane_b32 s45, v10, s36
  s_mov_b64 exec, s[42:43]
  s_cmp_lg_u32 s45, 0
  end_routine

  routine s[66:67]
  s_cselect_b32 s45, 1, 0
  s_mov_b64 s[42:43], exec
  all_lanes
  s_mov_b32 s44, m0
  s_mov_b32 m0, s36
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    v_writelane_b32 v\number, s\number, m0
    s_mov_b32 s\number, 0
  .endr
  v_writelane_b32 v12, s42, m0
  v_writelane_b32 v13, s43, m0
  v_writelane_b32 v10, s45, m0
  s_mov_b32 m0, s44
  s_add_u32 s36, s36, 1
  s_cmp_lt_u32 s36, WAVE
  end_routine
