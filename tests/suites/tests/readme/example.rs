fn main() -> Result<(), Box<dyn std::error::Error>> {
    let code = hiprun::CodeObject::open("examples/hello.co")?;
    let device = hiprun::Device::emulator_for(&code)?; // or: unsafe { hiprun::Device::hip(0)? }
    let module = device.load(&code)?;
    let report = module.launch("hello")?.grid(1).block(4).run()?;
    report.output().write_to(std::io::stdout())?;
    Ok(report.check()?) // a fault or lost output becomes an error
}
