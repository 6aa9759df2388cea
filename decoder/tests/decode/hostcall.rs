//! Joined hostcall messages, and what a witness adds to a live launch.

use std::ops::Range;

use hiprun_decoder::internal::{Builder, RecordExt, TableExt, Witness, origin, printf_result};
use hiprun_decoder::{Origin, Run, Stream};

use crate::packets::Arg::{self, Int, Long, Str};
use crate::packets::{Buffer, words};

pub const ADDRESS: u64 = 0x7f00_0000_1000;

/// A device with one string, where the thread's number is the packet's offset.
#[derive(Default)]
pub struct Device {
    pub unwritten: Vec<Range<usize>>,
    pub stopped: bool,
}

impl Witness for Device {
    fn origin(&mut self, offset: usize) -> Option<Origin<'_>> {
        Some(origin(
            1 << 40,
            offset as u32 % 1024,
            offset.is_multiple_of(8).then_some(("src/walk.hip", 12)),
        ))
    }

    fn string(&mut self, address: u64) -> Option<Vec<u8>> {
        (address == ADDRESS).then(|| b"from the device".into())
    }

    fn written(&mut self, bytes: Range<usize>) -> Option<bool> {
        Some(self.unwritten.iter().all(|gap| gap.end <= bytes.start || bytes.end <= gap.start))
    }

    fn stopped_early(&self) -> bool {
        self.stopped
    }
}

pub fn message(control: u64, format: &str, arguments: &[Arg<'_>]) -> Vec<u8> {
    words(&[&[Long(control), Str(format.as_bytes())], arguments].concat())
}

fn live(buffer: &Buffer, mut device: Device) -> (String, Option<String>) {
    let mut builder = Builder::new(buffer.table());
    builder.push_packets(buffer.packets.clone(), &mut device);
    let output = builder.take(Run::default());
    let mut text = Vec::new();
    output.write_to(&mut text).unwrap();
    (String::from_utf8(text).unwrap(), output.first_problem().map(|problem| problem.to_string()))
}

#[test]
fn a_message_gives_its_text_stream_and_length() {
    let mut output = Builder::default();
    let mut serve = |message: &[u8]| {
        let record = output.push_message(message, 0, &mut Device::default())?;
        Some((record.text(), record.stream(), printf_result(&record)))
    };
    assert_eq!(serve(&message(0, "%d\n", &[Int(5)])), Some(("5\n".into(), Stream::Stdout, 2)));
    assert_eq!(
        serve(&message(1, "%4s|%s|%d", &[Str(b"ab"), Long(0), Int(1)])),
        Some(("  ab||1".into(), Stream::Stderr, 7))
    );
    assert_eq!(
        serve(&message(0, "%s|%s", &[Long(ADDRESS), Long(ADDRESS + 1)])).unwrap().0,
        "from the device|0x7f0000001001"
    );
    assert_eq!(serve(&message(2, "x", &[])), Some((String::new(), Stream::Stdout, -1)));
    assert_eq!(serve(b"short"), None);
    assert_eq!(output.take(Run::default()).records().filter(Result::is_ok).count(), 4);
}

#[test]
fn call_order_merges_both_schemes() {
    let mut buffer = Buffer::default();
    buffer.hashed("a", &[]).hashed("c", &[]);
    let mut output = Builder::new(buffer.table());
    output.push_message(&message(0, "b", &[]), 12, &mut ());
    output.push_message(&message(0, "d", &[]), 24, &mut ());
    output.push_packets(buffer.packets, &mut ());
    let output = output.take(Run::default());
    let mut records: Vec<_> = output.records().flatten().collect();
    records.sort_by_key(|record| record.call_order());
    assert_eq!(records.iter().map(|record| record.text()).collect::<String>(), "abcd");
}

#[test]
fn a_half_written_packet_is_not_printed_but_unwritten_padding_is_fine() {
    let mut buffer = Buffer::default();
    buffer
        .hashed("%s %d;", &[Str(b"ab"), Int(1)])
        .hashed("%s %d;", &[Str(b"cd"), Int(0)])
        .hashed("end", &[]);
    assert_eq!(
        live(&buffer, Device { unwritten: vec![15..20, 43..48], stopped: true }),
        ("ab 1;cd 0;end".into(), None)
    );
    for gap in [42..48, 52..56] {
        let (text, problem) = live(&buffer, Device { unwritten: vec![15..20, gap], stopped: true });
        assert_eq!(text, "ab 1;end");
        assert!(problem.unwrap().starts_with("at offset 36: 28 bytes"));
    }
}

#[test]
fn watched_writes_settle_short_arguments() {
    let opencl = crate::opencl::buffer(&["1:2:8:4:%s=%d"], &[b"\x01\0\0\0hello\0\0\0\0\0\0\0"]);
    let mut lds = Buffer::default();
    lds.hashed("%p %d", &[Long(5 << 32 | 0x10), Long(0)]);
    for (buffer, full, short) in [(opencl, "hello=0", "hell=111"), (lds, "0x500000010 0", "0x10 5")]
    {
        assert!(buffer.table().needs_write_tracking());
        let last_word = buffer.packets.len() - 4..buffer.packets.len();
        assert_eq!(live(&buffer, Device::default()), (full.into(), None));
        assert_eq!(
            live(&buffer, Device { unwritten: vec![last_word], stopped: false }),
            (short.into(), None)
        );
    }
}

#[test]
fn a_string_that_a_live_run_cannot_read_is_a_problem() {
    let mut buffer = Buffer::default();
    buffer.inline("%s", &[Long(0x1234)]);
    let (text, problem) = live(&buffer, Device::default());
    assert_eq!(text, "0x1234");
    assert!(problem.unwrap().contains("could not read the text"));
    assert_eq!(buffer.decode().problems, [], "nobody could read a raw buffer's strings");
}
