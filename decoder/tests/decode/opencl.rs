//! OpenCL's packets, as LLVM's printf pass stores them.

use hiprun_decoder::internal::{Dialect, TableExt};

use crate::packets::{Buffer, Decoded};

pub fn buffer(entries: &[&str], packets: &[&[u8]]) -> Buffer {
    Buffer {
        entries: entries.iter().map(|entry| entry.as_bytes().into()).collect(),
        packets: packets.concat(),
    }
}

fn printf(entry: &str, arguments: &[&[u8]]) -> Decoded {
    buffer(&[&format!("1:{entry}")], &[b"\x01\0\0\0", &arguments.concat()]).decode()
}

fn int(value: i32) -> [u8; 4] {
    value.to_le_bytes()
}

#[test]
fn ids_sizes_and_escapes() {
    let buffer =
        buffer(&["5:0:", "14:2:4:4:x\\72%d %s\t\\q\\n"], &[&int(14), &int(-2), b"hey\0", &int(5)]);
    assert_eq!(buffer.decode().clean(), "x:-2 hey\t\\q\n");
    assert_eq!(buffer.table().dialect(), Dialect::OpenCl);
    assert_eq!(printf("2:4:%d", &[&int(1)]).clean(), "1");
    assert_eq!(
        printf("3:4:8:4:%f %e %p", &[&0.5_f32.to_le_bytes(), &2.0_f64.to_le_bytes(), &int(16)])
            .clean(),
        "0.500000 2.000000e+00 0x10"
    );
    assert_eq!(printf("2:4:4:[%s] [%s]", &[b"\0\xff\xff\xff", b"???\0"]).clean(), "[] [???]");
}

#[test]
fn vectors() {
    let floats = [1.0_f32, 2.5, -3.0, 9.0].map(f32::to_le_bytes).concat();
    assert_eq!(printf("1:16:%5.1v4hlf", &[&floats]).clean(), "  1.0,  2.5, -3.0,  9.0");
    assert_eq!(printf("2:16:4:%v3hlg %d", &[&floats, &int(7)]).clean(), "1,2.5,-3 7");
    assert_eq!(
        printf("2:8:4:%v2hhd %#v4hhx", &[&int(-1), &int(2), &[1, 0, 0x80, 0xff]]).clean(),
        "-1,2 0x1,0,0x80,0xff"
    );
    assert_eq!(printf("1:4:%v2hg", &[&[0x00, 0x3c, 0x00, 0xc1]]).clean(), "1,-2.5");
}

#[test]
fn a_literal_of_4n_bytes_moves_the_later_arguments() {
    let unwritten = &int(0);
    assert_eq!(printf("2:8:4:%s|%d", &[b"abcd", &int(5), unwritten]).clean(), "abcd|5");
    assert_eq!(printf("2:8:4:%s|%d", &[b"abcd", &int(0), unwritten]).clean(), "abcd|0");
    assert_eq!(printf("2:8:4:%s|%d", &[b"abcde\0\0\0", &int(5)]).clean(), "abcde|5");
    assert_eq!(printf("2:8:4:%s|%s", &[b"abcd", b"ab\0\0", unwritten]).clean(), "abcd|ab");
    assert_eq!(
        printf("3:12:8:4:%s|%s|%d", &[b"12345678", b"wxyz", &int(-1), unwritten, unwritten])
            .clean(),
        "12345678|wxyz|-1"
    );
    assert_eq!(printf("1:8:%s", &[b"abcd", unwritten]).clean(), "abcd");
}

#[test]
fn a_doubtful_literal_is_settled_by_its_call_sites_other_packets_or_reported() {
    let doubtful: &[u8] = b"\x01\0\0\0hello\0\0\0\0\0\0\0";
    let decode = |other: &[u8]| buffer(&["1:2:8:4:%s=%d;"], &[doubtful, other]).decode();
    assert_eq!(decode(b"\x01\0\0\0hello\0\0\0\x01\0\0\0").clean(), "hello=0;hello=1;");
    assert_eq!(decode(b"\x01\0\0\0hell\x01\0\0\0\0\0\0\0").clean(), "hell=111;hell=1;");
    assert!(decode(b"").complaints()[0].contains("more than one way"));
}

#[test]
fn an_argument_that_the_compiler_dropped_is_reported() {
    let decoded = printf("2:4:[%*d]", &[&int(5)]);
    assert_eq!(decoded.text(), "[%*d]");
    assert_eq!(
        decoded.complaints(),
        ["at offset 8: the compiler did not store the argument of `%*d`"]
    );
}

#[test]
fn decoding_resumes_after_an_unwritten_or_unknown_packet() {
    let packet = |value| [int(1), int(value)].concat();
    for (bad, complaint) in
        [([0; 8], "claimed but not written"), ([9, 0, 0, 0, 1, 0, 0, 0], "unknown format id 9")]
    {
        let decoded = buffer(&["1:1:4:%d;"], &[&packet(4), &bad, &packet(5), &packet(6)]).decode();
        assert_eq!(decoded.text(), "4;5;6;");
        assert!(
            matches!(&decoded.complaints()[..], [only] if only.contains(complaint)),
            "{decoded:?}"
        );
    }
}

#[test]
fn an_id_with_two_formats_names_neither() {
    assert_eq!(buffer(&["1:0:a", "1:0:a"], &[&int(1)]).decode().clean(), "a");
    let decoded = buffer(&["1:0:a", "1:0:b"], &[&int(1)]).decode();
    assert_eq!((decoded.texts.len(), decoded.problems.len()), (0, 1));
}
