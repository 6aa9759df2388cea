//! Text that is written in runs equals that of the records, one by one.

use hiprun_decoder::internal::RunWriter;
use hiprun_decoder::{Input, Reader, Stream};

use crate::packets::{Arg, Buffer, Decoded, mangle, pick};
use crate::{cases, hard_double, rng};

/// The text, the number of problems, and the number of records that were written in runs.
fn in_runs(reader: Reader<'_>) -> (Vec<u8>, usize, u64) {
    let mut writer = RunWriter::default();
    let mut text = Vec::new();
    let mut problems = 0;
    let mut taken = 0;
    for batch in reader {
        let batch = batch.unwrap();
        let mut records = batch.records();
        loop {
            taken += writer.write(&mut records, Stream::Stdout, &mut text, usize::MAX);
            let Some(record) = records.next() else { break };
            problems += usize::from(record.and_then(|it| it.write_text(&mut text)).is_err());
        }
    }
    (text, problems, taken)
}

fn random_calls(rng: &mut fastrand::Rng) -> Buffer {
    const FIELDS: [&str; 10] =
        ["%d", "%6u", "%08x", "%ld", "%f", "%g", "%s", "%-12s", "%.3s", "%3000s"];
    let letters = b"abcdefghij".repeat(9);
    let formats: Vec<Vec<&str>> =
        (0..3).map(|_| (0..rng.u8(..5)).map(|_| pick(rng, &FIELDS)).collect()).collect();
    let mut buffer = Buffer::default();
    for _ in 0..rng.u8(..) {
        let fields = &formats[rng.usize(..formats.len())];
        let argument = |field: &&str| match field.as_bytes().last() {
            Some(b's') if rng.u8(..10) == 0 => Arg::Null,
            Some(b's') => Arg::Str(&letters[..rng.usize(..letters.len()) >> rng.u8(..4)]),
            Some(b'f' | b'g') => Arg::Double(hard_double(rng)),
            _ => Arg::Long((rng.i64(..) >> rng.u32(..64)).cast_unsigned()),
        };
        buffer.hashed(&fields.join(" "), &Vec::from_iter(fields.iter().map(argument)));
    }
    buffer
}

#[test]
fn runs_give_the_text_and_the_problems_of_their_records() {
    let mut rng = rng(41);
    let mut in_all_runs = 0;
    for _ in 0..cases(200) {
        let mut buffer = random_calls(&mut rng);
        if rng.bool() {
            mangle(&mut rng, &mut buffer.packets);
        }
        let Decoded { texts, problems } = buffer.decode();
        let raw = buffer.raw();
        let (text, problem_count, taken) =
            in_runs(Reader::raw(buffer.table(), Input::bytes(&raw)).unwrap());
        assert!(text == texts.concat(), "{:?}", buffer.entries);
        assert_eq!(problem_count, problems.len());
        in_all_runs += taken;
    }
    assert!(in_all_runs > 5000, "{in_all_runs}");
}
