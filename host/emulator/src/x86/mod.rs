//! Encodes the few x86-64 instructions that compiled traces use (Intel's manual, volume 2, chapter 2).

mod executable;
mod general;
pub(crate) mod opcodes;
mod vector;

pub(crate) use self::executable::Executable;
pub(crate) use self::general::{Arithmetic, Condition, Shift};
pub(crate) use self::vector::{Form, Opcode};

/// General registers, by number.
pub(crate) mod gpr {
    pub const RAX: u8 = 0;
    pub const RCX: u8 = 1;
    pub const RDX: u8 = 2;
    pub const RBX: u8 = 3;
    pub const RSP: u8 = 4;
    pub const RBP: u8 = 5;
    pub const RSI: u8 = 6;
    pub const RDI: u8 = 7;
    pub const R8: u8 = 8;
    pub const R9: u8 = 9;
    pub const R10: u8 = 10;
    pub const R11: u8 = 11;
    pub const R12: u8 = 12;
    pub const R13: u8 = 13;
    pub const R14: u8 = 14;
    pub const R15: u8 = 15;
}

/// The operand that may be in memory. The instruction says which kind a register is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Register(u8),
    /// A general register and a displacement.
    Memory(u8, i32),
    /// Two general registers and a displacement.
    Indexed(u8, u8, i32),
}

impl Place {
    /// The register, or the base of the address.
    fn number(self) -> u8 {
        let (Self::Register(number) | Self::Memory(number, _) | Self::Indexed(number, ..)) = self;
        number
    }

    /// The bits that a prefix has of its registers: X and B.
    fn extensions(self) -> u8 {
        let index = if let Self::Indexed(_, index, _) = self { index } else { 0 };
        index >> 3 << 1 | self.number() >> 3
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Label(usize);

pub(crate) struct Assembler {
    bytes: Vec<u8>,
    /// Vectors have 512 bits and EVEX prefixes, not 256 bits and VEX prefixes.
    pub is_avx512: bool,
    labels: Vec<Option<usize>>,
    /// Where each jump ends, and its target.
    jumps: Vec<(usize, Label)>,
}

impl Assembler {
    pub fn new(is_avx512: bool) -> Self {
        Self { bytes: Vec::new(), is_avx512, labels: Vec::new(), jumps: Vec::new() }
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.0] = Some(self.bytes.len());
    }

    /// The code, which may be placed at any address.
    pub fn finish(mut self) -> Vec<u8> {
        for (end, label) in self.jumps {
            let target = self.labels[label.0].expect("every label that is jumped to is bound");
            let distance = target as i32 - end as i32;
            self.bytes[end - 4..end].copy_from_slice(&distance.to_le_bytes());
        }
        self.bytes
    }

    fn put(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    fn put_jump(&mut self, opcode: &[u8], target: Label) {
        self.put(opcode);
        self.put(&[0; 4]);
        self.jumps.push((self.bytes.len(), target));
    }

    /// The ModRM byte and what follows it. A one-byte displacement counts in `unit` bytes.
    fn put_operands(&mut self, register: u8, place: Place, unit: i32) {
        let register = (register & 7) << 3;
        let base = place.number() & 7;
        let (index, displacement) = match place {
            Place::Register(_) => return self.put(&[0xc0 | register | base]),
            Place::Memory(_, displacement) => {
                ((base == gpr::RSP).then_some(gpr::RSP), displacement)
            }
            Place::Indexed(_, index, displacement) => (Some(index & 7), displacement),
        };
        let short = i8::try_from(displacement / unit).ok().filter(|_| displacement % unit == 0);
        let mode = if short.is_some() { 0x40 } else { 0x80 } | register;
        match index {
            Some(index) => self.put(&[mode | gpr::RSP, index << 3 | base]),
            None => self.put(&[mode | base]),
        }
        match short {
            Some(short) => self.put(&short.to_le_bytes()),
            None => self.put(&displacement.to_le_bytes()),
        }
    }
}
