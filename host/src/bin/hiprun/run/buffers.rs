//! Makes the buffers and structs that words of the command line describe.

use std::path::Path;

use anyhow::Context;
use hiprun::internal::array::file::{self, ReadError};
use hiprun::internal::array::{ArrayError, Element, Layout, Number, Random};
use hiprun::internal::syntax::argument::{Fill, Form};
use hiprun::{Buffer, Device};

use crate::say;

/// Generated contents go to the device in pieces of this many elements.
const PIECE: usize = 1 << 16;
/// What `=uninit` holds: large and odd as an integer or a float.
const JUNK: u8 = 0xcd;
const POINTER_BYTES: usize = 8;

/// Memory on the device, with its type.
pub struct Bound {
    pub buffer: Buffer<u8>,
    pub layout: Layout,
    /// It was given as `str=`.
    pub is_text: bool,
}

/// Why a word is no use.
pub enum WordError {
    Misfit(String),
    Failed(anyhow::Error),
}

impl From<String> for WordError {
    fn from(reason: String) -> Self {
        Self::Misfit(reason)
    }
}

impl From<ArrayError> for WordError {
    fn from(error: ArrayError) -> Self {
        Self::Misfit(error.into())
    }
}

impl From<hiprun::Error> for WordError {
    fn from(error: hiprun::Error) -> Self {
        Self::Failed(error.into())
    }
}

/// A buffer, and where it was written: an argument's index, then its index within each bracket. The place of
/// one that `--set` made is empty.
pub struct Made {
    pub place: Vec<usize>,
    pub bound: Bound,
}

pub struct Maker<'a> {
    device: &'a Device,
    seed: u64,
    random_buffers: u64,
    pub made: Vec<Made>,
}

impl<'a> Maker<'a> {
    pub fn new(device: &'a Device, seed: u64) -> Self {
        Self { device, seed, random_buffers: 0, made: Vec::new() }
    }

    /// Puts what a pointer's `form` describes on the device. `pointee` is what the kernel reads there, if known.
    pub fn buffer(
        &mut self,
        form: Form,
        pointee: Option<Element>,
        place: &[usize],
    ) -> Result<&Buffer<u8>, WordError> {
        let is_text = matches!(form, Form::Text(_));
        let (layout, fill) = self.contents(form, pointee, place)?;
        let mut buffer = self.device.zeroed(layout.bytes())?;
        self.fill(&mut buffer, &layout, &fill)?;
        self.made.push(Made { place: place.to_vec(), bound: Bound { buffer, layout, is_text } });
        Ok(&self.made.last().expect("one was just added").bound.buffer)
    }

    /// The type and contents of the buffer that `form` describes.
    pub fn contents(
        &mut self,
        form: Form,
        pointee: Option<Element>,
        place: &[usize],
    ) -> Result<(Layout, Fill), WordError> {
        let as_bytes = |bytes: Vec<u8>| {
            Ok((Layout::new(Element::BYTE, vec![bytes.len()])?, Fill::Values(bytes)))
        };
        let (layout, fill) = match form {
            Form::Buffer(layout, fill) => (layout, fill),
            Form::File(stated, path) => from_file(stated, &path, pointee)?,
            Form::Text(text) => return as_bytes([text.as_bytes(), &[0]].concat()),
            Form::Struct(_) => return as_bytes(self.value(form, place)?.0),
            Form::Pointers(targets) => {
                if let Some(wanted) = pointee.filter(|wanted| {
                    wanted.is_float() || ![1, POINTER_BYTES].contains(&wanted.size())
                }) {
                    Err(format!(
                        "[...] is a buffer of pointers, but the kernel reads {wanted}; list values as in 2x{wanted}=1,2"
                    ))?
                }
                let mut addresses = Vec::new();
                for (index, target) in targets.into_iter().enumerate() {
                    addresses.extend(self.address(target, &inside(place, index))?.to_le_bytes());
                }
                return as_bytes(addresses);
            }
            _ => Err("expected a buffer such as 1024xf32, @FILE, str=TEXT or null".to_owned())?,
        };
        let given = layout.element();
        // Bytes stand for anything, on either side.
        let are_bytes = |element: Element| element.size() == 1 && !element.is_float();
        if let Some(wanted) = pointee
            .filter(|&wanted| !are_bytes(given) && !are_bytes(wanted) && !given.passes_for(wanted))
        {
            Err(format!(
                "it holds {given}, but the kernel reads {wanted}; convert it, or pass its bytes as u8"
            ))?
        }
        let last = layout.count().saturating_sub(1);
        if fill == Fill::Iota && given.push(Number::Int(last as i128), &mut Vec::new()).is_none() {
            Err(given.misfit(format_args!("iota's last value, {last},")))?
        }
        Ok((layout, fill))
    }

    pub fn address(&mut self, form: Form, place: &[usize]) -> Result<u64, WordError> {
        Ok(if form == Form::Null { 0 } else { self.buffer(form, None, place)?.address() })
    }

    /// The bytes of a struct or of one of its fields, and their alignment, as in C.
    pub fn value(&mut self, form: Form, place: &[usize]) -> Result<(Vec<u8>, usize), WordError> {
        match form {
            Form::Typed(element, bytes) => Ok((bytes, element.size())),
            Form::Bytes(bytes) => Ok((bytes, 1)),
            Form::Literal(text) => {
                Err(format!("a field needs its type, as in i32={text} or f32={text}"))?
            }
            Form::Struct(fields) => {
                let mut bytes = Vec::new();
                let mut widest = 1;
                for (index, field) in fields.into_iter().enumerate() {
                    let (field, alignment) = self.value(field, &inside(place, index))?;
                    bytes.resize(bytes.len().next_multiple_of(alignment), 0);
                    bytes.extend(field);
                    widest = widest.max(alignment);
                }
                bytes.resize(bytes.len().next_multiple_of(widest), 0);
                Ok((bytes, widest))
            }
            pointer => Ok((self.address(pointer, place)?.to_le_bytes().into(), POINTER_BYTES)),
        }
    }

    /// Writes `fill` to a `buffer` of zeros.
    pub fn fill(
        &mut self,
        buffer: &mut Buffer<u8>,
        layout: &Layout,
        fill: &Fill,
    ) -> hiprun::Result<()> {
        let element = layout.element();
        let mut random = Random::new(self.seed, self.random_buffers);
        self.random_buffers += u64::from(matches!(fill, Fill::Uniform | Fill::Normal));
        match fill {
            Fill::Zero => return Ok(()),
            Fill::Values(all) if all.len() == layout.bytes() => return buffer.write(0, all),
            _ => {}
        }
        let mut bytes = Vec::new();
        for start in (0..layout.count()).step_by(PIECE) {
            let piece = start..layout.count().min(start + PIECE);
            bytes.clear();
            match fill {
                Fill::Zero | Fill::Uninit => bytes.resize(piece.len() * element.size(), JUNK),
                Fill::Values(one) => bytes = one.repeat(piece.len()),
                Fill::Uniform => piece.for_each(|_| random.push_uniform(element, &mut bytes)),
                Fill::Normal => piece.for_each(|_| random.push_normal(element, &mut bytes)),
                Fill::Iota => element.push_all(piece, &mut bytes),
            }
            buffer.write(start * element.size(), &bytes)?;
        }
        if *fill == Fill::Uninit {
            buffer.mark_uninit();
        }
        Ok(())
    }
}

fn inside(place: &[usize], index: usize) -> Vec<usize> {
    if place.is_empty() { Vec::new() } else { [place, &[index]].concat() }
}

fn from_file(
    stated: Option<Layout>,
    path: &Path,
    pointee: Option<Element>,
) -> Result<(Layout, Fill), WordError> {
    let name = path.display();
    let wanted = stated.as_ref().map(Layout::element).or(pointee);
    let raw = wanted.unwrap_or(Element::BYTE);
    let text = || {
        format!(
            "{name} is text, and its bytes are not {raw} values; save the numbers with numpy.save"
        )
    };
    let is_text = raw.size() > 1 && file::has_text_name(path);
    let mut data = match (file::read(path, stated.as_ref().map(Layout::bytes)), &stated) {
        (Err(ReadError::Longer { .. }), _) if is_text => Err(text())?,
        (Err(ReadError::Longer { bytes }), Some(stated)) => {
            let length = bytes.map_or("more".to_owned(), |bytes| bytes.to_string());
            Err(format!("{stated} is {} bytes, but {name} has {length}", stated.bytes()))?
        }
        (read, _) => {
            read.with_context(|| format!("cannot read {name}")).map_err(WordError::Failed)?
        }
    };
    // NumPy users keep the types that it lacks as integers of their size, or as wider floats.
    if let (Some(own), Some(wanted)) =
        (&mut data.layout, wanted.filter(|wanted| wanted.is_exotic()))
    {
        let held = own.element();
        if held.is_float() && held.size() > wanted.size() {
            let inexact = || {
                format!(
                    "{name} holds {held} values that {wanted} cannot hold exactly; round them first"
                )
            };
            data.bytes = wanted.narrowed(held, &data.bytes).ok_or_else(inexact)?;
        }
        if held.size() > wanted.size() && held.is_float() || held.passes_for(wanted) {
            *own = Layout::new(wanted, own.shape().to_vec())?;
        }
    }
    let length = data.bytes.len();
    let layout = match (stated, data.layout) {
        (None, Some(own)) => own,
        (Some(stated), Some(own)) if stated.element() == own.element() && stated.is_like(&own) => {
            stated
        }
        (Some(stated), Some(own))
            if stated.element() == Element::BYTE && stated.bytes() == own.bytes() =>
        {
            stated
        }
        (Some(stated), Some(own)) => Err(format!("{name} holds {own}, not {stated}"))?,
        (_, None) if is_text => Err(text())?,
        (Some(stated), None) if stated.bytes() == length => stated,
        (Some(stated), None) => {
            Err(format!("{stated} is {} bytes, but {name} has {length}", stated.bytes()))?
        }
        (None, None) if length % raw.size() != 0 => {
            Err(format!("{name} has {length} bytes: no whole number of {raw}"))?
        }
        (None, None) => {
            let layout = Layout::new(raw, vec![length / raw.size()])?;
            say::note(format_args!("{name} is not a .npy file; passing its bytes as {layout}"));
            layout
        }
    };
    Ok((layout, Fill::Values(data.bytes)))
}

/// `2`, or `2.0` for the first thing in the brackets of argument 2.
pub fn dotted(place: &[usize]) -> String {
    place.iter().map(usize::to_string).collect::<Vec<_>>().join(".")
}
