//! Compiled code must leave the registers as the interpreter's portable steps do.

use std::ffi::c_void;

use fastrand::Rng;

use super::division::{DIVISIONS, Term};
use super::{Callouts, Code, END, Frame};
use crate::alu::narrow::Conversion;
use crate::alu::{self, Operation, Type, lanes, relative};
use crate::isa::Flow;
use crate::probe::Run;
use crate::registers::{Operand, Registers, Row, Step, sgpr};
use crate::simd::Level;
use crate::translate::{Exit, Link, Mode, Op, Trace, TracePlace};

const VGPRS: i16 = 28;

/// An operation with its output, flag and inputs.
type Call = (Operation, Operand, u8, Vec<Operand>);

/// Mostly values at which rules change, for integers and for floats of each width.
fn word(random: &mut Rng) -> u32 {
    const HALVES: [u32; 12] =
        [0, 1, 0x3ff, 0x400, 0x3c00, 0x7bff, 0x7c00, 0x7c01, 0x7e00, 0x7ff0, 0x7ff8, 0x7fff];
    const EXPONENTS: [u32; 16] =
        [0, 1, 2, 6, 24, 25, 31, 103, 112, 142, 158, 159, 223, 253, 254, 255];
    let half = |random: &mut Rng| HALVES[random.usize(..HALVES.len())] | random.u32(..2) << 15;
    let fraction = [0, 1, 0x40_0000, 0x7f_ffff, random.u32(..1 << 23)][random.usize(..5)];
    match random.u32(..8) {
        0 => random.i32(-2..70).cast_unsigned(),
        1 => half(random) << 16 | half(random),
        2 => random.u32(..2) << 31 | EXPONENTS[random.usize(..EXPONENTS.len())] << 23 | fraction,
        3 => random.u32(..2) << 31 | random.u32(120..136) << 23 | fraction,
        4 => random.u32(..) & 0x0f0f_0f0f,
        5 => random.i32(-300..300).cast_unsigned() << [0, 0, 2, 31][random.usize(..4)],
        _ => random.u32(..),
    }
}

fn call(random: &mut Rng, operation: Operation, vgprs: i16) -> Call {
    let is_scalar = operation.name().starts_with("s_");
    let sgpr = |random: &mut Rng| [0, 2, 4, 6, 8, sgpr::VCC][random.usize(..6)];
    let input = |random: &mut Rng, (index, kind): (usize, Type)| match (kind, random.u32(..8)) {
        (Type::None, _) => Operand::NONE,
        (Type::Flag, _) => Operand::Sgpr(if is_scalar { sgpr::SCC } else { sgpr(random) }),
        _ if index == 1 && operation.name().contains("saveexec") => Operand::Sgpr(sgpr::EXEC),
        (_, 0) => Operand::Constant(u64::from(word(random)) << 32 | u64::from(word(random))),
        (_, choice) if is_scalar || choice == 1 => Operand::Sgpr(sgpr(random) + random.u8(..2)),
        _ => Operand::Vgpr(random.i16(0..vgprs - 1)),
    };
    let inputs = operation
        .signature
        .inputs
        .into_iter()
        .enumerate()
        .map(|each| input(random, each))
        .collect();
    let output = if is_scalar {
        Operand::Sgpr(sgpr(random))
    } else {
        Operand::Vgpr(random.i16(0..vgprs - 1))
    };
    let flag =
        [sgpr(random), sgpr::VCC, sgpr::SINK, sgpr::EXEC][random.usize(..10).saturating_sub(6)];
    (operation, output, flag, inputs)
}

fn wave(mut random: Rng, halves: usize) -> Registers {
    let mut registers = Registers::new(halves);
    registers.reach(VGPRS);
    let first = registers.row_index(0, 0);
    for lane in registers.rows[first..].iter_mut().flat_map(|row| &mut row.0) {
        *lane = word(&mut random);
    }
    for sgpr in (0..12).chain([sgpr::VCC, sgpr::VCC + 1]) {
        registers.set_word(sgpr, word(&mut random));
    }
    registers.set_word(sgpr::SCC, random.u32(..2));
    let exec = [u64::MAX, u64::MAX, random.u64(..), random.u64(..) << 20 >> random.u32(..64)];
    registers.set_mask(sgpr::EXEC, exec[random.usize(..4)]);
    registers
}

unsafe extern "C" fn run_step(context: *mut c_void, step: *const Step) -> *mut Row {
    // SAFETY: `run` gives the registers as the context, and its steps are for a level of this processor.
    unsafe {
        let registers = &mut *context.cast::<Registers>();
        ((*step).step_fn)(registers, &*step);
        registers.rows.as_mut_ptr()
    }
}

extern "C" fn refuse<T>(_: *mut c_void, _: *const T) -> *mut Row {
    std::ptr::null_mut()
}

extern "C" fn passes(_: *mut c_void, _: *const Run) -> bool {
    false
}

extern "C" fn goes_on(_: *mut c_void) -> bool {
    false
}

fn run(code: &mut Code, registers: &mut Registers) {
    let registers = std::ptr::from_mut(registers);
    // SAFETY: the trace outlives the call, and names no more registers than the wave has.
    let slot = unsafe {
        code.run(&mut Frame {
            scalars: (&raw mut (*registers).scalars).cast(),
            rows: (*registers).rows.as_mut_ptr(),
            row_bytes: size_of_val((*registers).rows.as_slice()),
            instructions: &mut 0,
            limit: 0,
            reads: &mut 0,
            unfenced: &mut false,
            windows: std::ptr::null(),
            lds: std::ptr::null_mut(),
            lds_size: 0,
            stack: std::ptr::null(),
            read: Default::default(),
            has_stored: false,
            context: registers.cast(),
            callouts: Callouts { step: run_step, op: refuse, probe: refuse, passes, goes_on },
        })
    };
    assert_eq!(slot, END);
}

fn check(calls: &[Call], random: &mut Rng, waves: usize) {
    let halves = random.usize(1..=2);
    let steps = |level: Level| {
        let step = |(operation, output, flag, inputs): &Call| {
            operation.step(level, halves == 1, *output, *flag, inputs)
        };
        Vec::from_iter(calls.iter().map(step))
    };
    let portable = steps(Level::all().next().unwrap());
    for level in Level::all().skip(1) {
        let trace = Trace {
            start: 0,
            mode: Mode::of(&Registers::new(1)),
            ops: vec![Op::Compute(steps(level))],
            addresses: Vec::new(),
            reach: VGPRS,
            exit: Exit::Flow(Flow::End),
            last: TracePlace { pc: 0, instructions: 0 },
            next: 0,
            link: Link::new(0),
        };
        let mut code = Code::new(&trace, &[], level, halves).unwrap();
        for _ in 0..waves {
            let seed = random.fork();
            let [before, mut wanted, mut found] = [(); 3].map(|()| wave(seed.clone(), halves));
            // SAFETY: every processor has the portable level.
            portable.iter().for_each(|step| unsafe { (step.step_fn)(&mut wanted, step) });
            run(&mut code, &mut found);

            let shown = || {
                Vec::from_iter(
                    calls.iter().map(|(op, out, flag, inputs)| (op.name(), out, flag, inputs)),
                )
            };
            let visible = ..=usize::from(sgpr::SCC);
            assert_eq!(found.scalars[visible], wanted.scalars[visible], "{level:?} {:x?}", shown());
            for (vgpr, lane) in
                (0..VGPRS).flat_map(|vgpr| (0..32 * halves).map(move |lane| (vgpr, lane)))
            {
                let [found, wanted] =
                    [&mut found, &mut wanted].map(|wave| *wave.lane_mut(vgpr, lane));
                let old = || {
                    Vec::from_iter((0..VGPRS).map(|vgpr| before.row(vgpr, lane / 32).0[lane % 32]))
                };
                assert!(
                    found == wanted,
                    "{level:?}: v{vgpr} is {found:x}, not {wanted:x}, from {:x?} by {:x?}",
                    old(),
                    shown()
                );
            }
        }
    }
}

/// `HIPRUN_TEST_FULL=1` tries many more.
fn rounds(usual: usize) -> usize {
    if std::env::var_os("HIPRUN_TEST_FULL").is_some() { 50 * usual } else { usual }
}

/// Those of the instructions, and the common ones of their modifiers.
fn operations(random: &mut Rng) -> Vec<Operation> {
    let is_wanted = |operation: &&Operation| {
        ["v_", "s_", "clear_", "flush_", "clamp_", "dot"]
            .iter()
            .any(|start| operation.name().starts_with(start))
    };
    let tables = [(); 16].map(|()| alu::truth_table(random.u8(..), Type::Int32));
    let names = [
        "f32_fp8",
        "pk_f32_bf8",
        "pk_fp8_f32",
        "pk_bf8_f32",
        "scalef32_pk_fp4_f16",
        "scalef32_pk_bf16_fp8",
    ];
    let conversions = names.repeat(4).into_iter().map(|name| {
        let mut conversion = Conversion::parse(&format!("v_cvt_{name}"), random.bool()).unwrap();
        conversion.saturates = random.bool();
        conversion.has_one_nan = random.bool();
        conversion.operation()
    });
    let counts = [lanes::count_below(0), lanes::count_below(32)];
    alu::all().filter(is_wanted).copied().chain(tables).chain(conversions).chain(counts).collect()
}

#[test]
fn each_operation_gives_the_interpreters_bits() {
    let mut random = Rng::with_seed(19);
    for operation in operations(&mut random) {
        for _ in 0..rounds(8) {
            check(&[call(&mut random, operation, 8)], &mut random, 4);
        }
    }
}

#[test]
fn runs_of_operations_give_the_interpreters_bits() {
    const COMMON: [&str; 10] = [
        "v_mov_b32",
        "v_cndmask_b32",
        "v_addc_co_u32",
        "v_cmp_lt_u32",
        "v_fma_f32",
        "v_fma_f64",
        "v_xor_b32",
        "s_mov_b32",
        "s_mov_b64",
        "s_xor_b64",
    ];
    let mut random = Rng::with_seed(20);
    let all = operations(&mut random);
    for _ in 0..rounds(600) {
        let vgprs = random.i16(3..=VGPRS);
        let share_of_any = random.f32();
        let calls = Vec::from_iter((0..random.usize(2..60)).map(|_| {
            let operation = match random.f32() < share_of_any {
                true => all[random.usize(..all.len())],
                false => alu::named(COMMON[random.usize(..COMMON.len())]),
            };
            call(&mut random, operation, vgprs)
        }));
        check(&calls, &mut random, 3);
    }
}

/// Its denominator is in v0 and its numerator in v2.
fn division(expansion: &super::division::Expansion) -> Vec<Call> {
    let result = |index: usize| Operand::Vgpr(4 + 2 * index as i16);
    let calls = expansion.iter().enumerate().map(|(index, &(name, terms))| {
        let mut inputs = Vec::from_iter(terms.iter().map(|&term| match term {
            Term::Result(earlier) => result(earlier),
            Term::Denominator => Operand::Vgpr(0),
            Term::Numerator => Operand::Vgpr(2),
            Term::Constant(bits) => Operand::Constant(bits),
        }));
        inputs.extend(name.contains("fmas").then_some(Operand::Sgpr(sgpr::VCC)));
        (alu::named(name), result(index), sgpr::VCC, inputs)
    });
    calls.collect()
}

#[test]
fn the_hosts_division_gives_the_bits_of_a_compilers_expansion() {
    let mut random = Rng::with_seed(21);
    for (.., expansion) in DIVISIONS {
        for _ in 0..rounds(4) {
            check(&division(expansion), &mut random, 500);
        }
    }
}

#[test]
fn moves_of_computed_registers_give_the_interpreters_bits() {
    let mut random = Rng::with_seed(22);
    let m0 = Operand::Sgpr(sgpr::M0);
    for _ in 0..rounds(200) {
        // With the larger masks the register may be one that the wave does not have yet, or wrap round.
        let mask = Operand::Constant([7, 0x1c, 0xff, 0xf0f0][random.usize(..4)]);
        let index = (alu::named("insert_bits"), m0, sgpr::SINK, vec![m0, Operand::Sgpr(2), mask]);
        let [from, to] = [(); 2].map(|()| Operand::Vgpr(random.i16(0..VGPRS)));
        let [shift_from, shift_to] = [(); 2].map(|()| [m0, Operand::NONE][random.usize(..2)]);
        let moved = (relative::move_vector(), to, sgpr::SINK, vec![from, shift_from, shift_to]);
        let sum = alu::named("v_xor_b32");
        let calls = [call(&mut random, sum, VGPRS), index, moved, call(&mut random, sum, VGPRS)];
        check(&calls, &mut random, 4);
    }
}
