//! Where the compiler puts each argument of a format.

use hiprun_format::{Conversion, clang_scan};

/// Which lowering stored the arguments.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Storage<'a> {
    /// HIP, constant format: 8-byte words, and the text of each `%s`.
    Hashed,
    /// HIP, run-time format: 8-byte words only, so `%s` has a pointer.
    Inline,
    /// Hostcall: `%s` has text or a pointer, and the message does not say which.
    Hostcall,
    /// OpenCL: the table gives the call's number of arguments, and the size of each that was stored.
    OpenCl { passed: usize, sizes: &'a [usize] },
}

/// What a stored argument is, as far as the format tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holds {
    /// An `int`, extended to the slot's size.
    Int,
    Float,
    Bits,
    /// Text, NUL and padding to 8 bytes. Its short form, a null pointer, takes no room.
    Text,
    /// OpenCL's text of a fixed size. Its short form, for a length of 4n, lacks the last 4 bytes.
    Literal,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub holds: Holds,
    /// Its bytes; the least for text.
    pub size: usize,
    /// The bit that selects its short form in a reading of the packet; 0 if it has none.
    pub short: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub slots: Vec<Slot>,
    /// The sum of the slots' sizes.
    pub size: usize,
    /// How many slots hold text of any length.
    pub texts: usize,
    /// How many slots the compiler may have written 4 bytes short, which moves the later ones.
    pub shifts: usize,
    /// Whether a `%s` may have a pointer in place of text.
    pub string_pointers: bool,
    /// How many arguments an OpenCL call had; 0 for the others.
    pub passed: usize,
}

impl Layout {
    pub(super) fn new(text: &[u8], conversions: &[Conversion], storage: Storage<'_>) -> Self {
        let mut layout = Self::default();
        if let Storage::OpenCl { passed, sizes } = storage {
            layout.passed = passed;
            layout.add_opencl(conversions, sizes);
        } else {
            layout.add_words(conversions);
            if !matches!(storage, Storage::Inline) {
                layout.mark_texts(text, matches!(storage, Storage::Hashed));
            }
            if layout.texts == 0 && !matches!(storage, Storage::Hostcall) {
                // An LDS or private pointer fills half of its word.
                for conversion in conversions.iter().filter(|conversion| conversion.letter == b'p')
                {
                    layout.may_shift(conversion.slot);
                }
            }
        }
        layout.size = layout.slots.iter().map(|slot| slot.size).sum();
        layout.string_pointers = conversions.iter().any(|conversion| {
            let holds = layout.slots.get(conversion.slot).map(|slot| slot.holds);
            conversion.letter == b's'
                && (matches!(storage, Storage::Hostcall)
                    || !matches!(holds, Some(Holds::Text | Holds::Literal)))
        });
        layout
    }

    fn add_words(&mut self, conversions: &[Conversion]) {
        let mut set = |index: usize, holds| {
            let word = Slot { holds: Holds::Bits, size: 8, short: 0 };
            self.slots.resize(self.slots.len().max(index + 1), word);
            self.slots[index].holds = holds;
        };
        for conversion in conversions {
            conversion.stars().for_each(|star| set(star, Holds::Int));
            let int = conversion.letter == b'c'
                || conversion.is_integer() && conversion.length.bits() <= 32;
            let other = if conversion.is_float() { Holds::Float } else { Holds::Bits };
            set(conversion.slot, if int { Holds::Int } else { other });
        }
    }

    /// Clang copies the text of the arguments that its own scan takes for strings, whatever C says.
    fn mark_texts(&mut self, text: &[u8], nullable: bool) {
        let mut index = 0;
        for span in clang_scan(text) {
            let conversion = &text[span];
            index += memchr::memchr_iter(b'*', conversion).count();
            if conversion.ends_with(b"s")
                && let Some(slot) = self.slots.get_mut(index)
            {
                slot.holds = Holds::Text;
                slot.short = if nullable { bit(self.texts) } else { 0 };
                self.texts += 1;
            }
            index += 1;
        }
    }

    /// LLVM stores one argument per conversion letter that it knows, so a `*` pushes the last value out.
    fn add_opencl(&mut self, conversions: &[Conversion], sizes: &[usize]) {
        let before_llvm_22 = sizes.len() < self.passed.min(conversions.len());
        let mut letters =
            conversions.iter().map(|conversion| conversion.letter).filter(|letter| match letter {
                b'F' | b'A' => !before_llvm_22,
                b'n' | b'b' | b'B' => false,
                _ => true,
            });
        for (index, &size) in sizes.iter().enumerate() {
            let literal = letters.next() == Some(b's');
            self.slots.push(Slot {
                holds: if literal { Holds::Literal } else { Holds::Bits },
                size,
                short: 0,
            });
            if literal && size >= 8 {
                self.may_shift(index);
            }
        }
    }

    fn may_shift(&mut self, index: usize) {
        self.slots[index].short = bit(self.shifts);
        self.shifts += 1;
    }
}

/// A reading has 64 bits; later slots are always taken in full.
fn bit(index: usize) -> u64 {
    if index < 64 { 1 << index } else { 0 }
}
