//! Spells out a vector instruction's modifiers and the float mode as steps of their own, so that
//! the usual instruction, which has none, pays nothing for them.

use super::Builder;
use crate::alu::{Type, relative};
use crate::float::Format;
use crate::isa::{Input, Output, Part, Rest, Unsupported, Vector};
use crate::registers::{FIRST_MODIFIER, Operand, sgpr};

const EXEC: Operand = Operand::Sgpr(sgpr::EXEC);
const M0: Operand = Operand::Sgpr(sgpr::M0);
const SAVED_EXEC: Operand = Operand::Sgpr(sgpr::MODIFIER);
/// The lanes that DPP leaves active.
const DPP_LANES: u8 = sgpr::MODIFIER + 2;
const NEW_EXEC: u8 = sgpr::MODIFIER + 4;

fn constant(value: u32) -> Operand {
    Operand::Constant(value.into())
}

fn format_of(kind: Type) -> Option<Format> {
    match kind {
        Type::Float(format) | Type::Pair(format) => Some(format),
        _ => None,
    }
}

fn reads_result_of(reader: &Vector, writer: &Vector) -> bool {
    let Operand::Vgpr(written) = writer.output.operand else {
        return false;
    };
    let end = written + writer.operation.signature.output.words() as i16;
    reader.inputs.iter().zip(reader.operation.signature.inputs).any(|(input, kind)| {
        let shares_bits = input.part.mask() & writer.output.part.mask() != 0 || writer.output.rest != Rest::Keep;
        matches!(input.operand, Operand::Vgpr(read) if read < end && written < read + kind.words() as i16 && shares_bits)
    })
}

impl Builder {
    pub(super) fn vectors(&mut self, vectors: &[Vector]) -> Result<(), Unsupported> {
        self.spare = FIRST_MODIFIER;
        let mut waiting = Vec::new();
        for (index, vector) in vectors.iter().enumerate() {
            let must_wait = vectors[index + 1..].iter().any(|later| reads_result_of(later, vector));
            let (result, is_in_place) = self.compute(vector, must_wait)?;
            match is_in_place {
                true => {}
                false if must_wait => waiting.push((vector, result)),
                false => self.commit(vector, result)?,
            }
        }
        waiting.into_iter().try_for_each(|(vector, result)| self.commit(vector, result))
    }

    fn temporary(&mut self, kind: Type) -> Result<Operand, Unsupported> {
        let first = self.spare;
        self.spare += kind.words() as i16;
        if self.spare > 0 {
            Err("modifiers on so many registers are not emulated")
        } else {
            Ok(Operand::Vgpr(first))
        }
    }

    fn set_exec(&mut self, mask: Operand) {
        self.plain(if self.wave32 { "s_mov_b32" } else { "s_mov_b64" }, EXEC, &[mask]);
    }

    /// Adds the steps of `body`, in the lanes that the instruction runs in.
    fn in_lanes_of<T>(&mut self, vector: &Vector, body: impl FnOnce(&mut Self) -> T) -> T {
        if vector.dpp.is_none() {
            return body(self);
        }
        self.plain("s_mov_b64", SAVED_EXEC, &[EXEC]);
        self.set_exec(Operand::Sgpr(DPP_LANES));
        let result = body(self);
        self.set_exec(SAVED_EXEC);
        result
    }

    /// Gives the register that has the result, and whether that is all there is to do.
    fn compute(
        &mut self,
        vector: &Vector,
        must_wait: bool,
    ) -> Result<(Operand, bool), Unsupported> {
        let operation =
            vector.without_ieee.filter(|_| !self.mode.is_ieee()).unwrap_or(vector.operation);
        let kinds = operation.signature.inputs;
        let result_kind = operation.signature.output;
        let format = format_of(result_kind).unwrap_or(Format::F16);
        if vector.rounds && !self.mode.rounds_to_nearest(format) {
            return Err("rounding modes other than to nearest are not emulated");
        }
        if vector.rounds && format.bits() == 16 && self.mode.saturates_f16() {
            return Err("the FP16_OVFL mode is not emulated");
        }
        let mut inputs = Vec::new();
        for (index, (&(mut input), kind)) in vector.inputs.iter().zip(kinds).enumerate() {
            if index < 3 && self.mode.indexes(index) && matches!(input.operand, Operand::Vgpr(_)) {
                let moved = self.temporary(kind)?;
                self.move_indexed(moved, input.operand, kind, [M0, Operand::NONE]);
                input.operand = moved;
            }
            if index == 0
                && let Some(dpp) = vector.dpp
            {
                let moved = self.temporary(kind)?;
                self.step(dpp.operation(kind), moved, DPP_LANES, &[input.operand]);
                input.operand = moved;
            }
            inputs.push(self.prepare(input, kind, vector.keeps_denormals)?);
        }

        let Output { operand, part, rest } = vector.output;
        let fills = part == Part::WHOLE
            || part == Part::half(false) && rest == Rest::Zero && result_kind.bits() == 16;
        let is_in_place = result_kind == Type::None || fills && !must_wait && !self.mode.indexes(3);
        let result = if is_in_place { operand } else { self.temporary(result_kind)? };
        let flag =
            if vector.writes_exec && vector.flag == sgpr::SINK { NEW_EXEC } else { vector.flag };
        if vector.writes_exec && vector.flag == sgpr::SINK && vector.dpp.is_none() {
            self.step(operation, result, sgpr::EXEC, &inputs);
            return Ok((result, true));
        }
        self.in_lanes_of(vector, |builder| {
            builder.step(operation, result, flag, &inputs);
            builder.finish(vector, result, result_kind)
        })?;
        if vector.writes_exec {
            self.set_exec(Operand::Sgpr(flag));
        }
        Ok((result, is_in_place))
    }

    fn move_indexed(
        &mut self,
        to: Operand,
        from: Operand,
        kind: Type,
        [first, second]: [Operand; 2],
    ) {
        for word in 0..kind.words() {
            self.step(
                relative::move_vector(),
                to.word(word),
                sgpr::SINK,
                &[from.word(word), first, second],
            );
        }
    }

    /// The operand with its modifiers applied.
    fn prepare(
        &mut self,
        input: Input,
        kind: Type,
        keeps_denormals: bool,
    ) -> Result<Operand, Unsupported> {
        let Input { mut operand, part, sign_extend, from_half, clear, flip } = input;
        let mut spare = None;
        let mut apply =
            |builder: &mut Self, name: &str, operand: &mut Operand, rest: &[Operand]| {
                let result = if let Some(spare) = spare {
                    spare
                } else {
                    *spare.insert(builder.temporary(kind)?)
                };
                builder.plain(name, result, &[&[*operand], rest].concat());
                *operand = result;
                Ok::<_, Unsupported>(())
            };
        if part.shift > 0 || part.bits < kind.bits().min(if from_half { 16 } else { 32 }) {
            let extract = if sign_extend { "v_bfe_i32" } else { "v_bfe_u32" };
            apply(self, extract, &mut operand, &[constant(part.shift), constant(part.bits)])?;
        }
        if from_half {
            if self.mode.flushes_inputs(Format::F16) {
                apply(self, "flush_16", &mut operand, &[])?;
            }
            apply(self, "v_cvt_f32_f16", &mut operand, &[])?;
        }
        match operand {
            _ if clear | flip == 0 => {}
            Operand::Constant(value) => operand = Operand::Constant(value & !clear ^ flip),
            _ => {
                let name = if kind.words() == 2 { "clear_flip_b64" } else { "clear_flip_b32" };
                apply(
                    self,
                    name,
                    &mut operand,
                    &[Operand::Constant(clear), Operand::Constant(flip)],
                )?;
            }
        }
        if let Some(format) =
            format_of(kind).filter(|&format| self.mode.flushes_inputs(format) && !keeps_denormals)
        {
            apply(self, &format!("flush_{}", format.bits()), &mut operand, &[])?;
        }
        Ok(operand)
    }

    /// Applies the float mode and the output modifiers to a result.
    fn finish(&mut self, vector: &Vector, result: Operand, kind: Type) -> Result<(), Unsupported> {
        let Some(format) = format_of(kind) else {
            return Ok(());
        };
        let bits = format.bits();
        let flushes = self.mode.flushes_results(format);
        if (vector.scale != 0 || vector.clamp)
            && (kind != Type::Float(format) || format == Format::BF16)
        {
            return Err("output modifiers are not emulated for this type");
        }
        if flushes {
            self.plain(&format!("flush_{bits}"), result, &[result]);
        }
        if vector.scale != 0 {
            if self.mode.is_ieee() || !flushes {
                return Err(
                    "an output multiplier needs IEEE mode off and denormal results flushed",
                );
            }
            let factor = [1.0_f32, 2.0, 4.0, 0.5][vector.scale as usize];
            self.plain(&format!("scale_{bits}"), result, &[result, constant(factor.to_bits())]);
        }
        if vector.clamp {
            self.plain(
                &format!("clamp_{bits}"),
                result,
                &[result, constant(self.mode.clamps_nan_to_zero().into())],
            );
        }
        Ok(())
    }

    /// Moves a result to its place in the destination.
    fn commit(&mut self, vector: &Vector, result: Operand) -> Result<(), Unsupported> {
        let Output { operand, part, rest } = vector.output;
        let kind = vector.operation.signature.output;
        if self.mode.indexes(3) && part != Part::WHOLE && rest == Rest::Keep {
            return Err("writing part of an indexed register is not emulated");
        }
        self.in_lanes_of(vector, |builder| {
            if part != Part::WHOLE && rest != Rest::Keep {
                let extend = if rest == Rest::Zero { "v_bfe_u32" } else { "v_bfe_i32" };
                builder.plain(extend, result, &[result, constant(0), constant(part.bits)]);
            }
            if part.shift > 0 {
                builder.plain("v_lshlrev_b32", result, &[constant(part.shift), result]);
            }
            if builder.mode.indexes(3) {
                builder.move_indexed(operand, result, kind, [Operand::NONE, M0]);
            } else if part != Part::WHOLE && rest == Rest::Keep {
                builder.plain("v_bfi_b32", operand, &[constant(part.mask()), result, operand]);
            } else {
                (0..kind.words()).for_each(|word| {
                    builder.plain("v_mov_b32", operand.word(word), &[result.word(word)])
                });
            }
        });
        Ok(())
    }
}
