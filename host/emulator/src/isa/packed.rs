//! Two operations in one instruction: packed halves (VOP3P) and dual issue (VOPD).
//!
//! In VOP3P the `abs` field negates the high halves.

use super::form::{Form, is_set};
use super::operand::{FIRST_VGPR_CODE, in_both_halves};
use super::table::{self, Encoding};
use super::{Action, Decoder, INVALID, Input, Output, Part, Rest, UNKNOWN, Unsupported};
use crate::alu::Type;
use crate::registers::{FIRST_TEMPORARY, Operand};

impl Decoder {
    pub(super) fn packed(&mut self) -> Result<(), Unsupported> {
        let form = self.form()?;
        let op_sel_hi = form.scale | form.op_sel >> 3 << 2;
        let form = Form { scale: 0, op_sel: form.op_sel & 7, ..form };
        match self.name {
            "v_accvgpr_read_b32" => self.accumulator_move(form, true, false),
            "v_accvgpr_write_b32" => self.accumulator_move(form, false, true),
            "v_pk_mov_b32" => self.packed_move(form),
            name if name.starts_with("v_pk_") => {
                self.halves(&name.replace("pk_", ""), form, op_sel_hi)
            }
            name if name.contains("_mix") => self.mixed(form, op_sel_hi),
            name if name.starts_with("v_dot") => self.dot(form, op_sel_hi),
            _ => Err(UNKNOWN),
        }
    }

    /// The two 32-bit halves of a source. A constant serves as both.
    fn two_words(&mut self, code: u32) -> Result<[Operand; 2], Unsupported> {
        if (128..FIRST_VGPR_CODE).contains(&code) {
            return Ok([self.source(code, Type::F32)?; 2]);
        }
        let pair = self.source(code, Type::Unsigned64)?;
        Ok([pair, pair.word(1)])
    }

    fn packed_move(&mut self, form: Form) -> Result<(), Unsupported> {
        form.check_plain()?;
        let output = Operand::Vgpr(self.vector_destination(form.destination, 2));
        let mut vectors = Vec::new();
        for index in 0..2 {
            let mut vector = self.arithmetic("v_mov_b32", false)?;
            let source =
                self.two_words(form.sources[index])?[usize::from(is_set(form.op_sel, index))];
            vector.inputs = vec![source.into()];
            vector.output = output.word(index).into();
            vectors.push(vector);
        }
        self.actions.push(Action::Vectors(vectors));
        Ok(())
    }

    /// Runs the operation `name` once for each half of the destination.
    pub(super) fn halves(
        &mut self,
        name: &str,
        form: Form,
        op_sel_hi: u32,
    ) -> Result<(), Unsupported> {
        let mut vector = self.arithmetic(name, form.clamp)?;
        let signature = vector.operation.signature;
        let is_wide = signature.output == Type::F32;
        let output =
            Operand::Vgpr(self.vector_destination(form.destination, 1 + usize::from(is_wide)));
        if form.sdwa.is_some() || form.abs | form.neg != 0 && signature.output == Type::Int16 {
            return Err(INVALID);
        }
        vector.dpp = form.dpp;
        vector.accumulates = self.name == "v_pk_fmac_f16";
        let mut vectors = vec![vector; 2];
        for (index, kind) in
            signature.inputs.into_iter().enumerate().filter(|(_, kind)| *kind != Type::None)
        {
            let choices: [Input; 2] = if is_wide {
                self.two_words(form.sources[index])?.map(Input::from)
            } else {
                let mut operand = self.source(form.sources[index], kind)?;
                if self.repeats_constants(self.name) {
                    operand = in_both_halves(operand, form.sources[index]);
                }
                [false, true].map(|high| Input { part: Part::half(high), ..operand.into() })
            };
            for (vector, (selects, negates)) in
                vectors.iter_mut().zip([(form.op_sel, form.neg), (op_sel_hi, form.abs)])
            {
                vector.inputs.push(choices[usize::from(is_set(selects, index))].signed(
                    kind,
                    false,
                    is_set(negates, index),
                ));
            }
        }
        for (half, vector) in vectors.iter_mut().enumerate() {
            let narrow = Output { operand: output, part: Part::half(half == 1), rest: Rest::Keep };
            vector.output = if is_wide { output.word(half).into() } else { narrow };
        }
        self.actions.push(Action::Vectors(vectors));
        Ok(())
    }

    /// `op_sel_hi` says which inputs are f16, and `abs` is itself.
    fn mixed(&mut self, form: Form, op_sel_hi: u32) -> Result<(), Unsupported> {
        let mut vector = self.arithmetic(self.name, form.clamp)?;
        let op_sel = u32::from(self.name.contains("mixhi")) << 3;
        vector.output =
            self.output(&Form { op_sel, ..form }, vector.operation.signature.output, self.name);
        for index in 0..3 {
            let from_half = is_set(op_sel_hi, index);
            let operand =
                self.source(form.sources[index], if from_half { Type::F16 } else { Type::F32 })?;
            let part = if from_half { Part::half(is_set(form.op_sel, index)) } else { Part::WHOLE };
            let input = Input { part, from_half, ..operand.into() };
            vector.inputs.push(input.signed(
                Type::F32,
                is_set(form.abs, index),
                is_set(form.neg, index),
            ));
        }
        if vector.output.part != Part::WHOLE {
            vector.output.rest = Rest::Keep;
        }
        vector.dpp = form.dpp;
        self.actions.push(Action::Vectors(vec![vector]));
        Ok(())
    }

    fn dot(&mut self, form: Form, op_sel_hi: u32) -> Result<(), Unsupported> {
        // For `iu`, `neg` says which inputs are signed.
        let chooses_signs = self.name.contains("_iu");
        let signs = form.neg & 3;
        let name = match signs {
            _ if !chooses_signs => self.name.to_owned(),
            0 => self.name.replace("i32_iu", "u32_u"),
            3 => self.name.replace("_iu", "_i"),
            _ => format!("{}_mixed", &self.name[2..6]),
        };
        if chooses_signs && (signs == 0 && form.clamp || signs == 2 && form.dpp.is_some()) {
            return Err("this combination of modifiers is not emulated");
        }
        let vector = self.arithmetic(&name, form.clamp)?;
        let kinds = vector.operation.signature.inputs;
        let mut vector =
            self.with_operands(vector, Form { op_sel: 0, abs: 0, neg: 0, ..form }, self.name)?;
        for (index, input) in vector.inputs.iter_mut().enumerate() {
            let [low, high] = [form.neg, form.abs].map(|negates| is_set(negates, index));
            let [first, second] =
                [form.op_sel, op_sel_hi].map(|selects| u64::from(is_set(selects, index)));
            match kinds[index] {
                Type::Pair(_) => input.flip = u64::from(low) << 15 | u64::from(high) << 31,
                Type::F32 => *input = input.signed(Type::F32, high, low),
                _ if (low || high) && !chooses_signs => return Err(INVALID),
                _ => {}
            }
            if index < 2 && name.starts_with("v_dot2") && (first, second) != (0, 1) {
                if index == 0 && form.dpp.is_some() {
                    return Err("this combination of modifiers is not emulated");
                }
                let picked = Operand::Vgpr(FIRST_TEMPORARY).word(index);
                let selectors = 0x0100_0100 + 0x0202 * (first | second << 16);
                self.plain(
                    "v_perm_b32",
                    picked,
                    &[Operand::NONE, input.operand, Operand::Constant(selectors)],
                );
                input.operand = picked;
            }
        }
        if chooses_signs && signs == 2 {
            vector.inputs.swap(0, 1);
        }
        self.actions.push(Action::Vectors(vec![vector]));
        Ok(())
    }

    pub(super) fn dual(&mut self) -> Result<(), Unsupported> {
        let second = self.name;
        self.name = table::name(self.family, Encoding::Vopd, self.field(25, 22)).ok_or(INVALID)?;
        // The two destinations are one odd and one even.
        let destination = self.field(63, 56);
        let forms = [
            (self.name, Form::short(destination, self.field(8, 0), self.field(16, 9))),
            (
                second,
                Form::short(
                    self.field(55, 49) << 1 | !destination & 1,
                    self.field(40, 32),
                    self.field(48, 41),
                ),
            ),
        ];
        let mut vectors = Vec::new();
        for (name, form) in forms {
            let vector = self.arithmetic(&name.replace("dual_", ""), false)?;
            vectors.push(self.with_operands(vector, form, name)?);
        }
        self.actions.push(Action::Vectors(vectors));
        Ok(())
    }
}
