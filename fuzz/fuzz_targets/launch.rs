//! Loads a damaged code object on the emulator and runs its first kernel.

#![no_main]

use std::time::Duration;

use hiprun::{Arg, CodeObject, Device, Local};
use hiprun_object::ArgumentKind;

fn launch(data: &[u8]) -> hiprun::Result<()> {
    let code = CodeObject::from_bytes(data)?;
    let device = Device::emulator_for(&code)?;
    let module = device.load(&code)?;
    let Some(&name) = module.kernels().first() else {
        return Ok(());
    };
    let mut launch = module.launch(name)?;
    let buffer = device.zeroed::<u8>(4096)?;
    for arg in &hiprun::internal::kernel(&launch).args {
        launch = launch.arg(match arg.kind {
            ArgumentKind::Buffer => Arg::from(&buffer),
            ArgumentKind::DynamicShared => Local(256).into(),
            _ => Arg::bytes(&vec![1; arg.size as usize]),
        });
    }
    let launch =
        launch.grid(2).block(70).threads(1).origins(true).printf_buffer(1 << 16).finalize(true);
    let report = launch.timeout(Duration::from_millis(20)).run()?;
    hiprun_fuzz::read_records(report.output().records());
    report.check()
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let _ = launch(data).map_err(|error| error.to_string());
});
