//! What a launch takes from its surroundings and from its metadata.

use hiprun_suites::*;

#[test]
#[ignore = "needs clang"]
fn hiprun_stack_sets_the_stack_unless_the_flag_does() {
    let recurse = |value: &str, flags: &[&str]| {
        let mut command = hiprun();
        command.env("HIPRUN_STACK", value).arg(Compile::file("hip/stack.hip").build());
        command.args(["-k", "recurse", "300"]).args(flags).run()
    };
    recurse("1K", &[]).exits(3).says("the limit is 1024");
    recurse("1K", &["--stack", "64K"]).exits(0).prints("sum 45150\n");
    recurse("", &[]).exits(0);
    recurse("much", &[]).exits(2).says("much");
}

#[test]
#[ignore = "needs ROCm"]
fn a_hidden_buffer_that_the_metadata_does_not_ask_for_is_named() {
    let cases = [
        ("", "hidden_hostcall_buffer", "reads a hostcall buffer"),
        ("-mprintf-kind=buffered", "hidden_printf_buffer", "reads a printf buffer"),
        ("-mcode-object-version=4", "hidden_hostcall_buffer", "reads a printf or hostcall buffer"),
    ];
    for (flags, kind, message) in cases {
        let listing =
            rocm::clang_hip(CLANG, "output/hostcall.hip", "gfx942", &format!("-S {flags}"));
        let edited = std::fs::read_to_string(listing).unwrap().replace(kind, "hidden_none");
        let version = flags.strip_prefix("-mprintf").map_or(flags, |_| "");
        let object = Compile::text("undeclared.s", &edited).flags(version).build();
        let ran = hiprun().arg(object).args(["-k", "lines", "1"]).run();
        ran.exits(3).says(message).says("its metadata does not ask for").says(kind);
    }
}
