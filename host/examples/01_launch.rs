//! Launches a kernel, shows what it printed, and reads its results.

use hiprun::{CodeObject, Device};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let code = CodeObject::from_bytes(include_bytes!("walk.co"))?;
    // For a GPU: unsafe { Device::hip(0) }
    let device = Device::emulator_for(&code)?;
    let module = device.load(&code)?;
    let keys = device.upload(&[3_u32, 1, 4, 1])?;
    let mut depths = device.zeroed::<u32>(4)?;

    let report = module.launch("walk")?.grid(1).block(4).arg(&keys).arg(&mut depths).run()?;
    // Output first: after a fault, it is what you want to see.
    report.output().write_to(std::io::stdout())?;
    report.check()?;

    assert_eq!(depths.to_vec()?, [7, 0, 2, 0]);
    assert_eq!(module.global::<u32>("longest")?.to_vec()?, [7]);
    Ok(())
}

#[test]
fn runs() -> Result<(), Box<dyn std::error::Error>> {
    main()
}
