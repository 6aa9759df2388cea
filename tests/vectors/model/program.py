"""Instructions that steer a wave, move registers about, or change nothing, with results stated outright."""

from collections.abc import Iterator

from .inputs import Inputs
from .rows import FAMILIES, Case

# These must leave every register as it is.
HINTS = """
s_nop 3; s_clause 1; s_delay_alu 1; s_setprio 2; s_wakeup; s_version 0; s_icache_inv; s_inst_prefetch 1
s_set_inst_prefetch_distance 1; s_incperflevel 1; s_decperflevel 1; s_ttracedata; s_ttracedata_imm 1
s_sleep 1; s_sleep_var s4; s_barrier; s_trap 3; s_sendmsg 1; v_nop_e32; v_nop_e64; v_clrexcp_e32
v_clrexcp_e64; v_pipeflush_e32; v_pipeflush_e64; ds_nop; s_waitcnt 0; s_waitcnt_depctr 0; s_wait_idle
s_waitcnt_vscnt null, 0; s_waitcnt_vmcnt null, 0; s_waitcnt_expcnt null, 0; s_waitcnt_lgkmcnt null, 0
s_wait_alu 0; s_wait_event 0; s_wait_bvhcnt 0; s_wait_dscnt 0; s_wait_expcnt 0; s_wait_kmcnt 0
s_wait_loadcnt 0; s_wait_samplecnt 0; s_wait_storecnt 0; s_wait_loadcnt_dscnt 0; s_wait_storecnt_dscnt 0
buffer_gl0_inv; buffer_gl1_inv; buffer_inv; buffer_invl2; buffer_wbinvl1; buffer_wbinvl1_vol; buffer_wbl2
global_inv; global_wb; global_wbinv; s_gl1_inv; s_dcache_inv; s_dcache_inv_vol; s_dcache_wb; s_dcache_wb_vol
s_dcache_discard s[20:21], 0; s_dcache_discard_x2 s[20:21], 0; s_atc_probe 1, s[20:21], 0
s_atc_probe_buffer 1, s[24:27], 0; s_prefetch_data s[20:21], 0, null, 1; s_prefetch_inst s[20:21], 0, null, 1
s_prefetch_data_pc_rel 0, null, 1; s_prefetch_inst_pc_rel 0, null, 1; s_buffer_prefetch_data s[24:27], 0, null, 1
"""

# Instructions | inputs beside `numbered` | results. Register N of `numbered` holds N, or N + 0x10 for a scalar.
# A row that ends with `| gfx` and generations is only for those.
ROWS = """
s_branch 1; s_mov_b32 s0, 1 | |
s_cbranch_scc0 1; s_mov_b32 s0, 1; s_cbranch_scc1 1; s_mov_b32 s1, 1 | | s1=1
s_cbranch_scc0 1; s_mov_b32 s0, 1; s_cbranch_scc1 1; s_mov_b32 s1, 1 | scc=1 | s0=1
s_cbranch_vccz 1; s_mov_b32 s0, 1; s_cbranch_vccnz 1; s_mov_b32 s1, 1 | | s1=1
s_cbranch_vccz 1; s_mov_b32 s0, 1; s_cbranch_vccnz 1; s_mov_b32 s1, 1 | vcc=80000000 | s0=1
s_cbranch_execz 1; s_mov_b32 s0, 1; s_cbranch_execnz 1; s_mov_b32 s1, 1 | exec=0 | s1=1
s_cbranch_execz 1; s_mov_b32 s0, 1; s_cbranch_execnz 1; s_mov_b32 s1, 1 | exec=4 | s0=1
s_cbranch_cdbgsys 1; s_mov_b32 s0, 1; s_cbranch_cdbguser 1; s_mov_b32 s1, 1 | | s0=1 s1=1
s_cbranch_cdbgsys_or_user 1; s_mov_b32 s0, 1; s_cbranch_cdbgsys_and_user 1; s_mov_b32 s1, 1 | | s0=1 s1=1
s_add_u32 s0, s0, 1; s_cmp_lt_u32 s0, 20; s_cbranch_scc1 -3 | | s0=14
s_getpc_b64 s[72:73]; s_getpc_b64 s[74:75]; s_sub_u32 s0, s74, s72 | | s0=4
s_call_b64 s[72:73], 1; s_branch 2; s_mov_b32 s0, 1; s_setpc_b64 s[72:73] | | s0=1
s_call_b64 s[72:73], 2; s_mov_b32 s0, 1; s_setpc_b64 s[74:75]; s_swappc_b64 s[74:75], s[72:73] | | s0=1
s_barrier_signal -1; s_barrier_wait -1 | |
s_barrier_signal_isfirst -1; s_barrier_wait -1 | | scc=1
s_get_waveid_in_workgroup s0 | | s0=0
s_memtime s[72:73]; s_memtime s[74:75]; s_waitcnt 0; s_sub_u32 s72, s74, s72; s_subb_u32 s72, s75, s73 | |
s_memrealtime s[72:73]; s_memrealtime s[74:75]; s_waitcnt 0; s_sub_u32 s72, s74, s72; s_subb_u32 s72, s75, s73 | |

s_getreg_b32 s0, hwreg(HW_REG_MODE, 2, 4) | mode=3a6 | s0=9
s_setreg_b32 hwreg(HW_REG_MODE, 1, 3), s5 | | mode=3fa
s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1 | | mode=8003f0
s_round_mode 6 | | mode=3f6
s_denorm_mode 6 | | mode=360
s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1; v_add_f32 v0, 1.0, v1 | | mode=3f1 v0=3f800001
s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 10), 0xf0; v_add_f32 v0, v1, v1 clamp | v1=7fc00000 | mode=f0 v0=0 | gfx 12
s_setvskip s4, 2; v_mov_b32 v0, 9; s_setvskip s4, 0; v_mov_b32 v1, 9 | | v1=9
s_mov_b32 s0, src_scc; s_mov_b32 s1, src_vccz; s_mov_b32 s2, src_execz | scc=1 | s0=1 s1=1 s2=0

s_movrels_b32 s0, s4 | m0=3 | s0=17
s_movrels_b64 s[0:1], s[4:5] | m0=2 | s0=16 s1=17
s_movreld_b32 s0, s7 | m0=3 | s3=17
s_movreld_b64 s[0:1], s[6:7] | m0=2 | s2=16 s3=17
s_movrelsd_2_b32 s0, s4 | m0=10003 | s1=17
v_movrels_b32_e32 v0, v4 | m0=3 | v0=7
v_movrels_b32_e64 v0, v4 | m0=3 | v0=7
v_movreld_b32_e32 v0, v7 | m0=3 | v3=7
v_movreld_b32_e64 v0, s7 | m0=3 | v3=17
v_movrelsd_b32_e32 v0, v4 | m0=3 | v3=7
v_movrelsd_b32_e64 v0, v4 | m0=3 exec=2 | v3@1=7
v_movrelsd_2_b32_e32 v0, v4 | m0=10003 | v1=7
v_movrelsd_2_b32_e64 v0, v4 | m0=10003 | v1=7
v_swaprel_b32 v0, v4 | m0=10003 | v1=7 v7=1
v_swap_b32 v1, v2 | exec=8 | v1@3=2 v2@3=1
v_swap_b16 v1.h, v2.l | v1=11112222 v2=33334444 | v1=44442222 v2=33331111
v_accvgpr_write_b32 a1, v2; v_accvgpr_write_b32 a2, 9; v_accvgpr_read_b32 v0, a1; v_accvgpr_read_b32 v1, a2 | | v0=2 v1=9
v_accvgpr_write_b32 a1, v2; v_accvgpr_mov_b32 a3, a1; v_accvgpr_read_b32 v0, a3 | | v0=2
global: global_load_dword a1, v58, s[20:21] offset:8; s_waitcnt 0; v_accvgpr_read_b32 v0, a1 | | v0=a | gfx 90a 942 950
lds: v_accvgpr_write_b32 a1, v2; ds_write_b32 v58, a1 offset:8 | | v10=2 | gfx 90a 942 950

s_set_gpr_idx_on 2, gpr_idx(SRC0); v_sub_u32 v0, v5, v1; s_set_gpr_idx_off | | v0=6 m0=1002
s_set_gpr_idx_on 2, gpr_idx(SRC1,DST); v_sub_u32 v0, v9, v1; s_set_gpr_idx_off | | v2=6 m0=a002
s_set_gpr_idx_on 2, gpr_idx(SRC2); v_add3_u32 v0, v1, v2, v3; s_set_gpr_idx_off | | v0=8 m0=4002
s_set_gpr_idx_on 2, gpr_idx(DST); s_set_gpr_idx_idx 3; s_set_gpr_idx_mode gpr_idx(SRC0); v_mov_b32 v0, v1; s_set_gpr_idx_off | | v0=4 m0=1003
s_set_gpr_idx_on 2, gpr_idx(DST); v_writelane_b32 v0, s7, 5; s_set_gpr_idx_off | | v2@5=17 m0=8002
s_set_gpr_idx_on 2, gpr_idx(SRC0); v_readlane_b32 s0, v1, 5; v_readfirstlane_b32 s1, v4; s_set_gpr_idx_off | | s0=3 s1=6 m0=1002
s_set_gpr_idx_on 2, gpr_idx(DST); v_fmac_f32 v1, 1.0, v4; s_set_gpr_idx_off | | v3=7 m0=8002

lds: ds_append v0 offset:8 | exec=b0 | v0@4=a v0@5=a v0@7=a v10@0=d
lds: ds_consume v0 offset:8 | exec=b0 | v0@4=a v0@5=a v0@7=a v10@0=7
global: global_load_block v[16:47], v58, s[20:21] | m0=85 v47=1 | v16=8 v18=a v23=f
global: global_store_block v58, v[16:47], s[20:21] | m0=85 v16=1 v17=2 v18=3 | v8=1 v10=3 v15=0
scratch: scratch_load_block v[16:47], v62, off | m0=85 v47=1 | v16=8 v18=a v23=f
scratch: scratch_store_block v62, v[16:47], off | m0=85 v16=1 v17=2 v18=3 | v8=1 v10=3 v15=0
lds_to_global: buffer_store_lds_dword s[24:27], 0 lds | m0=c exec=1 | v8@0=b
lds: s_mov_b64 s[72:73], src_shared_base; v_mov_b32 v1, s73; v_mov_b32 v0, v58; flat_load_dword v0, v[0:1] offset:8; v_mov_b32 v1, 1 | | v0=a
scratch: s_mov_b64 s[72:73], src_private_base; v_mov_b32 v1, s73; flat_store_dword v[0:1], v2 offset:8; v_mov_b32 v1, 1 | | v10=2
lds: v_mov_b32 v0, v58; ds_read2_b32 v[0:1], v0 offset0:2 offset1:5 | | v0=a v1=d
v_pk_fmac_f16 v0, 0x3c003c00, v1 | v1=44004000 | v0=44004000
v_dot2acc_f32_f16 v0, 1.0, v1 | v1=44004000 | v0=40c00000 | gfx 11
v_pk_fmac_f16 v0, 1.0, v1 | v1=44004000 | v0=4000
v_pk_add_f16 v1, v1, v2 op_sel:[1,0] op_sel_hi:[0,1] | v1=44004000 v2=0 | v1=40004400
v_pk_add_f32 v[0:1], v[0:1], v[2:3] op_sel:[1,0] op_sel_hi:[0,1] | v0=1 v1=10 | v0=12 v1=4
"""


def cases(inputs: Inputs) -> Iterator[Case]:
    inputs.define("numbered", {f"v{n}": [n] for n in range(16)} | {f"s{n}": 0x10 + n for n in range(8)})
    hints = [f"{text} | |" for line in HINTS.strip().splitlines() for text in line.split("; ")]
    for row in [*hints, *filter(None, ROWS.splitlines())]:
        text, given, results, *only = (column.strip() for column in row.split("|"))
        for family in FAMILIES:
            if not only or {family.name, str(family.generation)} & set(only[0].split()):
                yield Case(family, [text], f"numbered {given}".strip(), str, (results,))
