//! Numbers as people write them.

use super::{ArrayError, Number};

/// Whether `text` spells a number.
pub fn is_number(text: &str) -> bool {
    Literal::parse(text).is_ok()
}

/// A number as C, Rust or Python source would spell it.
pub(super) struct Literal {
    pub number: Number,
    /// Written in hexadecimal or binary.
    pub is_bits: bool,
    /// In lower case, without separators or suffix.
    pub text: String,
}

impl Literal {
    pub fn parse(typed: &str) -> Result<Self, ArrayError> {
        let text = typed.trim().to_ascii_lowercase().replace('_', "").replace('\u{2212}', "-");
        let not_a_number = || match typed.trim() {
            "" => ArrayError::Missing,
            typed => ArrayError::NotANumber(typed.to_owned()),
        };
        let sign = if text.starts_with('-') { -1 } else { 1 };
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(&text);
        let (digits, radix) = match unsigned.split_at_checked(2) {
            Some(("0x", digits)) => (digits, 16),
            Some(("0b", digits)) => (digits, 2),
            _ => (unsigned, 10),
        };
        let digits = digits.trim_end_matches(['u', 'l']);
        let float = text.strip_suffix('f').filter(|rest| !rest.ends_with('n')).unwrap_or(&text);
        let number = if let Ok(truth) = text.parse::<bool>() {
            Number::Int(truth.into())
        } else if !digits.starts_with(['-', '+'])
            && let Ok(magnitude) = i128::from_str_radix(digits, radix)
        {
            Number::Int(sign * magnitude)
        } else {
            let value: f64 = float.parse().map_err(|_| not_a_number())?;
            let mantissa = float.split('e').next().unwrap_or(float);
            if (value == 0.0 || value.is_infinite())
                && mantissa.contains(|c| ('1'..='9').contains(&c))
            {
                return Err(ArrayError::OutOfEveryRange(typed.trim().to_owned()));
            }
            Number::Float(value)
        };
        Ok(Self { number, is_bits: radix != 10, text: float.to_owned() })
    }
}
