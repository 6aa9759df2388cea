//! Decodes machine code. All that differs between families' instructions is in here.

mod family;
mod form;
mod grid_barrier;
mod instruction;
mod lds;
mod matrix;
mod memory;
mod operand;
mod ordering;
mod packed;
mod policy;
mod program;
mod scalar;
mod scalar_memory;
mod special;
mod table;
mod transfer;
mod vector;

pub(crate) use self::family::Family;
pub use self::instruction::TextOperand;
pub(crate) use self::instruction::*;
pub(crate) use self::operand::{LDS_APERTURE, SCRATCH_APERTURE};
pub(crate) use self::ordering::{Allowances, Fence, Ordering, Queue, ordering};
use self::table::{Encoding, Word};
use crate::alu::{self, Operation};
use crate::registers::{Operand, sgpr};

/// The longest instruction, in bytes.
pub(crate) const MAX_LENGTH: usize = 20;

const GRAPHICS: Unsupported = "image and graphics instructions are not emulated";
const SYSTEM: Unsupported = "it is for trap handlers, debuggers or the driver";
const UNKNOWN: Unsupported = "it is not emulated";
const INVALID: Unsupported = "it has an operand or a modifier that it cannot take";

/// Decodes the instruction at the start of `bytes`, which is at `address`.
pub(crate) fn decode(family: Family, wave32: bool, address: u64, bytes: &[u8]) -> Instruction {
    let mut padded = [0; 16];
    let known = bytes.len().min(16);
    padded[..known].copy_from_slice(&bytes[..known]);
    let word = Word(u128::from_le_bytes(padded));
    let decoder = table::classify(family, word).and_then(|(encoding, opcode, fixed_length)| {
        let name = table::name(family, encoding, opcode)?;
        let (name, fixed_length) =
            matrix::scaled_name(family, name, word).map_or((name, fixed_length), |name| (name, 16));
        let length = fixed_length + 4 * u64::from(table::is_extended(family, encoding, name, word));
        let extension = (word.0.unbounded_shr(8 * fixed_length as u32)) as u32;
        let extension = (length > fixed_length).then_some(extension);
        let decoder = Decoder {
            wave32,
            extension,
            next: address.wrapping_add(length),
            ..Decoder::new(family, word, (encoding, opcode), name)
        };
        (length <= bytes.len() as u64).then_some((decoder, length))
    });
    let Some((mut decoder, length)) = decoder else {
        let actions = Err("these bits are not an instruction of this processor");
        return Instruction { name: "", length: 4, actions, reads: Vec::new(), writes: Vec::new() };
    };
    let actions = decoder.instruction().map(|()| decoder.actions);
    Instruction {
        name: decoder.name,
        length,
        actions,
        reads: decoder.reads,
        writes: decoder.writes,
    }
}

/// Every opcode's name, and why it is refused whatever its operands are.
pub(crate) fn coverage(
    family: Family,
) -> impl Iterator<Item = (&'static str, Option<Unsupported>)> {
    // Vector sources in the short form, the long one and the long one with a mask, and the values
    // that a few scalar instructions need.
    const LONG: u128 = 0x100 << 32 | 0x100 << 41;
    const OPERANDS: [u128; 7] = [0x100 | LONG, LONG | 0x100 << 50, LONG, 1, 131, 193, 0xffff];
    table::opcodes(family).map(move |(opcode, name)| {
        let refusals =
            OPERANDS.map(|bits| Decoder::new(family, Word(bits), opcode, name).instruction().err());
        (name, refusals[0].filter(|_| !refusals.contains(&None)))
    })
}

/// One instruction, while it is decoded.
struct Decoder {
    family: Family,
    wave32: bool,
    word: Word,
    encoding: Encoding,
    opcode: u32,
    name: &'static str,
    /// The literal, or the DPP or SDWA word.
    extension: Option<u32>,
    /// The address of the next instruction.
    next: u64,
    actions: Vec<Action>,
    reads: Vec<TextOperand>,
    writes: Vec<TextOperand>,
}

impl Decoder {
    fn new(
        family: Family,
        word: Word,
        (encoding, opcode): (Encoding, u32),
        name: &'static str,
    ) -> Self {
        Self {
            family,
            wave32: false,
            word,
            encoding,
            opcode,
            name,
            extension: Some(0),
            next: 0,
            actions: Vec::new(),
            reads: Vec::new(),
            writes: Vec::new(),
        }
    }

    fn instruction(&mut self) -> Result<(), Unsupported> {
        use Encoding::*;
        match self.encoding {
            Sop1 | Sop2 | Sopc => self.scalar(),
            Sopk => self.scalar_with_constant(),
            Sopp => self.program_control(),
            Smem => self.scalar_memory(),
            Vop1 | Vop2 | Vopc | Vop3 => self.vector(),
            Vop3p if matrix::is_matrix(self.name) => self.matrix(),
            Vop3p => self.packed(),
            Vopd => self.dual(),
            Ds => self.lds(),
            Flat | Scratch | Global => self.flat(),
            Buffer => self.buffer(),
            Typed | Image | Sample | Export | Interpolation | Direct => Err(GRAPHICS),
        }
    }

    fn field(&self, high: u32, low: u32) -> u32 {
        self.word.field(high, low)
    }

    fn push(&mut self, operation: Operation, output: Operand, inputs: &[Operand]) {
        self.actions.push(Action::Plain { operation, output, inputs: inputs.to_vec() });
    }

    /// Adds an operation from the tables.
    fn plain(&mut self, name: &str, output: Operand, inputs: &[Operand]) {
        self.push(alu::named(name), output, inputs);
    }

    fn flow(&mut self, flow: Flow) {
        self.actions.push(Action::Flow(flow));
    }

    /// Adds the actions of `body` with only the lanes of `mask` active.
    fn with_lanes(&mut self, mask: Operand, body: impl FnOnce(&mut Self)) {
        let exec = Operand::Sgpr(sgpr::EXEC);
        let saved = Operand::Sgpr(sgpr::MODIFIER - 2);
        self.plain("s_mov_b64", saved, &[exec]);
        self.plain("s_mov_b64", exec, &[mask]);
        body(self);
        self.plain("s_mov_b64", exec, &[saved]);
    }
}
