//! Random conversions and values against glibc's snprintf.

use std::ffi::CString;

use crate::packets::{Arg, printf};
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

/// The usual spellings take a path of their own, which random flags seldom reach.
#[test]
fn several_common_conversions_between_plain_text() {
    let mut rng = rng(4);
    let long = [b'x'; 70];
    for _ in 0..cases(3000) {
        let (mut format, mut arguments, mut expected) = (String::new(), Vec::new(), Vec::new());
        for _ in 0..rng.u8(1..6) {
            let bits = rng.i64(..) >> rng.u32(..64);
            let (conversions, value): (&[&str], _) = match rng.u8(..4) {
                0 => (
                    &[
                        "d", "u", "x", "hd", "hhu", "7d", "09d", "020u", "08x", "04x", "3u", "8d",
                        "2hd",
                    ],
                    Arg::Int(bits as i32),
                ),
                1 => (&["ld", "lu", "lx", "22ld", "017lx", "5ld"], Arg::Long(bits as u64)),
                2 => (
                    &["f", "0f", ".0f", ".3f", ".19f", "g", "e"],
                    Arg::Double(hard_double(&mut rng)),
                ),
                _ => (&["s", "10s", "-10s", ".2s"], Arg::Str(&long[rng.usize(..=70)..])),
            };
            let piece = format!("{}%{}", "-".repeat(rng.usize(..40)), pick(&mut rng, conversions));
            expected.extend(snprintf(&piece, &[], value));
            format += &piece;
            arguments.push(value);
        }
        let ours = printf(&format, &arguments);
        assert!(ours.texts == [expected], "{format:?} with {arguments:?}");
        assert_eq!(ours.problems, []);
    }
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
