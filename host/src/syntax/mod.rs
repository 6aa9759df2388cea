//! How people spell kernel arguments and option values. An error is a phrase to show beside the text.

pub mod argument;
pub mod values;
