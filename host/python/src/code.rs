//! Compiling and loading code, and finding its kernels and variables.

use std::ffi::OsString;
use std::path::PathBuf;

use hiprun::internal::array::Element;
use hiprun::internal::compile::{Compile, Messages};
use hiprun::internal::triton::{self, Needs};
use hiprun::{CodeObject, Device};
use hiprun_object::{Parameter, Scalar, Target};
use pyo3::prelude::*;

use crate::errors::{CompileError, bad_argument, raise};
use crate::fork::{self, Guarded};
use crate::launch::{self, Options, Passed};
use crate::memory::{self, Memory};
use crate::outcome::Outcome;

#[pyfunction]
pub fn is_source(path: PathBuf) -> bool {
    hiprun::internal::compile::is_source(&path)
}

/// The processor's name, its wave size and its bytes of LDS, if the emulator has it.
#[pyfunction]
pub fn describe_target(target: &str) -> PyResult<(String, u32, u32)> {
    let target: Target = memory::emulator(target)?.target().parse().map_err(bad_argument)?;
    Ok((target.processor().to_owned(), target.default_wave_size(), target.lds_size()))
}

/// Gives the code object, the compiler's warnings, and the name under which the code has `kernel`.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "Python passes them by name")]
pub fn compile(
    py: Python<'_>,
    path: PathBuf,
    target: &str,
    defines: Vec<OsString>,
    include: Vec<PathBuf>,
    level: Option<String>,
    flags: Vec<OsString>,
    kernel: Option<&str>,
) -> PyResult<(Vec<u8>, String, Option<String>)> {
    let job = Compile::new(path, target.parse().map_err(bad_argument)?)
        .defines(defines)
        .include_folders(include)
        .level(level)
        .flags(flags);
    let mut said = Vec::new();
    let result = py.detach(|| {
        let messages = Messages { sink: &mut said, colour: false, quiet: true };
        match kernel {
            Some(name) => job.run_for_kernel(name, messages).map(|(elf, name)| (elf, Some(name))),
            None => Ok((job.run(messages)?, None)),
        }
    });
    // Ctrl-C ends the compiler too, which is then not at fault.
    py.check_signals()?;
    let said = String::from_utf8_lossy(&said).into_owned();
    match result {
        Ok((elf, name)) => Ok((elf, said, name)),
        Err(error) => Err(CompileError::new_err(format!("{error}\n{said}").trim_end().to_owned())),
    }
}

#[pyclass(frozen, weakref, module = "hiprun._native")]
pub struct Module {
    pub module: Guarded<hiprun::Module>,
    pub device: Device,
    /// Triton's metadata.
    json: Option<String>,
}

impl Module {
    fn new(
        code: hiprun::Result<CodeObject>,
        target: Option<&str>,
        json: Option<String>,
    ) -> PyResult<Self> {
        let code = code.map_err(raise)?;
        let device = match target {
            Some(target) => memory::emulator(target)?,
            None => memory::emulator(Device::emulator_for(&code).map_err(raise)?.target())?,
        };
        Ok(Self { module: Guarded::new(device.load(&code).map_err(raise)?), device, json })
    }
}

#[pymethods]
impl Module {
    #[staticmethod]
    fn open(path: PathBuf, target: Option<&str>) -> PyResult<Self> {
        Self::new(CodeObject::open(&path), target, triton::json_beside(&path))
    }

    #[staticmethod]
    fn from_bytes(code: &[u8], target: Option<&str>, json: Option<String>) -> PyResult<Self> {
        Self::new(CodeObject::from_bytes(code), target, json)
    }

    #[getter]
    fn target(&self) -> &str {
        self.device.target()
    }

    fn kernels(&self) -> Vec<String> {
        hiprun::internal::kernel_names(&self.module)
    }

    fn variable(&self, py: Python<'_>, name: &str) -> PyResult<Memory> {
        Ok(Memory::of(fork::unlocked(py, || self.module.global(name))?.map_err(raise)?))
    }

    fn kernel(this: Py<Self>, name: &str) -> PyResult<Kernel> {
        let module = this.get();
        let launch = module.module.launch(name).map_err(raise)?;
        let kernel = hiprun::internal::kernel(&launch);
        let needs = Needs::of(module.json.as_deref(), hiprun::internal::object(&launch), kernel);
        let mut declaration = kernel.declaration();
        let own = declaration.parameters.len().saturating_sub(needs.appended());
        declaration.parameters.truncate(own);
        // A symbol is found quickly, but static kernels may share one.
        let is_unique = module.module.launch(&kernel.name).is_ok();
        let facts = Facts {
            name: kernel.plain_name().into_owned(),
            signature: declaration.to_string(),
            parameters: declaration.parameters.iter().map(ParameterFacts::of).collect(),
            vgprs: kernel.vgprs + kernel.agprs.unwrap_or(0),
            scratch: kernel.descriptor.private_size,
            max_block: kernel.max_block,
        };
        let key = if is_unique { kernel.name.clone() } else { name.to_owned() };
        drop(launch);
        Ok(Kernel { module: this, key, needs, facts })
    }
}

#[derive(Clone, IntoPyObject)]
struct Facts {
    name: String,
    signature: String,
    parameters: Vec<ParameterFacts>,
    vgprs: u32,
    scratch: u32,
    max_block: u32,
}

#[derive(Clone, IntoPyObject)]
struct ParameterFacts {
    kind: String,
    size: u32,
    name: Option<String>,
    type_name: Option<String>,
    scalar: Option<String>,
    pointee: Option<String>,
}

impl ParameterFacts {
    fn of(parameter: &Parameter<'_>) -> Self {
        let name_of = |scalar: Scalar| Element::from(scalar).to_string();
        Self {
            kind: parameter.argument.kind.name().to_owned(),
            size: parameter.argument.size,
            name: parameter.argument.name.clone(),
            type_name: parameter.type_name.clone(),
            scalar: parameter.scalar.map(name_of),
            pointee: parameter.pointee.map(name_of),
        }
    }
}

#[pyclass(frozen, module = "hiprun._native")]
pub struct Kernel {
    pub module: Py<Module>,
    /// The name to find it by.
    pub key: String,
    pub needs: Needs,
    #[pyo3(get)]
    facts: Facts,
}

#[pymethods]
impl Kernel {
    /// `write` is called with each stretch of output, and whether it is for stderr.
    #[expect(clippy::too_many_arguments, reason = "a launch has so many parts")]
    fn run(
        &self,
        py: Python<'_>,
        arguments: Vec<Passed<'_>>,
        grid: [u32; 3],
        block: Option<[u32; 3]>,
        shared: Option<u64>,
        options: &Options,
        is_only_thread: bool,
        write: Option<Py<PyAny>>,
    ) -> PyResult<Outcome> {
        let job = launch::Job {
            kernel: self,
            arguments: arguments.into_iter().map(Passed::into_arg).collect::<PyResult<_>>()?,
            grid,
            block,
            shared,
            options,
            is_only_thread,
            write: write.as_ref(),
        };
        job.run(py)
    }
}
