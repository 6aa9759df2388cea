//! Finishing a format once the types of its arguments are known. All of this runs in the compiler.
//!
//! A macro sees `{}` but not whether it is an integer or a float, so it lists a conversion for every type.

use crate::field::{Kind, Kinds};

/// The format of one call, as its macro left it.
pub trait Template {
    const PARTS: &'static [Part];
}

pub enum Part {
    /// Finished text of the C format.
    Text(&'static str),
    /// The conversion of the field with this index.
    Field(usize, &'static [Choice]),
}

/// For a kind of argument: its C conversion, and its note for the trailer.
pub struct Choice(pub Kind, pub &'static str, pub &'static str);

/// The note of an argument whose C conversion already gives Rust's text.
const NO_NOTE: &[u8] = b";";
/// Sixteen hex digits and a comma.
const PREFIX: usize = 17;

/// An entry of the `amdhsa.printf` table, `HASH,FORMAT`, as a C string.
pub struct Entry<const CAPACITY: usize> {
    pub bytes: [u8; CAPACITY],
    pub hash: u64,
    length: usize,
}

impl<const CAPACITY: usize> Entry<CAPACITY> {
    pub const fn new(parts: &[Part], kinds: &Kinds) -> Self {
        let mut entry = Self { bytes: [0; CAPACITY], hash: 0, length: PREFIX };
        let mut needs_trailer = false;
        let mut index = 0;
        while index < parts.len() {
            let (text, note) = parts[index].choose(kinds);
            entry.push(text);
            needs_trailer |= !matches!(note.as_bytes(), NO_NOTE | b"");
            index += 1;
        }
        if needs_trailer {
            entry.push_trailer(parts, kinds);
        }
        entry.write_hash();
        entry
    }

    const fn push_trailer(&mut self, parts: &[Part], kinds: &Kinds) {
        self.push("%{");
        let mut index = 0;
        while index < parts.len() {
            self.push(parts[index].choose(kinds).1);
            index += 1;
        }
        self.push("}");
    }

    const fn push(&mut self, text: &str) {
        let free = self.bytes.split_at_mut(self.length).1;
        free.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        self.length += text.len();
    }

    /// The hash is the first 8 bytes of the format's MD5, little-endian.
    const fn write_hash(&mut self) {
        let format = self.bytes.split_at(self.length).0.split_at(PREFIX).1;
        self.hash = u128::from_le_bytes(lhash::md5(format)) as u64;
        let mut digit = 0;
        while digit < 16 {
            self.bytes[digit] = b"0123456789abcdef"[(self.hash >> (60 - 4 * digit)) as usize & 15];
            digit += 1;
        }
        self.bytes[16] = b',';
    }
}

impl Part {
    /// Its text in the format, and in the trailer.
    const fn choose(&self, kinds: &Kinds) -> (&'static str, &'static str) {
        match *self {
            Self::Text(text) => (text, ""),
            Self::Field(field, mut choices) => {
                let kind = nth(kinds, field);
                while let [choice, rest @ ..] = choices {
                    if choice.0 as u8 == kind {
                        return (choice.1, choice.2);
                    }
                    choices = rest;
                }
                panic!("this type cannot be printed with this format")
            }
        }
    }
}

const fn nth(mut kinds: &Kinds, mut index: usize) -> u8 {
    while let Some((kind, rest)) = kinds.0 {
        if index == 0 {
            return kind;
        }
        (kinds, index) = (rest, index - 1);
    }
    panic!("the macro lists every field")
}
