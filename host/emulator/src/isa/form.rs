//! The fields of a vector instruction, the same for all its forms: short, long, DPP and SDWA.

use super::operand::FIRST_VGPR_CODE;
use super::table::{Encoding, Word, code};
use super::{Decoder, INVALID, Part, Rest, Unsupported};
use crate::alu::dpp::Dpp;
use crate::registers::sgpr;

/// The fields of a bit per source have the first source in bit 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Form {
    pub long: bool,
    pub destination: u32,
    /// The code of the register that takes a bit per lane.
    pub flag: u32,
    pub sources: [u32; 3],
    pub abs: u32,
    pub neg: u32,
    /// Picks high halves. Bit 3 is the destination's.
    pub op_sel: u32,
    pub clamp: bool,
    pub scale: u32,
    pub dpp: Option<Dpp>,
    pub sdwa: Option<Sdwa>,
}

#[derive(Clone, Copy)]
pub(super) struct Sdwa {
    /// Each source's part, and whether its sign is extended.
    pub sources: [(Part, bool); 2],
    pub destination: (Part, Rest),
}

pub(super) fn is_set(bits: u32, index: usize) -> bool {
    bits >> index & 1 != 0
}

fn sdwa_part(selector: u32) -> Result<Part, Unsupported> {
    match selector {
        0..4 => Ok(Part::byte(selector)),
        4 | 5 => Ok(Part::half(selector == 5)),
        6 => Ok(Part::WHOLE),
        _ => Err(INVALID),
    }
}

impl Form {
    pub fn short(destination: u32, first: u32, second: u32) -> Self {
        let vcc = sgpr::VCC.into();
        Self {
            destination,
            flag: vcc,
            sources: [first, FIRST_VGPR_CODE + second, vcc],
            ..Self::default()
        }
    }

    /// For an instruction to which only `op_sel` can mean something.
    pub fn check_plain(&self) -> Result<(), Unsupported> {
        let has_modifiers = self.abs | self.neg | self.scale != 0 || self.clamp;
        if has_modifiers || self.dpp.is_some() || self.sdwa.is_some() {
            Err(INVALID)
        } else {
            Ok(())
        }
    }

    /// A long form that writes both a value and a mask has the mask in place of two modifiers.
    pub fn with_carry_out(self, word: Word) -> Self {
        if self.long { Self { flag: word.field(14, 8), abs: 0, op_sel: 0, ..self } } else { self }
    }
}

impl Decoder {
    fn has_dpp_control(&self, control: u32) -> bool {
        let is_gfx9 = self.family.generation() == 9;
        match control {
            0x000..=0x0ff | 0x101..=0x10f | 0x111..=0x11f | 0x121..=0x12f | 0x140 | 0x141 => true,
            // Shifts and rotations of the whole wave, and `row_bcast`.
            0x130 | 0x134 | 0x138 | 0x13c | 0x142 | 0x143 => is_gfx9,
            // `row_share`, which gfx90a and its successors have as `row_newbcast`.
            0x150..=0x15f => !is_gfx9 || self.family.has_agpr_transfers(),
            0x160..=0x16f => !is_gfx9,
            _ => false,
        }
    }

    pub(super) fn form(&self) -> Result<Form, Unsupported> {
        let mut form = match self.encoding {
            Encoding::Vop3 | Encoding::Vop3p => Form {
                long: true,
                destination: self.field(7, 0),
                flag: self.field(7, 0),
                sources: [32, 41, 50].map(|low| self.field(low + 8, low)),
                abs: self.field(10, 8),
                neg: self.field(63, 61),
                op_sel: self.field(14, 11),
                clamp: self.word.bit(15),
                scale: self.field(60, 59),
                ..Form::default()
            },
            _ => Form::short(self.field(24, 17), self.field(8, 0), self.field(16, 9)),
        };
        let Some(extension) = self.extension else {
            return Ok(form);
        };
        let extra = Word(extension.into());
        let per_source =
            |first: u32, second: u32| extra.field(first, first) | extra.field(second, second) << 1;
        match form.sources[0] {
            code::DPP if !self.has_dpp_control(extra.field(16, 8)) => {
                return Err("this processor does not have that DPP control");
            }
            code::DPP => {
                let fetch_inactive = u32::from(self.family.generation() == 9) << 18;
                form.dpp = Some(Dpp::Rows(extension & !fetch_inactive));
                if !form.long {
                    form.neg = per_source(20, 22);
                    form.abs = per_source(21, 23);
                }
            }
            selector @ (code::DPP8 | code::DPP8_FETCH_INACTIVE) if self.family.generation() > 9 => {
                form.dpp = Some(Dpp::Eights {
                    selectors: extension >> 8,
                    fetch_inactive: selector != code::DPP8,
                });
            }
            code::SDWA if !form.long && self.family.generation() < 11 => {
                form.neg = per_source(20, 28);
                form.abs = per_source(21, 29);
                let source = |low: u32| {
                    Ok::<_, Unsupported>((
                        sdwa_part(extra.field(low + 2, low))?,
                        extra.bit(low + 3),
                    ))
                };
                let mut destination = (Part::WHOLE, Rest::Zero);
                if self.encoding != Encoding::Vopc {
                    let rest = [Rest::Zero, Rest::SignExtend, Rest::Keep]
                        .get(extra.field(12, 11) as usize);
                    destination = (sdwa_part(extra.field(10, 8))?, *rest.ok_or(INVALID)?);
                    form.clamp = extra.bit(13);
                    form.scale = extra.field(15, 14);
                } else if extra.bit(15) {
                    form.flag = extra.field(14, 8);
                }
                form.sdwa = Some(Sdwa { sources: [source(16)?, source(24)?], destination });
                form.sources[1] -= FIRST_VGPR_CODE * extra.field(31, 31);
                form.sources[0] = extra.field(7, 0) + FIRST_VGPR_CODE * u32::from(!extra.bit(23));
                return Ok(form);
            }
            _ => return Ok(form),
        }
        form.sources[0] = FIRST_VGPR_CODE + extra.field(7, 0);
        Ok(form)
    }
}
