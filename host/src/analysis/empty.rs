//! Kernels that do nothing, and which of them are meant to.
//!
//! Libraries instantiate a template once for each architecture, or wrap a body in `#if`, and launch only what fits
//! the device. So an empty kernel is by design if it is a template's instance that ends at once, or if a kernel of its
//! name has code elsewhere in the file. A plain kernel with no instruction at all never is.

use std::collections::HashSet;

use hiprun_emulator::disassemble;
use hiprun_object::{Kernel, Object, demangle};

use super::code::FIND_REMOVED;
use super::hazard::{Hazard, HazardKind, Site};

fn ends_at_once(object: &Object, kernel: &Kernel) -> bool {
    let first = || {
        let word = object.read(kernel.start_address(), 4)?;
        disassemble(object.target().processor(), kernel.descriptor.wave32, word).ok()?.next()
    };
    first().is_some_and(|instruction| instruction.mnemonic.starts_with("s_endpgm"))
}

/// The name without template arguments or parameters, and whether there were template arguments.
fn family(name: &str) -> (String, bool) {
    let full = demangle(name).replace("(anonymous namespace)", "");
    let end = full.find(['<', '(']).unwrap_or(full.len());
    (full[..end].to_owned(), full[end..].starts_with('<'))
}

/// The names of a file's kernels that do something.
#[derive(Default)]
pub struct Working {
    names: HashSet<String>,
    families: Option<HashSet<String>>,
}

impl Working {
    pub fn add(&mut self, object: &Object) {
        let working = object
            .kernels()
            .iter()
            .filter(|kernel| kernel.has_code && !ends_at_once(object, kernel));
        self.names.extend(working.map(|kernel| kernel.name.clone()));
        self.families = None;
    }

    /// Whether the empty kernel is meant to be so. It goes by the objects added so far.
    pub fn excuses(&mut self, empty: &Empty) -> bool {
        let (name, is_template) = family(&empty.name);
        let families = self
            .families
            .get_or_insert_with(|| self.names.iter().map(|name| family(name).0).collect());
        let has_relative = families.contains(&name);
        if empty.has_code { is_template || has_relative } else { is_template && has_relative }
    }
}

/// A kernel that does nothing.
pub struct Empty {
    name: String,
    has_code: bool,
    place: Site,
}

impl Empty {
    pub fn of(object: &Object, kernel: &Kernel) -> Option<Self> {
        let is_empty =
            !kernel.has_code || (!kernel.args.is_empty() && ends_at_once(object, kernel));
        is_empty.then(|| Self {
            name: kernel.name.clone(),
            has_code: kernel.has_code,
            place: Site::kernel(object, kernel),
        })
    }

    pub fn hazard(self, is_by_design: bool) -> Hazard {
        let (message, consequence) = if self.has_code {
            (
                "the kernel takes arguments, but its code is a lone s_endpgm",
                "every launch succeeds and does nothing",
            )
        } else {
            (
                "the kernel has no code, not even an s_endpgm",
                "a launch runs whatever follows it in the file, often another kernel",
            )
        };
        let (kind, fix) = if is_by_design {
            (
                HazardKind::EmptyByDesign,
                "none, if the host launches another instance on this target".into(),
            )
        } else {
            (
                HazardKind::EmptyKernel,
                format!("look for undefined behaviour or a removed callee: {FIND_REMOVED}"),
            )
        };
        Hazard {
            kind,
            place: self.place,
            message: message.into(),
            consequence: consequence.into(),
            fix,
        }
    }
}
