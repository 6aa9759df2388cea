//! Finding kernels and globals in loaded code.

use std::fmt;
use std::sync::Arc;

use hiprun_object::{Kernel, KernelKind, Scalar, Symbol, demangle, find_kernels};

use super::unit::Unit;
use crate::code::bad_code;
use crate::device::RawBuffer;
use crate::{Buffer, CodeObject, Device, Launch, Misfit, Pod, Result};

/// Code on a device, with its global variables, which keep their values from launch to launch.
///
/// Constructors of globals run before the first launch, and what they print is in its report.
/// Destructors run at the end of a launch that asks to [`finalize`](Launch::finalize), or else
/// when the module is dropped, where what they print is discarded.
pub struct Module {
    /// One for each source file of a program. Each goes to the device when it is first used.
    units: Vec<Unit>,
}

/// A kernel with the number of its unit.
type Found<'a> = (usize, &'a Kernel);

impl Device {
    /// Reads the objects of `code` that fit this device. Each call gives a module with globals of
    /// its own.
    pub fn load(&self, code: &CodeObject) -> Result<Module> {
        Module::new(self, code)
    }
}

impl Module {
    pub(crate) fn new(device: &Device, code: &CodeObject) -> Result<Self> {
        let entries = code.entries_for(&device.0.target)?;
        let units = entries.iter().map(|entry| {
            let object = entry.object().map_err(bad_code(&code.path))?;
            Ok(Unit::new(device.clone(), Arc::new(object), code.path.clone()))
        });
        Ok(Self { units: units.collect::<Result<_>>()? })
    }

    /// The symbol names of the kernels that can be launched.
    pub fn kernels(&self) -> Vec<&str> {
        self.all().map(|(_, kernel)| &*kernel.name).collect()
    }

    pub(crate) fn kernel_names(&self) -> Vec<String> {
        names(self.all().collect())
    }

    /// Starts to describe a launch of the kernel with this plain, demangled or mangled name.
    /// Static kernels that share a name in a program are told apart as `name@0`, `name@1`.
    pub fn launch(&self, kernel: &str) -> Result<Launch<'_>> {
        let numbered = kernel
            .rsplit_once('@')
            .and_then(|(name, unit)| Some((name, unit.parse::<usize>().ok()?)));
        let (name, unit) = numbered.map_or((kernel, None), |(name, unit)| (name, Some(unit)));
        let candidates = self.all().filter(|found| unit.is_none_or(|unit| found.0 == unit));
        self.the_one(find_kernels(candidates, |found| found.1, name))
            .unwrap_or_else(|| {
                Err(Misfit::UnknownKernel { name: kernel.to_owned(), kernels: self.kernel_names() })
            })
            .map_err(Into::into)
    }

    /// Starts to describe a launch of the module's only kernel.
    pub fn launch_only(&self) -> Result<Launch<'_>> {
        Ok(self.the_one(self.all().collect()).ok_or(crate::Error::NoKernels)??)
    }

    /// A `__device__`, `__constant__` or `__managed__` variable, by its mangled or demangled name.
    pub fn global<T: Pod>(&self, name: &str) -> Result<Buffer<T>> {
        let (unit, symbol) = self.variable(name)?;
        if !symbol.size.is_multiple_of(size_of::<T>() as u64) {
            let name = name.to_owned();
            let element = size_of::<T>();
            return Err(Misfit::GlobalSize { name, bytes: symbol.size, element }.into());
        }
        let memory = unit.global(symbol)?;
        Ok(Buffer::new(RawBuffer { memory, bytes: symbol.size, device: unit.device.clone() }))
    }

    /// The element type and extents of a variable, where the debug information has them.
    pub(crate) fn type_of_global(&self, name: &str) -> Option<(Scalar, Vec<u64>)> {
        let (unit, symbol) = self.variable(name).ok()?;
        unit.object.variable_type(symbol)
    }

    fn variable(&self, name: &str) -> Result<(&Unit, &Symbol), Misfit> {
        let found = self.units.iter().find_map(|unit| {
            let symbol = unit.variables().find(|symbol| {
                symbol.variable_name() == name || demangle(symbol.variable_name()) == name
            });
            Some((unit, symbol?))
        });
        found.ok_or_else(|| {
            let globals = self.units.iter().flat_map(Unit::variables);
            let globals =
                globals.map(|symbol| demangle(symbol.variable_name()).into_owned()).collect();
            Misfit::UnknownGlobal { name: name.to_owned(), globals }
        })
    }

    /// Prepares for dynamic stacks of up to `bytes` per thread on a GPU.
    ///
    /// A stack over 16 KiB is written into the code when it is loaded, and code with global
    /// variables cannot be loaded again without losing them. So call this if such a module needs
    /// a large stack later than its first use. The emulator has no need of it.
    #[must_use]
    pub fn reserve_stack(mut self, bytes: u32) -> Self {
        self.units.iter_mut().for_each(|unit| unit.reserved_stack = bytes);
        self
    }

    fn all(&self) -> impl Iterator<Item = Found<'_>> {
        self.units.iter().enumerate().flat_map(|(index, unit)| {
            let kernels = unit.object.kernels().iter();
            kernels
                .filter(|kernel| kernel.kind == KernelKind::Normal)
                .map(move |kernel| (index, kernel))
        })
    }

    /// A launch of the one kernel in `found`. A template's copies in several units are one kernel.
    fn the_one<'a>(&'a self, found: Vec<Found<'a>>) -> Option<Result<Launch<'a>, Misfit>> {
        let &(unit, first) = found.first()?;
        let copies = !is_static(first) && found.iter().all(|(_, kernel)| kernel.name == first.name);
        Some(if found.len() == 1 || copies {
            Ok(Launch::new(&self.units[unit], first))
        } else {
            Err(Misfit::AmbiguousKernel { kernels: names(found) })
        })
    }
}

#[cfg(feature = "capture")]
impl Module {
    /// For an object that is loaded as `program`, and whose globals another process has constructed.
    pub(crate) fn in_use(
        device: &Device,
        object: Arc<hiprun_object::Object>,
        program: Arc<dyn crate::backend::Program>,
    ) -> Self {
        let mut unit = Unit::new(device.clone(), object, None);
        unit.is_borrowed = true;
        *unit.state() = Some(super::unit::Loaded {
            program,
            pinned_stack: None,
            constructed: true,
            cut_short: false,
            pending: None,
        });
        Self { units: vec![unit] }
    }

    /// A launch of the kernel with exactly this name, which the first object must have.
    pub(crate) fn launch_packed(&self, name: &str, arguments: Vec<u8>) -> Launch<'_> {
        let unit = &self.units[0];
        let kernel = unit.object.kernels().iter().find(|kernel| kernel.name == name);
        let mut launch = Launch::new(unit, kernel.expect("the caller has found it there"));
        launch.settings.packed = Some(arguments);
        launch
    }

    /// Where the first object is loaded.
    pub(crate) fn base(&self) -> Option<u64> {
        self.units[0].state().as_ref()?.program.base()
    }
}

/// Whether the mangled name is that of a `static` function or of one in an unnamed namespace.
fn is_static(kernel: &Kernel) -> bool {
    let plain = kernel.plain_name();
    let last =
        plain.split('<').next().and_then(|name| name.rsplit("::").next()).unwrap_or_default();
    kernel.name.contains("_GLOBAL__N") || kernel.name.contains(&format!("L{}{last}", last.len()))
}

/// For each kernel, the shortest name that picks it from among the others.
fn names(found: Vec<Found<'_>>) -> Vec<String> {
    let mut names: Vec<String> =
        found.iter().map(|(_, kernel)| kernel.plain_name().into_owned()).collect();
    let longer: [fn(Found<'_>) -> String; 2] = [
        |(_, kernel)| demangle(&kernel.name).into_owned(),
        |(unit, kernel)| format!("{}@{unit}", demangle(&kernel.name)),
    ];
    for lengthen in longer {
        let mut uses = std::collections::HashMap::new();
        names.iter().for_each(|name| *uses.entry(name.clone()).or_insert(0) += 1);
        for (name, &kernel) in names.iter_mut().zip(&found).filter(|(name, _)| uses[*name] > 1) {
            *name = lengthen(kernel);
        }
    }
    names
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("kernels", &self.kernels()).finish_non_exhaustive()
    }
}
