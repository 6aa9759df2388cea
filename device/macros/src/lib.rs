//! The procedural macros behind hiprun-device.
