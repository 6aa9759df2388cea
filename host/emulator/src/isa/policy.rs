//! How each arithmetic instruction answers to the MODE register and to its clamp bit.
//!
//! The rules are the manuals', but where a comment names what was measured on hardware.

use super::{Decoder, Family, Flush, UNKNOWN, Unsupported, Vector};
use crate::alu::{self, Type};
use crate::registers::Operand;

/// The word after `v_`, such as `min3` or `dot2c`.
fn verb(name: &str) -> &str {
    name.split('_').nth(1).unwrap_or(name)
}

/// Its result is one of its inputs.
fn selects(name: &str) -> bool {
    ["min", "max", "med3"].iter().any(|start| verb(name).starts_with(start))
}

impl Decoder {
    /// The operation of that name, still without operands.
    pub(super) fn arithmetic(&self, name: &str, clamp: bool) -> Result<Vector, Unsupported> {
        let operation = alu::find(name).ok_or(UNKNOWN)?;
        let mut vector = Vector::new(operation, Operand::NONE, Vec::new());
        let is_float = |kind: Type| matches!(kind, Type::Float(_) | Type::Pair(_));
        let gives_float = is_float(operation.signature.output);
        let takes_float = is_float(operation.signature.inputs[0]);
        if gives_float || takes_float {
            self.follow_mode(&mut vector, name);
        }
        if !clamp {
            return Ok(vector);
        }
        match alu::find(&format!("{name}:clamp")) {
            Some(saturating) => vector.operation = saturating,
            // AMD's `__ockl_fdot2` always sets the bit, and hardware does not limit its result.
            None if name == "v_dot2_f32_f16" => {}
            None if verb(name).starts_with("dot") || verb(name) == "pack" => {
                return Err("what the clamp bit does to this instruction is not known");
            }
            None if gives_float => vector.clamp = true,
            // There the bit only decides which exceptions are raised.
            None if takes_float || selects(name) => {}
            None => return Err("clamping is not emulated for this instruction"),
        }
        Ok(vector)
    }

    fn follow_mode(&self, vector: &mut Vector, name: &str) {
        vector.exact = alu::find_exact(name);
        if name.starts_with("v_cvt_") {
            vector.saturating = alu::find(&format!("{name}:saturate"));
        }
        if (selects(name) || verb(name) == "pack")
            && self.family.generation() < 12
            && let Some((stem, kind)) = name.rsplit_once('_')
        {
            vector.without_ieee = alu::find(&format!("{stem}_num_{kind}"));
        }
        match verb(name) {
            "rcp" | "rsq" | "sqrt" | "exp" | "log" | "sin" | "cos" => vector.is_approximate = true,
            "cmp" if name.contains("class") => vector.flush_inputs[0] = Flush::Never,
            "div" if name.contains("fmas") => vector.flush_inputs = [Flush::Never; 3],
            "div" if name.contains("fixup") => {
                vector.flush_inputs[0] = Flush::Never;
                vector.flush_result = Flush::Never;
            }
            "cubeid" | "cubesc" | "cubetc" | "cubema" => {
                vector.flush_inputs = [Flush::Never; 3];
                vector.flush_result = Flush::Never;
            }
            dot if dot.starts_with("dot") => {
                let [factors, sums] = self.dot_flushes(name);
                vector.flush_inputs = [factors, factors, sums];
                vector.flush_result = sums;
            }
            _ if selects(name) => vector.flush_result = Flush::Never,
            _ => {}
        }
    }

    /// For the factors of a dot product, and for its addend and result. No mode changes these.
    /// They were measured on gfx90a, gfx950, gfx1100 and gfx1201; LLVM gives the older sums'.
    fn dot_flushes(&self, name: &str) -> [Flush; 2] {
        match self.family {
            _ if name == "v_dot2_bf16_bf16" => [Flush::Always; 2],
            _ if name == "v_dot2_f16_f16" => [Flush::Never; 2],
            Family::Gfx942 | Family::Gfx950 | Family::Gfx1200 => [Flush::Never; 2],
            Family::Gfx90a => [Flush::Always; 2],
            _ if name.ends_with("bf16") => [Flush::Always; 2],
            _ => [Flush::Never, Flush::Always],
        }
    }
}
