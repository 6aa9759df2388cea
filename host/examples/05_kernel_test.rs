//! Unit tests of a kernel that need no GPU: `cargo test --example 05_kernel_test`.

use hiprun::{CodeObject, Device, Result};

/// The kernel as a function. A fault or lost output is an error.
fn walk(keys: &[u32], threads: u32) -> Result<Vec<u32>> {
    let code = CodeObject::from_bytes(include_bytes!("walk.co"))?;
    let device = Device::emulator_for(&code)?;
    let keys = device.upload(keys)?;
    let mut depths = device.zeroed(keys.len())?;
    device
        .load(&code)?
        .launch("walk")?
        .block(threads)
        .arg(&keys)
        .arg(&mut depths)
        .run()?
        .check()?;
    depths.to_vec()
}

fn main() -> Result<()> {
    println!("{:?}", walk(&[9, 27], 2)?);
    Ok(())
}

#[test]
fn counts_the_steps_to_one() -> Result<()> {
    assert_eq!(walk(&[1, 2, 9, 27], 4)?, [0, 1, 19, 111]);
    Ok(())
}

#[test]
fn a_thread_too_many_reads_past_the_keys() {
    let Err(hiprun::Error::Fault(fault)) = walk(&[1, 2], 3) else {
        panic!("the kernel did not fault")
    };
    assert_eq!(fault.thread, Some(2));
    assert_eq!(fault.access.and_then(|access| access.region), Some(hiprun::Region::Argument(0)));
}
