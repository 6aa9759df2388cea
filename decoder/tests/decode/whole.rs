//! Packets that a GPU is still writing.

use std::ops::Range;

use hiprun_decoder::internal::unmarked_packets;

use crate::packets::{Arg, Buffer, pick, words};
use crate::{cases, rng};

const MARK: [u8; 4] = [0xf9, 0xfb, 0xf6, 0xfd];

/// The stores that fill a hashed packet: numbers by words, text by bytes, and no padding.
fn stores(arguments: &[Arg<'_>]) -> Vec<Range<usize>> {
    let mut stores = vec![0..4, 4..8, 8..12];
    let mut at = 12;
    for argument in arguments {
        match argument {
            Arg::Null => {}
            Arg::Str(text) => stores.extend((at..=at + text.len()).map(|byte| byte..byte + 1)),
            _ => stores.extend([at..at + 4, at + 4..at + 8]),
        }
        at += words(&[*argument]).len();
    }
    stores
}

#[test]
fn a_packet_is_whole_with_its_last_store_whatever_their_order() {
    let mut rng = rng(40);
    for _ in 0..cases(2000) {
        let mut format = String::new();
        let mut arguments = Vec::new();
        for _ in 0..rng.u8(..4) {
            let text = &"a string of some length: ünïcödé".as_bytes()[rng.usize(..20)..]
                [..rng.usize(..14)];
            let choices = [
                ("%d", Arg::Int(rng.i32(-9..300))),
                ("%g", Arg::Double(rng.f64())),
                ("%s", Arg::Str(text)),
                ("%s", Arg::Str(text)),
                ("%s", Arg::Null),
            ];
            let (conversion, argument) = pick(&mut rng, &choices);
            format += conversion;
            arguments.push(argument);
        }
        let mut buffer = Buffer::default();
        buffer.hashed(&format, &arguments);
        let table = buffer.table();
        let mut order = stores(&arguments);
        if rng.bool() {
            rng.shuffle(&mut order);
        }
        let mut memory = MARK.repeat(buffer.packets.len() / 4);
        for store in order {
            assert_eq!(unmarked_packets(&table, &memory, MARK), 0, "{arguments:?} {memory:x?}");
            memory[store.clone()].copy_from_slice(&buffer.packets[store]);
        }
        // Beside a null string, a number that holds a byte of the mark is left for later.
        if !arguments.iter().any(|argument| matches!(argument, Arg::Null)) {
            assert_eq!(unmarked_packets(&table, &memory, MARK), memory.len(), "{arguments:?}");
        }
    }
}

#[test]
fn a_number_after_a_null_string_does_not_hide_a_half_written_text() {
    // With its NUL the number reads as a text, and the start of the true text as the number.
    let number = f64::from_le_bytes([0x42, 0x99, 0x9c, 0x70, 0, 0x0e, 0xee, 0x3f]);
    let mut buffer = Buffer::default();
    buffer.hashed("%s%g%s", &[Arg::Null, Arg::Double(number), Arg::Str(b"g of some")]);
    let mut memory = buffer.packets.clone();
    assert_eq!(unmarked_packets(&buffer.table(), &memory, MARK), memory.len());
    memory[26..28].copy_from_slice(&MARK[2..]);
    assert_eq!(unmarked_packets(&buffer.table(), &memory, MARK), 0);
}
