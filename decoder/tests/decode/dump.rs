//! Dumps: what they keep, and that stored ones stay readable.

use std::io::Write;

use hiprun_decoder::internal::{Builder, Destination, OutputFile};
use hiprun_decoder::{Error, Input, Loss, Output, Reader, Run, Stop};

use crate::hostcall::{ADDRESS, Device, message};
use crate::packets::Arg::{Double, Int, Long, Str};
use crate::packets::{Buffer, Decoded};

/// Uses every block and every key. `tests/dumps/v1.dump` is this, as version 1 wrote it.
pub fn sample() -> Output {
    let mut buffer = Buffer::default();
    buffer.hashed("x=%d y=%.2f %s\n", &[Int(-2), Double(0.125), Str(b"hey")]);
    buffer.inline("run-time %s\n", &[Long(ADDRESS)]);
    buffer.hashed("half %d\n", &[Int(0)]);
    let half_written = buffer.packets.len() - 8..buffer.packets.len();
    buffer.hashed("%g %s\n%{R32=(42)^7;B;}", &[Double(0.1_f32.into()), Str(b"true")]);
    let mut device = Device { unwritten: vec![half_written], stopped: true };
    let mut output = Builder::new(buffer.table());
    output.push_message(&message(1, "hostcall %s %d\n", &[Str(b"text"), Int(3)]), 36, &mut device);
    output.push_packets(buffer.packets, &mut device);
    let mut run = Run::default();
    (run.kernel, run.device, run.target) = ("walk".into(), "emu".into(), "gfx942".into());
    (run.grid, run.block, run.origins) = ([4, 2, 1], [64, 1, 1], true);
    (run.loss, run.stop, run.stack_peak, run.wave_instructions) =
        (Loss::Counted(9), Some(Stop::Timeout), Some(96), Some(1234));
    let fault = run.fault.get_or_insert_default();
    (fault.kind, fault.message) = ("trap".into(), "the kernel trapped".into());
    (fault.block, fault.thread, fault.file, fault.line) =
        (Some(1), Some(2), Some("src/walk.hip".into()), Some(14));
    output.take(run)
}

pub fn dump_of(output: &Output) -> Vec<u8> {
    let mut dump = Vec::new();
    output.write_dump(&mut dump).unwrap();
    dump
}

#[test]
fn a_fresh_dump_and_one_of_each_version_replay_the_launch() {
    let output = sample();
    let live: Vec<String> = output.records().map(|record| format!("{record:?}")).collect();
    for dump in [&dump_of(&output)[..], include_bytes!("../dumps/v1.dump")] {
        let reader = Reader::dump(Input::stream(dump)).unwrap();
        assert_eq!(reader.run(), output.run());
        let batches: Vec<_> = reader.map(Result::unwrap).collect();
        let replayed =
            batches.iter().flat_map(|batch| batch.records()).map(|record| format!("{record:?}"));
        assert_eq!(replayed.collect::<Vec<_>>(), live);
        let text = Decoded::from(Reader::dump(Input::bytes(dump)).unwrap()).text();
        assert_eq!(
            text,
            "hostcall text 3\nx=-2 y=0.12 hey\nrun-time from the device\n**0.1** true\n"
        );
    }
}

#[test]
fn a_newer_version_and_another_file_are_refused() {
    let mut dump = dump_of(&sample());
    dump[8] = 2;
    assert!(matches!(Reader::dump(Input::bytes(&dump)), Err(Error::UnknownVersion { found: 2 })));
    assert!(matches!(Reader::dump(Input::bytes(b"\x7fELF")), Err(Error::NotADump { .. })));
}

#[test]
fn dumps_may_follow_each_other_but_nothing_else_may() {
    let dump = dump_of(&Output::default());
    let joined = [&dump[..], &dump, b"junk"].concat();
    let mut first = Reader::dump(Input::stream(&joined[..])).unwrap();
    assert_eq!(first.by_ref().count(), 0);
    let complaints = Decoded::from(first.following().unwrap().unwrap()).complaints();
    assert!(matches!(&complaints[..], [only] if only.contains("follow the end")));
}

#[test]
fn a_failed_write_leaves_the_old_file_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.dump");
    sample().save_dump(&path).unwrap();
    let mut abandoned = OutputFile::create(&Destination::of(&path).unwrap()).unwrap();
    abandoned.write_all(&[0; 1 << 16]).unwrap();
    drop(abandoned);
    assert_eq!(std::fs::read(&path).unwrap(), dump_of(&sample()));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
