//! The library through its public interface, on the emulator and through AMD's runtime.

mod faults;
mod gpu;
mod hostcall;
mod launching;
mod printing;
mod streaming;

use std::path::PathBuf;

use hiprun::{CodeObject, Device, Module, Output, Report};
use hiprun_suites::{Compile, root};

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Set in the copies of this program that `gpu` starts over the stand-in driver.
fn on_hip() -> bool {
    std::env::var_os("HSA_STANDIN_TARGET").is_some()
}

fn open(object: PathBuf) -> (Device, Module) {
    let code = CodeObject::open(object).unwrap();
    let device = if on_hip() {
        // SAFETY: the stand-in's GPU is the emulator, which checks every access.
        unsafe { Device::hip(0) }
    } else {
        Device::emulator_for(&code)
    }
    .unwrap();
    let module = device.load(&code).unwrap();
    (device, module)
}

fn compile(name: &str) -> Compile {
    Compile::file(format!("library/{name}")).flags("-g")
}

fn load(name: &str) -> (Device, Module) {
    open(compile(name).build())
}

fn text_of(output: &Output) -> String {
    output.records().flatten().map(|record| record.text()).collect()
}

/// The text of a launch that must have gone well.
#[track_caller]
fn text(report: Report) -> String {
    report.check().unwrap();
    text_of(report.output())
}

/// The number of the line of a test kernel that ends with `comment`.
fn line_of(name: &str, comment: &str) -> u32 {
    let source = std::fs::read_to_string(root().join("tests/kernels/library").join(name)).unwrap();
    source.lines().position(|line| line.ends_with(&format!("// {comment}"))).unwrap() as u32 + 1
}
