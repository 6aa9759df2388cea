//! The macros must give std's text. They run on the host here, with this file in the place of the GPU's shim.

#![allow(named_arguments_used_positionally, reason = "std accepts it, so we must")]

use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::sync::Arc;

use fastrand::Rng;
use hiprun_decoder::internal::Builder;
use hiprun_decoder::{Run, Stream, Table};

thread_local! {
    static ENTRY: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static PACKET: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

#[unsafe(no_mangle)]
extern "C" fn __hiprun_keep_format(_: extern "C" fn(), entry: *const c_char) {
    // SAFETY: an entry is a C string.
    ENTRY.set([b"0:0:", unsafe { CStr::from_ptr(entry) }.to_bytes()].concat());
}

#[unsafe(no_mangle)]
extern "C" fn __hiprun_reserve(bytes: u32) -> *mut u8 {
    PACKET.set(vec![0xa5a5_a5a5; bytes as usize / 4]);
    PACKET.with_borrow_mut(|packet| packet.as_mut_ptr().cast())
}

/// The text and the stream of the last call.
fn decode() -> (String, Stream) {
    let mut builder = Builder::new(Arc::new(Table::parse([ENTRY.take()])));
    let packet: Vec<u8> = PACKET.take().into_iter().flat_map(u32::to_le_bytes).collect();
    builder.push_packets(packet, &mut ());
    let output = builder.take(Run::default());
    assert_eq!((output.first_problem(), output.records().count()), (None, 1));
    let record = output.records().next().unwrap().unwrap();
    (record.text(), record.stream())
}

macro_rules! same {
    ($($call:tt)*) => {{
        hiprun_device::print!($($call)*);
        assert_eq!(decode().0, format!($($call)*), "{}", stringify!($($call)*));
    }};
}

/// Every flag with every style, for the value `$v`, the width `$w` and the precision `$p`.
macro_rules! all_flags {
    ($v:expr, $w:expr, $p:expr; $($format:literal)+) => {$(
        same!($format, v = $v, w = $w, p = $p);
    )+};
}

macro_rules! plain {
    ($($values:expr),+) => { all_flags!($($values),+;
        "{v}|{v:?}|{v:#?}|{v:x?}|{v:#X?}|{v:+}|{v:-}|{v:.0}|{v:.3}|{v:.3?}|{v:w$}|{v:.p$}"
        "{v:12}|{v:<12}|{v:^12}|{v:>12}|{v:012}|{v:<012}|{v:+012}|{v:12?}|{v:é^13}|{v:%<9.2}|{v:\\>w$.p$}"
        "{v:0w$}|{v:+0w$.p$?}|{v:}>w$}|{v:<<w$?}|{v::^+#w$.p$x?}|{v:1}|{v:0}"
    ) };
}

macro_rules! exponents {
    ($($values:expr),+) => { all_flags!($($values),+;
        "{v:e}|{v:E}|{v:+e}|{v:.0e}|{v:.2E}|{v:14e}|{v:014.3e}|{v:*<w$.p$e}|{v:+0w$E}"
    ) };
}

macro_rules! integers {
    ($rng:ident, $($type:ident)+) => {$({
        let value = [$type::MIN, $type::MAX, 0, $rng.$type(..), $rng.$type(..) >> $rng.u32(..$type::BITS)][$rng.usize(..5)];
        let (width, precision) = ($rng.usize(..50), $rng.usize(..12));
        plain!(value, width, precision);
        exponents!(value, width, precision);
        all_flags!(value, width, precision;
            "{v:x}|{v:X}|{v:o}|{v:b}|{v:#x}|{v:#X}|{v:#o}|{v:#b}|{v:+x}|{v:08x}|{v:<8X}|{v:#010x}|{v:_^#w$b}|{v:#0w$.p$o}"
        );
    })+};
}

fn real(rng: &mut Rng) -> f64 {
    match rng.u8(..6) {
        0 => {
            [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1e15, 1e16, 1e-4, 1e-5, 5e-324]
                [rng.usize(..10)]
        }
        1 => f64::from(rng.i16(..)) / 8.0,
        2 => f64::from_bits(rng.u64(..)),
        3 => f32::from_bits(rng.u32(..)).into(),
        _ => (rng.f64() - 0.5) * 10_f64.powi(rng.i32(-8..20)),
    }
}

fn character(rng: &mut Rng) -> char {
    let odd = [
        '\0',
        '\n',
        '\t',
        '\'',
        '"',
        '\\',
        '%',
        '\u{7f}',
        'é',
        '\u{301}',
        '\u{ff}',
        '語',
        '🦀',
        '\u{10ffff}',
    ];
    [odd[rng.usize(..odd.len())], rng.char(..), rng.alphanumeric()][rng.usize(..3)]
}

const ROUNDS: usize = 200;

#[test]
fn integers_print_as_in_std() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..ROUNDS {
        integers!(rng, i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
    }
}

#[test]
fn floats_print_as_in_std() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..5 * ROUNDS {
        let (value, width, precision) = (real(&mut rng), rng.usize(..30), rng.usize(..25));
        plain!(value, width, precision);
        plain!(value as f32, width, precision);
        exponents!(value, width, precision);
        exponents!(value as f32, width, precision);
    }
}

#[test]
fn text_and_pointers_print_as_in_std() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..5 * ROUNDS {
        let (width, precision) = (rng.usize(..24), rng.usize(..12));
        let text: String = (0..rng.usize(..20)).map(|_| character(&mut rng)).collect();
        let (letter, truth) = (character(&mut rng), rng.bool());
        plain!(text.as_str(), width, precision);
        plain!(letter, width, precision);
        plain!(truth, width, precision);
        let pointer = std::ptr::without_provenance::<u8>(rng.usize(..) >> rng.u32(..64));
        all_flags!(pointer, width, precision; "{v:p}|{v:?}|{v:#p}|{v:20p}|{v:<w$p}|{v:0w$.p$?}|{v:#w$?}|{v:+p}");
    }
}

#[test]
fn arguments_are_found_as_in_std() {
    let (name, r#type, mut number) = ("captured", 'r', 7_u8);
    same!("");
    same!("100% {{braces}} %d %{{}} a:b \\n \\72 \\\\ \\ \0 end\\");
    same!("{1} {} {0} {} {name} {type}", 1, 2.5,);
    same!("{:.*} {:3$} {x} {2}", 2, 1.0 / 3.0, -4, 6, x = name);
    same!("{:0$} { } {1 :>4 }", 5, true);
    same!("{name} {0} \\n{} {}", 1 == 2, name = &&3_u64);
    same!("{} {:p}", &mut number, &name);
}

#[test]
fn each_argument_is_evaluated_once_and_in_order() {
    let mut counter = 1..;
    hiprun_device::println!("{1} {0} {1}", counter.next().unwrap(), counter.next().unwrap());
    assert_eq!(decode(), ("2 1 2\n".into(), Stream::Stdout));
}

#[test]
fn each_macro_has_its_stream_and_line_end() {
    hiprun_device::println!();
    assert_eq!(decode(), ("\n".into(), Stream::Stdout));
    hiprun_device::eprint!("{}", 1);
    assert_eq!(decode(), ("1".into(), Stream::Stderr));
    hiprun_device::eprintln!("{}", 1.0);
    assert_eq!(decode(), ("1\n".into(), Stream::Stderr));
}

#[test]
fn printf_takes_text_as_c_does() {
    hiprun_device::printf!("%s|%s|%c|%d\\n%d 50%%", "cut\0off", c"C string", 'x', true, -3_i8);
    assert_eq!(decode().0, "cut|C string|x|1\\n-3 50%");
}
