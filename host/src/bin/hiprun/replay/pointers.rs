//! Which arguments of a captured launch lead to which memory, and what that memory holds.

use std::str::FromStr;

use hiprun::internal::array::{Element, Layout};
use hiprun::internal::capture::{Area, AreaKind, Capture, Replay};
use hiprun::internal::words::printable;
use hiprun::internal::{MemoryKind, type_of_global};
use hiprun_object::{ArgumentKind, Kernel, demangle};

use crate::exit::usage;
use crate::run::{Bound, Made, Subject, dotted};

/// One `--type`.
#[derive(Clone)]
pub struct Typing {
    subject: Option<Subject>,
    element: Element,
}

impl FromStr for Typing {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (subject, name) = match text.rsplit_once('=') {
            Some((subject, name)) => (Some(subject.parse()?), name),
            None => (None, text),
        };
        let element = Element::named(name).ok_or_else(|| format!("`{name}` is not a type"))?;
        Ok(Self { subject, element })
    }
}

/// An address among the arguments that lies in captured memory.
pub struct Pointer<'a> {
    /// The argument's index, and in a struct that of the 8 bytes.
    pub place: Vec<usize>,
    pub address: u64,
    pub area: &'a Area,
    pub element: Option<Element>,
}

pub struct Pointers<'a> {
    /// In the order of the arguments.
    pub all: Vec<Pointer<'a>>,
    typings: &'a [Typing],
}

impl<'a> Pointers<'a> {
    pub fn new(
        capture: &'a Capture,
        kernel: &Kernel,
        typings: &'a [Typing],
    ) -> anyhow::Result<Self> {
        let mut pointers = Self { all: Vec::new(), typings };
        for (index, parameter) in kernel.parameters().iter().enumerate() {
            let argument = parameter.argument;
            let bytes = &capture.arguments[argument.offset as usize..][..argument.size as usize];
            let is_whole = argument.kind == ArgumentKind::Buffer || bytes.len() == 8;
            for (field, word) in bytes.as_chunks().0.iter().enumerate() {
                let address = u64::from_le_bytes(*word);
                let Some(area) = capture.area_at(address) else { continue };
                let place = if is_whole { vec![index] } else { vec![index, field] };
                let stated = pointers.stated(&Subject::Argument(place.clone()));
                let element = stated.or(parameter.pointee.map(Element::from));
                pointers.all.push(Pointer { place, address, area, element });
            }
        }
        for subject in typings.iter().filter_map(|typing| typing.subject.as_ref()) {
            let is_known = match subject {
                Subject::Argument(place) => pointers.all.iter().any(|it| it.place == *place),
                Subject::Global { name, .. } => {
                    capture.areas.iter().any(|area| variable_name(area).as_ref() == Some(name))
                }
            };
            if !is_known {
                let buffers = Vec::from_iter(pointers.all.iter().map(|it| dotted(&it.place)));
                return Err(usage(format!(
                    "--type: {subject} is no captured memory; buffers, counted from 0: {}",
                    buffers.join(", ")
                )));
            }
        }
        Ok(pointers)
    }

    fn stated(&self, subject: &Subject) -> Option<Element> {
        let typing = self.typings.iter().rfind(|it| it.subject.as_ref() == Some(subject));
        typing.map(|typing| typing.element)
    }

    /// What `--type` says of memory whose type nothing else tells.
    pub fn fallback(&self) -> Option<Element> {
        self.typings.iter().rfind(|typing| typing.subject.is_none()).map(|typing| typing.element)
    }

    /// What a variable holds, if that is known.
    pub fn element_of(&self, area: &Area, replay: &Replay<'_>) -> Option<Element> {
        let name = variable_name(area)?;
        let declared = type_of_global(&replay.module, &name).map(|(scalar, _)| scalar.into());
        self.stated(&Subject::Global { name, element: None }).or(declared)
    }

    /// A buffer for each pointer, as far as it has whole elements.
    pub fn buffers(&self, replay: &Replay<'_>) -> anyhow::Result<Vec<Made>> {
        let mut made = Vec::new();
        for pointer in &self.all {
            let known = pointer.element.or_else(|| self.element_of(pointer.area, replay));
            let element = known.or(self.fallback()).unwrap_or(Element::BYTE);
            let rest = pointer.address..pointer.area.range().end;
            let Some(all) = replay.buffer(pointer.area, rest) else { continue };
            let layout = Layout::new(element, vec![all.len() / element.size()])?;
            let whole = pointer.address..pointer.address + layout.bytes() as u64;
            let Some(buffer) = replay.buffer(pointer.area, whole) else { continue };
            let bound = Bound { buffer, layout, is_text: false };
            made.push(Made { place: pointer.place.clone(), bound });
        }
        Ok(made)
    }
}

/// The name that source code has for a variable.
pub fn variable_name(area: &Area) -> Option<String> {
    let is_variable = matches!(
        area.kind,
        AreaKind::Variable | AreaKind::Labelled(MemoryKind::Global | MemoryKind::ManagedGlobal)
    );
    Some(demangle(&area.name().filter(|_| is_variable)?).into_owned())
}

pub fn describe_area(area: &Area) -> String {
    let text = match (variable_name(area), area.name()) {
        (Some(name), _) => format!("global `{name}`"),
        (None, Some(call)) => format!("the allocation from {call}"),
        (None, None) => format!("the memory at {:#x}", area.address),
    };
    printable(&text).into_owned()
}
