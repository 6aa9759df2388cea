//! Small pieces of messages.

use std::borrow::Cow;

/// A number with its noun: `1 line`, `1,000 lines`.
pub fn count(number: u64, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", grouped(number))
}

/// A number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// Text from a file, with the characters that would steer a terminal escaped.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() })
        .collect()
}

/// A format as a string literal.
pub fn quoted(format: &[u8]) -> String {
    match str::from_utf8(format) {
        Ok(text) => format!("{text:?}"),
        Err(_) => format!("\"{}\"", format.escape_ascii()),
    }
}
