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
    /// A struct's fields.
    Struct(Vec<Form>),
    /// A buffer of pointers to these.
    Pointers(Vec<Form>),
}

#[derive(Debug, PartialEq)]
pub enum Fill {
    Zero,
    Iota,
    /// Junk that nothing has written.
    Uninit,
    Uniform,
    Normal,
    /// One element, or all of them.
    Values(Vec<u8>),
}

const UNCLOSED: &str =
    "a bracket is not closed; put the whole argument in quotes, as in '{4xf32 i32=4}'";
const TYPES: &str =
    "i8 to i64, u8 to u64, f16, bf16, f32, f64, f8e4m3, f8e5m2, their fnuz forms, and bool";
/// How deeply structs and arrays of pointers may nest.
const MAX_DEPTH: usize = 16;

pub fn parse(word: &str) -> Result<Form, String> {
    let parts = |inside| split(inside)?.iter().map(|part| parse(part)).collect::<Result<_, _>>();
    if let Some(inside) = word.trim().strip_prefix('{') {
        return parts(inside.strip_suffix('}').ok_or(UNCLOSED)?).map(Form::Struct);
    }
    if let Some(inside) = word.trim().strip_prefix('[') {
        return parts(inside.strip_suffix(']').ok_or(UNCLOSED)?).map(Form::Pointers);
    }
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

/// The words inside a bracket. Spaces separate them, except within inner brackets or double quotes, around `=`, or
/// after a comma in a list of numbers. A comma may follow each.
fn split(inside: &str) -> Result<Vec<String>, String> {
    let mut pieces = vec![String::new()];
    let mut depth = 0_usize;
    let mut is_quoted = false;
    for c in inside.chars() {
        let piece = pieces.last_mut().expect("there is always one");
        match c {
            // An inner bracket still needs its quotes.
            '"' => {
                is_quoted = !is_quoted;
                piece.extend((depth > 0).then_some(c));
            }
            _ if is_quoted => piece.push(c),
            '{' | '[' if depth == MAX_DEPTH => {
                return Err(format!("brackets nest more than {MAX_DEPTH} deep"));
            }
            '{' | '[' => {
                depth += 1;
                piece.push(c);
            }
            '}' | ']' => {
                depth = depth.checked_sub(1).ok_or(UNCLOSED)?;
                piece.push(c);
            }
            _ if c.is_whitespace() && depth == 0 => pieces.push(String::new()),
            _ => piece.push(c),
        }
    }
    if depth > 0 || is_quoted {
        return Err(UNCLOSED.to_owned());
    }
    let mut words: Vec<String> = Vec::new();
    for piece in pieces.into_iter().filter(|piece| !piece.is_empty()) {
        let is_value = piece.split_terminator(',').all(is_number);
        match words.last_mut() {
            Some(last) if piece.starts_with('=') || last.ends_with('=') => *last += &piece,
            Some(last) if is_value && last.ends_with(',') && last.contains('=') => *last += &piece,
            _ => words.push(piece),
        }
    }
    Ok(words.into_iter().map(|word| word.strip_suffix(',').unwrap_or(&word).to_owned()).collect())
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
    // Nobody means an empty buffer of 0 by 10 with `0x10xu8`.
    let shape = match extents.strip_prefix("0x").map(|digits| usize::from_str_radix(digits, 16)) {
        Some(Ok(count)) => vec![count],
        _ => extents.split(['x', '×']).map(extent).collect::<Result<_, _>>()?,
    };
    let element = Element::named(name)
        .ok_or_else(|| format!("`{name}` is not a type; the types are {TYPES}"))?;
    let layout = Layout::new(element, shape)?;
    let is = |word: &str| value.is_some_and(|text| text.trim().eq_ignore_ascii_case(word));
    let fill = match value.map(str::trim_start) {
        None => Fill::Zero,
        _ if is("iota") => Fill::Iota,
        _ if is("uninit") => Fill::Uninit,
        _ if is("rand") => Fill::Uniform,
        _ if is("randn") && element.is_float() => Fill::Normal,
        _ if is("randn") => return Err(format!("randn gives floats; for {element}, use rand")),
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
    fn spacing_does_not_change_a_struct() {
        let fields = ["2xi32=1,2", "[4xf32 null]", "@a b.npy", "{f32=0.5}"];
        let wanted = Ok(Form::Struct(fields.map(|field| parse(field).unwrap()).into()));
        for word in [
            r#"{2xi32=1,2 [4xf32 null] @"a b.npy" {f32=0.5}}"#,
            "{ 2xi32 = 1, 2,\r\n [ 4xf32, NULL ], \"@a b.npy\", { f32 = 0.5 }, }",
        ] {
            assert_eq!(parse(word), wanted, "{word}");
        }
    }

    #[test]
    fn a_count_may_be_hexadecimal() {
        assert_eq!(parse("0x10xu8"), parse("16xu8"));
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
            ("{4xf32", "in quotes"),
            ("{[4xf32}", "not closed"),
            ("4xi32=randn", "use rand"),
            (&format!("{}{}", "[".repeat(99), "]".repeat(99)), "nest"),
            ("@", "name is missing"),
        ] {
            assert!(parse(word).unwrap_err().contains(cause), "{word}: {:?}", parse(word));
        }
    }
}
