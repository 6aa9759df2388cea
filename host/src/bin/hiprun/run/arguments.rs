//! Checks the words of the command line against the kernel's parameters, and puts buffers on the device.

use std::path::Path;

use anyhow::Context;
use hiprun::internal::array::{ArrayError, Class, Element, Layout, Number};
use hiprun::internal::syntax::argument::{self, Fill, Form};
use hiprun::internal::syntax::values;
use hiprun::{Arg, Buffer, Device, Local};
use hiprun_object::{ArgumentKind, Kernel, Parameter, Scalar};

use super::data;
use crate::exit::usage;
use crate::say;

/// Generated contents go to the device in pieces of this many elements.
const PIECE: usize = 1 << 16;

/// A buffer argument on the device.
pub struct Bound {
    pub buffer: Buffer<u8>,
    pub layout: Layout,
    /// It was given as `str=`.
    pub is_text: bool,
}

/// One entry in each list for each of the kernel's parameters.
#[derive(Default)]
pub struct Arguments {
    pub args: Vec<Arg>,
    pub buffers: Vec<Option<Bound>>,
}

/// An argument that fits its parameter.
enum Checked {
    Value(Arg),
    Buffer(Layout, Fill),
    Text(String),
}

/// Why a word is no use.
enum WordError {
    Misfit(String),
    Unreadable(anyhow::Error),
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

pub fn bind(words: &[String], kernel: &Kernel, device: &Device) -> anyhow::Result<Arguments> {
    let parameters = kernel.parameters();
    if let Some(other) = kernel.args.iter().find(|arg| matches!(arg.kind, ArgumentKind::Other(_))) {
        let kernel = kernel.plain_name().to_string();
        let kind = other.kind.name().to_owned();
        return Err(hiprun::Error::UnsupportedArgument { kernel, kind }.into());
    }
    if words.len() != parameters.len() {
        let wanted = say::count(parameters.len() as u64, "argument");
        let example: Vec<String> = parameters.iter().map(example).collect();
        let help = if example.is_empty() {
            String::new()
        } else {
            format!("\nfor example: {}", example.join(" "))
        };
        return Err(usage(format!(
            "{} takes {wanted}, but got {}{help}",
            kernel.signature(),
            words.len()
        )));
    }
    let mut arguments = Arguments::default();
    for (index, (word, parameter)) in words.iter().zip(&parameters).enumerate() {
        let what = || format!("argument {index} (`{word:.60}`)");
        let checked = check(word, parameter).map_err(|refusal| match refusal {
            WordError::Misfit(reason) => {
                usage(format!("{}: {reason}\nthe kernel is {}", what(), kernel.signature()))
            }
            WordError::Unreadable(error) => error.context(format!("argument {index}")),
        })?;
        let (layout, fill, is_text) = match checked {
            Checked::Value(arg) => {
                arguments.args.push(arg);
                arguments.buffers.push(None);
                continue;
            }
            Checked::Buffer(layout, fill) => (layout, fill, false),
            Checked::Text(text) => {
                let layout = Layout::new(Element::BYTE, vec![text.len() + 1]).map_err(usage)?;
                (layout, Fill::Values([text.as_bytes(), &[0]].concat()), true)
            }
        };
        let buffer = upload(device, &layout, &fill).with_context(what)?;
        arguments.args.push(Arg::from(&buffer));
        arguments.buffers.push(Some(Bound { buffer, layout, is_text }));
    }
    note_guessed_integers(words, &parameters, &arguments);
    Ok(arguments)
}

fn example(parameter: &Parameter<'_>) -> String {
    match (&parameter.argument.kind, parameter.argument.size) {
        (ArgumentKind::Buffer, _) => {
            format!("1024x{}", parameter.pointee.map_or(Element::F32, element))
        }
        (ArgumentKind::DynamicShared, _) => "local=1K".to_owned(),
        _ if parameter.scalar.is_some_and(|scalar| element(scalar).is_float()) => "1.0".to_owned(),
        (_, 1 | 2 | 4 | 8) => "1".to_owned(),
        (_, size) => format!("bytes=({size} in hex)"),
    }
}

fn element(scalar: Scalar) -> Element {
    let class = match scalar {
        Scalar::Bool => Class::Bool,
        Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => Class::Signed,
        Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => Class::Unsigned,
        Scalar::F16 | Scalar::F32 | Scalar::F64 => Class::Float,
        Scalar::Bf16 => Class::BFloat,
    };
    Element::new(class, scalar.size() as usize).expect("every scalar is an element type")
}

fn check(word: &str, parameter: &Parameter<'_>) -> Result<Checked, WordError> {
    let scalar = parameter.scalar.map(element);
    let pointee = parameter.pointee.map(element);
    let size = parameter.argument.size as usize;
    let value = |bytes: &[u8]| match bytes.len() {
        given if given == size => Ok(Checked::Value(Arg::bytes(bytes))),
        given => {
            Err(format!("it is {}, but the kernel takes {size}", say::count(given as u64, "byte")))
        }
    };
    let form = argument::parse(word);
    let is_pointer = parameter.argument.kind == ArgumentKind::Buffer;
    if is_pointer && matches!(form, Err(_) | Ok(Form::Literal(_))) && Path::new(word).is_file() {
        Err(format!("to pass the file's contents, write @{word}"))?
    }
    Ok(match (&parameter.argument.kind, form?) {
        (ArgumentKind::Value, Form::Literal(text)) if scalar.is_none() && text.contains(',') => {
            Err("a scalar has no comma; give a vector as TYPE=1,2,3, or any struct as bytes=HEX"
                .to_owned())?
        }
        (ArgumentKind::Value, Form::Literal(text)) => {
            let mut bytes = Vec::new();
            scalar
                .map_or_else(|| Element::of_literal(&text, size), Ok)?
                .parse(&text, &mut bytes)?;
            value(&bytes)?
        }
        (ArgumentKind::Value, Form::Typed(given, bytes)) => match scalar {
            Some(wanted) if !given.passes_for(wanted) => {
                Err(format!("it is {given}, but the kernel takes {wanted}"))?
            }
            _ => value(&bytes)?,
        },
        (ArgumentKind::Value | ArgumentKind::Buffer, Form::Bytes(bytes)) => value(&bytes)?,
        (ArgumentKind::Buffer, Form::Typed(given, address))
            if given.size() == 8 && !given.is_float() =>
        {
            value(&address)?
        }
        (ArgumentKind::Buffer, Form::Null) => Checked::Value(Arg::null()),
        (ArgumentKind::Buffer, Form::Text(text)) => Checked::Text(text),
        (ArgumentKind::Buffer, Form::Buffer(layout, fill)) => buffer(layout, fill, pointee)?,
        (ArgumentKind::Buffer, Form::File(layout, path)) => from_file(layout, &path, pointee)?,
        (ArgumentKind::DynamicShared, Form::Local(size)) => {
            Checked::Value(Local(values::size32(&size)?).into())
        }
        (ArgumentKind::Buffer, _) => Err(format!(
            "the kernel takes a pointer: a buffer such as {}, @FILE, str=TEXT or null",
            example(parameter)
        ))?,
        (ArgumentKind::DynamicShared, _) => {
            Err("the kernel takes a local pointer: local=SIZE".to_owned())?
        }
        _ => Err(format!(
            "the kernel takes a value of {} here, not a pointer",
            say::count(size as u64, "byte")
        ))?,
    })
}

fn buffer(layout: Layout, fill: Fill, pointee: Option<Element>) -> Result<Checked, String> {
    let given = layout.element();
    // Bytes stand for anything, on either side.
    if let Some(wanted) =
        pointee.filter(|&wanted| given.size().min(wanted.size()) > 1 && !given.passes_for(wanted))
    {
        return Err(format!(
            "it holds {given}, but the kernel reads {wanted}; convert it, or pass its bytes as u8"
        ));
    }
    let last = layout.count().saturating_sub(1);
    if fill == Fill::Iota && given.push(Number::Int(last as i128), &mut Vec::new()).is_none() {
        return Err(given.misfit(format_args!("iota's last value, {last},")).into());
    }
    Ok(Checked::Buffer(layout, fill))
}

fn from_file(
    stated: Option<Layout>,
    path: &Path,
    pointee: Option<Element>,
) -> Result<Checked, WordError> {
    let data = data::read(path).map_err(WordError::Unreadable)?;
    let name = path.display();
    let length = data.bytes.len();
    let raw = stated.as_ref().map(Layout::element).or(pointee).unwrap_or(Element::BYTE);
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
        (_, None) if raw.size() > 1 && data::has_text_name(path) => Err(format!(
            "{name} is text, and its bytes are not {raw} values; save the numbers with numpy.save"
        ))?,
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
    Ok(buffer(layout, Fill::Values(data.bytes), pointee)?)
}

fn upload(device: &Device, layout: &Layout, fill: &Fill) -> hiprun::Result<Buffer<u8>> {
    let element = layout.element();
    let count = layout.count();
    let mut buffer = device.zeroed(layout.bytes())?;
    let pieces = (0..count).step_by(PIECE).map(|start| start..count.min(start + PIECE));
    match fill {
        Fill::Zero => {}
        Fill::Values(all) if all.len() == layout.bytes() => buffer.write(0, all)?,
        Fill::Values(one) => {
            let repeated = one.repeat(count.min(PIECE));
            for piece in pieces {
                buffer.write(
                    piece.start * element.size(),
                    &repeated[..piece.len() * element.size()],
                )?;
            }
        }
        Fill::Iota => {
            let mut bytes = Vec::new();
            for piece in pieces {
                bytes.clear();
                for value in piece.clone() {
                    element
                        .push(Number::Int(value as i128), &mut bytes)
                        .expect("the last value fits");
                }
                buffer.write(piece.start * element.size(), &bytes)?;
            }
        }
    }
    Ok(buffer)
}

/// `2` for the `float` of an `extern "C"` kernel would silently be 3e-45. That is worth a note when the buffers hold
/// floats and no scalar is one.
fn note_guessed_integers(words: &[String], parameters: &[Parameter<'_>], arguments: &Arguments) {
    let mut guessed = Vec::new();
    for (word, parameter) in words.iter().zip(parameters) {
        match (argument::parse(word), parameter.argument.size) {
            (Ok(Form::Typed(..)), _) => return,
            (Ok(Form::Literal(text)), size @ (4 | 8)) if parameter.scalar.is_none() => {
                if Element::of_literal(&text, size as usize).is_ok_and(Element::is_float) {
                    return;
                }
                guessed.push(format!("`{text}`"));
            }
            _ => {}
        }
    }
    if !guessed.is_empty()
        && arguments.buffers.iter().flatten().any(|bound| bound.layout.element().is_float())
    {
        let guessed = guessed.join(", ");
        say::note(format_args!(
            "the file gives no types; taken as integer: {guessed} (a float needs a point, or f32=)"
        ));
    }
}
