//! From the elements in registers to lines of f32, and back for 16-bit results.

use super::{Element, line, line_mut};
use crate::registers::Row;
use crate::simd::{Line, Simd};

const SIGN: u32 = 1 << 31;
const EXPONENT: u32 = 0x7f80_0000;
const SMALLEST_NORMAL_F16: f32 = 1.0 / 16384.0;
const LARGEST_F16: f32 = 65504.0;

/// Where 16 elements are: a line of an operand, and their first bit in each of its lanes.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub line: u8,
    pub shift: u8,
}

/// How to read an operand.
pub(super) struct Matrix {
    pub element: Element,
    /// The lines in a register.
    pub groups: usize,
    pub sources: Vec<Source>,
    /// Each two sources are the low and the high halves of one line.
    pub is_in_pairs: bool,
    /// The bits of each register to clear, and then to flip.
    pub clear: u32,
    pub flip: u32,
    pub flushes: bool,
    /// For floats of up to 8 bits, the f32 that each byte starts with.
    pub values: Option<Box<[u32; 256]>>,
}

impl Matrix {
    pub fn new(element: Element, groups: usize, sources: Vec<Source>) -> Self {
        let values = element.format().filter(|format| format.bits() <= 8).map(|format| {
            Box::new(std::array::from_fn(|byte| (format.decode(byte as u64) as f32).to_bits()))
        });
        let is_pair = |pair: &[Source]| matches!(*pair, [Source { line, shift: 0 }, Source { line: other, shift: 16 }] if line == other);
        let is_in_pairs = sources.chunks(2).all(is_pair);
        Self { element, groups, sources, is_in_pairs, clear: 0, flip: 0, flushes: false, values }
    }

    /// Gives `convert` each source, with the elements in the low bits of its lanes.
    #[inline(always)]
    fn each(&self, rows: &[Row], wide: &mut [Line], convert: impl Fn(Line) -> Line) {
        let Self { clear, flip, .. } = *self;
        for (source, wide) in self.sources.iter().zip(wide) {
            let words = *line(rows, source.line.into());
            *wide = convert(each_lane(words, |word| (word & !clear ^ flip) >> source.shift));
        }
    }

    /// Gives `convert` the line of each pair of sources.
    #[inline(always)]
    fn each_pair(&self, rows: &[Row], wide: &mut [Line], convert: impl Fn(Line) -> [Line; 2]) {
        let Self { clear, flip, .. } = *self;
        for ([source, _], wide) in self.sources.as_chunks().0.iter().zip(wide.as_chunks_mut().0) {
            *wide =
                convert(each_lane(*line(rows, source.line.into()), |word| word & !clear ^ flip));
        }
    }

    /// Writes a line of f32 for each source.
    #[inline(always)]
    pub fn widen(&self, simd: Simd, rows: &[Row], wide: &mut [Line]) {
        match (self.element, &self.values) {
            (Element::F16, _) if self.is_in_pairs => self.each_pair(
                rows,
                wide,
                #[inline(always)]
                |words| simd.widen_both_halves(words),
            ),
            (Element::Bf16, _) if self.is_in_pairs => self.each_pair(
                rows,
                wide,
                #[inline(always)]
                |words| {
                    [each_lane(words, |word| word << 16), each_lane(words, |word| word >> 16 << 16)]
                },
            ),
            (Element::F16, _) => self.each(
                rows,
                wide,
                #[inline(always)]
                |codes| simd.widen_halves(codes),
            ),
            (_, Some(values)) => self.look_up(values, rows, wide),
            (Element::I8 | Element::U8 | Element::I4 | Element::U4, _) => {
                let bits = self.element.bits();
                let is_signed = matches!(self.element, Element::I8 | Element::I4);
                let sign = i32::from(is_signed) << (bits - 1);
                let value = |code: u32| ((code & ((1 << bits) - 1)).cast_signed() ^ sign) - sign;
                self.each(rows, wide, |codes| {
                    each_lane(codes, |code| (value(code) as f32).to_bits())
                });
            }
            _ => {
                let shift = if self.element == Element::Bf16 { 16 } else { 0 };
                let kept = if self.element == Element::Xf32 { u32::MAX << 13 } else { u32::MAX };
                self.each(rows, wide, |codes| each_lane(codes, |code| code << shift & kept));
            }
        }
        if self.flushes {
            let is_f16 = self.element == Element::F16;
            let smallest = if is_f16 { SMALLEST_NORMAL_F16 } else { f32::MIN_POSITIVE };
            flush_lines(&mut wide[..self.sources.len()], smallest);
        }
    }

    #[inline(always)]
    fn look_up(&self, values: &[u32; 256], rows: &[Row], wide: &mut [Line]) {
        let bits = self.element.bits();
        for (source, wide) in self.sources.iter().zip(wide) {
            let mut codes = each_lane(*line(rows, source.line.into()), |word| word >> source.shift);
            // A 6-bit element may end in the next register.
            if usize::from(source.shift) + bits > 32 {
                let next = line(rows, usize::from(source.line) + self.groups);
                for (code, word) in codes.iter_mut().zip(next) {
                    *code |= word << (32 - source.shift);
                }
            }
            *wide = each_lane(codes, |code| values[code as usize % 256]);
        }
    }

    /// Stores totals that a 16-bit element holds exactly, and leaves the other half of each lane.
    #[inline(always)]
    pub fn store(&self, totals: &[Row], rows: &mut [Row]) {
        for (index, source) in self.sources.iter().enumerate() {
            let codes = match self.element {
                Element::F16 => each_lane(*line(totals, index), f16_code),
                _ => each_lane(*line(totals, index), |bits| bits >> 16),
            };
            for (word, code) in line_mut(rows, source.line.into()).iter_mut().zip(codes) {
                *word = *word & !(0xffff << source.shift) | code << source.shift;
            }
        }
    }
}

#[inline(always)]
pub(super) fn each_lane(mut line: Line, change: impl Fn(u32) -> u32) -> Line {
    for lane in &mut line {
        *lane = change(*lane);
    }
    line
}

/// Makes an f32 below `smallest` a zero of its sign.
#[inline(always)]
pub(super) fn flush(bits: u32, smallest: f32) -> u32 {
    if bits & !SIGN < smallest.to_bits() { bits & SIGN } else { bits }
}

#[inline(always)]
pub(super) fn flush_lines(lines: &mut [Line], smallest: f32) {
    for line in lines {
        *line = each_lane(*line, |bits| flush(bits, smallest));
    }
}

/// The nearest f16, as an f32. With `saturates`, a finite value stays finite.
#[inline(always)]
pub(super) fn round_to_f16(bits: u32, saturates: bool) -> u32 {
    let size = f32::from_bits(bits & !SIGN);
    // Adding a number whose last place is the f16's makes the host do the rounding.
    let power = (bits & EXPONENT).clamp(SMALLEST_NORMAL_F16.to_bits(), 65536_f32.to_bits());
    let large = f32::from_bits(power + (13 << 23));
    let rounded = (size + large) - large;
    let overflow = if saturates && size < f32::INFINITY { LARGEST_F16 } else { f32::INFINITY };
    (if rounded > LARGEST_F16 { overflow } else { rounded }).to_bits() | bits & SIGN
}

/// The bits of the f16 that an f32 equals.
#[inline(always)]
fn f16_code(bits: u32) -> u32 {
    let size = f32::from_bits(bits & !SIGN);
    let code = if size < SMALLEST_NORMAL_F16 {
        // The last place of a half is that of a denormal f16.
        (size + 0.5).to_bits() - 0.5_f32.to_bits()
    } else if size <= LARGEST_F16 {
        (size.to_bits() >> 13) - ((127 - 15) << 10)
    } else {
        bits >> 13 & 0x7fff
    };
    code | (bits & SIGN) >> 16
}
