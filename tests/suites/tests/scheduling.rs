//! Waves that wait: for each other, for later blocks, for the program, or for ever.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use hiprun::internal::{Company, LaunchExt};
use hiprun::{CodeObject, Device, Fault, FaultKind, Module, Report};
use hiprun_emulator::Emulator;
use hiprun_suites::{CLANG, Compile, Run, hiprun, rocm, root};

const SOURCE: &str = "scheduling/waits.hip";
const BUILDS: [(&str, &str); 3] = [("gfx942", "-O2"), ("gfx1201", "-O2"), ("gfx1100", "-O0")];

fn compile(target: &str, level: &str) -> std::path::PathBuf {
    Compile::file(SOURCE).target(target).flags("-g").flags(level).build()
}

fn open(object: std::path::PathBuf) -> (Device, Module) {
    let code = CodeObject::open(object).unwrap();
    let device = Device::emulator_for(&code).unwrap();
    let module = device.load(&code).unwrap();
    (device, module)
}

/// The report, and how many blocks got through.
fn launch(
    (device, module): &(Device, Module),
    kernel: &str,
    blocks: u32,
    threads: u32,
    jobs: usize,
) -> (Report, u32) {
    let out = device.zeroed::<u32>(1).unwrap();
    let words = device.zeroed::<u32>(blocks as usize + 3).unwrap();
    let launch = module.launch(kernel).unwrap().grid(blocks).block(threads).arg(&out).arg(&words);
    let nobody_writes = Company::Ask(Arc::new(|| false));
    let report = launch.threads(jobs).company(nobody_writes).run().unwrap();
    (report, out.to_vec().unwrap()[0])
}

fn line_of(comment: &str) -> u32 {
    let source = std::fs::read_to_string(root().join("tests/kernels").join(SOURCE)).unwrap();
    source.lines().position(|line| line.ends_with(comment)).unwrap() as u32 + 1
}

#[track_caller]
fn deadlock(report: &Report) -> &Fault {
    report.fault().filter(|fault| fault.kind == FaultKind::Deadlock).expect("a deadlock")
}

#[test]
#[ignore = "needs clang"]
fn every_kind_of_wait_ends_on_any_number_of_host_threads() {
    for (target, level) in BUILDS {
        let gpu = open(compile(target, level));
        for (kernel, blocks) in [
            ("grid_barrier", 100),
            ("sleeping_barrier", 100),
            ("flag_barrier", 20),
            ("polls_counted_in_memory", 10),
            ("polls_counted_in_a_register", 10),
            ("poll_between_barriers", 50),
            ("each_waits_for_the_next", 100),
            ("each_waits_for_the_last_and_the_previous", 100),
            ("a_few_wait_for_the_next", 600),
            ("lock", 200),
            ("lock_held_at_the_jump", 3),
            ("waits_for_the_clock", 1),
        ] {
            for jobs in [1, 2, 5] {
                let (report, through) = launch(&gpu, kernel, blocks, 128, jobs);
                assert_eq!((report.fault(), through), (None, blocks), "{kernel} {target} -j{jobs}");
            }
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn waiting_costs_instructions_in_proportion_to_the_grid() {
    let gpu = open(compile("gfx942", "-O2"));
    for kernel in [
        "grid_barrier",
        "sleeping_barrier",
        "polls_counted_in_memory",
        "poll_between_barriers",
        "each_waits_for_the_next",
        "each_waits_for_the_last_and_the_previous",
    ] {
        let cost = |blocks| launch(&gpu, kernel, blocks, 64, 1).0.wave_instructions().unwrap();
        let small = cost(16);
        let large = cost(256);
        assert!(large < 2 * 16 * small, "{kernel}: {small} grew to {large}");
    }
}

#[test]
#[ignore = "needs clang"]
fn the_gpu_holds_as_many_waves_as_it_says_and_no_more() {
    let gpu = open(compile("gfx942", "-O2"));
    let most = Emulator::RESIDENT_WAVES / 16;
    for jobs in [1, 2] {
        assert_eq!(launch(&gpu, "grid_barrier", most, 1024, jobs).1, most);
        let (report, _) = launch(&gpu, "grid_barrier", most + 3, 1024, jobs);
        let help = deadlock(&report).help.as_ref().unwrap();
        assert!(help.contains(&format!("3 of the {} blocks cannot start", most + 3)), "{help}");
    }
}

#[test]
#[ignore = "needs clang"]
fn the_lowest_fault_is_found_among_blocks_that_were_claimed_together() {
    let gpu = open(compile("gfx942", "-O2"));
    for jobs in [1, 2, 5] {
        let (report, _) = launch(&gpu, "faults_after_a_slow_block", 2000, 64, jobs);
        assert_eq!(report.fault().unwrap().block, Some(501), "-j{jobs}");
    }
}

#[test]
#[ignore = "needs clang"]
fn the_prefetches_of_all_waves_land_before_one_goes_on() {
    let gpu = open(compile("gfx942", "-O2"));
    assert_eq!(launch(&gpu, "reuses_prefetched_lds", 1, 256, 1).1, 7);
}

#[test]
#[ignore = "needs clang"]
fn a_deadlock_names_the_lines_where_the_waves_wait() {
    let cases: [(_, _, &[_]); _] = [
        ("miscounted_barrier", 65, &[(5, "counts one too many"), (5, "waits for the count")]),
        ("lock_in_one_wave", 32, &[(5, "wants the lock")]),
        ("blocks_wait_for_each_other", 1, &[(1, "the first waits"), (4, "the others wait")]),
        ("shared_flag_never_set", 32, &[(1, "waits in shared memory")]),
        ("flag_never_set", 32, &[(5, "waits for nobody")]),
    ];
    for (target, level) in BUILDS {
        let gpu = open(compile(target, level));
        for (kernel, threads, places) in cases {
            // One wave polls, and one more waits at the barrier.
            let threads = if threads == 65 && target != "gfx942" { 33 } else { threads };
            let expected =
                Vec::from_iter(places.iter().map(|&(waves, text)| (waves, line_of(text))));
            for jobs in [1, 2] {
                let (report, _) = launch(&gpu, kernel, 5, threads, jobs);
                let waiting = deadlock(&report).waiting.iter();
                let found =
                    Vec::from_iter(waiting.map(|at| (at.waves, at.location().unwrap().line)));
                assert_eq!(found, expected, "{kernel} {target} -j{jobs}");
            }
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn the_command_explains_a_lock_and_leaves_a_lone_poll_to_its_time_limit() {
    let run = |kernel, options: &[&str]| {
        let arguments = ["-k", kernel, "1xu32", "4xu32", "--block=64"];
        hiprun().arg(compile("gfx942", "-O2")).args(arguments).args(options).run()
    };
    run("lock_in_one_wave", &["--timeout=10m"])
        .exits(3)
        .says("error[deadlock]")
        .says(&format!("waits.hip:{}", line_of("wants the lock")))
        .says("thread 0 of block 0 cannot go on");
    run("miscounted_barrier", &["--grid=3", "--timeout=10m"]).exits(3).says("3 waves wait here");
    run("flag_never_set", &["--timeout=200ms"]).exits(124);
}

#[test]
#[ignore = "needs clang"]
fn a_wait_is_no_deadlock_while_the_program_may_still_write() {
    let (device, module) = open(compile("gfx942", "-O2"));
    let out = device.zeroed::<u32>(1).unwrap();
    let words = device.zeroed::<u32>(1).unwrap();
    let asked = Arc::new(AtomicU32::new(0));
    let counter = asked.clone();
    let ask = Company::Ask(Arc::new(move || counter.fetch_add(1, Relaxed) < u32::MAX));
    std::thread::scope(|scope| {
        let waiter = scope.spawn(|| {
            let launch = module.launch("waits_for_the_program").unwrap().grid(4).block(256);
            launch.arg(&out).arg(&words).company(ask).run().unwrap()
        });
        while asked.load(Relaxed) < 100 && !waiter.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        module.launch("sets_the_flag").unwrap().arg(&words).run().unwrap().check().unwrap();
        assert_eq!(waiter.join().unwrap().fault(), None);
    });
    assert_eq!(out.to_vec().unwrap(), [4]);
}

#[test]
#[ignore = "needs ROCm"]
fn rocms_grid_barrier_works_and_can_deadlock() {
    for target in ["gfx942", "gfx1100", "gfx1201"] {
        let (device, module) =
            open(rocm::clang_hip(CLANG, "scheduling/cooperative.hip", target, "-g"));
        for jobs in [1, 2] {
            let cells = device.zeroed::<u32>(50).unwrap();
            let run = |kernel| {
                let launch = module.launch(kernel).unwrap().grid(50).block(128);
                launch.arg(&cells).threads(jobs).run().unwrap()
            };
            run("rotate").check().unwrap();
            let rotated = Vec::from_iter((0..50).map(|block| (block + 3) % 50));
            assert_eq!(cells.to_vec().unwrap(), rotated, "{target}");
            let report = run("one_block_leaves");
            assert_eq!(deadlock(&report).location().unwrap().line, 20, "{target}");
        }
    }
}
