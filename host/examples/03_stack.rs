//! Measures a recursive kernel's stack, then shows what HIP's default would do to it.

use hiprun::{CodeObject, Device, FaultKind, Stack, StackUse};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let code = CodeObject::from_bytes(include_bytes!("walk.co"))?;
    let device = Device::emulator_for(&code)?;
    let module = device.load(&code)?;
    let keys = device.upload(&[27_u32])?;
    let depths = device.zeroed::<u32>(1)?;
    let walk = |stack| module.launch("walk")?.arg(&keys).arg(&depths).stack(stack).run();

    let peak = walk(Stack::Auto)?.stack_peak().ok_or("the emulator always measures")?;
    println!("for this input: hipDeviceSetLimit(hipLimitStackSize, {peak});");
    walk(Stack::Bytes(peak.into()))?.check()?;

    let report = walk(Stack::Bytes(StackUse::HIP_DEFAULT.into()))?;
    let fault = report.fault().ok_or("111 calls cannot fit in 1 KiB")?;
    println!("without that: {fault}");
    assert_eq!(fault.kind, FaultKind::StackOverflow);
    Ok(())
}

#[test]
fn runs() -> Result<(), Box<dyn std::error::Error>> {
    main()
}
