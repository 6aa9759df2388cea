//! Why text is no value of a type, or bytes are no array.

use super::{Element, Layout};

/// Each message is a phrase to show after the name of the argument or the file.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ArrayError {
    #[error("a value is missing")]
    Missing,
    #[error("`{0}` is not a number{hint}", hint = if .0.contains(',') { "; write 2.5 or 1000, with no comma" } else { "" })]
    NotANumber(String),
    #[error("{0} is out of the range of every type")]
    OutOfEveryRange(String),
    #[error("`{text}` could be the value or the bits of an {element}; write it in decimal")]
    ValueOrBits { text: String, element: Element },
    #[error("`{text}` is not an integer, which {element} needs")]
    NotAnInteger { text: String, element: Element },
    #[error("{text} does not fit {element}, which holds {least} to {most}")]
    IntegerRange { text: String, element: Element, least: i128, most: i128 },
    #[error("{text} is out of the range of {element}")]
    FloatRange { text: String, element: Element },
    #[error(
        "there is no {size}-byte {kind}; give a struct's fields in braces, as in '{{i32=4 f32=0.5}}', or its memory as bytes=0a0b"
    )]
    NoSuchSize { size: usize, kind: &'static str },
    #[error("the buffer's size does not fit in 63 bits")]
    TooLarge,
    #[error("it is not a .npy file")]
    NotNpy,
    #[error("it ends within its .npy header")]
    CutHeader,
    #[error("the `{key}` in its .npy header is damaged")]
    DamagedHeader { key: &'static str },
    #[error("it holds a structured array; save its bytes instead, with `array.view('u1')`")]
    Structured,
    #[error("its dtype `{0}` is not a number type that a kernel has")]
    Dtype(String),
    #[error("its header says {layout}, which is {} bytes, but {} follow", layout.bytes(), if *found > layout.bytes() { "more".into() } else { found.to_string() })]
    Length { layout: Layout, found: usize },
}

/// For parsers whose own errors are phrases.
impl From<ArrayError> for String {
    fn from(error: ArrayError) -> Self {
        error.to_string()
    }
}
