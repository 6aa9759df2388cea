//! Spells out a vector instruction's modifiers and the float mode as steps of their own, so that
//! the usual instruction, which has none, pays nothing for them.

use super::Builder;
use crate::alu::{Operation, Type, relative};
use crate::float::Format;
use crate::isa::{Flush, Input, Output, Part, Rest, Unsupported, Vector};
use crate::registers::{FIRST_MODIFIER, LANE_NUMBERS, Operand, sgpr};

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

fn flusher(format: Format) -> &'static str {
    match format {
        Format::F16 => "flush_16",
        Format::BF16 => "flush_bf16",
        Format::F32 => "flush_32",
        _ => "flush_64",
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
        if self.spare > LANE_NUMBERS {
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
        if !vector.dpp.is_some_and(|dpp| dpp.may_disable_lanes()) {
            return body(self);
        }
        self.plain("s_mov_b64", SAVED_EXEC, &[EXEC]);
        self.set_exec(Operand::Sgpr(DPP_LANES));
        let result = body(self);
        self.set_exec(SAVED_EXEC);
        result
    }

    /// The form of the operation for the wave's mode.
    fn operation(&self, vector: &Vector) -> Operation {
        let rounder = self.mode.rounder();
        let gives_f16 = vector.operation.signature.output == Type::F16;
        let exact = vector.exact.map(|&exact| rounder.applied_to(exact));
        let is_directed = rounder.directions != 0 && !vector.is_approximate;
        let special = match exact {
            Some(_) if is_directed => exact,
            _ if rounder.saturates => vector.saturating.or(exact.filter(|_| gives_f16)),
            _ => None,
        };
        let without_ieee = vector.without_ieee.filter(|_| !self.mode.is_ieee());
        special.or(without_ieee).unwrap_or(vector.operation)
    }

    /// Gives the register that has the result, and whether that is all there is to do.
    fn compute(
        &mut self,
        vector: &Vector,
        must_wait: bool,
    ) -> Result<(Operand, bool), Unsupported> {
        let operation = self.operation(vector);
        let kinds = operation.signature.inputs;
        let result_kind = operation.signature.output;
        let mut inputs = Vec::new();
        for (index, (&(mut input), kind)) in vector.inputs.iter().zip(kinds).enumerate() {
            let index_bit = if index == 2 && vector.accumulates { 3 } else { index };
            if index < 3
                && self.mode.indexes(index_bit)
                && matches!(input.operand, Operand::Vgpr(_))
            {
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
            let flush = vector.flush_inputs.get(index).copied().unwrap_or(Flush::Never);
            inputs.push(self.prepare(input, kind, flush)?);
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
    fn prepare(&mut self, input: Input, kind: Type, flush: Flush) -> Result<Operand, Unsupported> {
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
            if self.mode.flushes_input(flush, Format::F16) {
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
            format_of(kind).filter(|&format| self.mode.flushes_input(flush, format))
        {
            apply(self, flusher(format), &mut operand, &[])?;
        }
        Ok(operand)
    }

    /// Applies the float mode and the output modifiers to a result.
    fn finish(&mut self, vector: &Vector, result: Operand, kind: Type) -> Result<(), Unsupported> {
        let Some(format) = format_of(kind) else {
            return Ok(());
        };
        let bits = format.bits();
        if (vector.scale != 0 || vector.clamp)
            && (kind != Type::Float(format) || format == Format::BF16)
        {
            return Err("output modifiers are not emulated for this type");
        }
        if self.mode.flushes_result(vector.flush_result, format) {
            self.plain(flusher(format), result, &[result]);
        }
        if vector.scale != 0 && self.mode.scales(self.family, format) {
            let power = [0, 1, 2, -1_i32][vector.scale as usize].cast_unsigned();
            let rounder = self.mode.rounder();
            let rounder = if vector.is_approximate { rounder.nearest() } else { rounder };
            let stays_finite = |negative: bool| {
                u32::from(format.magnitude(rounder.overflow(format, negative)) < format.infinity())
            };
            let finite = stays_finite(false) | stays_finite(true) << 1;
            self.plain(
                &format!("scale_{bits}"),
                result,
                &[result, constant(power), constant(finite)],
            );
        }
        if vector.clamp {
            let nan_is_zero = constant(self.mode.clamps_nan_to_zero(self.family).into());
            self.plain(&format!("clamp_{bits}"), result, &[result, nan_is_zero]);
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
