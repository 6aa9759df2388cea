//! Emits one pass of a segment: its nodes for a few host vectors of lanes, side by side.
//!
//! Values stay in host registers. When those run out, the one whose next use is furthest goes to
//! memory. Rows, constants and scalar registers are there already, and are loaded when first needed.

use super::data::Data;
use super::frame::{DATA, ROWS, SCALARS, collector};
use super::graph::Kind;
use super::mend::Detour;
use super::schedule::{Action, NEVER, Schedule, Use};
use crate::registers::sgpr;
use crate::x86::Place::{Memory, Register};
use crate::x86::gpr::RAX;
use crate::x86::{Arithmetic, Assembler, Condition, Form, Opcode, Place, Shift, opcodes as op};

/// The mask register of the last condition. Those after it hold EXEC, one for each vector.
const CONDITION: u8 = 1;

/// Where a value is, other than in a register.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Vector(Place),
    /// The instruction copies what is there to every lane.
    Broadcast(Opcode, Place),
}

#[derive(Clone, Copy)]
struct State {
    register: Option<u8>,
    home: Option<Home>,
    next_use: u32,
}

pub(super) struct Pass<'a> {
    code: &'a mut Assembler,
    data: &'a mut Data,
    detours: &'a mut Vec<Detour>,
    schedule: &'a Schedule,
    /// The registers that point to the pass's lanes of v0, and to their bits of s0.
    rows: u8,
    masks: u8,
    lanes: i32,
    values: Vec<State>,
    holders: Vec<Option<usize>>,
    /// The registers that the current action needs.
    pinned: u32,
    spills: usize,
    /// A bit for each vector whose part of EXEC is in its mask register.
    loaded_exec: u8,
}

impl<'a> Pass<'a> {
    pub fn new(
        code: &'a mut Assembler,
        data: &'a mut Data,
        detours: &'a mut Vec<Detour>,
        schedule: &'a Schedule,
        lanes: u8,
    ) -> Self {
        let holders = vec![None; if code.is_avx512 { 32 } else { 16 }];
        let values = Vec::from_iter(schedule.first_uses.iter().map(|&next_use| State {
            register: None,
            home: None,
            next_use,
        }));
        let (rows, masks) = (ROWS, SCALARS);
        Self {
            code,
            data,
            detours,
            schedule,
            rows,
            masks,
            lanes: lanes.into(),
            values,
            holders,
            pinned: 0,
            spills: 0,
            loaded_exec: 0,
        }
    }

    /// Takes its lanes from these registers, as one of several passes does.
    pub fn based_on(self, rows: u8, masks: u8) -> Self {
        Self { rows, masks, ..self }
    }

    pub fn emit(mut self) {
        for (value, &(kind, vector)) in self.schedule.values.iter().enumerate() {
            self.values[value].home = self.first_home(kind, vector);
        }
        for item in &self.schedule.items {
            self.pinned = 0;
            let inputs = self.schedule.inputs(item);
            match item.action {
                Action::Instruction(opcode, output) => self.instruction(opcode, inputs, output),
                Action::Compare(opcode) => self.compare(opcode, inputs),
                Action::LoadMask(sgpr) => self.load_mask(CONDITION, sgpr, item.vector),
                Action::Ones(opcode, output) => {
                    let register = self.define(output, inputs);
                    self.code.vector(opcode, register, 0, Register(CONDITION));
                }
                Action::Select(output) => self.select(CONDITION, inputs, output),
                Action::SelectActive(output) => {
                    let mask = CONDITION + 1 + item.vector;
                    if self.loaded_exec & 1 << item.vector == 0 {
                        self.load_mask(mask, sgpr::EXEC, item.vector);
                        self.loaded_exec |= 1 << item.vector;
                    }
                    self.select(mask, inputs, output);
                }
                Action::Store { vgpr, old } => self.store(self.row(vgpr, item.vector), inputs, old),
                Action::Bits { when } => self.bits(inputs, when),
                Action::Collect(index) => {
                    if item.vector > 0 {
                        self.code.shift(
                            Shift::Left,
                            true,
                            RAX,
                            Some(item.vector * self.width() as u8),
                        );
                    }
                    self.code.update(Arithmetic::Or, true, collector(index), RAX);
                }
                Action::Mend { name, word, output } => {
                    self.mend(name, word, item.vector, inputs, output)
                }
            }
        }
    }

    /// The lanes of a host vector.
    fn width(&self) -> i32 {
        self.code.vector_bytes() as i32 / 4
    }

    fn row(&self, vgpr: i16, vector: u8) -> Place {
        Memory(self.rows, 4 * (i32::from(vgpr) * self.lanes + i32::from(vector) * self.width()))
    }

    fn mask(&self, sgpr: u8, vector: u8) -> Place {
        Memory(self.masks, 4 * i32::from(sgpr) + i32::from(vector) * self.width() / 8)
    }

    fn first_home(&mut self, kind: Kind, vector: u8) -> Option<Home> {
        let line = match kind {
            Kind::Row(vgpr) => return Some(Home::Vector(self.row(vgpr, vector))),
            Kind::Scalar(sgpr) => {
                return Some(Home::Broadcast(op::BROADCAST, super::frame::scalar(sgpr)));
            }
            Kind::MaskByte(sgpr) => {
                return Some(Home::Broadcast(op::BROADCAST_BYTE, self.mask(sgpr, vector)));
            }
            Kind::Word(word) => [word; _],
            Kind::Quadword(quadword) => bytemuck::cast([quadword; 8]),
            Kind::Table(line) => *line,
            _ => return None,
        };
        Some(Home::Vector(Memory(DATA, self.data.constant(line))))
    }

    fn free_register(&self) -> Option<u8> {
        let is_free = |&register: &usize| {
            self.holders[register].is_none() && self.pinned & 1 << register == 0
        };
        (0..self.holders.len()).find(is_free).map(|register| register as u8)
    }

    /// A register that is not pinned, and holds nothing any more.
    fn vacate(&mut self) -> u8 {
        if let Some(register) = self.free_register() {
            return register;
        }
        let held = self
            .holders
            .iter()
            .enumerate()
            .filter(|(register, _)| self.pinned & 1 << register == 0);
        let furthest = held.filter_map(|(register, value)| Some((register, (*value)?)));
        let (register, value) = furthest
            .max_by_key(|&(_, value)| self.values[value].next_use)
            .expect("no action needs every register");
        if self.values[value].home.is_none() {
            let place = Memory(DATA, self.data.spill(self.spills));
            self.spills += 1;
            self.code.store_vector(place, register as u8);
            self.values[value].home = Some(Home::Vector(place));
        }
        self.values[value].register = None;
        self.holders[register] = None;
        register as u8
    }

    fn hold(&mut self, register: u8, value: usize) {
        self.holders[usize::from(register)] = Some(value);
        self.values[value].register = Some(register);
        self.pinned |= 1 << register;
    }

    fn location(&self, value: usize) -> Home {
        let State { register, home, .. } = self.values[value];
        let in_register = register.map(|register| Home::Vector(Register(register)));
        in_register.or(home).expect("a value is made before it is used")
    }

    fn in_register(&mut self, value: usize) -> u8 {
        let register = self.values[value].register.unwrap_or_else(|| {
            let register = self.vacate();
            self.location(value).load(self.code, register);
            register
        });
        self.hold(register, value);
        register
    }

    /// In memory, unless it will be used again and there is a register to spare.
    fn anywhere(&mut self, input: Use) -> Place {
        match self.location(input.value) {
            Home::Vector(place @ Memory(..))
                if input.next == NEVER || self.free_register().is_none() =>
            {
                place
            }
            _ => Register(self.in_register(input.value)),
        }
    }

    /// Frees the registers of the inputs that are not used again.
    fn release(&mut self, inputs: &[Use]) {
        for input in inputs {
            let state = &mut self.values[input.value];
            state.next_use = input.next;
            if let Some(register) = state.register.take_if(|_| input.next == NEVER) {
                self.holders[usize::from(register)] = None;
                self.pinned &= !(1 << register);
            }
        }
    }

    /// The register for a result, which may be one that an input had.
    fn define(&mut self, output: usize, inputs: &[Use]) -> u8 {
        self.release(inputs);
        let register = self.vacate();
        self.hold(register, output);
        register
    }

    /// The register for a result that replaces a copy of an input, or the input if that is its last use.
    fn define_from(&mut self, output: usize, replaced: Use, inputs: &[Use]) -> u8 {
        let reused = self.values[replaced.value].register.filter(|_| replaced.next == NEVER);
        let register = reused.unwrap_or_else(|| {
            let register = self.vacate();
            self.location(replaced.value).load(self.code, register);
            register
        });
        self.release(inputs);
        self.hold(register, output);
        register
    }

    fn is_in_register(&self, input: Use) -> bool {
        self.values[input.value].register.is_some()
    }

    fn instruction(&mut self, opcode: Opcode, inputs: &[Use], output: usize) {
        let first = inputs[0];
        match opcode.form {
            Form::Unary => {
                let source = self.anywhere(first);
                let register = self.define(output, inputs);
                self.code.vector(opcode, register, 0, source);
            }
            Form::Widening | Form::Narrowing | Form::Shift(_) => {
                let source = self.in_register(first.value);
                let register = self.define(output, inputs);
                match opcode.form {
                    Form::Shift(_) => self.code.shift_vector(opcode, register, source),
                    Form::Narrowing => self.code.vector(opcode, source, 0, Register(register)),
                    _ => self.code.vector(opcode, register, 0, Register(source)),
                }
            }
            Form::Binary | Form::Commutative => {
                let swaps = opcode.form == Form::Commutative && !self.is_in_register(first);
                let left = self.in_register(inputs[usize::from(swaps)].value);
                let right = self.anywhere(inputs[usize::from(!swaps)]);
                let register = self.define(output, inputs);
                self.code.vector(opcode, register, left, right);
            }
            Form::MultiplyAdd | Form::Ternary => {
                let ends_here = |&index: &usize| {
                    inputs[index].next == NEVER && self.is_in_register(inputs[index])
                };
                let replaced = match opcode.form {
                    Form::Ternary => 0,
                    _ => (0..3).rev().find(ends_here).unwrap_or(2),
                };
                let [middle, last] = if opcode.form == Form::Ternary {
                    [1, 2]
                } else {
                    [[2, 1], [0, 2], [0, 1]][replaced]
                };
                if self.is_in_register(inputs[replaced]) {
                    self.in_register(inputs[replaced].value);
                }
                let middle = self.in_register(inputs[middle].value);
                let last = self.anywhere(inputs[last]);
                let register = self.define_from(output, inputs[replaced], inputs);
                self.code.vector(opcode.replacing(replaced as u8), register, middle, last);
            }
        }
    }

    fn compare(&mut self, opcode: Opcode, inputs: &[Use]) {
        let left = self.in_register(inputs[0].value);
        match inputs.get(1) {
            Some(&right) => {
                let right = self.anywhere(right);
                self.code.vector(opcode, CONDITION, left, right);
            }
            None => self.code.vector(opcode, CONDITION, 0, Register(left)),
        }
        self.release(inputs);
    }

    fn load_mask(&mut self, mask: u8, sgpr: u8, vector: u8) {
        self.code.short(op::LOAD_MASK, mask, self.mask(sgpr, vector));
    }

    /// With AVX2 the condition is a third input.
    fn select(&mut self, mask: u8, inputs: &[Use], output: usize) {
        let condition = inputs.get(2).map(|input| self.in_register(input.value));
        let clear = self.in_register(inputs[1].value);
        let set = self.anywhere(inputs[0]);
        let register = self.define(output, inputs);
        match condition {
            Some(condition) => {
                self.code.vector(op::BLEND_BY_SIGNS.with(condition << 4), register, clear, set)
            }
            None => self.code.masked(op::BLEND_BY_MASK, mask, register, clear, set),
        }
    }

    /// `old` is the value that the row has so far.
    fn store(&mut self, row: Place, inputs: &[Use], old: Option<usize>) {
        let value = inputs[0].value;
        let register = self.in_register(value);
        self.release(inputs);
        self.pinned |= 1 << register;
        if let Some(old) = old.filter(|&old| self.values[old].next_use != NEVER) {
            self.in_register(old);
            self.values[old].home = None;
        }
        self.code.store_vector(row, register);
        self.values[value].home.get_or_insert(Home::Vector(row));
    }

    /// Gives RAX a bit for each lane in which a condition has this truth. With AVX2 it is the input.
    fn bits(&mut self, inputs: &[Use], when: bool) {
        match inputs.first() {
            Some(input) => {
                let register = self.in_register(input.value);
                self.code.vector(op::SIGNS, RAX, 0, Register(register));
                self.release(inputs);
            }
            None => self.code.short(op::BITS_OF_MASK, RAX, Register(CONDITION)),
        }
        if !when {
            self.code.with_constant(Arithmetic::Xor, false, Register(RAX), (1 << self.width()) - 1);
        }
    }

    /// RAX has the lanes in doubt.
    fn mend(&mut self, name: &'static str, word: u8, vector: u8, inputs: &[Use], output: usize) {
        self.in_register(inputs[0].value);
        let is_shared = inputs[0].next != NEVER;
        let copy = is_shared.then(|| self.vacate());
        let operands = Vec::from_iter(inputs[1..].iter().map(|input| self.location(input.value)));
        let result = self.define_from(output, inputs[0], inputs);
        debug_assert!(copy.is_none_or(|copy| copy == result));
        let detour = Detour {
            start: self.code.label(),
            end: self.code.label(),
            exec: self.mask(sgpr::EXEC, vector),
            operands,
            result,
            job: self.data.job(name, word),
        };
        self.code.test(false, RAX);
        self.code.jump_if(Condition::NotEqual, detour.start);
        self.code.bind(detour.end);
        self.detours.push(detour);
    }
}

impl Home {
    pub fn load(self, code: &mut Assembler, register: u8) {
        match self {
            Self::Vector(place) => code.load_vector(register, place),
            Self::Broadcast(opcode, place) => code.vector(opcode, register, 0, place),
        }
    }
}
