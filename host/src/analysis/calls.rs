//! Which functions a kernel can reach, and why its stack is dynamic.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use hiprun_object::{Descriptor, Kernel, Object, SymbolKind};

use super::flow::{Callee, Function, Reader};

/// The functions of one object, each read when it is first reached.
pub struct CallGraph<'a> {
    object: &'a Object,
    reader: Reader<'a>,
    /// By where their waves start.
    kernels: HashMap<u64, &'a Descriptor>,
    functions: HashMap<u64, Rc<Function>>,
}

/// What the calls from some entry points lead to.
#[derive(Default)]
pub struct Reach {
    /// The functions, by address.
    pub functions: BTreeMap<u64, Rc<Function>>,
    /// One that is called again before it has returned.
    recursive: Option<u64>,
}

impl<'a> CallGraph<'a> {
    pub fn new(object: &'a Object) -> Self {
        let kernels = object.kernels().iter().filter(|kernel| kernel.has_code);
        let kernels = kernels.map(|kernel| (kernel.start_address(), &kernel.descriptor)).collect();
        Self { object, reader: Reader::new(object), kernels, functions: HashMap::new() }
    }

    /// The function that starts at `address`. A wave has the same size in all the functions it calls.
    fn function(&mut self, address: u64, wave32: bool) -> Rc<Function> {
        self.functions
            .entry(address)
            .or_insert_with(|| {
                self.reader.read(address, wave32, self.kernels.get(&address).copied()).into()
            })
            .clone()
    }

    /// Adds all that `start` calls directly, depth first.
    fn visit(&mut self, start: u64, wave32: bool, reach: &mut Reach) {
        enum Step {
            Enter(u64),
            Leave(u64),
        }
        let mut steps = vec![Step::Enter(start)];
        let mut open = BTreeSet::new();
        while let Some(step) = steps.pop() {
            match step {
                Step::Leave(address) => drop(open.remove(&address)),
                Step::Enter(address) if open.contains(&address) => {
                    reach.recursive = reach.recursive.or(Some(address))
                }
                Step::Enter(address) if reach.functions.contains_key(&address) => {}
                Step::Enter(address) => {
                    let function = self.function(address, wave32);
                    open.insert(address);
                    steps.push(Step::Leave(address));
                    steps.extend(function.calls.values().filter_map(|callee| match callee {
                        Callee::At(address) => Some(Step::Enter(*address)),
                        _ => None,
                    }));
                    reach.functions.insert(address, function);
                }
            }
        }
    }

    /// All that `kernels` may run. An indirect call may lead to any device function.
    pub fn reach(&mut self, kernels: &[&Kernel]) -> Reach {
        let mut reach = Reach::default();
        for kernel in kernels.iter().filter(|kernel| kernel.has_code) {
            self.visit(kernel.start_address(), kernel.descriptor.wave32, &mut reach);
        }
        if reach.indirect_call().is_some() {
            let entries: BTreeSet<u64> =
                self.object.kernels().iter().map(Kernel::entry_address).collect();
            let functions =
                self.object.symbols().iter().filter(|symbol| symbol.kind == SymbolKind::Function);
            for function in functions.filter(|function| !entries.contains(&function.address)) {
                self.visit(function.address, kernels[0].descriptor.wave32, &mut reach);
            }
        }
        reach
    }

    /// What in the code makes the kernel's stack dynamic, with one example of each kind.
    pub fn dynamic_stack_causes(&mut self, kernel: &Kernel) -> Vec<String> {
        let mut reach = Reach::default();
        if kernel.descriptor.dynamic_stack {
            self.visit(kernel.start_address(), kernel.descriptor.wave32, &mut reach);
        }
        let alloca = reach.functions.values().find_map(|function| function.alloca);
        let causes = [
            ("recursion", reach.recursive),
            ("an indirect call", reach.indirect_call()),
            ("an alloca or variable-length array", alloca),
        ];
        let describe = |(cause, address): (&str, Option<u64>)| {
            let location = self.object.locate(address?);
            let function = location.function.map_or_else(
                || format!("the code at {:#x}", location.offset),
                |name| format!("`{name}`"),
            );
            Some(format!("{cause} in {function}"))
        };
        causes.into_iter().filter_map(describe).collect()
    }
}

impl Reach {
    /// The addresses of the calls to `callee`.
    pub fn calls_to(&self, callee: Callee) -> impl Iterator<Item = u64> {
        let calls = self.functions.values().flat_map(|function| &function.calls);
        calls.filter(move |call| *call.1 == callee).map(|call| *call.0)
    }

    fn indirect_call(&self) -> Option<u64> {
        self.calls_to(Callee::Unknown).next()
    }
}
