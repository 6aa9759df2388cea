//! Kernels that call the host. All of these run on both back ends.

use hiprun::{Device, Error, Module};
use hiprun_suites::{CLANG, rocm};

use crate::{Outcome, line_of, on_hip, open, text, text_of};

const LONG: &str = "a string that is longer than the fifty-six bytes of one packet";

pub fn load_hostcall() -> (Device, Module) {
    open(rocm::clang_hip(CLANG, "library/hostcall.hip", "gfx942", "-g"))
}

#[test]
#[ignore = "needs ROCm"]
fn printf_returns_its_length_and_knows_its_origin() -> Outcome {
    let (device, module) = load_hostcall();
    greets(&device, &module)
}

fn greets(device: &Device, module: &Module) -> Outcome {
    let lengths = device.zeroed::<i32>(300)?;
    let report =
        module.launch("greet")?.grid(3).block(100).arg(&lengths).origins(!on_hip()).run()?;
    for record in report.output().records().flatten().filter(|_| !on_hip()) {
        let origin = record.origin().unwrap();
        assert_eq!(record.text(), format!("{} {} {LONG}\n", origin.block, origin.thread));
        assert_eq!(origin.source.unwrap().1, line_of("hostcall.hip", "greets"));
    }
    let mut expected =
        Vec::from_iter((0..300).map(|index| format!("{} {} {LONG}", index / 100, index % 100)));
    assert_eq!(
        lengths.to_vec()?,
        Vec::from_iter(expected.iter().map(|line| line.len() as i32 + 1))
    );
    let mut lines = Vec::from_iter(text(report).lines().map(String::from));
    lines.sort();
    expected.sort();
    assert_eq!(lines, expected);
    Ok(())
}

#[test]
#[ignore = "needs ROCm"]
fn lines_arrive_while_the_kernel_runs() -> Outcome {
    let (device, module) = load_hostcall();
    let mut flag = device.zeroed::<u32>(1)?;
    let mut streamed = String::new();
    let launch = module.launch("print_and_spin")?.arg(&flag);
    // The kernel ends only once its line has been seen.
    let on_print = |batch: &hiprun::Output| {
        streamed += &text_of(batch);
        flag.write(0, &[1]).unwrap();
    };
    let kept = text(launch.on_print(on_print).run()?);
    assert_eq!((&*streamed, &*kept), ("live\n", ""));
    Ok(())
}

#[test]
#[ignore = "needs ROCm"]
fn blocks_from_malloc_outlive_their_launch() -> Outcome {
    let (device, module) = load_hostcall();
    // The device library cuts small blocks from slabs, and asks the host for large ones.
    for words in [5_u32, 2000] {
        let (blocks, sums) = (device.zeroed::<u64>(8)?, device.zeroed::<u32>(8)?);
        module.launch("make")?.block(8).arg(&blocks).arg(words).run()?.check()?;
        module
            .launch("sum_and_free")?
            .block(8)
            .arg(&blocks)
            .arg(words)
            .arg(&sums)
            .run()?
            .check()?;
        assert_eq!(sums.to_vec()?, Vec::from_iter((0..8).map(|thread| thread * words)));
    }
    Ok(())
}

#[track_caller]
fn assert_refused(result: hiprun::Result<hiprun::Report>, name: &str) {
    assert!(
        matches!(&result, Err(Error::Hostcall(cause)) if cause.to_string().contains(name)),
        "{result:?}"
    );
}

/// A refusal leaves the kernel waiting, and so a GPU lost; `gpu` gives these a process each.
pub fn refuses_a_host_function() -> Outcome {
    let (_, module) = load_hostcall();
    assert_refused(module.launch("ask")?.arg(1).run(), "service 1 (a call of a host function)");
    Ok(())
}

#[test]
#[ignore = "needs ROCm"]
fn the_phase_protocol_is_served_whether_or_not_the_object_shows_it() -> Outcome {
    for flags in ["-g", "-g -DMARKED"] {
        let object = rocm::clang_hip(CLANG, "library/phase.hip", "gfx942", flags);
        let parsed = hiprun_object::Object::parse(std::fs::read(&object)?)?;
        assert_eq!(parsed.symbol("last_signal_time").is_some(), flags.contains("MARKED"));
        let (device, module) = open(object);
        greets(&device, &module)?;

        let blocks = device.zeroed::<u64>(8)?;
        let sums = device.zeroed::<u32>(8)?;
        module.launch("make")?.block(8).arg(&blocks).arg(2000).run()?.check()?;
        module.launch("sum_and_free")?.block(8).arg(&blocks).arg(2000).arg(&sums).run()?.check()?;
        assert_eq!(sums.to_vec()?, Vec::from_iter((0..8).map(|thread| 2000 * thread)));
    }
    Ok(())
}
