//! What the command says about findings, and its options for them.

use hiprun_suites::*;

use crate::{case, launch, marked_lines, object, of_type};

fn run(name: &str, options: &str) -> Ran {
    let case = case(name);
    launch(&case, &object(&case, "gfx942", "-O2"), options)
}

#[test]
#[ignore = "needs clang"]
fn a_race_shows_both_accesses_with_their_threads() {
    run("bug_global_exchange.hip", "--sanitize")
        .exits(4)
        .says("error[race]: a read and a write by different waves are not ordered, at offset 512 of argument 1")
        .says("spare[t] = in[t] + 1;")
        .says("write: block 0, thread 128")
        .says("out[t] = spare[(t + 128) % 256];")
        .says("read: block 0, thread 0")
        .says("this happened 256 times")
        .says("__syncthreads()")
        .says("--allow race:tests/kernels/sanitize/bug_global_exchange.hip:");
    run("bug_global_exchange.hip", "").exits(0);
}

#[test]
#[ignore = "needs clang"]
fn an_unset_value_is_traced_to_its_load() {
    run("bug_tile_tail_summed.hip", "--sanitize")
        .exits(4)
        .says("error[uninitialised]: a value that was never set reaches offset 0 of argument 2")
        .says("if (t < step) part[t] += part[t + step];")
        .says("loaded from offset 800 of the block's shared memory");
}

#[test]
#[ignore = "needs clang"]
fn the_likely_cause_comes_first_and_the_summary_last() {
    let lines = run("bug_reverse_no_barrier.hip", "--sanitize --json").exits(4).json_lines();
    assert_eq!(lines.last().unwrap()["type"], "summary");
    let findings = of_type(lines, "finding");
    let kinds: Vec<_> = findings.iter().map(|finding| finding["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["race", "uninitialised"]);
    assert_eq!(findings[0]["kernel"], "k");
    assert_eq!(findings[0]["count"], 256);
    let threads = findings[0]["places"]
        .as_array()
        .unwrap()
        .iter()
        .map(|place| place["thread"].as_u64().unwrap());
    assert_eq!(threads.sum::<u64>(), 255);
}

#[test]
#[ignore = "needs clang"]
fn findings_do_not_depend_on_the_number_of_threads() {
    for name in ["bug_two_locks.hip", "bug_stencil_in_place.hip", "bug_ticket_no_fence.hip"] {
        let findings = |jobs| {
            of_type(
                run(name, &format!("--sanitize --json -j {jobs}")).exits(4).json_lines(),
                "finding",
            )
        };
        assert_eq!(findings(1), findings(7), "{name}");
    }
}

#[test]
#[ignore = "needs clang"]
fn allow_hides_a_kind_or_one_line() {
    const NAME: &str = "bug_global_exchange.hip";
    let marked = marked_lines(&case(NAME).source, "here");
    let with = |allow: &str| run(NAME, &format!("--sanitize --allow {allow}"));
    with("RACE").exits(0);
    with(&format!("race:{NAME}")).exits(0);
    with(&format!("race:sanitize/{NAME}:{}", marked[0])).exits(0);
    with(&format!("race:./tests/kernels/sanitize/{NAME}:{}:12", marked[1])).exits(0);
    with(&format!("race:{NAME}:1")).exits(4);
    with(&format!("race:exchange.hip:{}", marked[0])).exits(4);
    with("uninit").exits(4);
}

#[test]
fn bad_options_are_named() {
    let run =
        |options: &str| hiprun().arg("examples/walk.co").args(options.split(' ')).run().exits(2);
    run("--sanitize=race,leak").says("`leak` is not a checker");
    run("--sanitize --allow race:12").says("`12` is not FILE or FILE:LINE");
    run("--allow race").says("--sanitize");
}

#[test]
#[ignore = "needs clang"]
fn without_line_tables_the_report_names_the_function() {
    let case = case("bug_lanes_collide.hip");
    launch(&case, &case.compile().build(), "--sanitize")
        .exits(4)
        .says("in k+0x")
        .says("compile with `-g`");
}

/// A racy load is confirmed by a second run, which must leave no trace.
#[test]
#[ignore = "needs clang"]
fn checking_changes_neither_results_nor_output() {
    for (name, shown) in
        [("bug_total_plain_add.hip", 1), ("ok_speculated_load.hip", 2), ("ok_printf.hip", 0)]
    {
        let options = format!("-j 1 --show {shown}");
        assert_eq!(run(name, &format!("{options} --sanitize")).stdout, run(name, &options).stdout);
    }
}
