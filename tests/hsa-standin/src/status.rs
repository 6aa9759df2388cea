//! `hsa_status_t`.

use std::ffi::{CStr, c_char};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(u32);

macro_rules! statuses {
    ($($name:ident = $value:literal, $text:literal;)*) => {
        impl Status {
            $(pub const $name: Self = Self($value);)*

            fn text(self) -> Option<&'static CStr> {
                match self {
                    $(Self::$name => Some($text),)*
                    _ => None,
                }
            }
        }
    };
}

statuses! {
    SUCCESS = 0, c"HSA_STATUS_SUCCESS";
    ILLEGAL_INSTRUCTION = 42, c"HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION";
    ERROR = 0x1000, c"HSA_STATUS_ERROR";
    INVALID_ARGUMENT = 0x1001, c"HSA_STATUS_ERROR_INVALID_ARGUMENT";
    INVALID_ALLOCATION = 0x1003, c"HSA_STATUS_ERROR_INVALID_ALLOCATION";
    OUT_OF_RESOURCES = 0x1008, c"HSA_STATUS_ERROR_OUT_OF_RESOURCES";
    INVALID_PACKET_FORMAT = 0x1009, c"HSA_STATUS_ERROR_INVALID_PACKET_FORMAT";
    INCOMPATIBLE_ARGUMENTS = 0x100D, c"HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS";
    INVALID_CODE_OBJECT = 0x1010, c"HSA_STATUS_ERROR_INVALID_CODE_OBJECT";
    INVALID_SYMBOL_NAME = 0x1013, c"HSA_STATUS_ERROR_INVALID_SYMBOL_NAME";
    EXCEPTION = 0x1016, c"HSA_STATUS_ERROR_EXCEPTION";
}

#[unsafe(no_mangle)]
extern "C" fn hsa_status_string(status: Status, text: crate::Answer) -> Status {
    status
        .text()
        .map_or(Status::INVALID_ARGUMENT, |known| text.give::<*const c_char>(known.as_ptr()))
}
