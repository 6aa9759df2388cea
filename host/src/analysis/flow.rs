//! Reads one function's machine code along its branches, which needs no symbols, and notes what it calls.
//!
//! Each branch target keeps the scalar constants that hold on every path seen to it, and is read again when they
//! shrink. A call whose address is not such a constant, as one through a table, is only known to be indirect.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use hiprun_emulator::{Decoded, TextOperand, disassemble};
use hiprun_object::{Descriptor, Object, SymbolKind};

use super::constants::{ARGUMENTS, BASE, Constants, UNDEFINED_WEAK};
use super::spills::Spills;

const STACK_POINTER: u32 = 32;
const RETURN_ADDRESS: u32 = 30;
/// The VGPR in which a function gets the thread's index.
const INDEX_FOR_CALLEES: u32 = 31;
/// Loops make a function's code be read a few times. Past this many, the file is taken to be damaged.
const MAX_READINGS: u64 = 64;

/// Where a call goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callee {
    At(u64),
    Null,
    /// It depends on the path or on data.
    Unknown,
}

/// What matters in a function's code. Every number is an instruction's address.
#[derive(Default)]
pub struct Function {
    pub calls: BTreeMap<u64, Callee>,
    /// The floating-point atomics on global memory, with their mnemonics.
    pub float_atomics: BTreeMap<u64, &'static str>,
    /// Where the stack pointer moves by other than a whole frame.
    pub alloca: Option<u64>,
    /// Where the code could not be decoded.
    pub unread: Option<u64>,
    /// For a called function, its first spill and how many registers it spills.
    pub spills: Option<(u64, u32)>,
    /// For a kernel, whether it reads its thread's index.
    pub reads_thread_index: bool,
    /// For a kernel, the offsets among its arguments at which scalar loads start.
    pub argument_loads: BTreeSet<u32>,
}

/// Reads the functions of one object.
pub struct Reader<'a> {
    object: &'a Object,
    /// What the loader stores in the image. Nothing is known if it would refuse the object.
    pointers: Option<HashMap<u64, u64>>,
    /// How many more bytes of code may be read.
    budget: u64,
}

/// One function while it is being read.
#[derive(Default)]
struct Walk {
    function: Function,
    /// What is constant on every known path to each branch target.
    known_at: BTreeMap<u64, Constants>,
    pending: BTreeSet<u64>,
    /// Whether it compares an undefined weak symbol, and so presumably skips the calls to one.
    tests_weak_symbols: bool,
    weak_calls: BTreeSet<u64>,
    /// A kernel's spills are in its metadata.
    spills: Option<Spills>,
}

impl Walk {
    fn go_to(&mut self, address: u64, known: &Constants) {
        let changed = match self.known_at.get_mut(&address) {
            Some(before) => before.keep_common(known),
            None => self.known_at.insert(address, known.clone()).is_none(),
        };
        if changed {
            self.pending.insert(address);
        }
    }

    fn call(&mut self, address: u64, callee: Callee) {
        let noted = self.function.calls.entry(address).or_insert(callee);
        if *noted != callee {
            *noted = Callee::Unknown;
        }
    }
}

impl<'a> Reader<'a> {
    pub fn new(object: &'a Object) -> Self {
        let budget = object.bytes().len() as u64 * MAX_READINGS;
        Self { object, pointers: object.stored_pointers().ok(), budget }
    }

    /// Reads no more than `bytes` of code in all.
    pub fn limited(self, bytes: u64) -> Self {
        Self { budget: self.budget.min(bytes), ..self }
    }

    /// Reads a called function, or with a `descriptor` a kernel.
    pub fn read(&mut self, entry: u64, wave32: bool, descriptor: Option<&Descriptor>) -> Function {
        let mut walk =
            Walk { spills: descriptor.is_none().then(Spills::default), ..Walk::default() };
        walk.go_to(entry, &descriptor.map_or_else(Constants::default, Constants::at_start));
        while let Some(start) = walk.pending.pop_first() {
            if let Err(address) = self.read_block(&mut walk, start, wave32) {
                walk.function.unread.get_or_insert(address);
            }
        }
        if walk.tests_weak_symbols {
            walk.function.calls.retain(|address, callee| {
                *callee != Callee::Null || !walk.weak_calls.contains(address)
            });
        }
        walk.function.spills = walk.spills.and_then(|spills| spills.total());
        walk.function
    }

    /// The code from `address` to the end of its function, or of its section if the symbol was stripped.
    fn code_from(&self, address: u64) -> Option<&'a [u8]> {
        let section = self.object.section_at(address)?;
        let end = self
            .object
            .symbol_at(address)
            .map_or(section.range.end, |symbol| symbol.address + symbol.size);
        self.object.read(address, end.checked_sub(address)?).filter(|_| section.executable)
    }

    /// Reads from `start` up to a branch or a branch target. An error is the address that was unreadable.
    fn read_block(&mut self, walk: &mut Walk, start: u64, wave32: bool) -> Result<(), u64> {
        let mut known = walk.known_at[&start].clone();
        let code = self.code_from(start).ok_or(start)?;
        let code_end = start + code.len() as u64;
        for instruction in
            disassemble(self.object.target().processor(), wave32, code).map_err(|_| start)?
        {
            let address = start + instruction.offset;
            let mnemonic = instruction.mnemonic;
            let next = address + instruction.length;
            self.budget = self
                .budget
                .checked_sub(next - address)
                .filter(|_| !mnemonic.is_empty())
                .ok_or(address)?;
            if let Some(spills) = &mut walk.spills {
                spills.step(address, &instruction);
            }
            // A caller hands the index on whether or not the callee wants it.
            let hands_on = instruction
                .writes
                .iter()
                .any(|write| matches!(write, TextOperand::Vgpr { first: INDEX_FOR_CALLEES, .. }));
            walk.function.reads_thread_index |=
                !hands_on && instruction.reads.iter().any(|read| known.is_thread_index(read));
            let first_source = instruction.reads.first();
            match mnemonic {
                _ if mnemonic.starts_with("s_endpgm") || mnemonic == "s_code_end" => break,
                "s_setpc_b64"
                    if matches!(
                        first_source,
                        Some(TextOperand::Sgpr { first: RETURN_ADDRESS, .. })
                    ) =>
                {
                    break;
                }
                "s_swappc_b64" | "s_setpc_b64" => {
                    let target = first_source.and_then(|source| known.pair(source));
                    walk.weak_calls.extend((target == Some(UNDEFINED_WEAK)).then_some(address));
                    let is_jump = mnemonic == "s_setpc_b64";
                    match self.callee(target) {
                        // A branch too long for `s_branch`, as opposed to a tail call.
                        Callee::At(target) if is_jump && !self.starts_function(target) => {
                            walk.go_to(target, &known)
                        }
                        callee => walk.call(address, callee),
                    }
                    if is_jump {
                        break;
                    }
                }
                "s_call_b64" => {
                    let word = &code[instruction.offset as usize..];
                    let distance = 4 * i64::from(i16::from_le_bytes([word[0], word[1]]));
                    walk.call(address, Callee::At(next.wrapping_add_signed(distance)));
                }
                _ if mnemonic.starts_with("s_load_") => {
                    let offset = known
                        .scalar_address(&instruction.reads)
                        .and_then(|at| at.checked_sub(ARGUMENTS));
                    walk.function
                        .argument_loads
                        .extend(offset.and_then(|offset| u32::try_from(offset).ok()));
                }
                _ if is_float_atomic(mnemonic) => {
                    walk.function.float_atomics.insert(address, mnemonic);
                }
                _ if is_alloca(&instruction) => walk.function.alloca = Some(address),
                _ if mnemonic.contains("_cmp") => {
                    walk.tests_weak_symbols |= instruction
                        .reads
                        .iter()
                        .any(|source| known.pair(source) == Some(UNDEFINED_WEAK));
                }
                _ => {}
            }
            known.step(&instruction, next, |address| self.pointer_at(address));

            match instruction.branch.map(|offset| start.wrapping_add(offset)) {
                // A branch past the last instruction is one that the compiler knows is never taken.
                Some(target) if target != code_end => walk.go_to(target, &known),
                _ => {}
            }
            if mnemonic == "s_branch" || next == code_end {
                break;
            }
            if instruction.branch.is_some() || walk.known_at.contains_key(&next) {
                walk.go_to(next, &known);
                break;
            }
        }
        Ok(())
    }

    fn callee(&self, target: Option<u64>) -> Callee {
        match target {
            Some(0 | UNDEFINED_WEAK) => Callee::Null,
            Some(target) if target.wrapping_sub(BASE) < self.object.image_size() => {
                Callee::At(target - BASE)
            }
            _ => Callee::Unknown,
        }
    }

    fn starts_function(&self, address: u64) -> bool {
        self.object
            .symbol_at(address)
            .is_some_and(|symbol| symbol.kind == SymbolKind::Function && symbol.address == address)
    }

    /// The entry of the global offset table at `address`. Other memory may change while a kernel runs.
    fn pointer_at(&self, address: u64) -> Option<u64> {
        let section = self.object.section_at(address)?;
        let pointers = self.pointers.as_ref()?;
        (section.name == ".got").then(|| {
            pointers.get(&address).map_or(UNDEFINED_WEAK, |pointer| pointer.wrapping_add(BASE))
        })
    }
}

fn is_float_atomic(mnemonic: &str) -> bool {
    let operation = ["global_atomic_", "flat_atomic_", "buffer_atomic_"]
        .iter()
        .find_map(|prefix| mnemonic.strip_prefix(prefix));
    let is_float = |operation: &str| {
        ["f16", "f32", "f64", "fmin", "fmax"].iter().any(|mark| operation.contains(mark))
    };
    operation.is_some_and(|operation| is_float(operation) && !operation.contains("cmpswap"))
}

/// Frames add a constant to the stack pointer, or restore it from the frame or base pointer after it.
fn is_alloca(instruction: &Decoded) -> bool {
    let is_of_frame = |source: &TextOperand| match *source {
        TextOperand::Sgpr { first, .. } => (STACK_POINTER..STACK_POINTER + 3).contains(&first),
        TextOperand::Vgpr { .. } => false,
        _ => true,
    };
    matches!(instruction.writes.first(), Some(TextOperand::Sgpr { first: STACK_POINTER, count: 1 }))
        && !instruction.reads.iter().all(is_of_frame)
}
