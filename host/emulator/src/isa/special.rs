//! Vector instructions with operands of their own kind: lanes, pairs of results, narrow floats.

use super::form::{Form, is_set};
use super::operand::{FIRST_VGPR_CODE, FLOAT_CODES, float_constant};
use super::{
    Action, Decoder, Family, Flush, GRAPHICS, INVALID, Input, Output, Part, Rest, UNKNOWN,
    Unsupported, Vector,
};
use crate::alu::narrow::Conversion;
use crate::alu::{self, Operation, Type, lanes, relative};
use crate::registers::{FIRST_AGPR, FIRST_TEMPORARY, Operand};

impl Decoder {
    pub(super) fn special(&mut self, form: Form) -> Result<(), Unsupported> {
        let name = self.name;
        let [fetch_inactive, bound_control] = [0, 1].map(|bit| is_set(form.op_sel, bit));
        match &name[2..] {
            "nop" | "clrexcp" | "pipeflush" => Ok(()),
            "readlane_b32" => self.across_lanes(lanes::read_lane(), form),
            "readfirstlane_b32" => self.across_lanes(lanes::read_first_lane(), form),
            "writelane_b32" => self.across_lanes(lanes::write_lane(), form),
            "permlane64_b32" => self.across_lanes(lanes::swap_halves(), form),
            "permlane16_b32" | "permlanex16_b32" | "permlane16_var_b32" | "permlanex16_var_b32" => {
                let across = name.contains('x');
                let variable = name.contains("var");
                self.across_lanes(
                    lanes::permute_rows(across, variable, fetch_inactive, bound_control),
                    form,
                )
            }
            "mbcnt_lo_u32_b32" => self.custom(lanes::count_below(0), form),
            "mbcnt_hi_u32_b32" => self.custom(lanes::count_below(32), form),
            "bitop3_b32" | "bitop3_b16" => {
                let table = (form.scale << 6 | form.abs << 3 | form.neg) as u8;
                let kind = if name.ends_with("16") { Type::Int16 } else { Type::Int32 };
                self.custom(
                    alu::truth_table(table, kind),
                    Form { scale: 0, abs: 0, neg: 0, ..form },
                )
            }
            "accvgpr_mov_b32" => self.accumulator_move(form, true, true),
            "swap_b32" | "swap_b16" | "permlane16_swap_b32" | "permlane32_swap_b32" => {
                self.exchange(form)
            }
            "movrels_b32" | "movreld_b32" | "movrelsd_b32" | "movrelsd_2_b32" | "swaprel_b32" => {
                self.vector_relative(form)
            }
            "mqsad_u32_u8" => self.four_sums(form),
            // The accumulator is the destination, and each half uses its own halves.
            "pk_fmac_f16" => {
                let sources =
                    [form.sources[0], form.sources[1], FIRST_VGPR_CODE + form.destination];
                self.halves("v_fma_f16", Form { sources, abs: form.neg, ..form }, 7)
            }
            rest if rest.starts_with("s_") => {
                let mut vector = self.arithmetic(&format!("v{}", &rest[1..]), form.clamp)?;
                let output = Operand::Sgpr(self.scalar_destination(form.destination, 1));
                let mut input = self.input(&form, 0, vector.operation.signature.inputs[0])?;
                // As measured on gfx1201, those of f16 see the low half of an f32's constant.
                if FLOAT_CODES.contains(&form.sources[0]) {
                    input.operand = float_constant(form.sources[0], Type::F32);
                }
                vector.inputs.push(input);
                vector.scale = form.scale;
                self.in_one_lane(vector, output);
                Ok(())
            }
            rest if rest.starts_with("interp_") || rest == "screen_partition_4se_b32" => {
                Err(GRAPHICS)
            }
            _ => {
                let conversion = Conversion::parse(name, self.family == Family::Gfx942);
                self.narrow(conversion.ok_or(UNKNOWN)?, form)
            }
        }
    }

    fn custom(&mut self, operation: Operation, form: Form) -> Result<(), Unsupported> {
        if form.clamp {
            return Err("clamping is not emulated for this instruction");
        }
        let vector =
            self.with_operands(Vector::new(operation, Operand::NONE, Vec::new()), form, self.name)?;
        self.actions.push(Action::Vectors(vec![vector]));
        Ok(())
    }

    /// An operation that takes no modifiers.
    fn across_lanes(&mut self, operation: Operation, form: Form) -> Result<(), Unsupported> {
        form.check_plain()?;
        let output = match self.name.starts_with("v_read") {
            true => Operand::Sgpr(self.scalar_destination(form.destination, 1)),
            false => Operand::Vgpr(self.vector_destination(form.destination, 1)),
        };
        let sources = form
            .sources
            .iter()
            .zip(operation.signature.inputs)
            .filter(|(_, kind)| *kind != Type::None);
        let inputs =
            sources.map(|(&code, kind)| self.source(code, kind)).collect::<Result<Vec<_>, _>>()?;
        self.push(operation, output, &inputs);
        Ok(())
    }

    pub(super) fn accumulator_move(
        &mut self,
        form: Form,
        from: bool,
        to: bool,
    ) -> Result<(), Unsupported> {
        form.check_plain()?;
        let first = |is_agpr: bool| if is_agpr { FIRST_AGPR as u32 } else { 0 };
        let output = Operand::Vgpr(self.vector_destination(form.destination + first(to), 1));
        let code =
            if from { (form.sources[0] | FIRST_VGPR_CODE) + first(true) } else { form.sources[0] };
        let source = self.source(code, Type::Int32)?;
        self.actions.push(Action::Vectors(vec![Vector::new(
            alu::named("v_mov_b32"),
            output,
            vec![source.into()],
        )]));
        Ok(())
    }

    /// Both operands are read and written.
    fn exchange(&mut self, form: Form) -> Result<(), Unsupported> {
        form.check_plain()?;
        let kind = if self.name.ends_with("b16") { Type::Int16 } else { Type::Int32 };
        let other = form.sources[0].checked_sub(FIRST_VGPR_CODE).ok_or(INVALID)?;
        let [first, second] = [form.destination, other].map(|destination| {
            self.output(&Form { destination, op_sel: 0, ..form }, kind, self.name)
        });
        let mut read =
            |output: Output| Input { part: output.part, ..self.read(output.operand, 1).into() };
        let from_first = read(first);
        let from_second = read(second);
        let width = if self.name.contains("lane16") { 16 } else { 32 };
        self.actions.push(Action::Vectors(match self.name.contains("permlane") {
            true => vec![
                Vector::new(lanes::interleave(width, true), first, vec![from_first, from_second]),
                Vector::new(lanes::interleave(width, false), second, vec![from_second, from_first]),
            ],
            false => vec![
                Vector::new(alu::named("v_mov_b32"), first, vec![from_second]),
                Vector::new(alu::named("v_mov_b32"), second, vec![from_first]),
            ],
        }));
        Ok(())
    }

    fn vector_relative(&mut self, form: Form) -> Result<(), Unsupported> {
        form.check_plain().map_err(|_| "modifiers are not emulated for relative moves")?;
        let output = Operand::Vgpr(self.vector_destination(form.destination, 1));
        let source = self.source(form.sources[0], Type::Int32)?;
        let [from, to] = self.displacements();
        let moved = relative::move_vector();
        let none = Operand::NONE;
        if self.name != "v_swaprel_b32" {
            self.push(moved, output, &[source, from, to]);
            return Ok(());
        }
        if !matches!(source, Operand::Vgpr(_)) {
            return Err(INVALID);
        }
        let saved = Operand::Vgpr(FIRST_TEMPORARY);
        self.push(moved, saved, &[output, to, none]);
        self.push(moved, output, &[source, from, to]);
        self.push(moved, source, &[saved, none, from]);
        Ok(())
    }

    /// Each word of the result sums one window of four bytes.
    fn four_sums(&mut self, form: Form) -> Result<(), Unsupported> {
        Form { clamp: false, ..form }.check_plain()?;
        let output = Operand::Vgpr(self.vector_destination(form.destination, 4));
        let bytes = self.source(form.sources[0], Type::Unsigned64)?;
        let reference = self.source(form.sources[1], Type::Int32)?;
        let sums = self.source(form.sources[2], Type::Words(4))?;
        let mut vectors = Vec::new();
        for index in 0..4 {
            let window = Operand::Vgpr(FIRST_TEMPORARY).word(index);
            self.plain(
                "v_alignbyte_b32",
                window,
                &[bytes.word(1), bytes, Operand::Constant(index as u64)],
            );
            let inputs = [window, reference, sums.word(index)].map(Input::from).to_vec();
            vectors.push(Vector {
                inputs,
                output: output.word(index).into(),
                ..self.arithmetic("v_msad_u8", form.clamp)?
            });
        }
        self.actions.push(Action::Vectors(vectors));
        Ok(())
    }

    /// Here `op_sel` picks the byte or the half that is converted, or that takes the result.
    fn narrow(&mut self, mut conversion: Conversion, mut form: Form) -> Result<(), Unsupported> {
        let mut op_sel = std::mem::take(&mut form.op_sel);
        let from = conversion.input_bits();
        let to = conversion.output_bits();
        if self.family.generation() >= 12
            && !form.long
            && from == 16
            && form.sources[0] >= FIRST_VGPR_CODE + 128
        {
            form.sources[0] -= 128;
            op_sel = 1;
        }
        conversion.has_one_nan = self.family.generation() >= 12;
        let vector = Vector::new(conversion.operation(), Operand::NONE, Vec::new());
        let mut vector = self.with_operands(vector, form, self.name)?;
        vector.flush_inputs = [Flush::Never; 3];
        conversion.saturates = conversion.can_saturate();
        vector.saturating = Some(conversion.operation());
        if form.clamp || form.scale != 0 {
            return Err("output modifiers are not emulated for this conversion");
        }
        let byte = if conversion.scaled { op_sel & 3 } else { (op_sel & 1) << 1 | op_sel >> 1 & 1 };
        match from {
            8 if form.sdwa.is_none() => vector.inputs[0].part = Part::byte(byte),
            16 if form.sdwa.is_none() => vector.inputs[0].part = Part::half(is_set(op_sel, 0)),
            _ => {}
        }
        match to {
            8 => (vector.output.part, vector.output.rest) = (Part::byte(op_sel >> 2), Rest::Keep),
            16 => {
                vector.output.part = Part::half(is_set(op_sel, 3));
                vector.output.rest = Rest::Keep;
            }
            _ => {}
        }
        self.actions.push(Action::Vectors(vec![vector]));
        Ok(())
    }
}
