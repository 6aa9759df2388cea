//! Random conversions and values against glibc's snprintf.

use std::ffi::CString;

use crate::packets::{Arg, Buffer, printf};
use crate::{cases, hard_double, pick, rng};

fn snprintf(format: &str, stars: &[i32], value: Arg<'_>) -> Vec<u8> {
    let format = CString::new(format).unwrap();
    let mut out = Vec::<u8>::with_capacity(1 << 18);
    let (to, room, format) = (out.as_mut_ptr().cast(), out.capacity(), format.as_ptr());
    macro_rules! call {
        ($value:expr) => {
            // SAFETY: the callers give each conversion the arguments it takes, and `room` is the buffer's size.
            unsafe {
                match *stars {
                    [] => libc::snprintf(to, room, format, $value),
                    [first] => libc::snprintf(to, room, format, first, $value),
                    [first, second, ..] => libc::snprintf(to, room, format, first, second, $value),
                }
            }
        };
    }
    let text =
        if let Arg::Str(text) = value { CString::new(text).unwrap() } else { CString::default() };
    let length = match value {
        Arg::Int(value) => call!(value),
        Arg::Long(value) => call!(value),
        Arg::Double(value) => call!(value),
        Arg::Str(_) | Arg::Null => call!(text.as_ptr()),
    };
    assert!((length as usize) < room);
    // SAFETY: snprintf wrote that many bytes.
    unsafe { out.set_len(length as usize) };
    out
}

#[track_caller]
fn agree(format: &str, stars: &[i32], value: Arg<'_>) {
    let arguments: Vec<Arg<'_>> = stars.iter().map(|&star| Arg::Int(star)).chain([value]).collect();
    let ours = printf(format, &arguments);
    let shown = |text: &[u8]| text.escape_ascii().to_string();
    assert_eq!(
        shown(&ours.texts[0]),
        shown(&snprintf(format, stars, value)),
        "{format:?} with {arguments:?}"
    );
    assert_eq!(ours.problems, []);
}

/// Flags, a width and a precision, and the values of their stars.
fn random_field(rng: &mut fastrand::Rng) -> (String, Vec<i32>) {
    let mut text: String =
        (0..rng.u8(..4)).map(|_| pick(rng, &['-', '+', ' ', '#', '0', '\''])).collect();
    let mut stars = Vec::new();
    for lead in ["", "."] {
        match rng.u8(..8) {
            0..3 => {}
            3 => text += lead,
            4 => {
                text += &format!("{lead}*");
                stars.push(rng.i32(-30..30));
            }
            _ => text += &format!("{lead}{}", rng.u8(..26)),
        }
    }
    (text, stars)
}

#[test]
fn integers_characters_pointers_and_strings() {
    let mut rng = rng(1);
    for _ in 0..cases(10_000) {
        let (field, stars) = random_field(&mut rng);
        let bits = rng.u64(..).unbounded_shr(rng.u32(..70));
        let bits = if rng.bool() { bits } else { bits.wrapping_neg() };
        let text: Vec<u8> = (0..rng.u8(..90)).map(|_| rng.u8(1..)).collect();
        let (conversion, value) = match pick(&mut rng, b"diuoxXcps") as char {
            'c' => ("c".into(), Arg::Int(bits as i32)),
            'p' => ("p".into(), Arg::Long(bits)),
            's' => ("s".into(), Arg::Str(&text)),
            letter if rng.bool() => {
                (format!("{}{letter}", pick(&mut rng, &["", "h", "hh"])), Arg::Int(bits as i32))
            }
            letter => (
                format!("{}{letter}", pick(&mut rng, &["l", "ll", "j", "z", "t", "q", "L"])),
                Arg::Long(bits),
            ),
        };
        agree(&format!("<%{field}{conversion}>%%"), &stars, value);
    }
}

#[test]
fn floats_with_ties_and_denormals() {
    let mut rng = rng(2);
    for _ in 0..cases(20_000) {
        let (field, stars) = random_field(&mut rng);
        let (length, letter) = (pick(&mut rng, &["", "l"]), pick(&mut rng, b"fFeEgGaA") as char);
        agree(&format!("%{field}{length}{letter}"), &stars, Arg::Double(hard_double(&mut rng)));
    }
}

/// A conversion with no star. Most have the usual spellings, which take paths of their own.
fn common_conversion(rng: &mut fastrand::Rng) -> String {
    let letters = pick(
        rng,
        &[
            "d", "d", "u", "x", "X", "hd", "hhu", "ld", "lu", "lx", "f", "f", "e", "g", "G", "s",
            "s",
        ],
    );
    let flag = pick(rng, &["", "", "", "", "0", "0", "-", "+"]);
    let width = match rng.u8(..6) {
        0..3 => String::new(),
        3 => "8".into(),
        4 => rng.u8(1..9).to_string(),
        _ => rng.u8(9..45).to_string(),
    };
    let has_precision = rng.u8(..if letters.contains(['d', 'u', 'x', 'X']) { 10 } else { 2 }) == 0;
    let precision = if has_precision { format!(".{}", rng.u8(..21)) } else { String::new() };
    format!("%{flag}{width}{precision}{letters}")
}

fn value_for(conversion: &str, rng: &mut fastrand::Rng) -> Arg<'static> {
    const TEXT: &[u8] = b"Pack my box with five dozen liquor jugs, and then pack it with five more";
    let magnitude = match rng.u8(..3) {
        0 => 10_u64.pow(rng.u32(..20)) - rng.u64(..2),
        _ => rng.u64(..) >> rng.u32(..64),
    };
    let bits = if rng.bool() { magnitude } else { magnitude.wrapping_neg() };
    match conversion.as_bytes() {
        [.., b's'] => Arg::Str(&TEXT[rng.usize(..=TEXT.len())..]),
        [.., b'f' | b'e' | b'g' | b'G'] => Arg::Double(hard_double(rng)),
        [.., b'l', _] => Arg::Long(bits),
        _ => Arg::Int(bits as i32),
    }
}

#[test]
fn many_calls_of_a_few_formats_in_runs() {
    let mut rng = rng(4);
    let mut in_all_runs = 0;
    let mut calls = 0;
    for _ in 0..cases(300) {
        let plain = |rng: &mut fastrand::Rng| {
            "a b-c:d/e=f.".repeat(4)[..rng.usize(..48) >> rng.u8(..4)].to_string()
        };
        let formats = [0; 3].map(|_| {
            let pieces = (0..rng.u8(1..5)).map(|_| (common_conversion(&mut rng), plain(&mut rng)));
            (Vec::from_iter(pieces), plain(&mut rng))
        });
        let mut buffer = Buffer::default();
        let mut expected = Vec::new();
        for _ in 0..6 {
            let (pieces, head) = &formats[rng.usize(..formats.len())];
            let format =
                pieces.iter().fold(head.clone(), |format, piece| format + &piece.0 + &piece.1);
            for _ in 0..1 + (rng.usize(..100) >> rng.u8(..7)) {
                let arguments =
                    Vec::from_iter(pieces.iter().map(|piece| value_for(&piece.0, &mut rng)));
                let mut text = head.clone().into_bytes();
                for ((conversion, after), &value) in pieces.iter().zip(&arguments) {
                    text.extend(snprintf(conversion, &[], value).into_iter().chain(after.bytes()));
                }
                buffer.hashed(&format, &arguments);
                expected.push((text, format.clone(), arguments));
            }
        }
        let (decoded, in_runs) = buffer.decode_both_ways();
        assert_eq!(decoded.texts.len(), expected.len());
        for (ours, (text, format, arguments)) in decoded.texts.iter().zip(&expected) {
            assert!(ours == text, "{format:?} with {arguments:?} gives {}", ours.escape_ascii());
        }
        in_all_runs += in_runs;
        calls += expected.len() as u64;
    }
    assert!(in_all_runs > calls * 3 / 4, "{in_all_runs} of {calls}");
}

#[test]
fn huge_widths_and_precisions() {
    let mut rng = rng(3);
    for _ in 0..cases(150) {
        let [width, precision] =
            [0; 2].map(|_| pick(&mut rng, &[0, 300, 766, 1073, 65_533, 100_000]) + rng.u32(..4));
        let letter = pick(&mut rng, b"fegadx") as char;
        let value = if "dx".contains(letter) {
            Arg::Int(rng.i32(..))
        } else {
            Arg::Double(hard_double(&mut rng))
        };
        agree(
            &format!("%{}{width}.{precision}{letter}", pick(&mut rng, &["", "#", "0", "-"])),
            &[],
            value,
        );
    }
}

#[test]
fn odd_percent_signs() {
    for format in ["%5%|%d", "%-%%d", "%y %d", "%%%d%%%%"] {
        agree(format, &[], Arg::Int(7));
    }
}
