//! `on_output`. All of these run on both back ends.

use std::time::Duration;

use hiprun::{Device, Error, Module};
use hiprun_suites::Compile;

use crate::{Outcome, load, on_hip, open, text, text_of};

/// The text that `kernel` has shown when it is let go, which is as soon as it shows any.
fn shown_before_the_end(
    device: &Device,
    module: &Module,
    kernel: &str,
    word: Option<&str>,
) -> String {
    let mut flag = device.zeroed::<u32>(1).unwrap();
    let word = word.map(|word| device.upload(format!("{word}\0").as_bytes()).unwrap());
    let mut launch = module.launch(kernel).unwrap().arg(&flag).timeout(Duration::from_secs(60));
    if let Some(word) = &word {
        launch = launch.arg(word);
    }
    let mut shown = String::new();
    let launch = launch.on_output(|piece| {
        shown += &text_of(&piece);
        flag.write(0, &[1]).unwrap();
    });
    assert_eq!(text(launch.run().unwrap()), "", "the report has no record a second time");
    shown
}

#[test]
#[ignore = "needs clang"]
fn a_record_arrives_while_the_kernel_runs_whatever_its_padding() {
    let (device, module) = open(Compile::file("output/print.hip").build());
    for word in ["", "a", "four", "exactly", "eight ch", &"long ".repeat(10_000)] {
        let shown = shown_before_the_end(&device, &module, "hang", Some(word));
        assert_eq!(shown, format!("before the hang: {word}\n"));
    }
}

#[test]
#[ignore = "needs clang"]
fn an_opencl_record_arrives_while_the_kernel_runs() {
    let (device, module) = open(Compile::file("output/hang.cl").build());
    assert_eq!(shown_before_the_end(&device, &module, "whole", None), "abc 5\n");
    // On a GPU, nothing tells this packet from one that is half written.
    if !on_hip() {
        assert_eq!(shown_before_the_end(&device, &module, "short_literal", None), "abcd 5\n");
    }
}

#[test]
#[ignore = "needs clang"]
fn the_pieces_are_the_text_and_the_loss_of_a_launch_that_does_not_stream() -> Outcome {
    let (_, module) = load("launch.hip");
    for bytes in [1000, 1 << 20] {
        let launch = || module.launch("lines").unwrap().arg(3000).printf_buffer(bytes);
        let kept = launch().run()?;
        let mut pieces = String::new();
        let streamed = launch().on_output(|piece| pieces += &text_of(&piece)).run()?;
        assert_eq!(pieces, text_of(kept.output()));
        assert_eq!(streamed.loss(), kept.loss());
    }
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn check_covers_the_records_that_were_handed_over() -> Outcome {
    let source = r#"#include "kit.h"
        __global__ void k() { printf("%99999999d\n", 1); }"#;
    let (_, module) = open(Compile::text("wide.hip", source).build());
    let report = module.launch("k")?.on_output(drop).run()?;
    assert!(matches!(report.check(), Err(Error::Damaged(_))));
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn a_callback_that_panics_does_not_leave_waves_waiting() {
    // A GPU would be lost to the other tests.
    if on_hip() {
        return;
    }
    let (_, module) = open(Compile::file("output/print.hip").build());
    let launch = module.launch("endless_long").unwrap().block(256).on_output(|_| {
        std::thread::sleep(Duration::from_millis(300));
        panic!("in the callback");
    });
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| launch.run())).is_err());
}
