//! One-paragraph messages for stderr. The text has ANSI styles.

use std::fmt::Display;

use anstyle::AnsiColor;

/// How much a message matters.
#[derive(Clone, Copy)]
pub enum Notice {
    /// Something worth knowing.
    Note,
    /// A reason to doubt the result.
    Warning,
    /// A reason why there is no result.
    Error,
}

impl Notice {
    /// `message` after its label. Further lines are indented under the first.
    pub fn with(self, message: impl Display) -> String {
        let (label, colour) = match self {
            Self::Note => ("note", AnsiColor::Cyan),
            Self::Warning => ("warning", AnsiColor::Yellow),
            Self::Error => ("error", AnsiColor::Red),
        };
        let style = colour.on_default().bold();
        let message = message.to_string().replace('\n', "\n  ");
        format!("{style}{label}:{style:#} {message}")
    }
}
