//! Text that is written in runs equals that of the records, one by one.

use crate::packets::{Arg, Buffer, mangle, pick};
use crate::{cases, hard_double, rng};

fn random_calls(rng: &mut fastrand::Rng) -> Buffer {
    const FIELDS: [&str; 12] =
        ["%d", "%6u", "%08x", "%ld", "%f", "%g", "%s", "%-12s", "%.3s", "%200s", "%3000s", "%#g"];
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
        let mut arguments = Vec::from_iter(fields.iter().map(argument));
        match rng.u8(..40) {
            0 => drop(arguments.pop()),
            1 => arguments.push(Arg::Int(7)),
            _ => {}
        }
        buffer.hashed(&fields.join(" "), &arguments);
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
        in_all_runs += buffer.decode_both_ways().1;
    }
    assert!(in_all_runs > 5000, "{in_all_runs}");
}

#[test]
fn opencl_packets_are_written_in_runs() {
    let packets: Vec<u8> = (0..200_i32)
        .flat_map(|n| [1, -n, (n as f32 / 4.0).to_bits() as i32, 2, n])
        .flat_map(i32::to_le_bytes)
        .collect();
    let buffer = crate::opencl::buffer(&["1:2:4:4:%5d %.2f,", "2:1:4:%x\\n"], &[&packets]);
    let (decoded, in_runs) = buffer.decode_both_ways();
    let line = |n: i32| format!("{:5} {:.2},{n:x}\n", -n, n as f32 / 4.0);
    assert_eq!(decoded.clean(), String::from_iter((0..200).map(line)));
    assert_eq!(in_runs, 400);
}
