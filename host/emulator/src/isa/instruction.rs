//! A decoded instruction: actions that are the same for every family.

use crate::alu::atomic::Atomic;
use crate::alu::dpp::Dpp;
use crate::alu::{Operation, Type};
use crate::registers::{Operand, sgpr};

/// Why the emulator does not run an instruction.
pub(crate) type Unsupported = &'static str;

/// An operand, as assembly text has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum TextOperand {
    /// `count` scalar registers from `first`. VCC is 106, M0 124 and EXEC 126.
    Sgpr { first: u32, count: u32 },
    /// `count` vector registers from `first`. AGPRs start at 256.
    Vgpr { first: u32, count: u32 },
    /// An inline constant or a literal.
    Const(u64),
    /// `null`, or a value of the hardware's.
    Other,
}

pub(crate) struct Instruction {
    /// LLVM's mnemonic, or nothing if the bits are not an instruction.
    pub name: &'static str,
    pub length: u64,
    /// They run in order, and a [`Flow`] can only be the last.
    pub actions: Result<Vec<Action>, Unsupported>,
    /// The operands that its assembly text has.
    pub reads: Vec<TextOperand>,
    pub writes: Vec<TextOperand>,
}

pub(crate) enum Action {
    /// An operation on registers, to which neither modifiers nor the float mode apply.
    Plain {
        operation: Operation,
        output: Operand,
        inputs: Vec<Operand>,
    },
    /// All read their inputs before any writes.
    Vectors(Vec<Vector>),
    ScalarLoad(ScalarLoad),
    Transfer(Transfer),
    /// Orders earlier stores before later loads.
    Fence,
    Flow(Flow),
}

/// Some of a register's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub shift: u32,
    pub bits: u32,
}

impl Part {
    pub const WHOLE: Self = Self { shift: 0, bits: 32 };

    pub fn byte(index: u32) -> Self {
        Self { shift: 8 * index, bits: 8 }
    }

    pub fn half(high: bool) -> Self {
        Self { shift: 16 * u32::from(high), bits: 16 }
    }

    pub fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits) << self.shift
    }
}

/// When the denormals of a float input or result become zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flush {
    ByMode,
    Never,
    Always,
}

/// The modifiers apply in the order of the fields.
#[derive(Clone, Copy)]
pub(crate) struct Input {
    pub operand: Operand,
    pub part: Part,
    pub sign_extend: bool,
    /// It is an f16, and the operation takes an f32.
    pub from_half: bool,
    /// Sign bits, for `abs` and `neg`.
    pub clear: u64,
    pub flip: u64,
}

impl From<Operand> for Input {
    fn from(operand: Operand) -> Self {
        Self { operand, part: Part::WHOLE, sign_extend: false, from_half: false, clear: 0, flip: 0 }
    }
}

impl Input {
    /// Applies `abs` and `neg` to a value of type `kind`.
    pub fn signed(self, kind: Type, abs: bool, neg: bool) -> Self {
        let sign = match kind {
            Type::Pair(_) => 0x8000_8000,
            _ => 1 << (kind.bits().clamp(1, 64) - 1),
        };
        Self { clear: sign * u64::from(abs), flip: sign * u64::from(neg), ..self }
    }
}

/// What becomes of a register's other bits when a part is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rest {
    Zero,
    SignExtend,
    Keep,
}

#[derive(Clone, Copy)]
pub(crate) struct Output {
    pub operand: Operand,
    pub part: Part,
    pub rest: Rest,
}

impl From<Operand> for Output {
    fn from(operand: Operand) -> Self {
        Self { operand, part: Part::WHOLE, rest: Rest::Zero }
    }
}

#[derive(Clone)]
pub(crate) struct Vector {
    pub operation: Operation,
    /// What takes its place outside IEEE mode.
    pub without_ieee: Option<Operation>,
    /// What takes its place with `FP16_OVFL`, when rounding to nearest.
    pub saturating: Option<Operation>,
    /// What takes its place in the other rounding modes, and otherwise with `FP16_OVFL`.
    pub exact: Option<&'static Operation>,
    /// Hardware approximates it, and rounds to nearest in every mode.
    pub is_approximate: bool,
    pub flush_inputs: [Flush; 3],
    pub flush_result: Flush,
    /// Its third input is the destination.
    pub accumulates: bool,
    pub inputs: Vec<Input>,
    pub output: Output,
    /// Takes the bit per lane.
    pub flag: u8,
    /// So does EXEC.
    pub writes_exec: bool,
    pub dpp: Option<Dpp>,
    /// The output modifier's field.
    pub scale: u32,
    /// To the range from 0 to 1.
    pub clamp: bool,
}

impl Vector {
    pub fn new(operation: Operation, output: impl Into<Output>, inputs: Vec<Input>) -> Self {
        Self {
            operation,
            without_ieee: None,
            saturating: None,
            exact: None,
            is_approximate: false,
            flush_inputs: [Flush::ByMode; 3],
            flush_result: Flush::ByMode,
            accumulates: false,
            inputs,
            output: output.into(),
            flag: sgpr::SINK,
            writes_exec: false,
            dpp: None,
            scale: 0,
            clamp: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Segment {
    Global,
    /// Global, LDS or scratch, by each lane's address.
    Flat,
    Scratch,
    Lds,
    Buffer,
}

/// The sum of its parts. In a buffer it is an offset, and the descriptor has the address.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    pub segment: Segment,
    /// A pair in the global segment, four registers for a buffer, else one.
    pub base: u8,
    pub vgpr: Option<i16>,
    /// `vgpr` is a pair.
    pub wide: bool,
    pub offset: i32,
    /// A buffer's record number.
    pub index: Option<i16>,
    /// A buffer's scalar offset.
    pub scalar_offset: Operand,
    /// It is a scalar instruction's, for which a buffer is only a base and a size.
    pub is_scalar: bool,
}

impl Address {
    pub fn new(segment: Segment, base: u8, vgpr: Option<i16>, offset: i32) -> Self {
        Self {
            segment,
            base,
            vgpr,
            wide: false,
            offset,
            index: None,
            scalar_offset: Operand::NONE,
            is_scalar: false,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    /// Less than a word is extended with zeros.
    Load {
        into: i16,
    },
    Store {
        from: i16,
    },
    Atomic {
        atomic: Atomic,
        operands: [i16; 2],
        into: Option<i16>,
    },
}

/// A memory access by every active lane.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub address: Address,
    /// 1, 2, or up to four words.
    pub bytes: u32,
    pub direction: Direction,
}

#[derive(Clone, Copy)]
pub(crate) struct ScalarLoad {
    /// An address, or the descriptor of a buffer.
    pub base: u8,
    pub buffer: bool,
    pub scalar_offset: u8,
    pub offset: i32,
    pub bytes: u32,
    pub into: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    /// Goes to `target` if a mask or SCC is zero, or if it is not.
    Branch {
        test: u8,
        if_zero: bool,
        target: u64,
    },
    /// To the address in a pair of registers.
    Jump {
        to: u8,
    },
    Call {
        to: u8,
    },
    /// Goes on to the next instruction, in a mode that may have changed.
    NewMode,
    /// Lets other waves run, as it waits for them.
    Sleep,
    /// Lets the other waves of its block catch up.
    Yield,
    /// Arrives at the block's barrier, waits for it, or both. SCC can say who arrived first.
    Barrier {
        signal: bool,
        wait: bool,
        tell_first: bool,
    },
    Trap {
        code: u32,
    },
    End,
}
