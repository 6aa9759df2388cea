//! Scalar instructions that steer a wave: branches, barriers, messages and hardware registers.

use super::scalar::M0;
use super::{
    Action, Decoder, Flow, GRAPHICS, LDS_APERTURE, SCRATCH_APERTURE, SYSTEM, UNKNOWN, Unsupported,
};
use crate::alu::{Type, clock};
use crate::registers::{Operand, mode, sgpr};

const MODE: Operand = Operand::Sgpr(sgpr::MODE);
const TARGET: u8 = sgpr::TEMPORARY;

/// The numbers of hardware registers.
mod hardware {
    pub const MODE: u32 = 1;
    pub const HW_ID: u32 = 4;
    pub const SH_MEM_BASES: u32 = 15;
    pub const XCC_ID: u32 = 20;
    /// On gfx10 and later.
    pub const FLAT_SCRATCH: [u32; 2] = [20, 21];
    pub const HW_ID_PARTS: [u32; 2] = [23, 24];
    pub const SHADER_CYCLES: u32 = 29;
    pub const SHADER_CYCLES_HIGH: u32 = 30;
}

const NAMED_BARRIER: Unsupported = "only the block's own barrier is emulated";

impl Decoder {
    fn branch_target(&self) -> u64 {
        self.next.wrapping_add_signed(4 * i64::from(self.word.signed(15, 0)))
    }

    fn branch(&mut self, test: u8, if_zero: bool) {
        self.flow(Flow::Branch { test, if_zero, target: self.branch_target() });
    }

    /// Writes the address of the next instruction.
    fn link(&mut self) {
        let output = Operand::Sgpr(self.scalar_destination(self.field(22, 16), 2));
        self.plain("s_mov_b64", output, &[Operand::Constant(self.next)]);
    }

    fn insert(&mut self, register: Operand, value: Operand, mask: u32) {
        self.plain("insert_bits", register, &[register, value, Operand::Constant(mask.into())]);
    }

    fn set_mode(&mut self, value: Operand, mask: u32) {
        self.insert(MODE, value, mask);
        self.flow(Flow::NewMode);
    }

    pub(super) fn program_control(&mut self) -> Result<(), Unsupported> {
        let immediate = self.field(15, 0);
        let first = self.field(7, 0);
        let constant = Operand::Constant(immediate.into());
        match &self.name[2..] {
            "branch" => self.branch(sgpr::ZERO, true),
            "cbranch_scc0" | "cbranch_scc1" => self.branch(sgpr::SCC, self.name.ends_with('0')),
            "cbranch_vccz" | "cbranch_vccnz" => self.branch(sgpr::VCC, !self.name.ends_with("nz")),
            "cbranch_execz" | "cbranch_execnz" => {
                self.branch(sgpr::EXEC, !self.name.ends_with("nz"))
            }
            // No debugger is attached.
            name if name.starts_with("cbranch_cdbg") => self.branch(sgpr::ZERO, false),
            "getpc_b64" => self.link(),
            "setpc_b64" | "swappc_b64" | "call_b64" => {
                let target = match self.name {
                    "s_call_b64" => Operand::Constant(self.branch_target()),
                    _ => self.source(first, Type::Unsigned64)?,
                };
                self.plain("s_mov_b64", Operand::Sgpr(TARGET), &[target]);
                if self.name == "s_setpc_b64" {
                    self.flow(Flow::Jump { to: TARGET });
                } else {
                    self.link();
                    self.flow(Flow::Call { to: TARGET });
                }
            }
            "endpgm" => self.flow(Flow::End),
            // Trap 3 is `debugtrap`, which does nothing without a debugger.
            "trap" if first == 3 => {}
            "trap" => self.flow(Flow::Trap { code: first }),
            "sleep" | "sleep_var" => self.flow(Flow::Sleep),

            "barrier" => self.flow(Flow::Barrier { signal: true, wait: true, tell_first: false }),
            "barrier_signal" | "barrier_signal_isfirst" if first == 193 => {
                self.flow(Flow::Barrier {
                    signal: true,
                    wait: false,
                    tell_first: self.name.ends_with("first"),
                });
            }
            "barrier_wait" if immediate == 0xffff => {
                self.flow(Flow::Barrier { signal: false, wait: true, tell_first: false });
            }
            name if name.contains("barrier") => return Err(NAMED_BARRIER),

            "round_mode" => self.set_mode(constant, 0x0f),
            "denorm_mode" => self.set_mode(constant, 0xf0),
            "getreg_b32" => self.get_register()?,
            "setreg_b32" | "setreg_imm32_b32" => self.set_register()?,
            "set_gpr_idx_on" | "set_gpr_idx_idx" => {
                let index = self.source(first, Type::Int32)?;
                self.insert(M0, index, 0xff);
                if self.name.ends_with("on") {
                    self.insert(M0, Operand::Constant(self.field(11, 8).into()), 0xf000);
                    self.set_mode(Operand::Constant(1), mode::GPR_INDEXING);
                }
            }
            "set_gpr_idx_mode" => self.insert(M0, constant, 0xf000),
            "set_gpr_idx_off" => self.set_mode(Operand::NONE, mode::GPR_INDEXING),
            "setvskip" => {
                let inputs = [
                    self.source(first, Type::Int32)?,
                    self.source(self.field(15, 8), Type::Int32)?,
                ];
                self.plain("test_bit", Operand::Sgpr(TARGET), &inputs);
                self.set_mode(Operand::Sgpr(TARGET), mode::SKIP_VECTORS);
            }

            "sendmsg" => self.message(immediate)?,
            "sendmsg_rtn_b32" | "sendmsg_rtn_b64" => {
                const GET_REALTIME: u32 = 131;
                let words = if self.name.ends_with("64") { 2 } else { 1 };
                let output = Operand::Sgpr(self.scalar_destination(self.field(22, 16), words));
                if first != GET_REALTIME {
                    return Err(SYSTEM);
                }
                self.push(clock::read(words), output, &[]);
            }

            // Waits and hints: an instruction here is complete before the next one starts.
            "nop"
            | "clause"
            | "delay_alu"
            | "setprio"
            | "wakeup"
            | "version"
            | "icache_inv"
            | "inst_prefetch"
            | "set_inst_prefetch_distance"
            | "incperflevel"
            | "decperflevel"
            | "ttracedata"
            | "ttracedata_imm" => {}
            name if name.starts_with("wait") => {
                self.actions.extend(self.waits_for_stores().then_some(Action::Fence))
            }
            "code_end" => return Err("the wave ran past the end of its code"),
            "cbranch_join"
            | "cbranch_g_fork"
            | "cbranch_i_fork"
            | "subvector_loop_begin"
            | "subvector_loop_end" => {
                return Err("branch stacks and sub-vector loops are not emulated");
            }
            "alloc_vgpr" | "endpgm_ordered_ps_done" => return Err(GRAPHICS),
            "endpgm_saved" | "rfe_b64" | "rfe_restore_b64" | "sendmsghalt" | "sethalt"
            | "setkill" => {
                return Err(SYSTEM);
            }
            _ => return Err(UNKNOWN),
        }
        Ok(())
    }

    /// Only these waits order a store before a later load, which the host does not do by itself.
    fn waits_for_stores(&self) -> bool {
        match self.name {
            "s_waitcnt" => self.family.generation() == 9 && self.field(15, 0) & 0xc00f == 0,
            name => name.contains("storecnt") || name.ends_with("vscnt") || name.ends_with("idle"),
        }
    }

    /// The host polls, so it needs no interrupt, and registers are not shared out.
    fn message(&self, message: u32) -> Result<(), Unsupported> {
        match (message, self.family.generation()) {
            (1, _) | (3, 11..) => Ok(()),
            _ => Err("this message is for graphics or the driver"),
        }
    }

    /// The register, and the mask of the field.
    fn hardware_field(&self) -> (u32, u32) {
        (self.field(5, 0), u32::MAX >> (31 - self.field(15, 11)) << self.field(10, 6))
    }

    fn get_register(&mut self) -> Result<(), Unsupported> {
        let output = Operand::Sgpr(self.scalar_destination(self.field(22, 16), 1));
        let (register, mask) = self.hardware_field();
        let generation = self.family.generation();
        let value = match register {
            hardware::MODE => MODE,
            hardware::SH_MEM_BASES if generation < 12 => {
                Operand::Constant(LDS_APERTURE >> 32 | SCRATCH_APERTURE >> 48)
            }
            // Every wave is on the first compute unit, and FLAT_SCRATCH is not needed.
            hardware::HW_ID if generation == 9 => Operand::NONE,
            _ if hardware::HW_ID_PARTS.contains(&register) && generation > 9 => Operand::NONE,
            hardware::XCC_ID if self.family.is_gfx94x() => Operand::NONE,
            _ if hardware::FLAT_SCRATCH.contains(&register) && generation > 9 => Operand::NONE,
            hardware::SHADER_CYCLES | hardware::SHADER_CYCLES_HIGH if generation > 9 => {
                self.push(clock::read(2), Operand::Sgpr(TARGET), &[]);
                Operand::Sgpr(TARGET + u8::from(register == hardware::SHADER_CYCLES_HIGH))
            }
            _ => return Err("this hardware register is not emulated"),
        };
        let shift = mask.trailing_zeros();
        let [shift, mask] = [shift, mask >> shift].map(|value| Operand::Constant(value.into()));
        self.plain("extract_bits", output, &[value, shift, mask]);
        Ok(())
    }

    fn set_register(&mut self) -> Result<(), Unsupported> {
        let value = match self.extension {
            Some(literal) => self.read(Operand::Constant(literal.into()), 1),
            None => Operand::Sgpr(self.scalar_source(self.field(22, 16), 1)),
        };
        match self.hardware_field() {
            (hardware::MODE, mask) => self.set_mode(value, mask),
            (register, _)
                if hardware::FLAT_SCRATCH.contains(&register) && self.family.generation() > 9 => {}
            _ => return Err("this hardware register is not emulated"),
        }
        Ok(())
    }
}
