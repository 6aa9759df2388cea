//! What can be passed to a kernel.

use std::fmt;

use crate::device::RawBuffer;
use crate::{Buffer, Pod};

/// One kernel argument. It converts from a number, a `bool`, a reference to a [`Buffer`], a
/// [`Value`] and a [`Local`].
#[derive(Clone)]
pub struct Arg(pub(crate) Passed, pub(crate) Vec<Inner>);

/// A buffer whose address is inside an argument.
#[derive(Clone)]
pub(crate) struct Inner {
    /// What reports call it.
    pub name: String,
    pub buffer: RawBuffer,
}

#[derive(Clone)]
pub(crate) enum Passed {
    Integer(Vec<u8>),
    Float(Vec<u8>),
    Bytes(Vec<u8>),
    Buffer(RawBuffer),
    Local(u32),
}

impl Arg {
    /// A null pointer.
    pub fn null() -> Self {
        Self::bytes(&[0; 8])
    }

    /// Any value, as the bytes that the kernel reads. Only their number is checked.
    pub fn bytes(bytes: &[u8]) -> Self {
        Self(Passed::Bytes(bytes.to_vec()), Vec::new())
    }
}

/// A struct, vector or any other plain data, passed by value. Only its size is checked.
#[derive(Clone, Copy, Debug)]
pub struct Value<T>(pub T);

/// The number of bytes of shared memory behind an OpenCL `local` pointer argument.
#[derive(Clone, Copy, Debug)]
pub struct Local(pub u32);

macro_rules! numbers {
    ($variant:ident: $($number:ty)*) => {$(
        impl From<$number> for Arg {
            fn from(value: $number) -> Self {
                Self(Passed::$variant(value.to_le_bytes().to_vec()), Vec::new())
            }
        }
    )*};
}
numbers!(Integer: i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
numbers!(Float: f32 f64);

impl From<bool> for Arg {
    fn from(value: bool) -> Self {
        u8::from(value).into()
    }
}

impl<T: Pod> From<Value<T>> for Arg {
    fn from(value: Value<T>) -> Self {
        Self::bytes(bytemuck::bytes_of(&value.0))
    }
}

impl From<Local> for Arg {
    fn from(local: Local) -> Self {
        Self(Passed::Local(local.0), Vec::new())
    }
}

impl<T> From<&Buffer<T>> for Arg {
    fn from(buffer: &Buffer<T>) -> Self {
        Self(Passed::Buffer(buffer.raw.clone()), Vec::new())
    }
}

impl<T> From<&mut Buffer<T>> for Arg {
    fn from(buffer: &mut Buffer<T>) -> Self {
        Self::from(&*buffer)
    }
}

impl fmt::Display for Passed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(bytes) => write!(f, "an integer of {} bytes", bytes.len()),
            Self::Float(bytes) => write!(f, "a float of {} bytes", bytes.len()),
            Self::Bytes(bytes) => write!(f, "a value of {} bytes", bytes.len()),
            Self::Buffer(_) => f.write_str("a buffer"),
            Self::Local(_) => f.write_str("a size of local memory"),
        }
    }
}

impl fmt::Debug for Arg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Arg({})", self.0)
    }
}
