//! Conversions to and from floats of 8 bits or fewer, and those that scale or round at random.

use super::integer::next_random;
use super::{Operation, Type};
use crate::float::{Format, Rounding, power_of_two};
use crate::registers::{Registers, Step, lanes_of};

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
#[derive(Clone, Copy)]
pub(crate) struct Conversion {
    /// Indices in `FORMATS`.
    from: u8,
    to: u8,
    count: u8,
    /// Two inputs give the elements in turn, or one gives them all.
    sources: u8,
    stochastic: bool,
    pub scaled: bool,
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
        let mut conversion =
            Self { from, to, count: 1, sources: 1, stochastic: false, scaled: false };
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

    fn source(self) -> Format {
        FORMATS[usize::from(self.from)].1
    }

    fn result(self) -> Format {
        FORMATS[usize::from(self.to)].1
    }

    pub fn widens(self) -> bool {
        self.source().bits() < self.result().bits()
    }

    /// The bits of each input of elements.
    pub fn input_bits(self) -> u32 {
        self.source().bits() * u32::from(self.count / self.sources)
    }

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
        let Self { from, to, count, sources, stochastic, scaled } = self;
        let detail =
            u64::from_le_bytes([from, to, count, sources, stochastic.into(), scaled.into(), 0, 0]);
        Operation::custom(convert, kind(self.result(), self.output_bits()), &inputs, detail)
    }
}

fn convert(registers: &mut Registers, step: &Step) {
    let [from, to, count, sources, stochastic, scaled, ..] = step.detail.to_le_bytes();
    let conversion =
        Conversion { from, to, count, sources, stochastic: stochastic != 0, scaled: scaled != 0 };
    let from = conversion.source();
    let to = conversion.result();
    let sources = usize::from(sources);
    for lane in lanes_of(registers.exec()) {
        let word =
            |input: usize, word: u32| u64::from(step.lane(registers, input, word as i16, lane));
        let exponent = conversion
            .scaled
            .then(|| Format::F32.biased_exponent(word(sources + usize::from(stochastic), 0)));
        let scale = match exponent.unwrap_or(127) {
            255 => f64::NAN,
            exponent => {
                power_of_two(if conversion.widens() { exponent - 127 } else { 127 - exponent })
            }
        };
        let mut random = conversion.stochastic.then(|| word(sources, 0) as u32);
        let mut results = [0; 33];
        for element in 0..usize::from(count) {
            let input = element % sources;
            let first = (element / sources) as u32 * from.bits();
            let bits = word(input, first / 32) | word(input, (first + from.bits() - 1) / 32) << 32;
            let rounding = random.map_or(Rounding::NearestEven, Rounding::Stochastic);
            let first_out = element * to.bits() as usize;
            let result =
                to.encode(from.decode(bits >> (first % 32)) * scale, rounding) << (first_out % 32);
            results[first_out / 32] |= result as u32;
            results[first_out / 32 + 1] |= (result >> 32) as u32;
            random = random.map(next_random);
        }
        for (vgpr, &result) in
            (step.output..).zip(&results[..conversion.output_bits().div_ceil(32) as usize])
        {
            *registers.lane_mut(vgpr, lane) = result;
        }
    }
}
