//! Machine code as a list of instructions, for those who read it without running it.

use crate::error::Error;
use crate::isa::{self, Action, Family, Flow, TextOperand};

/// One instruction.
#[derive(Clone, Debug)]
pub struct Decoded {
    /// Where it starts in the bytes.
    pub offset: u64,
    /// Its size in bytes.
    pub length: u64,
    /// LLVM's name for it, without the suffix of its form. Empty if the word is not an instruction.
    pub mnemonic: &'static str,
    /// What it writes, the destination first.
    pub writes: Vec<TextOperand>,
    /// What it reads. Arithmetic has its sources in order.
    pub reads: Vec<TextOperand>,
    /// The offset that it may branch to.
    pub branch: Option<u64>,
    /// Why the emulator does not run it. The operands are then incomplete.
    pub refusal: Option<&'static str>,
}

/// Decodes `bytes` from start to end, as code for `processor`.
pub fn disassemble(
    processor: &str,
    wave32: bool,
    bytes: &[u8],
) -> Result<impl Iterator<Item = Decoded>, Error> {
    let (_, family) = Family::named(processor)?;
    let mut next = 0;
    Ok(std::iter::from_fn(move || {
        let offset = next;
        let rest = bytes.get(next as usize..).filter(|rest| rest.len() >= 4)?;
        let isa::Instruction { name, length, actions, reads, writes } =
            isa::decode(family, wave32, offset, rest);
        next += length;
        let branch = match actions.as_deref() {
            // It only repeats itself while it waits.
            _ if name == "ds_gws_barrier" => None,
            Ok([.., Action::Flow(Flow::Branch { target, .. })]) => Some(*target),
            _ => None,
        };
        Some(Decoded {
            offset,
            length,
            mnemonic: name,
            writes,
            reads,
            branch,
            refusal: actions.err(),
        })
    }))
}

/// The name of every opcode that LLVM knows for `processor`, and why the emulator refuses it, if it does.
pub fn opcodes(
    processor: &str,
) -> Result<impl Iterator<Item = (&'static str, Option<&'static str>)>, Error> {
    Ok(isa::coverage(Family::named(processor)?.1))
}
