//! A format, a NUL and argument bytes, sent in each of the four ways that a kernel can.

#![no_main]

use std::sync::Arc;

use hiprun_decoder::internal::{Builder, hash, misprints};
use hiprun_decoder::{Run, Table};
use hiprun_fuzz::read_records;

fn packet(hashed: bool, head: &[u8], arguments: &[u8]) -> Vec<u8> {
    let length = 4 + (head.len() + arguments.len()).next_multiple_of(8);
    let mut packet =
        [&((length as u32) << 2 | u32::from(hashed) << 1).to_le_bytes(), head, arguments].concat();
    packet.resize(length, 0);
    packet
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut parts = data.splitn(2, |&byte| byte == 0);
    let text = parts.next().unwrap_or_default();
    let arguments = parts.next().unwrap_or_default();
    let hash = hash(text);
    let mut inline = text.to_vec();
    inline.resize((text.len() + 1).next_multiple_of(8), 0);

    let table = Table::parse([[format!("0:0:{hash:x},").as_bytes(), text].concat()]);
    misprints(&table);
    let mut hip = Builder::new(Arc::new(table));
    hip.push_packets(
        [packet(true, &hash.to_le_bytes(), arguments), packet(false, &inline, arguments)].concat(),
        &mut (),
    );
    hip.push_message(&[&[0; 8], inline.as_slice(), arguments].concat(), 0, &mut ());
    read_records(hip.take(Run::default()).records());

    // Here the text is the rest of an entry, with the argument count and sizes.
    let table = Table::parse([[b"1:", text].concat()]);
    misprints(&table);
    let mut opencl = Builder::new(Arc::new(table));
    opencl.push_packets([&1_u32.to_le_bytes(), arguments].concat(), &mut ());
    read_records(opencl.take(Run::default()).records());
});
