//! NumPy's `.npy` files.

use std::io::{self, Write};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::{Class, Element, Layout};

const MAGIC: &[u8] = b"\x93NUMPY";

pub fn is_npy(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// The file's layout, and its elements as the kernel will see them: little-endian, last index fastest.
pub fn read(mut file: Vec<u8>) -> Result<(Layout, Vec<u8>), String> {
    check_header(&file)?;
    let mut rest = file.as_slice();
    let header = NpyHeader::from_reader(&mut rest)
        .map_err(|error| format!("its .npy header is damaged: {error}"))?;
    let DType::Plain(kind) = header.dtype() else {
        return Err(STRUCTURED.to_owned());
    };
    let item = usize::try_from(kind.size_field()).unwrap_or(0);
    let mut shape: Vec<usize> = header.shape().iter().map(|&extent| extent as usize).collect();
    let element = match kind.type_char() {
        TypeChar::Bool => Element::new(Class::Bool, item),
        TypeChar::Int => Element::new(Class::Signed, item),
        TypeChar::Uint => Element::new(Class::Unsigned, item),
        TypeChar::Float => Element::new(Class::Float, item),
        TypeChar::Complex => Element::new(Class::Float, item / 2),
        _ => None,
    };
    let element = element
        .ok_or_else(|| format!("its dtype `{kind}` is not a number type that a kernel has"))?;
    let extents = shape.clone();
    if kind.type_char() == TypeChar::Complex {
        shape.push(2);
    }
    let layout = Layout::new(element, shape)?;
    if rest.len() != layout.bytes() {
        return Err(format!(
            "its header says {layout}, which is {} bytes, but {} follow",
            layout.bytes(),
            rest.len()
        ));
    }
    file.drain(..file.len() - layout.bytes());
    if kind.endianness() == Endianness::Big {
        file.chunks_exact_mut(element.size()).for_each(<[u8]>::reverse);
    }
    if header.order() == Order::Fortran {
        file = to_row_major(&file, &extents, item);
    }
    Ok((layout, file))
}

const STRUCTURED: &str =
    "it holds a structured array; save its bytes instead, with `array.view('u1')`";

/// Refuses the headers that npyz would take too long over, or overflow on.
fn check_header(file: &[u8]) -> Result<(), String> {
    let header = match *file.strip_prefix(MAGIC).ok_or("it is not a .npy file")? {
        [1, _, a, b, ref rest @ ..] => rest.get(..usize::from(u16::from_le_bytes([a, b]))),
        [_, _, a, b, c, d, ref rest @ ..] => rest.get(..u32::from_le_bytes([a, b, c, d]) as usize),
        _ => None,
    };
    let header = header.ok_or("it ends within its .npy header")?;
    // A plain array's header has one dict and one tuple.
    if header.iter().filter(|byte| b"([{".contains(byte)).count() > 2 {
        return Err(STRUCTURED.to_owned());
    }
    let text = String::from_utf8_lossy(header);
    let shape = text.split(['(', ')', '[', ']']).nth(1).unwrap_or_default();
    let extents = shape.split(',').map(str::trim).filter(|extent| !extent.is_empty());
    let extents: Result<_, _> = extents.map(str::parse).collect();
    Layout::new(Element::BYTE, extents.map_err(|_| "the shape in its .npy header is damaged")?)
        .map(drop)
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

/// NumPy has no bf16, so that is written as f32, which holds it exactly.
pub fn write(out: &mut dyn Write, layout: &Layout, data: &[u8]) -> io::Result<()> {
    let size = layout.element().size();
    let order = if size == 1 { '|' } else { '<' };
    let kind = match layout.element().class() {
        Class::Bool => format!("b{size}"),
        Class::Signed => format!("i{size}"),
        Class::Unsigned => format!("u{size}"),
        Class::Float => format!("f{size}"),
        Class::BFloat => "f4".to_owned(),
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
    match layout.element().class() {
        Class::BFloat => {
            data.chunks_exact(2).try_for_each(|high| out.write_all(&[0, 0, high[0], high[1]]))
        }
        _ => out.write_all(data),
    }
}
