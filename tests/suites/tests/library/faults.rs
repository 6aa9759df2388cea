//! What the emulator says about a kernel that does not finish.

use std::time::Duration;

use hiprun::decoder::{ProblemKind, Stream};
use hiprun::internal::LaunchExt;
use hiprun::{Arg, Cancel, End, Error, Fault, FaultKind, Launch, Misfit, Region, Stack};
use hiprun_suites::FAMILIES;

use crate::{Outcome, compile, hostcall, line_of, load, open, text, text_of};

#[track_caller]
fn fault(launch: Launch<'_>) -> Fault {
    launch.run().unwrap().fault().expect("a fault").clone()
}

fn missed(fault: &Fault) -> (bool, Option<Region>, u64, i64) {
    let access = fault.access.clone().unwrap();
    (access.write, access.region, access.region_bytes, access.offset)
}

#[test]
#[ignore = "needs clang"]
fn an_access_is_named_by_what_it_missed() -> Outcome {
    for target in FAMILIES {
        let (device, module) = open(compile("faults.hip").target(target).build());
        let (input, out) = (device.zeroed::<u32>(1)?, device.zeroed::<u32>(100)?);
        let report =
            module.launch("past_argument")?.grid(3).block(64).arg(&input).arg(&out).run()?;
        assert_eq!(text_of(report.output()), "before\n");
        let past = report.fault().unwrap();
        assert_eq!(
            (past.kind, past.block, past.thread),
            (FaultKind::OutOfBounds, Some(1), Some(36))
        );
        assert_eq!(missed(past), (true, Some(Region::Argument(1)), 400, 400));
        assert!(past.message.ends_with("4 bytes past its end"), "{past}");
        assert_eq!(past.location().unwrap().line, line_of("faults.hip", "stores past"));

        let before = fault(module.launch("before_argument")?.arg(&input).arg(&out));
        assert_eq!(missed(&before), (false, Some(Region::Argument(0)), 4, -8));
        assert!(before.message.ends_with("8 bytes before its start"), "{before}");
        let global = fault(module.launch("past_global")?.arg(4));
        assert_eq!(missed(&global), (true, Some(Region::Global("table".into())), 16, 16));
        let lds = fault(module.launch("past_lds")?.shared(64).arg(16));
        assert_eq!(missed(&lds), (true, Some(Region::Lds), 64, 64));
    }
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn a_backtrace_folds_recursion() -> Outcome {
    let (_, module) = load("faults.hip");
    let fault = fault(module.launch("deep")?.arg(50).arg(Arg::null()));
    assert!(fault.message.ends_with("through a null pointer"), "{fault}");
    let frames =
        Vec::from_iter(fault.backtrace.iter().map(|frame| (&*frame.function, frame.count)));
    assert_eq!(frames, [("descend", 1), ("descend", 50), ("deep", 1)]);
    let lines = Vec::from_iter(
        fault.backtrace[..2].iter().map(|frame| frame.location.as_ref().unwrap().line),
    );
    assert_eq!(
        lines,
        ["loads at the bottom", "recurses"].map(|comment| line_of("faults.hip", comment))
    );
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn a_stack_passes_at_its_peak_and_overflows_below_it() -> Outcome {
    for target in FAMILIES {
        let (device, module) = open(compile("faults.hip").target(target).build());
        let out = device.zeroed::<u32>(1)?;
        let deep =
            |depth: u32, stack| module.launch("deep").unwrap().arg(depth).arg(&out).stack(stack);
        let peak = u64::from(deep(300, Stack::Auto).run()?.stack_peak().unwrap());
        assert!(peak > 300 * 64, "{peak}");
        deep(300, Stack::Bytes(peak)).run()?.check()?;
        let overflow = fault(deep(300, Stack::Bytes(peak - 4)));
        assert_eq!(overflow.kind, FaultKind::StackOverflow);
        assert!(overflow.message.contains("`descend` at call depth 301"), "{overflow}");
        assert!(fault(deep(u32::MAX, Stack::Auto)).help.unwrap().contains("endless"));
        assert!(matches!(
            deep(1, Stack::Bytes(3 << 20)).run(),
            Err(Error::Misfit(Misfit::StackTooLarge { .. }))
        ));
    }
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn an_overflow_names_the_thread_that_recursed() -> Outcome {
    for target in FAMILIES {
        let (device, module) = open(compile("faults.hip").target(target).build());
        let out = device.zeroed::<u32>(1)?;
        // Each limit ends at another word of the frame, whole-wave spills among them.
        for limit in (1024..1152).step_by(4) {
            let launch = module.launch("one_is_deep")?.grid(2).block(96).arg(96 + 70).arg(&out);
            let overflow = fault(launch.stack(Stack::Bytes(limit)));
            assert_eq!(
                (overflow.block, overflow.thread),
                (Some(1), Some(70)),
                "{target}: {overflow}"
            );
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn bad_calls_and_traps_have_their_kinds() -> Outcome {
    let (device, module) = load("faults.hip");
    let null = fault(module.launch("call")?.arg(Arg::null()));
    assert_eq!((null.kind, &*null.message), (FaultKind::BadCall, "call through a null pointer"));
    assert!(null.help.unwrap().contains("-Rpass=amdgpu-remove-incompatible-functions"));
    let data = fault(module.launch("call")?.arg(&device.zeroed::<u32>(8)?));
    assert_eq!(data.message, "call to offset 0 of argument 0, which is not code");
    let trap = fault(module.launch("trap")?.grid(4).block(64));
    assert_eq!((trap.kind, trap.block, trap.thread), (FaultKind::Trap, Some(1), Some(6)));
    assert_eq!(trap.location().unwrap().line, line_of("faults.hip", "traps"));
    assert_eq!(text(module.launch("trap")?.run()?), "", "the module is still usable");
    Ok(())
}

pub fn leaves_out_a_half_written_packet() -> Outcome {
    let (_, module) = load("faults.hip");
    let report =
        module.launch("half_packet")?.arg(hiprun::decoder::internal::hash(b"%d %d\n")).run()?;
    assert_eq!(report.fault().unwrap().kind, FaultKind::Trap);
    assert_eq!(text_of(report.output()), "3 4\n5 6\n");
    assert_eq!(
        report.output().first_problem().unwrap().kind,
        ProblemKind::Unwritten { skipped: 28 }
    );
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn a_half_written_packet_is_not_shown() -> Outcome {
    leaves_out_a_half_written_packet()
}

#[test]
#[ignore = "needs clang"]
fn a_stopped_kernel_keeps_its_output_and_says_where_it_was() -> Outcome {
    let (device, module) = load("launch.hip");
    let (flag, cancel) = (device.zeroed::<u32>(1)?, Cancel::new());
    let spin = || module.launch("spin").unwrap().block(192).arg(&flag);

    let on_progress = |progress: hiprun::internal::Progress| {
        assert_eq!((progress.blocks_done, progress.blocks), (Some(0), 1));
        if progress.elapsed > Duration::from_millis(300) {
            cancel.cancel();
        }
    };
    let report = spin().cancel_on(&cancel).on_progress(on_progress).run()?;
    assert_eq!(text_of(report.output()), "before\n");
    let End::Cancelled(places) = report.end() else { panic!("{report:?}") };
    let places =
        Vec::from_iter(places.iter().map(|place| (place.waves, place.location().unwrap().line)));
    assert_eq!(places, [(3, line_of("launch.hip", "spins"))]);

    assert!(matches!(
        spin().timeout(Duration::from_millis(20)).run()?.check(),
        Err(Error::TimedOut)
    ));
    Ok(())
}

#[test]
#[ignore = "needs ROCm"]
fn a_failed_assertion_prints_and_names_the_users_line() -> Outcome {
    let (_, module) = hostcall::load_hostcall();
    let report = module.launch("insist")?.arg(2).run()?;
    let record = report.output().records().next().unwrap()?;
    assert!(
        record.stream() == Stream::Stderr && record.text().contains("`value == 1' failed"),
        "{record:?}"
    );
    let fault = report.fault().unwrap();
    assert_eq!(fault.message, "an assertion failed");
    assert_eq!(fault.location().unwrap().line, line_of("hostcall.hip", "asserts"));
    Ok(())
}

#[test]
#[ignore = "needs ROCm"]
fn hostcalls_that_are_not_served_are_refused_by_name() -> Outcome {
    hostcall::refuses_a_host_function()
}

#[test]
#[ignore = "needs ROCm"]
fn a_second_free_is_a_fault_that_keeps_the_output() -> Outcome {
    let (_, module) = hostcall::load_hostcall();
    let report = module.launch("free_twice")?.arg(8000).run()?;
    assert_eq!(text_of(report.output()), "before\n");
    assert!(report.fault().unwrap().message.contains("not a live block"));
    Ok(())
}

#[test]
#[ignore = "needs ROCm"]
fn the_emulators_heap_ends_at_4_gib_and_takes_blocks_back() -> Outcome {
    let (device, module) = hostcall::load_hostcall();
    let count = device.zeroed::<u32>(1)?;
    for _ in 0..2 {
        module.launch("exhaust")?.arg(64 << 20).arg(&count).run()?.check()?;
        assert_eq!(count.to_vec()?, [64]);
    }
    Ok(())
}
