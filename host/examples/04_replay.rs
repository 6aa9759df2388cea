//! Writes a launch's output as a dump, and replays it without the code object or a device.

use hiprun::decoder::{Input, Reader};
use hiprun::{CodeObject, Device};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let code = CodeObject::from_bytes(include_bytes!("walk.co"))?;
    let device = Device::emulator_for(&code)?;
    let keys = device.upload(&[6_u32, 7])?;
    let depths = device.zeroed::<u32>(2)?;
    let report = device.load(&code)?.launch("walk")?.block(2).arg(&keys).arg(&depths).run()?;
    // `save_dump` writes a file, which `hiprun decode` reads too.
    let mut dump = Vec::new();
    report.output().write_dump(&mut dump)?;

    let reader = Reader::dump(Input::bytes(&dump))?;
    println!("{} on {}:", reader.run().kernel, reader.run().target);
    let mut text = String::new();
    for batch in reader {
        for record in batch?.records() {
            text += &record?.text();
        }
    }
    print!("{text}");
    assert_eq!(text, "key 6 takes 8 steps\nkey 7 takes 16 steps\n");
    Ok(())
}

#[test]
fn runs() -> Result<(), Box<dyn std::error::Error>> {
    main()
}
