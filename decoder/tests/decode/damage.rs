//! Input that is cut short or damaged: whole records survive, the rest is reported, and nothing panics.

use hiprun_decoder::internal::Builder;
use hiprun_decoder::{Input, Reader, Run};

use crate::dump::{dump_of, sample};
use crate::hostcall::Device;
use crate::packets::Arg::{Double, Int, Long, Str};
use crate::packets::{Buffer, Decoded, mangle, pick};
use crate::{cases, rng};

/// Packets of every shape, and where each ends.
fn varied(count: i32) -> (Buffer, Vec<usize>) {
    let mut buffer = Buffer::default();
    let ends = (0..count).map(|index| {
        let buffer = match index % 3 {
            0 => buffer.hashed("%d %g\n", &[Int(index), Double(f64::from(index) / 8.0)]),
            1 => buffer.hashed(
                "%s %d\n",
                &[Str(&b"a text of some length"[index as usize % 20..]), Int(index)],
            ),
            _ => buffer.inline("inline %d\n", &[Int(index)]),
        };
        buffer.packets.len()
    });
    let ends = ends.collect();
    (buffer, ends)
}

fn dumped(buffer: &Buffer) -> Vec<u8> {
    let mut output = Builder::new(buffer.table());
    output.push_packets(buffer.packets.clone(), &mut Device::default());
    dump_of(&output.take(Run::default()))
}

fn replay(dump: &[u8]) -> Option<Decoded> {
    Reader::dump(Input::bytes(dump)).ok().map(Decoded::from)
}

#[test]
fn a_buffer_and_a_dump_cut_at_every_byte_keep_their_whole_records() {
    let (buffer, ends) = varied(9);
    let all = buffer.decode().texts;
    for whole in [buffer.raw(), dumped(&buffer)] {
        let start =
            whole.windows(buffer.packets.len()).position(|bytes| bytes == buffer.packets).unwrap();
        for cut in 0..whole.len() {
            for input in [Input::bytes(&whole[..cut]), Input::stream(&whole[..cut])] {
                let reader = if start == 8 {
                    Reader::raw(buffer.table(), input)
                } else {
                    Reader::dump(input)
                };
                let decoded = Decoded::from(reader.unwrap());
                assert_eq!(
                    decoded.texts,
                    all[..ends.partition_point(|end| start + end <= cut)],
                    "cut at {cut}"
                );
                assert_eq!(
                    decoded.complaints().last(),
                    Some(&format!("at offset {cut}: the input is cut short"))
                );
            }
        }
    }
}

#[test]
fn one_bad_packet_is_reported_with_its_offset_and_costs_no_other() {
    let (buffer, ends) = varied(9);
    let mut others = buffer.decode().texts;
    others.remove(3);
    let (start, end) = (ends[2], ends[3]);
    let control = |length: usize| ((length as u32) << 2 | 2).to_le_bytes().to_vec();
    for (at, bytes, complaint) in [
        (start, vec![0; end - start], "claimed but not written"),
        (start + 4, vec![0; end - start - 4], "claimed but not written"),
        (start, vec![0; 4], "claimed but not written"),
        (start + 4, vec![0x11; 8], "unknown format hash 1111111111111111"),
        (start, vec![0xff; 4], "damaged"),
        (start, control(0), "damaged"),
        (start, control(ends[5] - start), "damaged"),
        (start, control(end - start + 8), "damaged"),
        (start, control(1 << 20 | 4), "damaged"),
    ] {
        let mut damaged = buffer.clone();
        damaged.packets[at..at + bytes.len()].copy_from_slice(&bytes);
        let decoded = damaged.decode();
        assert_eq!(decoded.texts, others, "{complaint}");
        assert!(
            matches!(&decoded.complaints()[..], [only] if only.contains(complaint)),
            "{:?}",
            decoded.problems
        );
        assert_eq!(decoded.problems[0].offset, 8 + start as u64);
    }
}

#[test]
fn a_long_gap_costs_no_record_after_it() {
    let (mut buffer, ends) = varied(30_000);
    let mut expected = buffer.decode().texts;
    buffer.packets[ends[99]..ends[19_999]].fill(0);
    expected.drain(100..20_000);
    assert!(buffer.decode().texts == expected);
    assert!(replay(&dumped(&buffer)).unwrap().texts == expected);
}

#[test]
fn any_changed_byte_of_a_dump_is_noticed_and_outside_the_table_costs_one_record_at_most() {
    let (buffer, _) = varied(9);
    let (dump, all) = (dumped(&buffer), buffer.decode().texts);
    let table = 32..dump.windows(6).position(|bytes| bytes == b"kernel").unwrap();
    for at in (0..dump.len()).filter(|at| !(8..12).contains(at)) {
        for flip in [1, 0x40, 0xff] {
            let mut damaged = dump.clone();
            damaged[at] ^= flip;
            let decoded = replay(&damaged).unwrap();
            assert!(!decoded.problems.is_empty(), "byte {at}");
            let missing = all.iter().filter(|text| !decoded.texts.contains(text)).count();
            assert!(missing <= 1 || table.contains(&at), "byte {at} ^ {flip}: {decoded:?}");
        }
    }
}

#[test]
fn random_damage_is_noticed_and_never_panics() {
    let opencl = crate::opencl::buffer(
        &["1:3:8:16:4:%s %v4hlf %*d\\n", "2:1:4:%d"],
        &[&[b"\x01\0\0\0abcd".as_slice(), &[0x3f; 20], &[0; 4], b"\x02\0\0\0\x01\0\0\0"]
            .concat()
            .repeat(9)],
    );
    let buffers = [varied(40).0, opencl];
    let dumps = [dumped(&buffers[0]), dumped(&buffers[1]), dump_of(&sample())];
    let mut rng = rng(1);
    for _ in 0..cases(1000) {
        let whole = &dumps[rng.usize(..dumps.len())];
        let mut dump = whole.clone();
        mangle(&mut rng, &mut dump);
        assert!(
            replay(&dump).is_none_or(|decoded| !decoded.problems.is_empty())
                || dump.starts_with(whole)
        );
        let streamed = Reader::dump(Input::stream(&dump[..])).ok().map(Decoded::from);
        assert!(streamed == replay(&dump));

        let mut buffer = buffers[rng.usize(..buffers.len())].clone();
        let part = if rng.bool() { &mut buffer.packets } else { &mut buffer.entries[0] };
        mangle(&mut rng, part);
        assert!(buffer.decode().texts.len() <= buffer.packets.len() / 4);
        replay(&dumped(&buffer)).unwrap();
    }
}

#[test]
fn random_formats_never_panic() {
    let pieces = "% % % %% * . $ 1 2 0 9 - # l h hh v4 d s s f g a c p n x b %{ } ; ; S C B P I8 U128 R32 = ^ (42) z ? m é";
    let pieces: Vec<&str> = pieces.split(' ').collect();
    let mut rng = rng(2);
    for _ in 0..cases(3000) {
        let mut format: String = (0..rng.u8(..14)).map(|_| pick(&mut rng, &pieces)).collect();
        if rng.bool() {
            format +=
                &format!("%{{{}={};}}", pick(&mut rng, &pieces[32..39]), pick(&mut rng, &pieces));
        }
        let values = [
            Int(-3),
            Int(40),
            Long(u64::MAX),
            Double(1e300),
            Str(b""),
            Str(b"some longer \xff text"),
        ];
        let arguments: Vec<_> = (0..rng.u8(..5)).map(|_| pick(&mut rng, &values)).collect();
        let mut buffer = Buffer::default();
        buffer.hashed(&format, &arguments).inline(&format, &arguments);
        assert!(!buffer.decode().texts.is_empty(), "{format}");
        let sizes = [0, 1, 2, 4, 4, 8, 12];
        let (first, second) = (pick(&mut rng, &sizes), pick(&mut rng, &sizes));
        let stored: Vec<u8> = (0..first + second).map(|_| pick(&mut rng, b"\0\0a\xff")).collect();
        let opencl = crate::opencl::buffer(
            &[&format!("1:2:{first}:{second}:{format}")],
            &[b"\x01\0\0\0", &stored],
        );
        assert_eq!(opencl.decode().texts.len(), 1, "{format}");
    }
}
