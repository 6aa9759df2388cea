//! Many launches leave nothing behind. This test has its process to itself, because it counts what
//! the process holds.

use hiprun::{CodeObject, Device, Stack};

/// The process's address space in KiB, and its threads.
fn held() -> [u64; 2] {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    ["VmSize:", "Threads:"].map(|key| {
        let value = status.lines().find_map(|line| line.strip_prefix(key)).unwrap();
        value.split_whitespace().next().unwrap().parse().unwrap()
    })
}

#[test]
fn a_thousand_launches_hold_no_more_than_fifty() -> hiprun::Result<()> {
    let code = CodeObject::open(hiprun_suites::root().join("host/examples/walk.co"))?;
    let device = Device::emulator_for(&code)?;
    let module = device.load(&code)?;
    let mut before = [0; 2];
    for round in 0..1000_u32 {
        let (keys, depths) =
            (device.upload(&[1_u32 << (round % 8)])?, device.zeroed::<u32>(1 << 18)?);
        let (fresh, faults) = (device.load(&code)?, round % 8 == 7);
        let launch = if round % 2 == 0 { &module } else { &fresh }
            .launch("walk")?
            .arg(&keys)
            .arg(&depths)
            .origins(true);
        let report = launch.stack(if faults { Stack::Bytes(64) } else { Stack::Auto }).run()?;
        assert_eq!(
            (report.fault().is_some(), report.output().records().count()),
            (faults, usize::from(!faults))
        );
        if round == 50 {
            before = held();
        }
    }
    // Leaking any buffer or shadow would add at least 1 MiB a round. malloc may add an arena or two.
    let after = held();
    assert!(
        after[0] < before[0] + (256 << 10) && after[1] <= before[1] + 1,
        "{before:?} grew to {after:?}"
    );
    Ok(())
}
