//! The types that operations take and give.

use crate::float::{Format, Rounding};
use crate::registers::{Registers, Step};

/// What decoding and modifiers need to know of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    None,
    /// A bit per lane, or SCC.
    Flag,
    Int16,
    Int32,
    Unsigned64,
    Signed64,
    Float(Format),
    /// Two 16-bit floats.
    Pair(Format),
    /// Packed elements in this many registers.
    Words(u8),
}

impl Type {
    pub const F16: Self = Self::Float(Format::F16);
    pub const F32: Self = Self::Float(Format::F32);
    pub const F64: Self = Self::Float(Format::F64);

    #[inline(always)]
    pub const fn bits(self) -> u32 {
        match self {
            Self::None => 0,
            Self::Flag => 1,
            Self::Int16 => 16,
            Self::Int32 | Self::Pair(_) => 32,
            Self::Unsigned64 | Self::Signed64 => 64,
            Self::Float(format) => format.bits(),
            Self::Words(words) => 32 * words as u32,
        }
    }

    #[inline(always)]
    pub const fn words(self) -> usize {
        self.bits().div_ceil(32) as usize
    }
}

pub(crate) trait Value: Copy {
    const TYPE: Type;
    /// Takes the low bits.
    fn from_raw(bits: u64) -> Self;
    /// The bits, extended with zeros.
    fn raw(self) -> u64;

    /// It is made of f16, and a loop over a row has an f32 for each.
    const WIDENED: bool = false;
    /// As such a loop takes it.
    #[inline(always)]
    fn from_lane(bits: u64) -> Self {
        Self::from_raw(bits)
    }
    /// As such a loop gives it.
    #[inline(always)]
    fn lane(self) -> u64 {
        self.raw()
    }
}

pub(crate) trait Float: Value {
    const FORMAT: Format;
    fn wide(self) -> f64;
    /// To nearest even.
    fn round(value: f64) -> Self;
}

#[derive(Clone, Copy)]
pub(crate) struct F16(u16);
#[derive(Clone, Copy)]
pub(crate) struct Bf16(u16);

/// An f16 for arithmetic: an input is widened to an f32, and a result is rounded from one.
#[derive(Clone, Copy)]
pub(crate) struct Half(pub f32);

impl Value for Half {
    const TYPE: Type = Type::F16;
    const WIDENED: bool = true;
    fn from_raw(bits: u64) -> Self {
        Self(Format::F16.decode(bits) as f32)
    }
    fn raw(self) -> u64 {
        Format::F16.narrow(self.0.to_bits(), Rounding::NearestEven)
    }
    #[inline(always)]
    fn from_lane(bits: u64) -> Self {
        Self(f32::from_raw(bits))
    }
    #[inline(always)]
    fn lane(self) -> u64 {
        self.0.raw()
    }
}

macro_rules! values {
    ($($rust:ty, $type:expr, $from:expr, $raw:expr;)*) => {$(
        impl Value for $rust {
            const TYPE: Type = $type;
            #[inline(always)]
            fn from_raw(bits: u64) -> Self {
                $from(bits)
            }
            #[inline(always)]
            fn raw(self) -> u64 {
                $raw(self)
            }
        }
    )*};
}

values! {
    bool, Type::Flag, |bits| bits != 0, u64::from;
    u16, Type::Int16, |bits| bits as u16, u64::from;
    i16, Type::Int16, |bits| bits as i16, |value| u64::from(value as u16);
    u32, Type::Int32, |bits| bits as u32, u64::from;
    i32, Type::Int32, |bits| bits as i32, |value| u64::from(value as u32);
    u64, Type::Unsigned64, u64::from, u64::from;
    i64, Type::Signed64, u64::cast_signed, i64::cast_unsigned;
    F16, Type::F16, |bits| F16(bits as u16), |value: F16| value.0.into();
    Bf16, Type::Float(Format::BF16), |bits| Bf16(bits as u16), |value: Bf16| value.0.into();
    f32, Type::F32, |bits| f32::from_bits(bits as u32), |value: f32| value.to_bits().into();
    f64, Type::F64, f64::from_bits, f64::to_bits;
}

impl<F: Float> Value for [F; 2] {
    const TYPE: Type = if F::TYPE.bits() == 16 { Type::Pair(F::FORMAT) } else { Type::Unsigned64 };
    const WIDENED: bool = <F as Value>::WIDENED;
    #[inline(always)]
    fn from_raw(bits: u64) -> Self {
        [F::from_raw(bits), F::from_raw(bits >> F::TYPE.bits())]
    }
    #[inline(always)]
    fn raw(self) -> u64 {
        self[0].raw() | self[1].raw() << F::TYPE.bits()
    }
    #[inline(always)]
    fn from_lane(bits: u64) -> Self {
        if <F as Value>::WIDENED {
            [F::from_lane(bits), F::from_lane(bits >> 32)]
        } else {
            Self::from_raw(bits)
        }
    }
    #[inline(always)]
    fn lane(self) -> u64 {
        if <F as Value>::WIDENED { self[0].lane() | self[1].lane() << 32 } else { self.raw() }
    }
}

macro_rules! floats {
    ($($rust:ty, $format:expr, $wide:expr, $round:expr;)*) => {$(
        impl Float for $rust {
            const FORMAT: Format = $format;
            #[inline(always)]
            fn wide(self) -> f64 {
                $wide(self)
            }
            #[inline(always)]
            fn round(value: f64) -> Self {
                $round(value)
            }
        }
    )*};
}

floats! {
    F16, Format::F16, |value: F16| Format::F16.decode(value.raw()), narrow;
    Bf16, Format::BF16, |value: Bf16| f32::from_raw(value.raw() << 16).into(), narrow;
    Half, Format::F16, |value: Half| value.0.into(), |value| Half(value as f32);
    f32, Format::F32, f64::from, |value| value as f32;
    f64, Format::F64, f64::from, f64::from;
}

fn narrow<F: Float>(value: f64) -> F {
    F::from_raw(F::FORMAT.encode(value, Rounding::NearestEven))
}

/// An operation's arguments, as a tuple.
pub(crate) trait Inputs {
    const TYPES: [Type; 4];
    const WIDENED: [bool; 4];
    fn from_raw(bits: [u64; 4]) -> Self;
    fn from_lanes(bits: [u64; 4]) -> Self;
}

macro_rules! inputs {
    ($(($($type:ident $index:tt),*))*) => {$(
        impl<$($type: Value),*> Inputs for ($($type,)*) {
            const TYPES: [Type; 4] = {
                let mut types = [Type::None; 4];
                $(types[$index] = $type::TYPE;)*
                types
            };
            const WIDENED: [bool; 4] = {
                let mut widened = [false; 4];
                $(widened[$index] = <$type as Value>::WIDENED;)*
                widened
            };
            #[inline(always)]
            fn from_lanes(bits: [u64; 4]) -> Self {
                ($($type::from_lane(bits[$index]),)*)
            }
            #[inline(always)]
            fn from_raw(bits: [u64; 4]) -> Self {
                ($($type::from_raw(bits[$index]),)*)
            }
        }
    )*};
}

inputs!((A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));

/// An operation's result: a value, a flag, or both.
pub(crate) trait Outputs: Sized {
    const TYPE: Type;
    const FLAG: bool;
    const WIDENED: bool = false;
    fn split(self) -> (u64, bool);
    #[inline(always)]
    fn split_lane(self) -> (u64, bool) {
        self.split()
    }
}

impl<V: Value> Outputs for V {
    const TYPE: Type = if <Self as Outputs>::FLAG { Type::None } else { V::TYPE };
    const FLAG: bool = matches!(V::TYPE, Type::Flag);
    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.raw(), <Self as Outputs>::FLAG && self.raw() != 0)
    }
    const WIDENED: bool = <V as Value>::WIDENED;
    #[inline(always)]
    fn split_lane(self) -> (u64, bool) {
        (self.lane(), <Self as Outputs>::FLAG && self.raw() != 0)
    }
}

impl<V: Value> Outputs for (V, bool) {
    const TYPE: Type = V::TYPE;
    const FLAG: bool = true;
    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.0.raw(), self.1)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Signature {
    pub inputs: [Type; 4],
    pub output: Type,
    /// It also gives a bit per lane, or SCC.
    pub flag: bool,
}

impl Signature {
    pub const fn new<I: Inputs, O: Outputs>() -> Self {
        Self { inputs: I::TYPES, output: O::TYPE, flag: O::FLAG }
    }

    pub const fn of<I: Inputs, O: Outputs>(_: &impl Fn(I) -> O) -> Self {
        Self::new::<I, O>()
    }

    /// The bits of one lane's inputs.
    #[inline(always)]
    pub fn lane_inputs(&self, registers: &Registers, step: &Step, lane: usize) -> [u64; 4] {
        let word = |index, word| u64::from(step.lane(registers, index, word, lane));
        std::array::from_fn(|index| match self.inputs[index].bits() {
            0 => 0,
            1 => step.scalar(registers, index, true) >> lane & 1,
            64 => word(index, 0) | word(index, 1) << 32,
            _ => word(index, 0),
        })
    }

    /// Makes a NaN result the same on every host: the first NaN input, quieted, else the default.
    #[inline(always)]
    pub fn settle(&self, inputs: [u64; 4], result: u64) -> u64 {
        match self.output {
            Type::Float(format) if format.is_nan(result) => self.nan(format, inputs),
            _ => result,
        }
    }

    #[inline(never)]
    fn nan(&self, format: Format, inputs: [u64; 4]) -> u64 {
        let first = self.inputs.into_iter().zip(inputs).find_map(|input| match input {
            (Type::Float(from), bits) if from.is_nan(bits) => Some(format.carry_nan(from, bits)),
            _ => None,
        });
        first.unwrap_or(format.default_nan())
    }
}
