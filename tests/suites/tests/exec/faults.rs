//! What a program gets wrong is explained, and what hiprun lacks is named.

use super::*;

fn errors(way: &str) -> Ran {
    exec(&[], program("7_errors", "gfx942", "")).arg(way).run()
}

fn in_errors(text: &str) -> String {
    line_of("7_errors.hip", text)
}

#[test]
#[ignore = "needs clang and ROCm"]
fn each_way_of_going_wrong_gives_exit_3_and_its_line() {
    let store = format!("--> {}:", in_errors("data[index] = 1"));
    let allocation = format!("the allocation from hipMalloc at {}", in_errors("hipMalloc(&data"));
    errors("overrun")
        .exits(3)
        .prints("synchronize: hipErrorIllegalAddress\n")
        .says(&format!("at offset 40 of {allocation}, which has 40 bytes: 4 bytes past its end"))
        .says(&store);
    errors("freed")
        .exits(3)
        .says(&format!("{allocation}, which had 40 bytes: use after free"))
        .says(&format!("freed by hipFree at {}", in_errors("\"freed\"")))
        .says(&store);
    errors("host-pointer").exits(3).says("argument 0 points to ordinary host memory").says(&store);
    errors("assert")
        .exits(3)
        .says("Device-side assertion `value == 1' failed")
        .says(&format!("--> {}:", in_errors("assert(value")));
    errors("host-reads-device")
        .exits(3)
        .prints("")
        .says(&format!("the host accessed device memory: offset 0 of {allocation}"))
        .says(&format!("--> {}:", in_errors("host-reads-device")));
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_copy_past_the_end_fails_as_in_hip_and_is_explained() {
    let ran = exec(&[], program("7_errors", "gfx942", "")).run().exits(0);
    ran.says(&format!(
        "hipMemcpy at {} failed with hipErrorInvalidValue: the destination is 8 bytes at offset 36 of \
         the allocation from hipMalloc at {}, which has 40 bytes: 4 bytes past its end",
        in_errors("copy past the end"),
        in_errors("hipMalloc(&data"),
    ));
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_fault_counts_though_the_program_never_waits_for_it() {
    case(&[], "field")
        .run()
        .exits(3)
        .says(&format!(
            "offset 24 of the allocation from hipMallocManaged at {}",
            marked("managed")
        ))
        .says("the kernel got this memory as argument 1")
        .says(&marked("store_last"));
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_freed_address_stays_invalid_through_thousands_of_allocations() {
    case(&[], "stale")
        .run()
        .exits(3)
        .says(&format!("offset 12 of the allocation from hipMalloc at {}", marked("first")))
        .says(&format!("freed by hipFreeAsync at {}", marked("freed")));
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_call_that_a_stack_overflow_names_is_just_enough() {
    let ran = case(&[], "stack").run().exits(3).says("error[stack_overflow]");
    let ran = ran.says("the limit is 1024").says(&format!("--> {}:", marked("recurse")));
    let (_, rest) =
        ran.stderr.split_once("hipDeviceSetLimit(hipLimitStackSize, ").expect("the call");
    let needed: u32 = rest.split(')').next().unwrap().parse().unwrap();
    assert!(needed > 50 * 64, "{ran}");

    let with_limit = |bytes: u32| case(&[], "stack").env("LIMIT", bytes.to_string()).run();
    with_limit(needed).exits(0).prints("1275\n");
    with_limit(needed - 4).exits(3);
    case(&["--stack", "auto"], "stack").run().exits(0).prints("1275\n");
    case(&["--stack", "2K"], "stack").run().exits(3).says("stack overflow in `descend`");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_wait_that_nothing_can_end_is_a_deadlock() {
    let ran = case(&[], "deadlock").run().exits(3).prints("hipErrorLaunchFailure\n");
    ran.says("error[deadlock]").says(&marked("await"));
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_time_limit_says_where_the_kernel_was() {
    let ran = case(&["--timeout", "5s"], "endless").run().exits(124).prints("hanging\n");
    ran.says("`hang` was stopped at the time limit").says(&marked("hang"));
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_missing_function_names_itself_and_fails_the_run() {
    let ran = case(&[], "textured").run().exits(1).prints("hipErrorNotSupported\n");
    ran.says(&format!("hipMallocArray at {} failed", marked("texture"))).says("textures");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_call_after_a_fork_fails_and_does_not_hang() {
    case(&[], "forked").run().exits(1).prints("hipErrorNotInitialized\n").says("was forked");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_host_read_of_device_memory_inside_printf_is_explained() {
    let ran = case(&[], "print_device_text").run().exits(3).says("the host accessed device memory");
    assert!(ran.says(&marked("printed")).stdout.starts_with("so far\n"));
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_crash_of_the_programs_own_stays_one() {
    let ran = case(&[], "null").run().exits(139).says("was ended by SIGSEGV");
    assert!(!ran.stderr.contains("device memory"), "{ran}");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_fault_in_a_child_fails_the_child_and_the_run() {
    let script = "\"$0\" field; echo child $?";
    let ran = exec(&[], "sh").args(["-c", script]).arg(program("cases", "gfx942", "")).run();
    ran.exits(3).prints("child 3\n");
}
