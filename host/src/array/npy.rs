//! NumPy's `.npy` files.

use std::io::{self, Write};
use std::ops::Range;

use super::{ArrayError, Class, Element, Layout};

const MAGIC: &[u8] = b"\x93NUMPY";
/// The magic, the version and the header's length.
pub(super) const PREFIX_BYTES: usize = 12;
const MAX_HEADER_BYTES: usize = 1 << 20;

pub fn is_npy(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// Where the header's text is, by the first [`PREFIX_BYTES`] of a file.
fn header_range(file: &[u8]) -> Result<Range<usize>, ArrayError> {
    let (start, length) = match *file.strip_prefix(MAGIC).ok_or(ArrayError::NotNpy)? {
        [1, _, a, b, ..] => (MAGIC.len() + 4, u16::from_le_bytes([a, b]).into()),
        [_, _, a, b, c, d, ..] => (MAGIC.len() + 6, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => return Err(ArrayError::CutHeader),
    };
    if length > MAX_HEADER_BYTES {
        return Err(ArrayError::DamagedHeader { key: "length" });
    }
    Ok(start..start + length)
}

/// Where the elements start, by the first [`PREFIX_BYTES`] of a file.
pub(super) fn data_start(file: &[u8]) -> Result<usize, ArrayError> {
    Ok(header_range(file)?.end)
}

/// The layout of the file that starts so.
pub(super) fn layout(file: &[u8]) -> Result<Layout, ArrayError> {
    Header::of(file)?.layout()
}

/// The file's layout, and its elements as the kernel will see them: little-endian, last index fastest.
pub fn read(mut file: Vec<u8>) -> Result<(Layout, Vec<u8>), ArrayError> {
    let header = Header::of(&file)?;
    let layout = header.layout()?;
    let found = file.len() - data_start(&file)?;
    if found != layout.bytes() {
        return Err(ArrayError::Length { layout, found });
    }
    file.drain(..file.len() - layout.bytes());
    if header.is_big_endian {
        file.chunks_exact_mut(header.element.size()).for_each(<[u8]>::reverse);
    }
    if header.is_fortran_order {
        let item = header.element.size() << u32::from(header.is_complex);
        file = to_row_major(&file, &header.shape, item);
    }
    Ok((layout, file))
}

/// A Python dict with three keys, such as `{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }`.
struct Header {
    /// For a complex number, the type of each of its two parts.
    element: Element,
    is_complex: bool,
    is_big_endian: bool,
    is_fortran_order: bool,
    shape: Vec<usize>,
}

impl Header {
    fn of(file: &[u8]) -> Result<Self, ArrayError> {
        Self::parse(&String::from_utf8_lossy(
            file.get(header_range(file)?).ok_or(ArrayError::CutHeader)?,
        ))
    }

    fn layout(&self) -> Result<Layout, ArrayError> {
        let mut shape = self.shape.clone();
        shape.extend(self.is_complex.then_some(2));
        Layout::new(self.element, shape)
    }

    fn parse(text: &str) -> Result<Self, ArrayError> {
        let text: String = text.replace('"', "'").split_whitespace().collect();
        let damaged = |key| ArrayError::DamagedHeader { key };
        let after = |key| text.split(&format!("'{key}':")).nth(1).ok_or(damaged(key));

        // Python 2 marks text with `u`, and large integers with `L`.
        let dtype = after("descr")?
            .trim_start_matches('u')
            .strip_prefix('\'')
            .ok_or(ArrayError::Structured)?;
        let dtype = dtype.split('\'').next().unwrap_or_default();
        let (element, is_complex) =
            element(dtype).ok_or_else(|| ArrayError::Dtype(dtype.to_owned()))?;
        let is_fortran_order = match after("fortran_order")?.split([',', '}']).next() {
            Some("True" | "true" | "1") => true,
            Some("False" | "false" | "0") => false,
            _ => return Err(damaged("fortran_order")),
        };
        let tuple =
            after("shape")?.strip_prefix(['(', '[']).and_then(|rest| rest.split_once([')', ']']));
        let extents = tuple.ok_or(damaged("shape"))?.0.split_terminator(',');
        let shape = extents
            .map(|extent| extent.trim_end_matches('L').parse().map_err(|_| damaged("shape")))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            element,
            is_complex,
            is_big_endian: dtype.starts_with('>'),
            is_fortran_order,
            shape,
        })
    }
}

/// The element of a dtype such as `<f4`, and whether the type is complex.
fn element(dtype: &str) -> Option<(Element, bool)> {
    let code = dtype.trim_start_matches(['<', '>', '|', '=']);
    let by_name = match code {
        "?" => Element::named("bool"),
        "e" => Element::named("f16"),
        "f" => Element::named("f32"),
        "d" => Element::named("f64"),
        // ml_dtypes saves its types as raw bytes, but for one. A single byte does not tell its format.
        "V2" => Element::named("bf16"),
        "V1" => Some(Element::BYTE),
        "f1" => Element::named("f8e5m2"),
        _ if code.len() > 3 && code.ends_with(|c: char| c.is_ascii_digit()) || code == "bool" => {
            Element::named(code)
        }
        _ => None,
    };
    if let Some(element) = by_name {
        return Some((element, false));
    }
    let (letter, size) = code.split_at_checked(1)?;
    let size: usize = size.parse().ok()?;
    let element = match letter {
        "b" => Element::new(Class::Bool, size),
        "i" => Element::new(Class::Signed, size),
        "u" => Element::new(Class::Unsigned, size),
        "f" => Element::new(Class::Float, size),
        "c" if size.is_multiple_of(2) => Element::new(Class::Float, size / 2),
        _ => None,
    };
    Some((element?, letter == "c"))
}

/// Reorders items whose first index varies fastest.
fn to_row_major(source: &[u8], shape: &[usize], item: usize) -> Vec<u8> {
    let mut ordered = Vec::with_capacity(source.len());
    for mut flat in 0..source.len() / item {
        let mut at = 0;
        for &extent in shape.iter().rev() {
            at = at * extent + flat % extent;
            flat /= extent;
        }
        ordered.extend_from_slice(&source[at * item..][..item]);
    }
    ordered
}

/// NumPy has no bf16 or fp8, so those are written as f32, which holds them exactly.
pub fn write(out: &mut dyn Write, layout: &Layout, data: &[u8]) -> io::Result<()> {
    let element = layout.element();
    let size = element.size();
    let order = if size == 1 && !element.is_exotic() { '|' } else { '<' };
    let kind = match element.class() {
        Class::Bool => format!("b{size}"),
        Class::Signed => format!("i{size}"),
        Class::Unsigned => format!("u{size}"),
        Class::Float => format!("f{size}"),
        _ => "f4".to_owned(),
    };
    let extents: Vec<String> = layout.shape().iter().map(usize::to_string).collect();
    let shape = extents.join(", ") + if extents.len() == 1 { "," } else { "" };
    let header =
        format!("{{'descr': '{order}{kind}', 'fortran_order': False, 'shape': ({shape}), }}");
    // The data starts at a multiple of 64, after 10 bytes of magic, version and length.
    let length = (10 + header.len() + 1).next_multiple_of(64) - 10;
    let length = u16::try_from(length)
        .map_err(|_| io::Error::other("too many dimensions for a .npy file"))?;
    out.write_all(&[MAGIC, &[1, 0], &length.to_le_bytes()].concat())?;
    writeln!(out, "{header:0$}", usize::from(length) - 1)?;
    if !element.is_exotic() {
        return out.write_all(data);
    }
    element.values(data).try_for_each(|value| out.write_all(&(value.to_f64() as f32).to_le_bytes()))
}
