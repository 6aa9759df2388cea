//! The emulator as a back end.
