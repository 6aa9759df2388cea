//! `--set`, and the types under which global variables are shown.

use std::collections::HashMap;

use hiprun::Module;
use hiprun::internal::array::{Class, Element, Layout};
use hiprun::internal::syntax::argument::{self, Fill, Form};

use super::buffers::{Bound, Maker, WordError};
use crate::exit::usage;
use crate::say;

pub fn setting(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, such as scale=f32=0.5")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

pub struct Globals<'a> {
    module: &'a Module,
    /// What `--set` told of each variable's type.
    given: HashMap<String, Layout>,
}

impl<'a> Globals<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module, given: HashMap::new() }
    }

    /// The type that the compiler recorded.
    fn declared(&self, name: &str, bytes: usize) -> Option<Layout> {
        let (scalar, extents) = hiprun::internal::type_of_global(self.module, name)?;
        let layout =
            Layout::new(scalar.into(), extents.into_iter().map(|extent| extent as usize).collect());
        layout.ok().filter(|layout| layout.bytes() == bytes)
    }

    pub fn set(&mut self, name: &str, word: &str, maker: &mut Maker<'_>) -> anyhow::Result<()> {
        let mut variable = self.module.global::<u8>(name)?;
        let what = format!("--set {name}={word:.60}");
        let (layout, fill) =
            self.contents(name, variable.len(), word, maker).map_err(|error| match error {
                WordError::Misfit(reason) => usage(format!("{what}: {reason}")),
                WordError::Failed(error) => error.context(what.clone()),
            })?;
        let fill =
            if fill == Fill::Zero { Fill::Values(vec![0; layout.element().size()]) } else { fill };
        maker.fill(&mut variable, &layout, &fill)?;
        self.given.insert(name.to_owned(), layout);
        Ok(())
    }

    fn contents(
        &self,
        name: &str,
        bytes: usize,
        word: &str,
        maker: &mut Maker<'_>,
    ) -> Result<(Layout, Fill), WordError> {
        let declared = self.declared(name, bytes);
        let element = declared.as_ref().map(Layout::element);
        let values = |element: Element, values: Vec<u8>| {
            Ok::<_, WordError>((
                Layout::new(element, vec![values.len() / element.size()])?,
                Fill::Values(values),
            ))
        };
        let address = Element::new(Class::Unsigned, 8).expect("u64 is a type");
        let (layout, fill) = match argument::parse(word)? {
            Form::Literal(text) => {
                let layout = declared.clone().map_or_else(|| guess(name, bytes, &text), Ok)?;
                let word = format!("{}x{}={text}", layout.count(), layout.element());
                maker.contents(argument::parse(&word)?, None, &[])?
            }
            Form::Typed(given, _) if element.is_some_and(|wanted| !given.passes_for(wanted)) => {
                Err(format!("it is {given}, but the variable holds {}", element.unwrap_or(given)))?
            }
            Form::Typed(given, all) => values(given, all)?,
            Form::Bytes(all) => values(Element::BYTE, all)?,
            Form::Null => values(address, vec![0; 8])?,
            Form::Text(text) if text.len() < bytes && element != Some(address) => {
                let mut padded = text.into_bytes();
                padded.resize(bytes, 0);
                values(Element::BYTE, padded)?
            }
            form => {
                // A variable of eight bytes that the buffer would not fill is a pointer to it.
                let is_pointer = bytes == 8 && element.is_none_or(|element| element == address);
                let (layout, fill) = maker.contents(form, element.filter(|_| !is_pointer), &[])?;
                let fills_it =
                    layout.bytes() == bytes && (element.is_none() || layout.element().size() != 4);
                if is_pointer && !fills_it {
                    values(
                        address,
                        maker.address(Form::Buffer(layout, fill), &[])?.to_le_bytes().into(),
                    )?
                } else {
                    (layout, fill)
                }
            }
        };
        if layout.bytes() != bytes {
            Err(format!(
                "it is {}, but the variable has {bytes}",
                say::count(layout.bytes() as u64, "byte")
            ))?
        }
        Ok((layout, fill))
    }

    /// The variable, as `element`s if that was stated.
    pub fn bind(&self, name: &str, element: Option<Element>) -> anyhow::Result<Bound> {
        let buffer = self.module.global::<u8>(name)?;
        let bytes = buffer.len();
        let known = self.declared(name, bytes).or_else(|| self.given.get(name).cloned());
        let layout = match (element, known) {
            (Some(element), _) if !bytes.is_multiple_of(element.size()) => {
                return Err(usage(format!(
                    "`{name}` has {}: no whole number of {element}",
                    say::count(bytes as u64, "byte")
                )));
            }
            (Some(element), _) => Layout::new(element, vec![bytes / element.size()])?,
            (None, Some(known)) => known,
            (None, None) => {
                let element = if bytes.is_multiple_of(4) { Element::I32 } else { Element::BYTE };
                say::note(format_args!(
                    "the file gives no type for `{name}`; taken as {element} (state one as in {name}:f32)"
                ));
                Layout::new(element, vec![bytes / element.size()])?
            }
        };
        Ok(Bound { buffer, layout, is_text: false })
    }
}

/// The layout of a variable of no known type, if `list` has a number for each element.
fn guess(name: &str, bytes: usize, list: &str) -> Result<Layout, WordError> {
    let numbers: Vec<&str> = list.split([',', ' ']).filter(|number| !number.is_empty()).collect();
    let size = bytes / numbers.len().max(1);
    let unknown = || {
        format!(
            "the file gives no type for its {bytes} bytes; state one, as in f32=0.5 or 4xf32=iota"
        )
    };
    let elements = numbers
        .iter()
        .map(|number| Element::of_literal(number, size))
        .collect::<Result<Vec<_>, _>>();
    let elements = elements.map_err(|_| unknown())?;
    let is_signed = |element: &&Element| element.class() == Class::Signed;
    let widest =
        elements.iter().find(|element| element.is_float()).or(elements.iter().find(is_signed));
    let element = *widest.or(elements.first()).ok_or_else(unknown)?;
    say::note(format_args!(
        "the file gives no type for `{name}`; taken as {element} (state one as in f32=2)"
    ));
    Ok(Layout::new(element, vec![numbers.len()])?)
}
