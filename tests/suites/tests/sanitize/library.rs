//! The checkers and the profile, from Rust.

use hiprun::{Buffer, CodeObject, Device, Error, FindingKind, Module, Report};

use crate::{case, marked_lines, object};

const SUMS: &str = "limits/bug_output_not_cleared.hip";

fn load() -> (Device, Module) {
    let code = CodeObject::open(object(&case(SUMS), "gfx942", "-O2")).unwrap();
    let device = Device::emulator_for(&code).unwrap();
    let module = device.load(&code).unwrap();
    (device, module)
}

fn add(module: &Module, from: &Buffer<i32>, to: &mut Buffer<i32>, kinds: &[FindingKind]) -> Report {
    module.launch("k").unwrap().block(128).arg(from).arg(to).sanitize(kinds).run().unwrap()
}

#[test]
#[ignore = "needs clang"]
fn a_marked_buffer_is_unset_until_it_is_written() {
    let (device, module) = load();
    let ones = device.upload(&[1; 128]).unwrap();
    let mut sums = device.zeroed(128).unwrap();
    sums.mark_uninit();
    sums.write(0, &[0; 100]).unwrap();

    let report = add(&module, &ones, &mut sums, FindingKind::DEFAULT);
    let [finding] = report.findings() else { panic!("{:?}", report.findings()) };
    assert_eq!((finding.kind, finding.count), (FindingKind::Uninitialised, 28));
    assert_eq!(finding.places[0].thread, 100);
    assert_eq!(
        [u64::from(finding.places[0].location().unwrap().line)],
        *marked_lines(&case(SUMS).source, "here")
    );
    assert!(matches!(report.check(), Err(Error::Findings(all)) if all == report.findings()));

    add(&module, &ones, &mut sums, FindingKind::DEFAULT).check().unwrap();
    assert_eq!(sums.to_vec().unwrap(), [2; 128]);
}

#[test]
#[ignore = "needs clang"]
fn a_launch_that_is_not_checked_may_have_set_anything() {
    let (device, module) = load();
    let ones = device.upload(&[1; 128]).unwrap();
    let mut sums = device.zeroed(128).unwrap();
    sums.mark_uninit();
    add(&module, &ones, &mut sums, &[]).check().unwrap();
    add(&module, &ones, &mut sums, FindingKind::DEFAULT).check().unwrap();
}

#[test]
#[ignore = "needs clang"]
fn each_launch_has_a_profile_of_its_own() {
    let (device, module) = load();
    let ones = device.upload(&[1; 128]).unwrap();
    let mut sums = device.zeroed::<i32>(128).unwrap();
    for _ in 0..2 {
        sums.mark_uninit();
        let launch = module.launch("k").unwrap().block(128).arg(&ones).arg(&mut sums);
        let launch = launch.sanitize(FindingKind::DEFAULT).allow(FindingKind::Uninitialised);
        let report = launch.profile(true).run().unwrap();
        report.check().unwrap();
        let total = report.profile().unwrap().total();
        assert_eq!(Some(total.instructions), report.wave_instructions());
        assert_eq!(total.global_bytes_used, 3 * 128 * 4);
    }
}
