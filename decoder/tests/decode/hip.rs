//! HIP's buffered packets, and the cases that AMD's decoder gets wrong.

use hiprun_decoder::internal::{Dialect, TableExt, hash, misprints};
use hiprun_decoder::{Input, Loss, Reader, Stream, Table, Value};

use crate::packets::Arg::{Double, Int, Long, Null, Str};
use crate::packets::{Buffer, Decoded, printf};

#[test]
fn hashes_are_clangs() {
    assert_eq!(hash(b"n16\n"), 0x06e5_2e73_255d_69de);
    assert_eq!(hash(b"%s|%d"), 0xe9f1_fdf3_fccc_6e34);
}

#[test]
fn a_string_with_a_width_or_precision_keeps_later_arguments_right() {
    let arguments = [Str(b"ab"), Str(b"sixteen letters!"), Int(7)];
    assert_eq!(printf("[%10s] [%.2s] %d", &arguments).clean(), "[        ab] [si] 7");
}

#[test]
fn formats_keep_backslashes_colons_and_commas_and_may_repeat() {
    let mut buffer = Buffer::default();
    buffer.hashed("0:0:1,a\\nb\\72\n", &[]).entries.extend_from_within(..);
    buffer.entries.push(b"0:0:ffffffff,\"Non const format string\"".into());
    assert_eq!(buffer.decode().clean(), "0:0:1,a\\nb\\72\n");
    assert_eq!(buffer.table().formats().len(), 1);
}

#[test]
fn a_rust_kernels_entries_are_unescaped() {
    let mut buffer = Buffer::default();
    let entry = format!("3:0:{:016x},a\\72 %d\\n", hash(b"a: %d\n"));
    buffer.hashed("a: %d\n", &[Int(1)]).entries = vec![entry.into()];
    assert_eq!(buffer.decode().clean(), "a: 1\n");
    assert_eq!(buffer.table().dialect(), Dialect::Hip);
}

#[test]
fn missing_arguments_show_their_conversions_and_surplus_ones_nothing() {
    assert_eq!(printf("%d %5.2f %s end\n", &[Int(1)]).clean(), "1 %5.2f %s end\n");
    assert_eq!(printf("%s %d\n", &[Str(b"hello")]).clean(), "hello %d\n");
    assert_eq!(printf("%s %f\n", &[Str(b"abc")]).clean(), "abc %f\n");
    assert_eq!(printf("%s %d\n", &[Str(b"a"), Int(1), Int(2), Long(3)]).clean(), "a 1\n");
    assert_eq!(printf("a%nb %d 100%", &[Long(0x1000), Int(2)]).clean(), "ab 2 100%");
}

#[test]
fn conversions_that_clang_does_not_know_still_print() {
    assert_eq!(
        printf("%#b %08B %Lf %lc", &[Int(5), Int(3), Double(0.5), Int(0xe9)]).clean(),
        "0b101 00000011 0.500000 é"
    );
    assert_eq!(printf("%1$s %3$*2$d %1$s", &[Str(b"s"), Int(3), Int(4)]).clean(), "s   4 s");
}

#[test]
fn a_null_string_is_empty_where_the_length_settles_it() {
    let long = Str(b"longer than a word");
    for (format, arguments, text) in [
        ("[%s]", &[Null][..], "[]"),
        ("%d[%s]", &[Int(1), Null], "1[]"),
        ("%s|%d|%s", &[Str(b"word"), Int(1), Null], "word|1|"),
        ("[%3s]%d", &[Null, Int(65)], "[   ]65"),
        ("%s|%d", &[Str(b""), Int(5)], "|5"),
        ("%s|%s|%d", &[Null, Null, Int(-1)], "||-1"),
        ("%s|%s|%d", &[Null, Str(b""), Int(5)], "||5"),
        ("%s|%d|%s", &[Null, Int(65), long], "|65|longer than a word"),
        ("%s|%d|%s", &[long, Int(65), Null], "longer than a word|65|"),
        ("%s|%ld|%s", &[Null, Long(5), long], "|5|longer than a word"),
        ("%s|%g|%s", &[Null, Double(1.0), long], "|1|longer than a word"),
        ("%s|%g|%s", &[Str(b"abc"), Double(100.6), Str(b"x")], "abc|100.6|x"),
        ("%s|%d|%s|%d", &[Str(b"abcde"), Int(1), Null, Int(2)], "abcde|1||2"),
    ] {
        assert_eq!(printf(format, arguments).clean(), text);
    }
}

#[test]
fn a_null_string_that_could_be_either_is_reported() {
    let decoded = printf("%s|%s|%d", &[Str(b"a"), Null, Int(5)]);
    assert_eq!(decoded.text(), "a||5");
    assert!(decoded.complaints()[0].contains("more than one way"));
}

#[test]
fn a_run_time_format_shows_the_address_of_its_string() {
    let mut buffer = Buffer::default();
    buffer.inline("%.2s=%d [%s]", &[Long(0x7f00_0000_1000), Int(7), Long(0)]).inline("", &[]);
    assert_eq!(buffer.decode().clean(), "0x7f0000001000=7 []");
    assert_eq!(buffer.decode().texts.len(), 2);
}

#[test]
fn records_are_typed_and_know_their_stream() {
    let mut buffer = Buffer::default();
    let arguments = [Int(-2), Int(4), Int(-1), Double(0.5), Str(b"s"), Int(65), Long(16)];
    buffer.hashed("%d %*hhu %f %s %c %p", &arguments).packet(1, Str(b"oops"), &[]);
    let raw = buffer.raw();
    let batch = Reader::raw(buffer.table(), Input::bytes(&raw)).unwrap().next().unwrap().unwrap();
    let records: Vec<_> = batch.records().map(Result::unwrap).collect();
    let expected = [
        Value::Signed(-2),
        Value::Signed(4),
        Value::Unsigned(255),
        Value::Float(0.5),
        Value::Str(b"s".into()),
        Value::Char('A'),
        Value::Pointer(16),
    ];
    assert_eq!(records[0].args().collect::<Vec<_>>(), expected);
    assert_eq!([records[0].stream(), records[1].stream()], [Stream::Stdout, Stream::Stderr]);
}

#[test]
fn a_width_in_the_billions_is_refused_and_the_rest_prints() {
    for (format, stars) in
        [("%2000000000d", &[][..]), ("%.99999999999999999999d", &[]), ("%*d", &[Int(i32::MIN)])]
    {
        let decoded = printf(&format!("{format} %d"), &[stars, &[Int(1), Int(2)]].concat());
        assert_eq!(decoded.text(), format!("{format} 2"));
        assert!(decoded.complaints()[0].contains("16777216"));
    }
    assert_eq!(printf(&"%9000000d".repeat(50), &[Int(1); 50]).texts[0].len(), 9_000_000 + 49 * 9);
    assert_eq!(printf("%.*s", &[Int(i32::MAX), Str(b"whole")]).clean(), "whole");
}

#[test]
fn a_raw_buffer_ignores_its_slack_and_suspects_a_loss_when_full() {
    let mut buffer = Buffer::default();
    buffer.hashed("%d\n", &[Int(1)]);
    for (size, loss) in [(48_u32, Loss::None), (47, Loss::Suspected)] {
        let mut raw = [buffer.raw(), buffer.packets.clone(), vec![0xaa; 99]].concat();
        raw[4..8].copy_from_slice(&size.to_le_bytes());
        let mut reader = Reader::raw(buffer.table(), Input::bytes(&raw)).unwrap();
        assert_eq!(reader.by_ref().map(|batch| batch.unwrap().records().count()).sum::<usize>(), 1);
        assert_eq!(reader.run().loss, loss);
    }
}

#[test]
fn a_stream_gives_what_memory_gives_whatever_the_packets_size() {
    let (mut buffer, long, mut expected) = (Buffer::default(), "x".repeat(700_000), String::new());
    for index in 0..20_000 {
        let text = &long[..if index % 9000 == 5 { long.len() } else { index % 23 }];
        buffer.hashed("%s %d\n", &[Str(text.as_bytes()), Int(index as i32)]);
        expected += &format!("{text} {index}\n");
    }
    assert!(buffer.decode().clean() == expected);
    assert!(
        Decoded::from(Reader::raw(buffer.table(), Input::stream(&buffer.raw()[..])).unwrap())
            .clean()
            == expected
    );
}

#[test]
fn misprints_are_found_and_their_twins_are_not() {
    let reasons = |formats: &[&str]| {
        let table = Table::parse(
            formats.iter().map(|text| format!("0:0:{:x},{text}", hash(text.as_bytes()))),
        );
        misprints(&table).into_iter().map(|misprint| misprint.reason).collect::<Vec<_>>()
    };
    for (bad, reason, twin) in [
        (&["%d\n", "%d\n"][..], "2 call sites", &["%d\n", "%u\n"][..]),
        (&["%10s %d"], "length printed", &["%d %10s"]),
        (&["%.*s %d"], "length printed", &["%s %d%{S=10;;}"]),
        (&["a\\nb"], "escape", &["a\\qb\n"]),
        (&["%b %d"], "do not know", &["%x %d"]),
        (&["%2$d %1$d"], "do not know", &["$%d $%d"]),
        (&["100%\n"], "do not know", &["100%%\n"]),
        (&["%Lf"], "long double", &["%lf"]),
        (&["%ls"], "wide", &["%lc"]),
    ] {
        assert!(
            matches!(&reasons(bad)[..], [only] if only.contains(reason)),
            "{bad:?}: {:?}",
            reasons(bad)
        );
        assert_eq!(reasons(twin), [""; 0]);
    }
}
