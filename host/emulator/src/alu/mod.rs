//! What the instructions compute, one line each, apart from encodings and modifiers.

mod apply;
pub(crate) mod approximate;
pub(crate) mod atomic;
pub(crate) mod clock;
mod compare;
mod convert;
mod division;
pub(crate) mod dpp;
mod exact;
mod float;
mod integer;
pub(crate) mod lanes;
pub(crate) mod matrix;
mod modifiers;
pub(crate) mod narrow;
mod real;
pub(crate) mod relative;
mod scalar;
mod value;
mod vectorised;

use std::collections::HashMap;
use std::sync::LazyLock;

pub(crate) use self::exact::Rounder;
pub(crate) use self::modifiers::truth_table;
pub(crate) use self::value::{Signature, Type};
use crate::registers::{Meaning, Operand, Step, StepFn};
use crate::simd::Level;

#[derive(Clone, Copy)]
pub(crate) struct Operation {
    /// LLVM's names for it, with spaces between. `NAME:clamp` is the saturating form, and a name
    /// that starts with neither `s_` nor `v_` is the emulator's own.
    names: &'static str,
    pub signature: Signature,
    /// One for each [`Level`].
    pub step_fns: [StepFn; 3],
    /// For [`crate::registers::Step::detail`].
    pub detail: u64,
}

impl Operation {
    /// One that is not a function of one lane's values.
    pub fn custom(step_fn: StepFn, output: Type, given: &[Type], detail: u64) -> Self {
        let inputs = std::array::from_fn(|index| *given.get(index).unwrap_or(&Type::None));
        let signature = Signature { inputs, output, flag: false };
        Self { names: "", signature, step_fns: [step_fn; 3], detail }
    }

    /// The first of its names.
    pub fn name(&self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }

    /// The step that applies it to these operands.
    pub fn step(
        &self,
        level: Level,
        wave32: bool,
        output: Operand,
        flag: u8,
        inputs: &[Operand],
    ) -> Step {
        let signature = self.signature;
        let bits = |kind: Type| if kind.bits() > 64 { u8::MAX } else { kind.bits() as u8 };
        let mut step = Step::new(level.pick(&self.step_fns), output, flag, inputs);
        step.detail = self.detail;
        step.meaning = Meaning {
            name: self.name(),
            input_bits: signature.inputs.map(bits),
            output_bits: bits(signature.output),
            gives_flag: signature.flag,
            instruction: 0,
        };
        step.find_rows(signature.inputs.map(|kind| kind.bits() > 1), wave32);
        step
    }

    /// A custom one with code for each level.
    fn for_levels(step_fns: [StepFn; 3], output: Type, given: &[Type], detail: u64) -> Self {
        Self { step_fns, ..Self::custom(step_fns[0], output, given, detail) }
    }

    /// Names a custom operation, so that the checkers know what it does to unset bits.
    fn called(self, name: &'static str) -> Self {
        Self { names: name, ..self }
    }
}

/// Every operation that has a name.
#[cfg(test)]
pub(crate) fn all() -> impl Iterator<Item = &'static Operation> {
    tables().into_iter().flatten()
}

fn tables() -> Vec<&'static [Operation]> {
    let single = [scalar::ALL, integer::ALL, convert::ALL, division::ALL, modifiers::ALL];
    [&single, float::ALL, compare::ALL].concat()
}

type ByName = HashMap<&'static str, &'static Operation>;

fn by_name(tables: &[&'static [Operation]]) -> ByName {
    let all = tables.iter().copied().flatten();
    all.flat_map(|each| each.names.split(' ').map(move |name| (name, each))).collect()
}

pub(crate) fn find(name: &str) -> Option<Operation> {
    static ALL: LazyLock<ByName> = LazyLock::new(|| by_name(&tables()));
    ALL.get(name).map(|&&operation| operation)
}

/// The form of an operation that takes a [`Rounder`] as its detail, if that can change its result.
pub(crate) fn find_exact(name: &str) -> Option<&'static Operation> {
    static ALL: LazyLock<ByName> = LazyLock::new(|| by_name(&[exact::ALL, exact::DIV_FMAS]));
    ALL.get(name).copied()
}

/// An operation that the emulator itself asks for.
pub(crate) fn named(name: &str) -> Operation {
    find(name).unwrap_or_else(|| unreachable!("{name} is not in the tables"))
}

/// A table of `KIND NAMES, |ARGUMENTS| RESULT;`. The kinds are:
///
/// - `vector`: a kernel of [`vectorised`] for each level. The result must have no branches.
/// - `rare`: one portable kernel.
///
/// Any other kind is the function of that name in [`apply`].
macro_rules! operations {
    ($($kind:ident $names:expr, |$($argument:ident: $type:ty),*| $result:expr;)*) => {
        &[$({
            #[inline(always)]
            fn compute(($($argument,)*): ($($type,)*)) -> impl $crate::alu::value::Outputs {
                $result
            }
            const SIGNATURE: $crate::alu::Signature = $crate::alu::Signature::of(&compute);
            $crate::alu::Operation {
                names: $names,
                signature: SIGNATURE,
                step_fns: $crate::alu::operations!(@$kind compute SIGNATURE),
                detail: 0,
            }
        }),*]
    };
    (@vector $compute:ident $signature:ident) => {{
        #[cfg(target_arch = "x86_64")]
        const STEP_FNS: [$crate::registers::StepFn; 3] = [
            $crate::alu::operations!(@by_lane $compute $signature),
            $crate::alu::operations!(@drive 1, KERNELS[1], SHAPE),
            $crate::alu::operations!(@drive 2, KERNELS[2], SHAPE),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        const STEP_FNS: [$crate::registers::StepFn; 3] =
            [$crate::alu::operations!(@drive 0, KERNELS[0], SHAPE); 3];
        use $crate::alu::vectorised::{Kernel, Results, Shape, Sources, kernel};
        const SHAPE: Shape = Shape::of(&$compute);
        const KERNELS: [Kernel; 3] =
            $crate::simd::versions!(|_simd, sources: &Sources, flags: u32, results: &mut Results| {
                kernel(sources, flags, results, $compute)
            });
        STEP_FNS
    }};
    (@rare $compute:ident $signature:ident) => {{
        use $crate::alu::vectorised::{Kernel, Shape, kernel};
        const SHAPE: Shape = Shape::of(&$compute);
        const KERNEL: Kernel = |sources, flags, results| kernel(sources, flags, results, $compute);
        [$crate::alu::operations!(@drive 0, KERNEL, SHAPE); 3]
    }};
    (@drive $level:literal, $kernel:expr, $shape:ident) => {
        // SAFETY: a level's step is only picked where the processor has that level.
        |registers, step| unsafe {
            (const { $shape.driver($level) })(registers, step, &$shape, const { $kernel })
        }
    };
    (@by_lane $compute:ident $signature:ident) => {
        |registers, step| {
            let one_lane = |inputs| $crate::alu::apply::one_lane(inputs, $compute);
            $crate::alu::apply::each_lane(registers, step, &$signature, &one_lane)
        }
    };
    (@$kind:ident $compute:ident $signature:ident) => {
        [|registers, step| $crate::alu::apply::$kind(registers, step, $compute); 3]
    };
}
use operations;
