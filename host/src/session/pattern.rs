//! File names that differ from process to process.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

/// Why a file name's pattern cannot be filled in.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadPattern {
    /// It has a `%` of no known form.
    #[error("`%` must be followed by `p`, `q{{VARIABLE}}` or `%`")]
    Syntax,
    /// It names a variable that this process lacks.
    #[error("the variable `{0}` is not set")]
    Unset(String),
}

/// Replaces `%p` by `process`, `%q{NAME}` by that variable, and `%%` by `%`.
pub fn expand(
    pattern: &Path,
    process: u32,
    variable: &dyn Fn(&OsStr) -> Option<OsString>,
) -> Result<PathBuf, BadPattern> {
    let mut rest = pattern.as_os_str().as_bytes();
    let mut path = Vec::new();
    loop {
        rest = match rest {
            [] => return Ok(OsString::from_vec(path).into()),
            [b'%', b'p', rest @ ..] => {
                path.extend(process.to_string().bytes());
                rest
            }
            [b'%', b'q', b'{', rest @ ..] => {
                let end = rest.iter().position(|&byte| byte == b'}').ok_or(BadPattern::Syntax)?;
                let name = OsStr::from_bytes(&rest[..end]);
                let value =
                    variable(name).ok_or_else(|| BadPattern::Unset(name.display().to_string()))?;
                // A value is part of one name, and leads to no other folder.
                path.extend(
                    value.as_bytes().iter().map(|&byte| if byte == b'/' { b'_' } else { byte }),
                );
                &rest[end + 1..]
            }
            [b'%', b'%', rest @ ..] => {
                path.push(b'%');
                rest
            }
            [b'%', ..] => return Err(BadPattern::Syntax),
            [byte, rest @ ..] => {
                path.push(*byte);
                rest
            }
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_are_filled_in() {
        let expand = |pattern: &str| {
            expand(pattern.as_ref(), 42, &|name| (name == "RANK").then(|| "../%p".into()))
        };
        assert_eq!(expand("r/100%%.%p.%q{RANK}"), Ok("r/100%.42..._%p".into()));
        assert_eq!(expand("%q{OTHER}"), Err(BadPattern::Unset("OTHER".into())));
        for pattern in ["%", "%d", "%q", "%q{RANK"] {
            assert_eq!(expand(pattern), Err(BadPattern::Syntax), "{pattern}");
        }
    }
}
