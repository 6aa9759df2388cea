//! What a program that uses the library gets on HIP. Each test runs in a process of its own, over the stand-in.

use std::ffi::c_int;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::time::Duration;

use hiprun::internal::LaunchExt;
use hiprun::{CodeObject, Device, End, Error, FaultKind, HipError, Module, Report, Stack};
use hiprun_suites::*;

/// Starts this test again with the stand-in preloaded, and there runs `body` on the module `hip/NAME.hip`.
fn in_own_process(name: &str, body: impl FnOnce(&Device, &Module)) -> Ran {
    with_object(&Compile::file(format!("hip/{name}.hip")).build(), body)
}

fn with_object(object: &Path, body: impl FnOnce(&Device, &Module)) -> Ran {
    if std::env::var_os("HSA_STANDIN_TARGET").is_some() {
        // SAFETY: the kernels are the tests' own.
        let device = unsafe { Device::hip(0) }.unwrap();
        body(&device, &device.load(&CodeObject::open(object).unwrap()).unwrap());
        std::process::exit(FINISHED);
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", "--nocapture", std::thread::current().name().unwrap()]);
    rocm::over_standin(&mut command, "gfx942").run()
}

/// The exit code that tells a finished body from a test filter that matched nothing.
const FINISHED: i32 = 42;

fn text(report: &Report) -> String {
    let mut text = Vec::new();
    report.output().write_to(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// Asks HIP for a size, as the rest of a program would.
///
/// # Safety
/// The function must take a pointer to the size, and then `second`.
unsafe fn ask_hip<T>(function: &str, second: T) -> usize {
    let mut bytes = 0;
    // SAFETY: the library is HIP, already loaded, and the caller vouches for the type.
    let status = unsafe {
        let hip = libloading::Library::new(rocm::hip_library()).unwrap();
        hip.get::<unsafe extern "C" fn(*mut usize, T) -> c_int>(function.as_bytes()).unwrap()(
            &raw mut bytes,
            second,
        )
    };
    assert_eq!(status, 0);
    bytes
}

fn stack_limit() -> usize {
    // SAFETY: the second parameter is the limit, 0 for the stack.
    unsafe { ask_hip::<c_int>("hipDeviceGetLimit", 0) }
}

fn free_memory() -> usize {
    // SAFETY: the second parameter receives the total.
    unsafe { ask_hip("hipMemGetInfo", &mut 0_usize) }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_stack_limit_is_restored() {
    let ran = in_own_process("stack", |_, module| {
        for bytes in [4096, 40_000] {
            let report = module
                .launch("recurse")
                .unwrap()
                .arg(20_u32)
                .stack(Stack::Bytes(bytes))
                .run()
                .unwrap();
            assert_eq!(text(&report), "sum 210\n");
            assert_eq!(stack_limit(), 1024);
        }
    });
    ran.exits(FINISHED);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn threads_share_a_module_and_its_globals() {
    let ran = in_own_process("memory", |_, module| {
        let mut total = module.global::<u32>("total").unwrap();
        total.write(0, &[1000]).unwrap();
        let add = || {
            (0..50)
                .map(|_| text(&module.launch("add").unwrap().arg(1_u32).run().unwrap()))
                .collect()
        };
        let mut lines = std::thread::scope(|scope| {
            [scope.spawn(add), scope.spawn(add)]
                .map(|thread| -> Vec<String> { thread.join().unwrap() })
                .concat()
        });
        lines.sort();
        assert_eq!(
            lines,
            (1001..=1100).map(|total| format!("total {total}\n")).collect::<Vec<_>>()
        );
        assert_eq!(total.to_vec().unwrap(), [1100]);
    });
    ran.exits(FINISHED);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_host_shares_managed_variables_on_both_back_ends() {
    let object = rocm::clang_hip(CLANG, "producers/managed.hip", "gfx942", "");
    let check = |module: &Module| {
        let mut count = module.global::<i32>("count").unwrap();
        assert_eq!(count.to_vec().unwrap(), [5]);
        count.write(0, &[10]).unwrap();
        module.global("names::first").unwrap().write(0, b"M").unwrap();
        let launch = module.launch("bump").unwrap().arg(2).stack(Stack::Measure);
        assert_eq!(text(&launch.run().unwrap()), "Managed 30\n");
        assert_eq!(count.to_vec().unwrap(), [11]);
    };
    let emulator = Device::emulator("gfx942").unwrap();
    check(&emulator.load(&CodeObject::open(&object).unwrap()).unwrap());
    with_object(&object, |_, module| check(module)).exits(FINISHED);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn buffers_and_launches_leak_nothing() {
    let ran = in_own_process("memory", |device, module| {
        let launch = || {
            let word = device.upload(b"word\0").unwrap();
            module.launch("strings").unwrap().arg(&word).run().unwrap().check().unwrap();
        };
        launch();
        let before = free_memory();
        (0..20).for_each(|_| launch());
        assert_eq!(free_memory(), before);
    });
    ran.exits(FINISHED);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_fault_aborts_unless_it_is_caught() {
    in_own_process("endings", |_, module| drop(module.launch("trap").unwrap().run()))
        .exits(-libc::SIGABRT)
        .says("aborting with error");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_caught_fault_keeps_output_and_loses_the_gpu() {
    let ran = in_own_process("endings", |device, module| {
        // SAFETY: nothing else in this process aborts.
        unsafe { hiprun::catch_hip_aborts() };
        let report = module.launch("fault").unwrap().run().unwrap();
        assert_eq!(text(&report), "thread 0 was here\n");
        assert_eq!(report.fault().unwrap().kind, FaultKind::OutOfBounds);
        assert!(matches!(device.zeroed::<u8>(1), Err(Error::Hip(HipError::Lost))));
    });
    ran.exits(FINISHED);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_programs_own_abort_is_not_caught() {
    let ran = in_own_process("endings", |_, module| {
        // SAFETY: the thread that aborts is the one that launches.
        unsafe { hiprun::catch_hip_aborts() };
        drop(module.launch("spin").unwrap().on_progress(|_| std::process::abort()).run());
    });
    ran.exits(-libc::SIGABRT);
}

static SIGNALS_SEEN: AtomicI32 = AtomicI32::new(0);

extern "C" fn count_signal(signal: c_int) {
    SIGNALS_SEEN.fetch_add(i32::from(signal == libc::SIGABRT), SeqCst);
}

extern "C" fn count_from_info(_: c_int, info: &libc::siginfo_t, _: usize) {
    count_signal(info.si_signo);
}

/// Sets a handler for SIGABRT, lets hiprun set its own, and raises the signal once.
fn raise_under_own_handler(module: &Module, handler: *const (), flags: c_int) {
    // SAFETY: an all-zero `sigaction` is valid, the flags fit the handler, and only the runtime aborts.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = handler as usize;
        action.sa_flags = flags;
        assert_eq!(libc::sigaction(libc::SIGABRT, &raw const action, std::ptr::null_mut()), 0);
        hiprun::catch_hip_aborts();
        module.launch("end_well").unwrap().run().unwrap().check().unwrap();
        libc::raise(libc::SIGABRT);
    }
    assert_eq!(SIGNALS_SEEN.load(SeqCst), 1);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_programs_handler_gets_every_abort_but_a_gpu_fault() {
    let ran = in_own_process("endings", |_, module| {
        raise_under_own_handler(module, count_from_info as *const (), libc::SA_SIGINFO);
        let report = module.launch("trap").unwrap().run().unwrap();
        assert_eq!(report.fault().unwrap().kind, FaultKind::Trap);
        assert_eq!(SIGNALS_SEEN.load(SeqCst), 1);
        // SAFETY: the handler returns.
        unsafe { libc::raise(libc::SIGABRT) };
        assert_eq!(SIGNALS_SEEN.load(SeqCst), 2);
    });
    ran.exits(FINISHED);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_handler_for_one_signal_runs_once() {
    let ran = in_own_process("endings", |_, module| {
        raise_under_own_handler(module, count_signal as *const (), libc::SA_RESETHAND);
        eprintln!("handled once");
        // SAFETY: the process is meant to end here.
        unsafe { libc::raise(libc::SIGABRT) };
    });
    ran.exits(-libc::SIGABRT).says("handled once");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_process_can_end_while_its_kernel_still_runs() {
    let ran = in_own_process("endings", |_, module| {
        let report =
            module.launch("spin").unwrap().timeout(Duration::from_millis(200)).run().unwrap();
        assert!(matches!(report.end(), End::TimedOut(_)));
        assert!(matches!(module.launch("trap").unwrap().run(), Err(Error::Hip(HipError::Lost))));
    });
    ran.exits(FINISHED);
}
