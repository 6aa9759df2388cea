//! The printf buffer and its losses. All of these run on both back ends.

use hiprun::decoder::{Input, Reader};
use hiprun::{Error, Misfit};
use hiprun_suites::rng;

use crate::{Outcome, line_of, load, on_hip, text};

#[test]
#[ignore = "needs clang"]
fn our_allocator_counts_what_is_lost_and_names_a_size_that_does() -> Outcome {
    let (_, module) = load("counted.hip");
    let mut random = rng(1);
    for _ in 0..12 {
        let (grid, block) = (random.u32(1..4), random.u32(2..130));
        let calls = u64::from(grid * (block + block / 2));
        let run = |bytes| {
            module.launch("k").unwrap().grid(grid).block(block).printf_buffer(bytes).run().unwrap()
        };

        let short = run(random.u64(16..20 * calls));
        let loss = short.loss().expect("every packet has at least 20 bytes");
        assert_eq!(
            short.output().records().flatten().count() as u64 + loss.records.unwrap(),
            calls
        );
        assert!(matches!(short.check(), Err(Error::Loss(_))));

        let needed = loss.needed.unwrap();
        assert_eq!(text(run(needed)).lines().count() as u64, calls);
        assert_eq!(run(needed - 4).loss().unwrap().records, Some(1));
    }
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn without_a_count_a_full_buffer_is_suspect() -> Outcome {
    let (_, module) = load("launch.hip");
    let full = module.launch("lines")?.arg(100).printf_buffer(1000).run()?;
    assert_eq!(full.loss().map(|loss| (loss.buffer, loss.records)), Some((1000, None)));
    assert_eq!(full.output().records().count(), (1000 - 16) / 28);
    assert_eq!(module.launch("lines")?.arg(100).printf_buffer(1 << 20).run()?.loss(), None);
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn a_launch_shows_nothing_of_the_one_before() -> Outcome {
    let (_, module) = load("launch.hip");
    for count in [50, 0, 3, 49, 1] {
        let expected: String = (0..count).map(|line| format!("0.{line}\n")).collect();
        assert_eq!(
            text(module.launch("lines")?.arg(count).printf_buffer(1 << 20).run()?),
            expected
        );
    }
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn a_run_time_format_reads_its_string_from_the_device() -> Outcome {
    let (device, module) = load("launch.hip");
    let long = "0123456789".repeat(100);
    let (format, word) =
        (device.upload(b"<%s>\0")?, device.upload(format!("{long}\0junk").as_bytes())?);
    assert_eq!(
        text(module.launch("run_time_format")?.arg(&format).arg(&word).run()?),
        format!("<{long}>")
    );
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn origins_name_the_call_and_survive_a_dump() -> Outcome {
    let (_, module) = load("counted.hip");
    let launched = module.launch("k")?.grid(3).block(100).origins(true).run();
    if on_hip() {
        assert!(matches!(launched, Err(Error::Misfit(Misfit::NoOrigins { .. }))));
        return Ok(());
    }
    let mut dump = Vec::new();
    launched?.output().write_dump(&mut dump)?;
    let [all, odd] = ["prints all", "prints odd"].map(|comment| line_of("counted.hip", comment));
    let mut seen = 0;
    for batch in Reader::dump(Input::bytes(&dump))? {
        for record in batch?.records() {
            let record = record?;
            let (origin, text) = (record.origin().unwrap(), record.text());
            let (file, line) = origin.source.unwrap();
            assert!(file.ends_with("counted.hip"), "{file}");
            let (block, thread) = (origin.block, origin.thread);
            assert!(
                [(all, format!("{block} {thread}\n")), (odd, format!("odd {thread}\n"))]
                    .contains(&(line, text))
            );
            seen += 1;
        }
    }
    assert_eq!(seen, 450);
    Ok(())
}
