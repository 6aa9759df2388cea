//! One code object on one device: loading it, and the life of its globals.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use hiprun_decoder::Table;
use hiprun_object::{Edits, Kernel, KernelKind, Object, Symbol, SymbolKind};

use super::{Execution, Settings, constructors};
use crate::backend::{Memory, Program};
use crate::code::bad_code;
use crate::print::{COUNTS_LOSSES, Printing};
use crate::{Device, End, Misfit, Result, lock};

/// A drop can neither fail nor be cancelled, so its destructors get a time limit.
const DROP_LIMIT: Duration = Duration::from_secs(10);

pub(crate) struct Unit {
    loaded: Mutex<Option<Loaded>>,
    table: OnceLock<Arc<Table>>,
    pub object: Arc<Object>,
    pub path: Option<PathBuf>,
    pub reserved_stack: u32,
    pub device: Device,
    /// Whether its globals were constructed in another process, and are not to be destroyed here.
    pub is_borrowed: bool,
}

/// The object's image on the device.
pub(crate) struct Loaded {
    pub program: Arc<dyn Program>,
    /// The stack that was written into the image, because ROCm would cut it.
    pub pinned_stack: Option<u32>,
    /// Whether the constructors have run, and the destructors have not.
    pub constructed: bool,
    /// Whether the last launch was cut short, after which the globals are not fit to be destroyed.
    pub cut_short: bool,
    /// What constructors printed outside of a launch. The next report starts with it.
    pub pending: Option<Printing>,
}

impl Unit {
    pub fn new(device: Device, object: Arc<Object>, path: Option<PathBuf>) -> Self {
        Self {
            loaded: Mutex::default(),
            table: OnceLock::new(),
            object,
            path,
            reserved_stack: 0,
            device,
            is_borrowed: false,
        }
    }

    /// The init or the fini kernels, in the order in which they run.
    pub fn kernels(&self, kind: KernelKind) -> Result<Vec<&Kernel>> {
        if kind == KernelKind::Init {
            return constructors::kernels(&self.object, &self.device);
        }
        let kernels = self.object.kernels().iter();
        Ok(kernels.filter(|kernel| kernel.kind == kind).collect())
    }

    /// The program's own variables, static ones included.
    fn all_variables(&self) -> impl Iterator<Item = &Symbol> {
        self.object.symbols().iter().filter(|symbol| {
            let is_marker = symbol.name.starts_with("__hip_cuid_") || symbol.name == COUNTS_LOSSES;
            symbol.kind == SymbolKind::Object
                && symbol.size > 0
                && !is_marker
                && !symbol.name.ends_with(".kd")
        })
    }

    /// The variables that the host can reach. HIP finds only those that are exported.
    pub fn variables(&self) -> impl Iterator<Item = &Symbol> {
        let managed = self.object.managed_variables();
        let pointers: HashSet<_> = managed.iter().map(|(pointer, _)| pointer.address).collect();
        self.all_variables()
            .filter(move |symbol| symbol.exported && !pointers.contains(&symbol.address))
    }

    /// Whether loading the image again would lose anything. The host may write to `__constant__` too.
    fn has_state(&self) -> bool {
        let sections = self.object.sections().iter();
        let mutable: Vec<_> =
            sections.filter(|section| section.writable && section.name != ".data.rel.ro").collect();
        self.all_variables().any(|symbol| {
            let is_generated = symbol.name.starts_with("_ZT") || symbol.name.starts_with("__oclc_");
            symbol.exported && !is_generated
                || mutable.iter().any(|section| section.range.contains(&symbol.address))
        })
    }

    pub fn state(&self) -> MutexGuard<'_, Option<Loaded>> {
        lock(&self.loaded)
    }

    /// The image, loaded so that it can give a dynamic stack of `stack` bytes.
    pub fn load<'a>(&self, state: &'a mut Option<Loaded>, stack: u32) -> Result<&'a mut Loaded> {
        let cut = self.device.abilities().stack_cut.unwrap_or(u32::MAX);
        let pin = Some(stack.max(self.reserved_stack)).filter(|&bytes| bytes > cut);
        match state.as_ref().map(|loaded| loaded.pinned_stack) {
            Some(pinned) if pinned == pin => {}
            Some(pinned) if self.has_state() && pinned < pin => {
                let loaded = pinned.unwrap_or(cut);
                return Err(Misfit::StackNotReserved { bytes: stack, loaded }.into());
            }
            Some(_) if self.has_state() => {}
            _ => *state = None,
        }
        match state {
            Some(loaded) => Ok(loaded),
            None => {
                // Before HIP refuses the file without saying why.
                self.kernels(KernelKind::Init)?;
                let edits = Edits {
                    printf: true,
                    hostcall: true,
                    local_pointers: true,
                    heap: true,
                    init_fini: true,
                    stack: pin,
                };
                let image = self.object.edited(&edits).map_err(bad_code(&self.path))?;
                let program = self.device.0.backend.load(image)?.into();
                Ok(state.insert(Loaded {
                    program,
                    pinned_stack: pin,
                    constructed: false,
                    cut_short: false,
                    pending: None,
                }))
            }
        }
    }

    /// A collector for what `loaded`'s kernels print next.
    pub fn printing(&self, loaded: &mut Loaded) -> Printing {
        let table = self.table.get_or_init(|| Arc::new(Table::parse(self.object.printf_entries())));
        loaded.pending.take().unwrap_or_else(|| {
            Printing::new(&self.device, &self.object, table, loaded.program.clone())
        })
    }

    /// A variable's memory. Constructors run first, so that they cannot undo the caller's writes.
    pub fn global(&self, symbol: &Symbol) -> Result<Arc<dyn Memory>> {
        self.constructed()?.global(symbol)
    }

    /// The image, once its constructors have run.
    pub fn constructed(&self) -> Result<Arc<dyn Program>> {
        let mut state = self.state();
        let stack = state.as_ref().and_then(|loaded| loaded.pinned_stack).unwrap_or(0);
        let loaded = self.load(&mut state, stack)?;
        if !loaded.constructed {
            let settings = Settings::default();
            let mut execution = Execution::new(self, loaded, &settings);
            execution.run_all(KernelKind::Init)?.check()?;
            loaded.constructed = true;
            loaded.pending = (!execution.printing.is_empty()?).then_some(execution.printing);
        }
        Ok(loaded.program.clone())
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        let loaded = self.state().take().filter(|_| !self.is_borrowed);
        if let Some(mut loaded) = loaded.filter(|loaded| loaded.constructed && !loaded.cut_short) {
            let settings = Settings { timeout: Some(DROP_LIMIT), ..Settings::default() };
            let _: Result<End> =
                Execution::new(self, &mut loaded, &settings).run_all(KernelKind::Fini);
        }
    }
}
