//! The format extension against std's `format!`.

use hiprun_format::Syntax;
use hiprun_format::rust::{Align, NUL_IN_TEXT, RustType, Size, Spec, Style, lower};

use crate::packets::{Arg, Buffer, printf};
use crate::{cases, hard_double, pick, rng};

/// Compares one value under each style, with flags of every kind, and with sizes known early and at run time.
macro_rules! agree {
    ($rng:ident, $value:expr, $kind:expr, $stored:expr, $($letters:literal $style:ident),*) => {$(
        let (w, p) = ($rng.usize(..30), if $rng.u8(..50) == 0 { 1100 } else { $rng.usize(..12) });
        let mut size = |size: usize| if $rng.bool() { Size::Argument } else { Size::Fixed(size as u16) };
        let plain = Spec { style: Style::$style, ..Spec::default() };
        let wide = Spec { width: size(w), ..plain };
        let precision = size(p);
        for (spec, expected) in [
            (plain, format!(concat!("{:", $letters, "}"), $value)),
            (Spec { alternate: true, ..plain }, format!(concat!("{:#", $letters, "}"), $value)),
            (Spec { precision, ..plain }, format!(concat!("{:.1$", $letters, "}"), $value, p)),
            (wide, format!(concat!("{:1$", $letters, "}"), $value, w)),
            (Spec { align: Some(Align::Left), ..wide }, format!(concat!("{:<1$", $letters, "}"), $value, w)),
            (Spec { plus: true, zero: true, ..wide }, format!(concat!("{:+01$", $letters, "}"), $value, w)),
            (
                Spec { align: Some(Align::Left), zero: true, ..wide },
                format!(concat!("{:<01$", $letters, "}"), $value, w),
            ),
            (
                Spec { fill: Some('%'), align: Some(Align::Right), alternate: true, zero: true, precision, ..wide },
                format!(concat!("{:%>#01$.2$", $letters, "}"), $value, w, p),
            ),
            (
                Spec { fill: Some('→'), align: Some(Align::Center), plus: true, precision, ..wide },
                format!(concat!("{:→^+1$.2$", $letters, "}"), $value, w, p),
            ),
        ] {
            check(&spec, $kind, [w, p], $stored, &expected);
        }
    )*};
}

#[track_caller]
fn check(spec: &Spec, kind: RustType, sizes: [usize; 2], stored: &[Arg<'_>], expected: &str) {
    let lowered = lower(spec, kind).expect("the type has this style");
    let format = format!("[{}] %d%%%{{{};}}", lowered.conversion, lowered.note);
    assert!(Syntax::parse(format.as_bytes(), false).is_portable(), "{format}");
    assert!(
        !lowered.note.contains(|letter| "diouxXfFeEgGaAcspn*%:\\".contains(letter)),
        "{format}"
    );
    let sizes = [spec.width, spec.precision]
        .into_iter()
        .zip(sizes)
        .filter(|(size, _)| *size == Size::Argument);
    let sizes: Vec<_> = sizes.map(|(_, size)| Arg::Long(size as u64)).collect();
    let arguments = [&sizes, stored, &[Arg::Int(7)]].concat();
    assert_eq!(
        printf(&format, &arguments).clean(),
        format!("[{expected}] 7%"),
        "{format} with {arguments:?}"
    );
}

#[test]
fn integers() {
    let mut rng = rng(1);
    macro_rules! each {
        ($bits:ident, $($type:ty: $kind:ident),*) => {$(
            let value = $bits as $type;
            let stored = match <$type>::BITS {
                128 => vec![Arg::Long((value as u128 >> 64) as u64), Arg::Long(value as u64)],
                64 => vec![Arg::Long(value as u64)],
                _ => vec![Arg::Int(value as i32)],
            };
            agree!(
                rng, value, RustType::$kind(<$type>::BITS as u8), &stored, "" Display, "?" Debug, "x?" DebugLowerHex,
                "x" LowerHex, "X" UpperHex, "o" Octal, "b" Binary, "e" LowerExp, "E" UpperExp
            );
        )*};
    }
    for _ in 0..cases(20) {
        let bits = rng.i128(..) >> pick(&mut rng, &[0, 60, 100, 120, 127]);
        each!(bits, i8: Signed, u16: Unsigned, i32: Signed, u64: Unsigned, i128: Signed, u128: Unsigned);
    }
}

#[test]
fn floats() {
    let mut rng = rng(2);
    for _ in 0..cases(100) {
        let double = hard_double(&mut rng);
        let single = double as f32;
        agree!(rng, double, RustType::F64, &[Arg::Double(double)], "" Display, "?" Debug, "e" LowerExp, "E" UpperExp);
        agree!(rng, single, RustType::F32, &[Arg::Double(single.into())], "" Display, "X?" DebugUpperHex, "e" LowerExp);
    }
}

#[test]
fn text_and_pointers() {
    let mut rng = rng(3);
    let stored = |text: &str| {
        text.bytes().map(|byte| if byte == 0 { NUL_IN_TEXT } else { byte }).collect::<Vec<_>>()
    };
    for _ in 0..cases(50) {
        let letters = ['a', 'é', '語', '🙂', '\0', '\n', '"', '\'', '\\', '\u{301}', '%'];
        let (letter, truth) = (pick(&mut rng, &letters), rng.bool());
        let text: String = (0..rng.u8(..12)).map(|_| pick(&mut rng, &letters)).collect();
        let pointer =
            std::ptr::without_provenance::<u8>(rng.usize(..).unbounded_shr(rng.u32(..80)));
        agree!(rng, text, RustType::Str, &[Arg::Str(&stored(&text))], "" Display, "?" Debug);
        agree!(rng, letter, RustType::Char, &[Arg::Str(&stored(&letter.to_string()))], "" Display, "?" Debug);
        agree!(rng, truth, RustType::Bool, &[Arg::Str(&stored(&truth.to_string()))], "" Display, "?" Debug);
        agree!(rng, pointer, RustType::Pointer, &[Arg::Long(pointer.addr() as u64)], "p" Pointer, "?" Debug);
    }
}

#[test]
fn a_type_without_the_trait_is_refused() {
    for (kind, style) in [
        (RustType::F32, Style::LowerHex),
        (RustType::Str, Style::LowerExp),
        (RustType::Pointer, Style::Display),
    ] {
        assert_eq!(lower(&Spec { style, ..Spec::default() }, kind), None);
    }
}

#[test]
fn a_trailer_keeps_text_in_an_inline_packet() {
    assert_eq!(
        Buffer::default().inline("\\n%s%{}", &[Arg::Str(b"text")]).decode().clean(),
        "\\ntext"
    );
}

#[test]
fn what_only_looks_like_a_trailer_is_text() {
    assert_eq!(printf("%%{S;}", &[]).clean(), "%{S;}");
    assert_eq!(printf("%{S;}", &[]).clean(), "%{S;}");
    assert_eq!(printf("%d%{K;}", &[Arg::Int(1)]).clean(), "1%{K;}");
}
