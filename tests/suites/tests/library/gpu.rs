//! The library through AMD's runtime. The stand-in driver must be preloaded, and a kernel that
//! does not end takes its GPU with it, so each test here runs again in a process of its own.

use std::process::Command;

use hiprun::internal::ROCM_STACK_CUT;
use hiprun::{Error, Misfit, Stack};
use hiprun_suites::{Run, rocm};

use crate::{Outcome, faults, hostcall, load, on_hip};

fn rerun(filters: &[&str]) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let ran = rocm::over_standin(&mut command, "gfx942")
        .arg("--include-ignored")
        .args(filters)
        .run()
        .exits(0);
    for filter in filters.iter().filter(|filter| !filter.starts_with("--")) {
        assert!(ran.stdout.contains(&format!("test {filter}")), "no test is called {filter}");
    }
}

fn over_standin(test: impl FnOnce() -> Outcome) -> Outcome {
    if on_hip() {
        // SAFETY: this process has no other use for SIGABRT.
        unsafe { hiprun::catch_hip_aborts() };
        return test();
    }
    rerun(&["--exact", std::thread::current().name().unwrap()]);
    Ok(())
}

#[test]
#[ignore = "needs ROCm"]
fn the_tests_for_both_back_ends_pass() {
    rerun(&["launching::", "printing::", "streaming::", "hostcall::"]);
}

#[test]
#[ignore = "needs ROCm"]
fn a_half_written_packet_is_not_shown() -> Outcome {
    over_standin(faults::leaves_out_a_half_written_packet)
}

#[test]
#[ignore = "needs ROCm"]
fn a_host_function_is_refused() -> Outcome {
    over_standin(hostcall::refuses_a_host_function)
}

#[test]
#[ignore = "needs ROCm"]
fn measuring_leaves_the_arguments_alone_and_gets_past_the_cut() -> Outcome {
    over_standin(|| {
        let (device, module) = load("faults.hip");
        let out = device.upload(&[1_u32])?;
        let report = module.launch("deep")?.arg(500).arg(&out).stack(Stack::Measure).run()?;
        report.check()?;
        assert_eq!(out.to_vec()?, [1 + 500 * 501 / 2], "the kernel adds to what it finds");
        let stack = report.stack();
        assert!(stack.peak > Some(ROCM_STACK_CUT) && Some(stack.limit) > stack.peak, "{stack:?}");

        let by_address =
            module.launch("deep")?.arg(1).arg(out.address()).stack(Stack::Measure).run();
        assert!(matches!(by_address, Err(Error::Unmeasured(_))), "{by_address:?}");
        Ok(())
    })
}

#[test]
#[ignore = "needs ROCm"]
fn a_large_stack_never_resets_the_globals() -> Outcome {
    over_standin(|| {
        for reserved in [0, 60_000] {
            let (device, module) = load("faults.hip");
            let (module, out) = (module.reserve_stack(reserved), device.zeroed::<u32>(1)?);
            module.launch("past_global")?.arg(2).run()?.check()?;
            match module.launch("deep")?.arg(500).arg(&out).stack(Stack::Bytes(60_000)).run() {
                Err(Error::Misfit(Misfit::StackNotReserved { .. })) => assert_eq!(reserved, 0),
                report => report?.check()?,
            }
            assert_eq!(out.to_vec()? == [0], reserved == 0);
            assert_eq!(module.global::<u32>("table")?.to_vec()?, [0, 0, 1, 0]);
        }
        Ok(())
    })
}
