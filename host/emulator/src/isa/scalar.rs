//! Scalar arithmetic: SOP1, SOP2, SOPC and SOPK.

use super::operand::FLOAT_CODES;
use super::table::{Encoding, has_constant};
use super::{Action, Decoder, INVALID, Input, Part, Unsupported, Vector};
use crate::alu::{self, Type, lanes, relative};
use crate::registers::{FIRST_TEMPORARY, Operand, sgpr};

const SCC: Operand = Operand::Sgpr(sgpr::SCC);
const EXEC: Operand = Operand::Sgpr(sgpr::EXEC);
pub(super) const M0: Operand = Operand::Sgpr(sgpr::M0);

impl Decoder {
    pub(super) fn scalar(&mut self) -> Result<(), Unsupported> {
        let name = self.name;
        let Some(operation) = alu::find(name) else {
            let is_float =
                name.ends_with("_f32") || name.ends_with("_f16") || name.starts_with("s_cvt");
            return match name {
                _ if is_float => self.scalar_float(),
                _ if name.starts_with("s_movrel") => self.scalar_relative(),
                _ => self.program_control(),
            };
        };
        let signature = operation.signature;
        let output = match signature.output.words() {
            0 => Operand::NONE,
            words => Operand::Sgpr(self.scalar_destination(self.field(22, 16), words)),
        };
        let mut inputs = vec![self.source(self.field(7, 0), signature.inputs[0])?];
        match (self.encoding, signature.inputs[1]) {
            (_, Type::None) => {}
            (Encoding::Sop1, _) if name.contains("exec") => inputs.push(EXEC),
            (Encoding::Sop1, kind) => inputs.push(self.read(output, kind.words())),
            (_, kind) => inputs.push(self.source(self.field(15, 8), kind)?),
        }
        inputs.extend((signature.inputs[2] == Type::Flag).then_some(SCC));
        if name.contains("wrexec") {
            self.push(operation, EXEC, &inputs);
            self.plain(
                if signature.output.words() == 1 { "s_mov_b32" } else { "s_mov_b64" },
                output,
                &[EXEC],
            );
        } else {
            self.push(operation, output, &inputs);
        }
        Ok(())
    }

    /// What M0 adds to the numbers of the source and the destination of `s_movrel*` or `v_movrel*`.
    pub(super) fn displacements(&mut self) -> [Operand; 2] {
        match self.name.split('_').nth(1) {
            Some("movrels") => [M0, Operand::NONE],
            Some("movreld") => [Operand::NONE, M0],
            Some("movrelsd") if !self.name.contains("_2_") => [M0, M0],
            _ => [0, 1].map(|index| {
                let field = Operand::Sgpr(sgpr::TEMPORARY + index);
                let shift = Operand::Constant(16 * u64::from(index));
                self.plain("extract_bits", field, &[M0, shift, Operand::Constant(0x3ff)]);
                field
            }),
        }
    }

    fn scalar_relative(&mut self) -> Result<(), Unsupported> {
        let kind = if self.name.ends_with("64") { Type::Unsigned64 } else { Type::Int32 };
        let output = Operand::Sgpr(self.scalar_destination(self.field(22, 16), kind.words()));
        let source = self.source(self.field(7, 0), kind)?;
        let [from, to] = self.displacements();
        self.push(relative::move_scalar(kind), output, &[source, from, to]);
        Ok(())
    }

    /// Runs a vector operation in one lane. Its result goes to `output`, or its flag to SCC.
    pub(super) fn in_one_lane(&mut self, mut vector: Vector, output: Operand) {
        let result = Operand::Vgpr(FIRST_TEMPORARY);
        let flag = sgpr::TEMPORARY;
        let is_comparison = vector.operation.signature.flag;
        vector.output = result.into();
        vector.flag = flag;
        self.with_lanes(Operand::Constant(1), |decoder| {
            decoder.actions.push(Action::Vectors(vec![vector]))
        });
        if is_comparison {
            self.plain("s_mov_b32", SCC, &[Operand::Sgpr(flag)]);
        } else {
            self.push(lanes::read_lane(), output, &[result, Operand::NONE]);
        }
    }

    /// They compute what the vector instructions of the same names do.
    fn scalar_float(&mut self) -> Result<(), Unsupported> {
        let name = self.name;
        let mut vector = self.arithmetic(&format!("v{}", name[1..].replace("_hi_", "_")), false)?;
        let types = vector.operation.signature.inputs;
        let output = match self.encoding {
            Encoding::Sopc => Operand::NONE,
            _ => Operand::Sgpr(self.scalar_destination(self.field(22, 16), 1)),
        };
        let mut operands = vec![self.source(self.field(7, 0), types[0])?];
        if self.encoding != Encoding::Sop1 {
            operands.push(self.source(self.field(15, 8), types[1])?);
        }
        if has_constant(name) {
            operands.push(self.read(self.literal(Type::F32)?, 1));
            if name.contains("mk") {
                operands.swap(1, 2);
                self.reads.swap(1, 2);
            }
        } else if name.contains("fmac") {
            operands.push(self.read(output, 1));
        }
        vector.inputs = operands.into_iter().map(Input::from).collect();
        // As measured on gfx1201, a float constant is converted whichever half is asked for.
        if name.contains("_hi_") && !FLOAT_CODES.contains(&self.field(7, 0)) {
            vector.inputs[0].part = Part::half(true);
        }
        self.in_one_lane(vector, output);
        Ok(())
    }

    pub(super) fn scalar_with_constant(&mut self) -> Result<(), Unsupported> {
        let name = self.name;
        let register = self.field(22, 16);
        let extended = if name.ends_with("u32") {
            self.field(15, 0)
        } else {
            self.word.signed(15, 0).cast_unsigned()
        };
        let constant = Operand::Constant(extended.into());
        if let Some(comparison) = name.strip_prefix("s_cmpk_") {
            let inputs = [Operand::Sgpr(self.scalar_source(register, 1)), self.read(constant, 1)];
            self.push(
                alu::find(&format!("s_cmp_{comparison}")).ok_or(INVALID)?,
                Operand::NONE,
                &inputs,
            );
            return Ok(());
        }
        let Some(operation) = alu::find(name) else {
            return self.program_control();
        };
        let output = Operand::Sgpr(self.scalar_destination(register, 1));
        let mut inputs = vec![self.read(constant, 1)];
        if name != "s_movk_i32" {
            inputs.extend([Operand::Sgpr(self.scalar_source(register, 1)), SCC]);
        }
        self.push(operation, output, &inputs);
        Ok(())
    }
}
