//! Conversions to and from floats of 8 bits or fewer, and those that scale or round at random.

use super::integer::next_random;
use super::{Operation, Type};
use crate::float::Format;
use crate::registers::{LANES, Registers, Row, Step, StepFn};
use crate::simd::{Simd, versions};

const FORMATS: [(&str, Format); 10] = [
    ("f32", Format::F32),
    ("f16", Format::F16),
    ("bf16", Format::BF16),
    ("fp6", Format::FP6),
    ("bf6", Format::BF6),
    ("fp4", Format::FP4),
    ("fp8", Format::FP8),
    ("bf8", Format::BF8),
    ("fp8", Format::FP8_FNUZ),
    ("bf8", Format::BF8_FNUZ),
];

/// The inputs are one or two of elements, then a seed and a scale where it has them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Conversion {
    /// Indices in `FORMATS`.
    from: u8,
    to: u8,
    pub count: u8,
    /// Two inputs give the elements in turn, or one gives them all.
    pub sources: u8,
    pub stochastic: bool,
    pub scaled: bool,
    /// A finite value that is too large becomes the largest, as `FP16_OVFL` asks.
    pub saturates: bool,
    /// Every NaN is negative, as measured on gfx1201.
    pub has_one_nan: bool,
}

impl Conversion {
    /// Reads a name such as `v_cvt_scalef32_sr_pk32_fp6_f16`. `fnuz` picks gfx942's 8-bit formats.
    pub fn parse(name: &str, fnuz: bool) -> Option<Self> {
        let mut words = name.strip_prefix("v_cvt_")?.rsplit('_');
        let mut format = || {
            let word = words.next()?;
            let mut named = (0..FORMATS.len()).filter(|&index| FORMATS[index].0 == word);
            Some(if fnuz { named.next_back()? } else { named.next()? } as u8)
        };
        let from = format()?;
        let to = format()?;
        let mut conversion = Self { from, to, count: 1, sources: 1, ..Self::default() };
        for word in words {
            match word {
                "pk" => conversion.count = 2,
                "pk32" => conversion.count = 32,
                "2xpk16" => (conversion.count, conversion.sources) = (32, 2),
                "sr" => conversion.stochastic = true,
                "scalef32" => conversion.scaled = true,
                _ => return None,
            }
        }
        if conversion.count == 2 && from == 0 && !conversion.stochastic {
            conversion.sources = 2;
        }
        let is_narrow = conversion.source().bits().min(conversion.result().bits()) <= 8;
        (is_narrow || conversion.stochastic).then_some(conversion)
    }

    #[inline(always)]
    pub fn source(self) -> Format {
        FORMATS[usize::from(self.from)].1
    }

    #[inline(always)]
    pub fn result(self) -> Format {
        FORMATS[usize::from(self.to)].1
    }

    /// Those of the source and of the result.
    #[inline(always)]
    pub fn codes(self) -> [Codes; 2] {
        [CODES[usize::from(self.from)], CODES[usize::from(self.to)]]
    }

    #[inline(always)]
    pub fn widens(self) -> bool {
        self.source().bits() < self.result().bits()
    }

    /// `FP16_OVFL` applies to its result.
    pub fn can_saturate(self) -> bool {
        self.result() == Format::F16 || self.result().bits() == 8
    }

    /// The bits of each input of elements.
    pub fn input_bits(self) -> u32 {
        self.source().bits() * u32::from(self.count / self.sources)
    }

    #[inline(always)]
    pub fn output_bits(self) -> u32 {
        self.result().bits() * u32::from(self.count)
    }

    pub fn operation(self) -> Operation {
        let kind = |format: Format, bits: u32| match (format.bits(), bits) {
            (16, 16) | (32, 32) => Type::Float(format),
            (16, 32) => Type::Pair(format),
            (_, ..=32) => Type::Int32,
            _ => Type::Words((bits / 32) as u8),
        };
        let mut inputs = vec![kind(self.source(), self.input_bits()); self.sources.into()];
        inputs.extend(self.stochastic.then_some(Type::Int32));
        inputs.extend(self.scaled.then_some(Type::F32));
        let Self { from, to, count, sources, stochastic, scaled, saturates, has_one_nan } = self;
        let flags = [stochastic, scaled, saturates, has_one_nan].map(u8::from);
        let detail = bytemuck::cast([[from, to, count, sources], flags]);
        Operation::for_levels(CONVERT, kind(self.result(), self.output_bits()), &inputs, detail)
            .called("recode")
    }

    #[inline(always)]
    pub fn from_detail(detail: u64) -> Self {
        let [[from, to, count, sources], flags] = bytemuck::cast::<u64, [[u8; 4]; 2]>(detail);
        let [stochastic, scaled, saturates, has_one_nan] = flags.map(|flag| flag != 0);
        Self { from, to, count, sources, stochastic, scaled, saturates, has_one_nan }
    }
}

/// A format's constants, in the width of a lane.
#[derive(Clone, Copy)]
pub(crate) struct Codes {
    pub mantissa: u32,
    pub bias: i32,
    pub sign: u32,
    pub largest: u32,
    pub overflow: u32,
    pub nan: u32,
    /// No magnitude is `u32::MAX`, so that stands for none.
    pub infinity: u32,
    /// The sign bit, if a zero can have it.
    pub zero_sign: u32,
}

static CODES: [Codes; FORMATS.len()] = {
    const fn codes(format: Format) -> Codes {
        let [largest, overflow, nan] = format.limits();
        Codes {
            mantissa: format.mantissa,
            bias: format.bias,
            sign: format.sign() as u32,
            largest: largest as u32,
            overflow: overflow as u32,
            nan: nan as u32,
            infinity: if format.has_infinity() { overflow as u32 } else { u32::MAX },
            zero_sign: if format.has_negative_zero() { format.sign() as u32 } else { 0 },
        }
    }
    let mut all = [codes(Format::F32); FORMATS.len()];
    let mut index = 0;
    while index < all.len() {
        all[index] = codes(FORMATS[index].1);
        index += 1;
    }
    all
};

/// Converts one element in each lane, and multiplies it by two to the lane's power. A power of
/// [`NAN_SCALE`] gives NaN. One loop without branches serves all formats.
#[inline(always)]
fn recode(conversion: Conversion, elements: &Row, powers: &Row, random: &Row) -> Row {
    let [from, to] = conversion.codes();
    let too_large = if conversion.saturates { to.largest } else { to.overflow };
    let nan = to.nan | if conversion.has_one_nan { to.sign } else { 0 };
    // Significands have their leading one in bit 24, so at least one bit is dropped.
    let dropped = 24 - to.mantissa;
    let mut results = Row::default();
    for lane in 0..LANES {
        let code = elements.0[lane];
        let power = powers.0[lane].cast_signed();
        let size = code & (from.sign - 1);
        let is_negative = code & from.sign != 0;
        let field = (size >> from.mantissa).max(1);
        // As an f32 the significand is normalised, also that of a denormal.
        let normal = ((size - ((field - 1) << from.mantissa)).cast_signed() as f32).to_bits();
        let significand = (normal & 0x7f_ffff | 1 << 23) << 1;
        let exponent = (field + (normal >> 23)).cast_signed() + power + to.bias
            - (127 + from.bias + from.mantissa.cast_signed());

        let denormal_shift = (1 - exponent).clamp(0, 31 - dropped.cast_signed()).cast_unsigned();
        let shift = dropped + denormal_shift;
        let nearest = (significand + (1 << (shift - 1)) - 1 + (significand >> shift & 1)) >> shift;
        let aligned = significand >> (1 - exponent).clamp(0, 31);
        let by_chance = (aligned + (random.0[lane] >> (33 - dropped).min(31) << 1)) >> dropped;
        let places = if conversion.stochastic { by_chance } else { nearest };
        let rounded = ((exponent.clamp(1, 256) - 1).cast_unsigned() << to.mantissa) + places;

        let finite = if size == 0 {
            0
        } else if rounded > to.largest {
            too_large
        } else {
            rounded
        };
        let number = if size == from.infinity { to.overflow } else { finite };
        let is_nan = (size > from.largest) & (size != from.infinity)
            | is_negative & (size == 0) & (from.zero_sign == 0)
            | (power == NAN_SCALE);
        let result = if is_nan { nan } else { number };
        let sign = if result == 0 { to.zero_sign } else { to.sign };
        results.0[lane] = result | if is_negative { sign } else { 0 };
    }
    results
}

pub(crate) const NAN_SCALE: i32 = 1000;

const CONVERT: [StepFn; 3] =
    versions!(|simd, registers: &mut Registers, step: &Step| { convert(simd, registers, step) });

#[inline(always)]
fn convert(simd: Simd, registers: &mut Registers, step: &Step) {
    let conversion = Conversion::from_detail(step.detail);
    let from_bits = conversion.source().bits();
    let to_bits = conversion.result().bits();
    let sources = u32::from(conversion.sources);
    let words = conversion.output_bits().div_ceil(32) as usize;
    // The output may overlap an input, so it is gathered first.
    let mut few = [Row::default(); 2];
    let mut many = if words > few.len() { vec![Row::default(); words] } else { Vec::new() };
    let results = if many.is_empty() { &mut few[..words] } else { &mut many[..] };
    for half in 0..registers.halves {
        let mut random = Row::default();
        if conversion.stochastic {
            random = step.row(registers, sources as usize, 0, half);
        }
        let mut powers = Row::default();
        if conversion.scaled {
            powers =
                step.row(registers, sources as usize + usize::from(conversion.stochastic), 0, half);
            let direction = if conversion.widens() { 1 } else { -1 };
            for power in &mut powers.0 {
                let field = (*power >> 23 & 255).cast_signed();
                *power = if field == 255 { NAN_SCALE } else { (field - 127) * direction } as u32;
            }
        }
        for element in 0..u32::from(conversion.count) {
            let input = (element & (sources - 1)) as usize;
            let first = (element >> (sources - 1)) * from_bits;
            let mut elements = step.row(registers, input, (first / 32) as i16, half);
            for lane in &mut elements.0 {
                *lane >>= first % 32;
            }
            if first % 32 + from_bits > 32 {
                let next = step.row(registers, input, (first / 32 + 1) as i16, half);
                combine(&mut elements, &next, |low, high| low | high << (32 - first % 32));
            }
            let recoded = recode(conversion, &elements, &powers, &random);
            let word = (element * to_bits / 32) as usize;
            let shift = element * to_bits % 32;
            let kept = !(u32::MAX << shift);
            combine(&mut results[word], &recoded, |old, new| old & kept | new << shift);
            if shift + to_bits > 32 {
                combine(&mut results[word + 1], &recoded, |_, new| new >> (32 - shift));
            }
            for lane in &mut random.0 {
                *lane = next_random(*lane);
            }
        }
        let exec = registers.exec_half(half);
        for (vgpr, result) in (step.output..).zip(&*results) {
            simd.merge(registers.row_mut(vgpr, half), result, exec);
        }
    }
}

#[inline(always)]
fn combine(row: &mut Row, other: &Row, function: impl Fn(u32, u32) -> u32) {
    for lane in 0..LANES {
        row.0[lane] = function(row.0[lane], other.0[lane]);
    }
}
