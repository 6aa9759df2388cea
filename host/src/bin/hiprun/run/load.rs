//! From the file on the command line to a module on a device.

use std::path::Path;

use anyhow::anyhow;
use hiprun::internal::capture::is_capture;
use hiprun::internal::compile::{DEFAULT_TARGET, is_source};
use hiprun::{CodeObject, Device, Error, Launch, Misfit, Module};

use super::Args;
use crate::exit::usage;
use crate::{decode, devices, source};

pub struct Loaded {
    pub device: Device,
    pub module: Module,
    /// What `-k` comes to.
    kernel: Option<String>,
}

impl Loaded {
    /// Of a file's several targets, the emulator takes one that has the kernel.
    pub fn new(file: &Path, args: &Args) -> anyhow::Result<Self> {
        let target = args.target.as_ref().map(ToString::to_string);
        let (code, kernel) = open(file, target.as_deref(), args)?;
        let on = |device: Device| {
            Ok::<_, Error>(Self { module: device.load(&code)?, device, kernel: kernel.clone() })
        };
        let mut loaded = on(devices::choose(args.device, &code, target.as_deref())?)?;
        if loaded.lacks_kernel() {
            let others = code.targets().into_iter().filter(|other| other != loaded.device.target());
            let mut others = others.filter_map(|other| {
                let device = Device::emulator(&other).ok()?;
                let whole =
                    if target.is_some() { CodeObject::open(file).ok()? } else { code.clone() };
                Some(Self { module: device.load(&whole).ok()?, device, kernel: kernel.clone() })
            });
            match others.find(|other| !other.lacks_kernel()) {
                Some(other) if target.is_none() && loaded.device.is_emulator() => loaded = other,
                Some(other) => {
                    let error = loaded.launch().expect_err("it lacks the kernel");
                    let fitting = other.device.target();
                    return Err(usage(format!(
                        "{error}\nthe code for {fitting} has it: use `--device emu --target {fitting}`"
                    )));
                }
                None => {}
            }
        }
        devices::announce(args.device, &loaded.device);
        Ok(loaded)
    }

    pub fn launch(&self) -> hiprun::Result<Launch<'_>> {
        match &self.kernel {
            Some(name) => self.module.launch(name.trim()),
            None => self.module.launch_only(),
        }
    }

    fn lacks_kernel(&self) -> bool {
        matches!(self.launch(), Err(Error::NoKernels | Error::Misfit(Misfit::UnknownKernel { .. })))
    }
}

fn open(
    file: &Path,
    target: Option<&str>,
    args: &Args,
) -> anyhow::Result<(CodeObject, Option<String>)> {
    if is_source(file) {
        let target = target.map(String::from).or_else(|| devices::gpu_target(args.device));
        let target = target.as_deref().unwrap_or(DEFAULT_TARGET).parse().map_err(usage)?;
        let names_globals = !args.common.set.is_empty() || args.common.results.names_globals();
        let compile = args.common.compiler.compile(file, target).with_types(names_globals);
        return source::code_with(&compile, args.kernel.as_deref());
    }
    let code = CodeObject::open(file).map_err(|error| {
        if is_capture(file) {
            anyhow!("{} is a capture, not code; run it with `hiprun replay`", file.display())
        } else if decode::is_dump(file) {
            anyhow!("{} is a dump, not code; print it with `hiprun decode`", file.display())
        } else {
            error.into()
        }
    })?;
    args.common.compiler.refuse_for(file)?;
    Ok((target.map_or(Ok(code.clone()), |target| code.for_target(target))?, args.kernel.clone()))
}
