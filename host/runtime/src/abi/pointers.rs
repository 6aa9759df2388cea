//! The pointers that C callers pass.
//!
//! A value of these types only ever comes from a caller, who promises by HIP's contract that it is
//! null or good for its purpose. That is why their methods are safe.

use std::ffi::{CStr, c_char};

use super::{Status, hipErrorInvalidValue};

/// An address on the host or on the device.
pub type Address = u64;

/// Names a stream, an event, a module or the like. It is looked up, and never followed.
pub type Handle = u64;

/// Where a result goes.
#[repr(transparent)]
pub struct Out<T>(*mut T);

/// Where a struct or an array is to be read.
#[repr(transparent)]
pub struct In<T>(*const T);

/// A C string.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(*const c_char);

impl<T> Out<T> {
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Fails for null, so that a call can do so before it has any effect.
    pub fn check(self) -> Result<(), Status> {
        if self.is_null() { Err(hipErrorInvalidValue) } else { Ok(()) }
    }

    pub fn set<E: From<Status>>(self, value: T) -> Result<(), E> {
        self.check()?;
        self.set_if_wanted(value);
        Ok(())
    }

    pub fn set_if_wanted(self, value: T) {
        if !self.is_null() {
            // SAFETY: see the head of this file.
            unsafe { self.0.write_unaligned(value) };
        }
    }

    /// The place of an array's element. Null stays null.
    pub fn at(self, index: usize) -> Self {
        if self.is_null() { self } else { Self(self.0.wrapping_add(index)) }
    }

    /// For a `void *` whose type another argument tells.
    pub fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }

    /// For an argument that is both read and written.
    pub fn as_input(self) -> In<T> {
        In(self.0)
    }
}

impl Out<u8> {
    /// Writes as much of `text` as fits in `room` bytes with its NUL.
    pub fn set_text(self, text: &str, room: i32) -> Result<(), Status> {
        let length = usize::try_from(room.saturating_sub(1)).map_err(|_| hipErrorInvalidValue)?;
        let mut bytes = text.bytes().take(length).chain([0]).enumerate();
        bytes.try_for_each(|(index, byte)| self.at(index).set(byte))
    }
}

impl<T> In<T> {
    pub const NULL: Self = Self(std::ptr::null());

    /// For handing back an array of the runtime's own, which must outlive the caller's use of it.
    pub fn lend(items: &[T]) -> Self {
        Self(items.as_ptr())
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn get(self) -> Result<T, Status> {
        self.at(0)
    }

    /// An element of an array.
    pub fn at(self, index: usize) -> Result<T, Status> {
        if self.is_null() {
            return Err(hipErrorInvalidValue);
        }
        // SAFETY: see the head of this file.
        Ok(unsafe { self.0.add(index).read_unaligned() })
    }

    pub fn to_vec(self, count: usize) -> Result<Vec<T>, Status> {
        (0..count).map(|index| self.at(index)).collect()
    }

    pub fn cast<U>(self) -> In<U> {
        In(self.0.cast())
    }

    pub fn address(self) -> Address {
        self.0.expose_provenance() as Address
    }
}

impl In<u8> {
    /// The bytes from `offset` on, which the caller keeps in place while they are used.
    pub fn bytes<'a>(self, offset: usize, count: usize) -> Result<&'a [u8], Status> {
        match count {
            0 => Ok(&[]),
            _ if self.is_null() => Err(hipErrorInvalidValue),
            // SAFETY: see the head of this file.
            _ => Ok(unsafe { std::slice::from_raw_parts(self.0.add(offset), count) }),
        }
    }
}

impl Text {
    pub fn get<'a>(self) -> Result<&'a CStr, Status> {
        if self.0.is_null() {
            return Err(hipErrorInvalidValue);
        }
        // SAFETY: see the head of this file.
        Ok(unsafe { CStr::from_ptr(self.0) })
    }

    pub fn to_string(self) -> Result<String, Status> {
        Ok(self.get()?.to_string_lossy().into_owned())
    }
}

impl<T> Clone for Out<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Clone for In<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Out<T> {}
impl<T> Copy for In<T> {}

// SAFETY: what it points to is only read, and is the program's to keep in place for all threads.
unsafe impl<T> Send for In<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for In<T> {}
