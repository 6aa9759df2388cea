//! A captured launch on an emulator, with all memory at its old addresses.
//!
//! The captured code is always loaded where it was, so that pointers to its string literals and
//! tables hold. Rebuilt code lies elsewhere, and takes over the variables and functions whose names
//! it has: see [`Moves`]. No constructor runs, since its work is part of what was captured.

use std::ops::Range;
use std::sync::Arc;

use hiprun_object::{Kernel, Object, demangle};

use super::CaptureError;
use super::block::PIECE_BYTES;
use super::fields::{Area, AreaKind};
use super::moves::{Moves, lasting_name};
use super::read::{Capture, Moment};
use super::subject::has_variables;
use crate::array::{Element, Mismatch, Tolerance};
use crate::backend::Program;
use crate::device::{AddressSpace, Call, RawBuffer};
use crate::launch::LaunchExt;
use crate::{Buffer, CodeObject, Device, Error, Launch, Misfit, Module};

type Result<T> = std::result::Result<T, CaptureError>;

/// Code to run in place of the captured.
pub struct Rebuilt<'a> {
    pub code: &'a CodeObject,
    /// Without one, the kernel is the captured one's namesake.
    pub kernel: Option<&'a str>,
}

pub struct Replay<'a> {
    pub capture: &'a Capture,
    pub device: Device,
    /// It has just the object that runs.
    pub module: Module,
    /// Where the rebuilt code does not line up with the captured.
    pub doubts: Vec<String>,
    space: Arc<AddressSpace>,
    kernel: String,
    arguments: Vec<u8>,
    moves: Moves,
    _captured_image: Arc<dyn Program>,
}

impl<'a> Replay<'a> {
    pub fn new(capture: &'a Capture, rebuilt: Option<Rebuilt<'_>>) -> Result<Self> {
        let head = &capture.head;
        if head.threads.is_some() {
            return Err(CaptureError::PartialBlocks);
        }
        let captured = Arc::new(capture.object()?);
        let captured_kernel = capture.kernel(&captured)?;
        let space = Arc::new(AddressSpace::of_another_process());
        let device = space.emulator(&head.target)?;
        let captured_image = space.load(&device, &captured, head.base)?;
        let (object, kernel, image) = match rebuilt {
            None => (captured.clone(), head.kernel.clone(), captured_image.clone()),
            Some(rebuilt) => {
                let (object, kernel) = pick(&device, &rebuilt, captured_kernel)?;
                let image = space.load(&device, &object, None)?;
                (object, kernel, image)
            }
        };
        let is_rebuilt = !Arc::ptr_eq(&object, &captured);
        let bases = head.base.zip(image.base()).filter(|_| is_rebuilt);
        let moves = bases.map(|(old, new)| Moves::between(&captured, old, &object, new));
        let mut replay = Self {
            capture,
            module: Module::in_use(&device, object.clone(), image),
            device,
            doubts: Vec::new(),
            space,
            kernel,
            arguments: capture.arguments.clone(),
            moves: moves.unwrap_or_default(),
            _captured_image: captured_image,
        };
        for area in &capture.areas {
            if is_rebuilt && area.kind == AreaKind::Variable {
                replay.doubts.extend(replay.doubt_about(area, &captured, &object));
            }
            replay.restore(area)?;
        }
        replay.moves.apply(0, &mut replay.arguments);
        let strays = replay.moves.strays().map(|name| {
            format!(
                "the rebuilt code has no `{}`, so pointers to it run the captured code",
                demangle(name)
            )
        });
        replay.doubts.extend(strays);
        if head.base.is_none() && has_variables(&captured) {
            let doubt = "HIP did not tell where the code lay, so its static variables have their initial values";
            replay.doubts.push(doubt.to_owned());
        }
        Ok(replay)
    }

    /// Where an area is now, cut to the size that it had.
    pub fn home(&self, area: &Area) -> Range<u64> {
        let moved = self.moves.home_of(&area.range());
        moved.map_or(area.range(), |it| it.start..it.end.min(it.start + area.bytes))
    }

    fn restore(&self, area: &Area) -> Result<()> {
        let unknown = || Arc::new(format!("the program at {:#x}", area.address)) as Call;
        let name = area.name.clone().unwrap_or_else(unknown);
        match area.kind {
            AreaKind::Labelled(kind) => self.space.restore(kind, area.range(), name)?,
            AreaKind::Freed => {
                let by = area.freed_by.clone().unwrap_or_else(unknown);
                self.space.restore_freed(area.range(), name, by);
                return Ok(());
            }
            AreaKind::Heap => {
                let memory = self.space.allocate_at(area.range())?;
                let is_books = self.capture.head.heap == Some(area.address);
                self.device.0.heap.restore(memory, area.bytes, is_books);
            }
            AreaKind::Variable => {}
        }
        let home = self.home(area);
        let span = self.space.whole_span(home.start, home.end - home.start).ok_or_else(|| {
            let problem = "a variable lies outside of its code".to_owned();
            CaptureError::Damaged { offset: 0, problem }
        })?;
        // The image has first values where the variable may since have become zero.
        if area.kind == AreaKind::Variable {
            span.zero(home.end - home.start);
        }
        let mut bytes = Vec::new();
        for part in self.capture.stored(Moment::Before, area) {
            let offset = part.start - area.address;
            let room = (home.end - home.start).saturating_sub(offset);
            bytes.resize((part.end - part.start).min(room) as usize, 0);
            if !bytes.is_empty() {
                self.read_captured(Moment::Before, part.start, &mut bytes)?;
                span.write(offset, &bytes);
            }
        }
        Ok(())
    }

    fn read_captured(&self, moment: Moment, address: u64, into: &mut [u8]) -> Result<()> {
        self.capture.read(moment, address, into)?;
        self.moves.apply(address, into);
        Ok(())
    }

    fn doubt_about(&self, variable: &Area, captured: &Object, rebuilt: &Object) -> Option<String> {
        let Some(symbol) = variable.name() else {
            let is_set = self.capture.stored(Moment::Before, variable).next().is_some();
            return is_set.then(|| {
                "the captured code is stripped, so its static variables cannot be matched".into()
            });
        };
        let name = demangle(lasting_name(&symbol));
        let Some(home) = self.moves.home_of(&variable.range()) else {
            return Some(format!("the rebuilt code has no global that matches `{name}`"));
        };
        let bytes = home.end - home.start;
        if bytes != variable.bytes {
            let old = variable.bytes;
            return Some(format!(
                "global `{name}` had {old} bytes and has {bytes}; they start alike"
            ));
        }
        let first_value = |object: &Object, address: u64| {
            let stored = object.read(address, bytes).filter(|it| it.iter().any(|&byte| byte != 0));
            stored.map(<[u8]>::to_vec)
        };
        let old = first_value(captured, variable.address - self.capture.head.base?);
        let new = first_value(rebuilt, home.start - self.module.base()?);
        (old != new)
            .then(|| format!("global `{name}` has its captured value, and not its new initial one"))
    }

    /// The launch, with its shape and arguments.
    pub fn launch(&self) -> Launch<'_> {
        let head = &self.capture.head;
        let launch = self.module.launch_packed(&self.kernel, self.arguments.clone());
        launch
            .grid(head.grid)
            .block(head.block)
            .shared(head.shared)
            .cooperative(head.is_cooperative)
    }

    /// The bytes that were at `range` in `area`, as far as they still are there.
    pub fn buffer(&self, area: &Area, range: Range<u64>) -> Option<Buffer<u8>> {
        let home = self.home(area);
        let address = home.start + (range.start - area.address);
        let bytes = (range.end - range.start).min(home.end.checked_sub(address)?);
        let memory = self.space.whole_span(address, bytes)?.into_memory();
        Some(Buffer::new(RawBuffer { memory, bytes, device: self.device.clone() }))
    }

    /// How `buffer`, which holds whole elements and was at `address`, differs from the captured result.
    pub fn compare(
        &self,
        buffer: &Buffer<u8>,
        address: u64,
        element: Element,
        tolerance: Tolerance,
    ) -> Result<Option<Mismatch>> {
        let mut all: Option<Mismatch> = None;
        let mut found = Vec::new();
        let mut expected = Vec::new();
        for start in (0..buffer.len()).step_by(PIECE_BYTES) {
            let length = PIECE_BYTES.min(buffer.len() - start);
            found.resize(length, 0);
            expected.resize(length, 0);
            buffer.read(start, &mut found)?;
            self.read_captured(Moment::After, address + start as u64, &mut expected)?;
            if found != expected {
                let pairs = element.values(&found).zip(element.values(&expected));
                if let Some(more) = tolerance.compare(element, pairs) {
                    all.get_or_insert_default().append(more, start / element.size());
                }
            }
        }
        Ok(all)
    }
}

/// The rebuilt object that has the kernel, and the kernel's name there.
fn pick(
    device: &Device,
    rebuilt: &Rebuilt<'_>,
    captured: &Kernel,
) -> Result<(Arc<Object>, String)> {
    let module = device.load(rebuilt.code)?;
    let launch = match rebuilt.kernel {
        Some(name) => module.launch(name),
        None => {
            let wanted = lasting_name(&captured.name);
            let namesake = module.kernels().into_iter().find(|name| lasting_name(name) == wanted);
            module.launch(namesake.unwrap_or(&captured.name)).or_else(|error| match error {
                Error::Misfit(Misfit::UnknownKernel { .. }) => {
                    module.launch(&captured.plain_name())
                }
                other => Err(other),
            })
        }
    }?;
    let kernel = launch.kernel;
    if !takes_the_same(kernel, captured) {
        let rebuilt = kernel.signature();
        return Err(CaptureError::OtherArguments { rebuilt, captured: captured.signature() });
    }
    Ok((launch.unit.object.clone(), kernel.name.clone()))
}

/// Whether the arguments lie alike, and have the same types where both kernels tell them.
fn takes_the_same(one: &Kernel, other: &Kernel) -> bool {
    let agree = |a: Option<_>, b: Option<_>| {
        a.zip(b).is_none_or(|(a, b)| Element::from(a).passes_for(Element::from(b)))
    };
    one.args.len() == other.args.len()
        && one.parameters().iter().zip(other.parameters()).all(|(a, b)| {
            (a.argument.offset, a.argument.size) == (b.argument.offset, b.argument.size)
                && agree(a.scalar, b.scalar)
        })
}
