//! Vector arithmetic in which every lane has its own inputs and one result.

use super::form::{Form, is_set};
use super::operand::{FIRST_VGPR_CODE, in_both_halves};
use super::table::has_constant;
use super::{Action, Decoder, Family, INVALID, Input, Output, Part, Rest, Unsupported, Vector};
use crate::alu::{self, Type};
use crate::registers::{Operand, sgpr};

fn has_any(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| name.contains(word))
}

/// The destination is also the third input.
fn accumulates(name: &str) -> bool {
    has_any(name, &["mac_", "dot2c", "dot4c", "dot8c", "dot2acc", "pkaccum"])
}

impl Decoder {
    pub(super) fn vector(&mut self) -> Result<(), Unsupported> {
        let form = self.form()?;
        let Some(name) =
            Some(self.name.replace("cmpx", "cmp")).filter(|name| self.is_ordinary(name))
        else {
            return self.special(form);
        };
        let vector = self.arithmetic(&name, form.clamp)?;
        let vector = self.with_operands(vector, form, self.name)?;
        self.actions.push(Action::Vectors(vec![vector]));
        Ok(())
    }

    fn is_ordinary(&self, name: &str) -> bool {
        alu::find(name).is_some() && !name.starts_with("v_accvgpr")
    }

    /// In the short forms of gfx11 and later, bit 7 of a 16-bit operand's number picks the high half.
    fn split_half(&self, form: &Form, number: u32, kind: Type) -> (u32, bool) {
        let has_halves = !form.long && self.family.generation() >= 11 && kind.bits() == 16;
        if has_halves { (number & !128, number & 128 != 0) } else { (number, false) }
    }

    /// gfx9 clears the high half in the instructions that it has from gfx8.
    fn rest_of_half(&self, form: &Form, name: &str) -> Rest {
        const FIRST_ONLY_LONG: u32 = 0x1c0;
        let is_old = !form.long || self.opcode < FIRST_ONLY_LONG;
        // LLVM relies on these clearing the high half too, and Mesa never relies on them keeping it.
        let is_of_three = has_any(name, &["min3_", "max3_", "med3_"]);
        let clears = match self.family.generation() {
            _ if is_set(form.op_sel, 3) => false,
            // CDNA's manuals clear it. On Vega, Mesa relies on these keeping it, as LLVM found.
            9 if accumulates(name) || has_constant(name) => self.family >= Family::Gfx908,
            9 => is_old || is_of_three || name.contains("_legacy_"),
            10 => name == "v_sat_pk_u8_i16",
            _ => false,
        };
        if clears { Rest::Zero } else { Rest::Keep }
    }

    /// From gfx11, a few instructions have an inline constant in both halves.
    pub(super) fn repeats_constants(&self, name: &str) -> bool {
        self.family.generation() >= 11
            && (has_any(name, &["dot2", "pk_fmac"]) && name != "v_dot2_f32_f16")
    }

    pub(super) fn output(&mut self, form: &Form, kind: Type, name: &str) -> Output {
        let (number, high) = self.split_half(form, form.destination, kind);
        let operand = Operand::Vgpr(self.vector_destination(number, kind.words()));
        let (part, rest) = match form.sdwa {
            Some(sdwa) => sdwa.destination,
            None if kind.bits() == 16 => {
                (Part::half(high || is_set(form.op_sel, 3)), self.rest_of_half(form, name))
            }
            None => (Part::WHOLE, Rest::Zero),
        };
        Output { operand, part, rest }
    }

    /// The source field `index`, with its modifiers.
    pub(super) fn input(
        &mut self,
        form: &Form,
        index: usize,
        kind: Type,
    ) -> Result<Input, Unsupported> {
        let (code, high) = match form.sources[index] {
            code @ FIRST_VGPR_CODE.. => self.split_half(form, code, kind),
            code => (code, false),
        };
        let mut input = Input::from(self.source(code, kind)?);
        if high || is_set(form.op_sel, index) {
            input.part = Part::half(true);
        }
        if let Some(&selected) = form.sdwa.as_ref().and_then(|sdwa| sdwa.sources.get(index)) {
            (input.part, input.sign_extend) = selected;
        }
        if input.part != Part::WHOLE && kind.bits() > 32 {
            return Err(INVALID);
        }
        Ok(input.signed(kind, is_set(form.abs, index), is_set(form.neg, index)))
    }

    pub(super) fn with_operands(
        &mut self,
        mut vector: Vector,
        mut form: Form,
        name: &str,
    ) -> Result<Vector, Unsupported> {
        let mut signature = vector.operation.signature;
        if name.contains("class") && signature.inputs[0] != Type::F16 {
            signature.inputs[1] = Type::Int32;
        }
        if signature.output != Type::None {
            if signature.flag {
                form = form.with_carry_out(self.word);
            }
            vector.output = self.output(&form, signature.output, name);
        }
        vector.writes_exec = name.contains("cmpx");
        if signature.flag && !(vector.writes_exec && self.family.generation() > 9) {
            vector.flag = self.scalar_destination(form.flag, self.mask_type().words());
        }
        vector.accumulates = accumulates(name);
        let mut fields = 0..3;
        for (index, &kind) in
            signature.inputs.iter().enumerate().filter(|(_, kind)| **kind != Type::None)
        {
            let input = match index {
                _ if has_constant(name) && index == if name.contains("mk") { 1 } else { 2 } => {
                    self.read(self.literal(kind)?, 1).into()
                }
                2 if accumulates(name) => {
                    let Output { operand, part, .. } = vector.output;
                    let input = Input { part, ..self.read(operand, kind.words()).into() };
                    input.signed(kind, is_set(form.abs, 2), is_set(form.neg, 2))
                }
                3 => Operand::Sgpr(sgpr::VCC).into(),
                _ => {
                    let field = fields.next().ok_or(INVALID)?;
                    let mut input = self.input(&form, field, kind)?;
                    if kind != Type::F32 && self.repeats_constants(name) {
                        input.operand = in_both_halves(input.operand, form.sources[field]);
                    }
                    input
                }
            };
            let is_float = matches!(kind, Type::Float(_) | Type::Pair(_));
            let has_sign = is_float || kind != Type::Flag && has_any(name, &["cndmask", "mov_"]);
            let picks_half =
                form.sdwa.is_some() || kind.bits() == 16 || has_any(name, &["align", "fp8", "bf8"]);
            let is_vector_mask = kind == Type::Flag && matches!(input.operand, Operand::Vgpr(_));
            if input.clear | input.flip != 0 && !has_sign
                || input.part != Part::WHOLE && !picks_half
                || is_vector_mask
            {
                return Err(INVALID);
            }
            vector.inputs.push(input);
        }
        if matches!(signature.output, Type::Float(_) | Type::Pair(_)) {
            vector.scale = form.scale;
        }
        if vector.output.part != Part::WHOLE && signature.output.bits() > 32 {
            return Err(INVALID);
        }
        let moves_pair = signature.inputs[0].words() > 1;
        if moves_pair && form.dpp.is_some_and(|dpp| !dpp.is_broadcast()) {
            return Err("of the DPP controls, only `row_newbcast` moves 64 bits");
        }
        vector.dpp = form.dpp;
        Ok(vector)
    }
}
