//! Reads each printf's arguments as numbers, with the thread that printed them.

use hiprun::decoder::Value::Unsigned;
use hiprun::{CodeObject, Device};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let code = CodeObject::from_bytes(include_bytes!("walk.co"))?;
    let device = Device::emulator_for(&code)?;
    let module = device.load(&code)?;
    let keys = device.upload(&Vec::from_iter(1..=64_u32))?;
    let mut depths = device.zeroed::<u32>(64)?;

    let report =
        module.launch("walk")?.grid(4).block(16).arg(&keys).arg(&mut depths).origins(true).run()?;
    report.check()?;

    let mut long_walks = Vec::new();
    for record in report.output().records() {
        let record = record?;
        if let [Unsigned(key), Unsigned(steps @ 110..)] = record.args().collect::<Vec<_>>()[..]
            && let Some(origin) = record.origin()
        {
            println!("block {}, thread {}: {key} takes {steps} steps", origin.block, origin.thread);
            long_walks.push((key, origin.block, origin.thread));
        }
    }
    long_walks.sort();
    assert_eq!(long_walks, [(27, 1, 10), (54, 3, 5), (55, 3, 6)]);
    Ok(())
}

#[test]
fn runs() -> Result<(), Box<dyn std::error::Error>> {
    main()
}
