//! Which types each conversion takes. The macros call one of these traits per argument, so that a wrong type is an
//! error at that argument.

use core::ffi::CStr;
use core::ptr::NonNull;

use crate::field::{Field, INNER_NUL, Kind, Text, Words};

macro_rules! traits {
    ($($name:ident: $message:literal, $note:literal;)*) => {$(
        #[diagnostic::on_unimplemented(message = $message, label = "wrong type for the format", note = $note)]
        pub trait $name {
            fn field(&self) -> impl Field;
        }
    )*};
}

traits! {
    CInt: "`{Self}` is not an integer of up to 32 bits, which this conversion takes",
        "use `%lld` for 64 bits, `%zu` for `usize`, `%f` for floats and `%s` for text";
    CLong: "`{Self}` is not a 64-bit integer, which this conversion takes",
        "`l`, `ll`, `j`, `z` and `t` take `i64`, `u64`, `isize` or `usize`";
    CFloat: "`{Self}` is not a float, which this conversion takes", "`%f`, `%e`, `%g` and `%a` take `f32` or `f64`";
    CText: "`{Self}` is not text, which `%s` takes", "`%s` takes `&str` or `&CStr`";
    Address: "`{Self}` is not a pointer", "`%p` and `{{:p}}` take a pointer or a reference";
    Display: "a kernel cannot print `{Self}` with `{{}}`", "it takes an integer, a float, `bool`, `char` or `&str`";
    Debug: "a kernel cannot print `{Self}` with `{{:?}}`",
        "it takes an integer, a float, `bool`, `char`, `&str` or a pointer";
    Radix: "a kernel cannot print `{Self}` in another base", "`{{:x}}`, `{{:o}}` and `{{:b}}` take an integer";
    Exponent: "a kernel cannot print `{Self}` with an exponent", "`{{:e}}` takes an integer or a float";
    Count: "`{Self}` cannot be a width or a precision", "those are `usize`";
}

/// Implements the traits for the types, given the field of `value`.
macro_rules! accept {
    ($names:tt for $($type:ty),+: |$value:ident| $field:expr) => { $(accept!(@one $names, $type, $value, $field);)+ };
    (@one [$($name:ident),+], $type:ty, $value:ident, $field:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl $name for $type {
            #[inline(always)]
            fn field(&self) -> impl Field {
                let $value = self;
                $field
            }
        }
    )+};
}

macro_rules! words {
    ($kind:ident, $($word:expr),+) => { Words::<{ Kind::$kind as u8 }, _>([$($word),+]) };
}

// C promotes a narrow integer to 32 bits, and clang then extends it with zeroes.
accept!([CInt, Display, Debug, Radix, Exponent] for i8: |value| words!(I8, u64::from(*value as u32)));
accept!([CInt, Display, Debug, Radix, Exponent] for i16: |value| words!(I16, u64::from(*value as u32)));
accept!([CInt, Display, Debug, Radix, Exponent] for i32: |value| words!(I32, u64::from(*value as u32)));
accept!([CInt, Display, Debug, Radix, Exponent] for u8: |value| words!(U8, u64::from(*value)));
accept!([CInt, Display, Debug, Radix, Exponent] for u16: |value| words!(U16, u64::from(*value)));
accept!([CInt, Display, Debug, Radix, Exponent] for u32: |value| words!(U32, u64::from(*value)));
accept!([CInt] for bool, char: |value| words!(U32, u64::from(*value)));
accept!([CLong, Display, Debug, Radix, Exponent] for i64, isize: |value| words!(I64, *value as u64));
accept!([CLong, Display, Debug, Radix, Exponent] for u64: |value| words!(U64, *value));
accept!([CLong, Display, Debug, Radix, Exponent, Count] for usize: |value| words!(U64, *value as u64));
accept!([Display, Debug, Radix, Exponent] for i128: |value| words!(I128, (*value >> 64) as u64, *value as u64));
accept!([Display, Debug, Radix, Exponent] for u128: |value| words!(U128, (*value >> 64) as u64, *value as u64));
accept!([CFloat, Display, Debug, Exponent] for f32: |value| words!(F32, f64::from(*value).to_bits()));
accept!([CFloat, Display, Debug, Exponent] for f64: |value| words!(F64, value.to_bits()));
accept!([Display, Debug] for bool: |value| {
    words!(Bool, u64::from_le_bytes(if *value { *b"true\0\0\0\0" } else { *b"false\0\0\0" }))
});
accept!([Display, Debug] for char: |value| words!(Char, utf8_word(*value)));
accept!([Display, Debug] for str: |value| Text(value.as_bytes()));
accept!([CText] for str: |value| Text(until_nul(value.as_bytes())));
accept!([CText] for CStr: |value| Text(value.to_bytes()));

#[inline(always)]
fn utf8_word(character: char) -> u64 {
    let mut bytes = [0; 8];
    character.encode_utf8(&mut bytes);
    if character == '\0' { u64::from(INNER_NUL) } else { u64::from_le_bytes(bytes) }
}

#[inline(always)]
fn until_nul(text: &[u8]) -> &[u8] {
    text.split(|&byte| byte == 0).next().unwrap_or(text)
}

/// A reference prints as what it refers to.
macro_rules! through_references {
    ($($name:ident),+) => {$(
        through_references!(@one $name, &T);
        through_references!(@one $name, &mut T);
    )+};
    (@one $name:ident, $reference:ty) => {
        #[diagnostic::do_not_recommend]
        impl<T: $name + ?Sized> $name for $reference {
            #[inline(always)]
            fn field(&self) -> impl Field {
                $name::field(&**self)
            }
        }
    };
}

through_references!(CInt, CLong, CFloat, CText, Display, Debug, Radix, Exponent, Count);

/// Only thin pointers: std prints a wide pointer's length too.
macro_rules! addresses {
    ($name:ident for $($type:ty: |$value:ident| $pointer:expr),+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T> $name for $type {
            #[inline(always)]
            fn field(&self) -> impl Field {
                let $value = self;
                words!(Pointer, $pointer.addr() as u64)
            }
        }
    )+};
}

addresses!(Address for *const T: |raw| raw, *mut T: |raw| raw, NonNull<T>: |pointer| pointer.as_ptr());
addresses!(Address for &T: |reference| (&raw const **reference), &mut T: |reference| (&raw const **reference));
addresses!(Debug for *const T: |raw| raw, *mut T: |raw| raw, NonNull<T>: |pointer| pointer.as_ptr());
