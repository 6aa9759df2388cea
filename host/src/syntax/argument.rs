//! The forms that a kernel argument takes on the command line. Nothing here knows the kernel or opens a file.

use std::path::PathBuf;

use crate::array::{Element, Layout, is_number};

#[derive(Debug, PartialEq)]
pub enum Form {
    /// A number whose type the kernel decides.
    Literal(String),
    /// Values of a stated type, side by side: one for a scalar, more for a vector.
    Typed(Element, Vec<u8>),
    /// A struct's bytes.
    Bytes(Vec<u8>),
    Buffer(Layout, Fill),
    /// A buffer from a file, with its layout if that was stated.
    File(Option<Layout>, PathBuf),
    /// A C string, without its NUL.
    Text(String),
    Null,
    /// The SIZE of an OpenCL `__local` pointer's memory.
    Local(String),
}

#[derive(Debug, PartialEq)]
pub enum Fill {
    Zero,
    Iota,
    /// One element, or all of them.
    Values(Vec<u8>),
}

const TYPES: &str = "i8 to i64, u8 to u64, f16, bf16, f32, f64 and bool";

pub fn parse(word: &str) -> Result<Form, String> {
    if let Some(path) = word.trim_start().strip_prefix('@') {
        return Ok(Form::File(None, file(path)?));
    }
    let (head, value) =
        word.split_once('=').map_or((word, None), |(head, value)| (head, Some(value)));
    let head = head.trim().to_ascii_lowercase();
    match (head.as_str(), value) {
        ("null" | "nullptr", None) => Ok(Form::Null),
        ("str", Some(text)) => Ok(Form::Text(text.to_owned())),
        ("bytes", Some(digits)) => hex(digits).map(Form::Bytes),
        ("local", Some(size)) => Ok(Form::Local(size.to_owned())),
        // `0xf32` is a number, and so not an empty buffer.
        (_, None) if is_number(&head) || !head.contains(['x', '×']) => {
            Ok(Form::Literal(word.to_owned()))
        }
        (_, Some(text)) if !head.starts_with(|c: char| c.is_ascii_digit()) => {
            let element = Element::named(&head).ok_or_else(|| {
                format!("`{head}` is not a type; the types are {TYPES}. Arguments go by position, not by name")
            })?;
            Ok(Form::Typed(element, list(element, text)?))
        }
        _ => buffer(&head, value),
    }
}

fn buffer(head: &str, value: Option<&str>) -> Result<Form, String> {
    let (extents, name) =
        head.rsplit_once(['x', '×']).ok_or("a buffer is COUNTxTYPE, such as 1024xf32")?;
    let extent = |text: &str| {
        let text = text.trim();
        text.replace('_', "")
            .parse()
            .map_err(|_| format!("`{text}` is not a count; a buffer is like 1024xf32"))
    };
    let shape = extents.split(['x', '×']).map(extent).collect::<Result<_, _>>()?;
    let element = Element::named(name)
        .ok_or_else(|| format!("`{name}` is not a type; the types are {TYPES}"))?;
    let layout = Layout::new(element, shape)?;
    let fill = match value.map(str::trim_start) {
        None => Fill::Zero,
        Some(text) if text.trim_end().eq_ignore_ascii_case("iota") => Fill::Iota,
        Some(text) if text.starts_with('@') => {
            return Ok(Form::File(Some(layout), file(&text[1..])?));
        }
        Some(text) => {
            let values = list(element, text)?;
            let listed = values.len() / element.size();
            let count = layout.count();
            if listed != count && (listed != 1 || text.contains(',')) {
                return Err(format!(
                    "{layout} needs {count} values, or one to repeat, but the list has {listed}"
                ));
            }
            Fill::Values(values)
        }
    };
    Ok(Form::Buffer(layout, fill))
}

/// Values separated by commas or, as `--show` and NumPy print them, by white space.
fn list(element: Element, text: &str) -> Result<Vec<u8>, String> {
    let text = text.replace(['[', ']', '(', ')', '{', '}'], " ");
    let text = text.trim();
    let mut bytes = Vec::new();
    if text.contains(',') || text.is_empty() {
        text.strip_suffix(',')
            .unwrap_or(text)
            .split(',')
            .try_for_each(|value| element.parse(value, &mut bytes))?;
    } else {
        text.split_whitespace().try_for_each(|value| element.parse(value, &mut bytes))?;
    }
    Ok(bytes)
}

fn hex(text: &str) -> Result<Vec<u8>, String> {
    let text = text.trim().to_ascii_lowercase();
    if text.starts_with("0x") {
        return Err(
            "bytes are given in memory order, so leave out the 0x; for a number, use u32= or u64="
                .to_owned(),
        );
    }
    let digits = text.chars().filter(|&c| !c.is_whitespace() && !matches!(c, '_' | ':'));
    let digit = |c: char| c.to_digit(16).ok_or_else(|| format!("`{c}` is not a hexadecimal digit"));
    match digits.map(digit).collect::<Result<Vec<_>, _>>()?.as_chunks() {
        (pairs, []) => Ok(pairs.iter().map(|[high, low]| (high << 4 | low) as u8).collect()),
        _ => Err("every byte takes two hexadecimal digits".to_owned()),
    }
}

/// A path that follows `@` or `=`, where the shell leaves `~` as it is.
pub fn file(text: &str) -> Result<PathBuf, String> {
    if text.is_empty() {
        return Err("the file's name is missing".to_owned());
    }
    let at_home = text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    Ok(at_home.unwrap_or_else(|| text.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_does_not_change_a_buffer() {
        let layout = Layout::new(Element::BYTE, vec![2, 2]).unwrap();
        let wanted = Ok(Form::Buffer(layout, Fill::Values(vec![3, 1, 4, 1])));
        for word in [
            "2x2xu8=3,1,4,1",
            "2X2XU8=3, 1, 4, 1,",
            "2 × 2 × uint8 = [[3 1]\r\n [4 1]]",
            "2x2xuchar={3,1,4,1}",
        ] {
            assert_eq!(parse(word), wanted, "{word}");
        }
    }

    #[test]
    fn text_stays_text() {
        assert_eq!(parse("STR= A=b,@c "), Ok(Form::Text(" A=b,@c ".into())));
        assert_eq!(parse("@A=4xf32.npy"), Ok(Form::File(None, "A=4xf32.npy".into())));
        assert_eq!(parse("0xf32"), Ok(Form::Literal("0xf32".into())));
    }

    #[test]
    fn mistakes_are_named() {
        for (word, cause) in [
            ("4xi32=1,2", "needs 4 values"),
            ("4xi32=1,", "needs 4 values"),
            ("4xi32=1,,2,3", "missing"),
            ("4xi32=", "missing"),
            ("4xf33", "`f33` is not a type"),
            ("n=4", "by position"),
            ("1,024xf32", "not a count"),
            ("4294967296x4294967296xf32", "63 bits"),
            ("bytes=abc", "two hexadecimal digits"),
            ("bytes=0x0a0b", "memory order"),
            ("@", "name is missing"),
        ] {
            assert!(parse(word).unwrap_err().contains(cause), "{word}: {:?}", parse(word));
        }
    }
}
