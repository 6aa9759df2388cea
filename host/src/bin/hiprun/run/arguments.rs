//! Checks the words of the command line against the kernel's parameters.

use std::path::Path;

use hiprun::internal::array::Element;
use hiprun::internal::syntax::argument::{self, Form};
use hiprun::internal::syntax::values;
use hiprun::{Arg, Local};
use hiprun_object::{ArgumentKind, Kernel, Parameter};

use super::buffers::{Made, Maker, WordError, dotted};
use crate::exit::usage;
use crate::say;

/// One argument for each word. `supplied` more will follow them.
pub fn bind(
    words: &[String],
    supplied: usize,
    kernel: &Kernel,
    maker: &mut Maker<'_>,
) -> anyhow::Result<Vec<Arg>> {
    let parameters = kernel.parameters();
    if let Some(other) = kernel.args.iter().find(|arg| matches!(arg.kind, ArgumentKind::Other(_))) {
        let kernel = kernel.plain_name().to_string();
        let kind = other.kind.name().to_owned();
        return Err(hiprun::Error::UnsupportedArgument { kernel, kind }.into());
    }
    if words.len() + supplied != parameters.len() {
        let wanted = say::count(parameters.len() as u64, "argument");
        let example: Vec<String> = parameters.iter().map(example).collect();
        let help = if example.is_empty() {
            String::new()
        } else {
            format!("\nfor example: {}", example.join(" "))
        };
        let is_split = |word: &String| word.starts_with(['{', '[']) && !word.ends_with(['}', ']']);
        let quotes = if words.iter().any(is_split) {
            "\nput an argument with brackets in quotes"
        } else {
            ""
        };
        return Err(usage(format!(
            "{} takes {wanted}, but got {}{help}{quotes}",
            kernel.signature(),
            words.len()
        )));
    }
    let mut args = Vec::new();
    for (index, (word, parameter)) in words.iter().zip(&parameters).enumerate() {
        let mut arg = make(word, parameter, index, maker).map_err(|error| match error {
            WordError::Misfit(reason) => usage(format!(
                "argument {index} (`{word:.60}`): {reason}\nthe kernel is {}",
                kernel.signature()
            )),
            WordError::Failed(error) => error.context(format!("argument {index} (`{word:.60}`)")),
        })?;
        for made in maker
            .made
            .iter()
            .filter(|made| matches!(made.place[..], [first, _, ..] if first == index))
        {
            hiprun::internal::add_inner_buffer(
                &mut arg,
                format!("argument {}", dotted(&made.place)),
                &made.bound.buffer,
            );
        }
        args.push(arg);
    }
    note_guessed_integers(words, &parameters, &maker.made);
    Ok(args)
}

fn example(parameter: &Parameter<'_>) -> String {
    let points_to_pointers =
        parameter.type_name.as_ref().is_some_and(|name| name.matches('*').count() == 2);
    match (&parameter.argument.kind, parameter.argument.size) {
        (ArgumentKind::Buffer, _) if points_to_pointers => "'[4xf32 4xf32]'".to_owned(),
        (ArgumentKind::Buffer, _) => {
            format!("1024x{}", parameter.pointee.map_or(Element::F32, Element::from))
        }
        (ArgumentKind::DynamicShared, _) => "local=1K".to_owned(),
        _ if parameter.scalar.is_some_and(|scalar| Element::from(scalar).is_float()) => {
            "1.0".to_owned()
        }
        (_, 1 | 2 | 4 | 8) => "1".to_owned(),
        (_, size) => format!("'{{fields of {size} bytes}}'"),
    }
}

fn make(
    word: &str,
    parameter: &Parameter<'_>,
    index: usize,
    maker: &mut Maker<'_>,
) -> Result<Arg, WordError> {
    let scalar = parameter.scalar.map(Element::from);
    let pointee = parameter.pointee.map(Element::from);
    let size = parameter.argument.size as usize;
    let value = |bytes: &[u8]| match bytes.len() {
        given if given == size => Ok(Arg::bytes(bytes)),
        given => {
            Err(format!("it is {}, but the kernel takes {size}", say::count(given as u64, "byte")))
        }
    };
    let form = argument::parse(word);
    let is_pointer = parameter.argument.kind == ArgumentKind::Buffer;
    if is_pointer && matches!(form, Err(_) | Ok(Form::Literal(_))) && Path::new(word).is_file() {
        Err(format!("to pass the file's contents, write @{word}"))?
    }
    let holds_an_address = is_pointer || (size == 8 && !scalar.is_some_and(Element::is_float));
    Ok(match (&parameter.argument.kind, form?) {
        (ArgumentKind::DynamicShared, Form::Local(size)) => Local(values::size32(&size)?).into(),
        (ArgumentKind::DynamicShared, _) => Err("the kernel takes a local pointer: local=SIZE".to_owned())?,
        (ArgumentKind::Value, Form::Literal(text)) if scalar.is_none() && text.contains(',') => {
            Err("a scalar has no comma; give a vector as TYPE=1,2,3, or a struct as '{i32=4 f32=0.5}'".to_owned())?
        }
        (ArgumentKind::Value, Form::Literal(text)) => {
            let mut bytes = Vec::new();
            scalar.map_or_else(|| Element::of_literal(&text, size), Ok)?.parse(&text, &mut bytes)?;
            value(&bytes)?
        }
        (ArgumentKind::Value, Form::Typed(given, bytes)) => match scalar {
            Some(wanted) if !given.passes_for(wanted) => Err(format!("it is {given}, but the kernel takes {wanted}"))?,
            _ => value(&bytes)?,
        },
        (ArgumentKind::Value, form @ Form::Struct(_)) => match scalar {
            Some(wanted) => Err(format!("it is a struct, but the kernel takes {wanted}"))?,
            None => value(&maker.value(form, &[index])?.0)?,
        },
        (_, Form::Bytes(bytes)) => value(&bytes)?,
        (_, Form::Typed(given, address)) if given.size() == 8 && !given.is_float() => value(&address)?,
        (_, Form::Null) if holds_an_address => Arg::null(),
        (_, Form::Struct(fields)) => {
            // LLVM passes a struct of one pointer as that pointer. Any other is put in memory, and pointed to.
            let names_a_struct = parameter.type_name.as_ref().is_some_and(|name| !name.contains(['*', '&']));
            if names_a_struct {
                value(&maker.value(Form::Struct(fields), &[index])?.0)?
            } else if parameter.type_name.is_none() && fields.len() == 1 || pointee.is_some_and(|pointee| pointee.size() > 1) {
                Err(format!("the kernel takes a pointer here: a buffer such as {}", example(parameter)))?
            } else {
                maker.buffer(Form::Struct(fields), None, &[index])?.into()
            }
        }
        (_, form @ (Form::Text(_) | Form::Buffer(..) | Form::File(..) | Form::Pointers(_))) if holds_an_address => {
            maker.buffer(form, pointee, &[index])?.into()
        }
        (ArgumentKind::Buffer, _) => Err(format!(
            "the kernel takes a pointer: a buffer such as {}, @FILE, str=TEXT or null",
            example(parameter)
        ))?,
        _ => Err(format!("the kernel takes a value of {} here, not a pointer", say::count(size as u64, "byte")))?,
    })
}

/// `2` for the `float` of an `extern "C"` kernel would silently be 3e-45. That is worth a note when the buffers hold
/// floats and no scalar is one.
fn note_guessed_integers(words: &[String], parameters: &[Parameter<'_>], made: &[Made]) {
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
    if !guessed.is_empty() && made.iter().any(|made| made.bound.layout.element().is_float()) {
        let guessed = guessed.join(", ");
        say::note(format_args!(
            "the file gives no types; taken as integer: {guessed} (a float needs a point, or f32=)"
        ));
    }
}
