//! The capture file: a stored one of each version replays, and no damage goes unnoticed.
//!
//! Blocks are taken apart and put together here by docs/formats.md alone.

use hiprun::internal::array::{Element, Tolerance};
use hiprun::internal::capture::{Capture, CaptureError, Replay};
use hiprun_suites::*;

const STORED: &str = "tests/data/captures/v1.capture";
const PREAMBLE: &[u8] = b"\x89HIPCAP\n\x01\0\0\0";

fn stored() -> Vec<u8> {
    std::fs::read(root().join(STORED)).unwrap()
}

type Block = ([u8; 4], Vec<u8>);

/// All but `DONE`.
fn blocks(file: &[u8]) -> Vec<Block> {
    let mut rest = file.strip_prefix(PREAMBLE).unwrap();
    let mut blocks = Vec::new();
    while !rest.starts_with(b"DONE") {
        let length = u64::from_le_bytes(rest[4..12].try_into().unwrap()) as usize;
        blocks.push((rest[..4].try_into().unwrap(), rest[20..][..length].to_vec()));
        rest = &rest[20 + length..];
    }
    blocks
}

fn framed((tag, body): &Block) -> Vec<u8> {
    let fields =
        [&tag[..], &(body.len() as u64).to_le_bytes(), &crc32fast::hash(body).to_le_bytes()]
            .concat();
    [&fields[..], &crc32fast::hash(&fields).to_le_bytes(), body].concat()
}

fn file_of(blocks: &[Block]) -> Vec<u8> {
    let frames = Vec::from_iter(blocks.iter().map(framed));
    let start = [PREAMBLE, &frames.concat()].concat();
    let headers = Vec::from_iter(frames.iter().map(|frame| &frame[..16])).concat();
    let sums = [&(start.len() as u64).to_le_bytes()[..], &crc32fast::hash(&headers).to_le_bytes()];
    [start, framed(&(*b"DONE", sums.concat()))].concat()
}

fn replay(file: &[u8]) -> Ran {
    let folder = temp_dir();
    let path = folder.path().join("made.capture");
    std::fs::write(&path, file).unwrap();
    hiprun().arg("replay").arg(path).run()
}

#[test]
fn the_stored_capture_replays() {
    // The squares of 0 to 7 add up to 140, and the bias was 100.
    let ran = hiprun().args(["replay", STORED, "--show", "0,bias:i32"]).run();
    ran.exits(0).prints("30.0\n101\n").says("the result equals the captured one");
    let described = hiprun().args(["inspect", STORED]).run().exits(0).stdout;
    assert!(described.starts_with("capture of launch 1: total(float*, Span)\n"), "{described}");
    assert!(
        described.contains("1.1 points to offset 0 of the allocation from hipMalloc"),
        "{described}"
    );
    let kernel = hiprun().args(["inspect", STORED, "-k", "fill"]).run().exits(0).stdout;
    assert!(kernel.contains("fill(int*)"), "{kernel}");
    hiprun().arg(STORED).run().exits(1).says("run it with `hiprun replay`");
    hiprun().args(["decode", STORED]).run().exits(1).says("run it with `hiprun replay`");
    assert_eq!(file_of(&blocks(&stored())), stored());
}

#[test]
fn a_capture_cut_at_any_byte_says_so() {
    let file = stored();
    for length in 0..file.len() {
        let opened = Capture::from_bytes(file[..length].to_vec());
        assert!(matches!(opened, Err(CaptureError::CutShort(_))), "at {length}");
    }
    replay(&file[..file.len() - 1]).exits(1).says("made.capture: the capture is cut short");
}

#[test]
fn random_damage_is_always_an_error() {
    let file = stored();
    let mut rng = rng(18);
    for round in 0..10_000 {
        let mut damaged = file.clone();
        for _ in 0..rng.usize(1..4) {
            let start = rng.usize(..damaged.len());
            let end = damaged.len().min(start + rng.usize(1..200));
            match rng.u8(..5) {
                0 => damaged[start] ^= 1 << rng.u8(..8),
                1 => rng.fill(&mut damaged[start..end]),
                2 => damaged[start..end].fill(0),
                3 => drop(damaged.drain(start..end)),
                _ => drop(
                    damaged.splice(start..start, file[start.min(100)..][..end - start].to_vec()),
                ),
            }
        }
        let is_whole = damaged == file;
        assert_eq!(Capture::from_bytes(damaged).is_ok(), is_whole, "round {round}");
    }
}

#[test]
fn whole_blocks_cannot_be_dropped_repeated_or_replaced() {
    let file = stored();
    let all = blocks(&file);
    let done = &file[file.len() - 32..];
    for index in 0..all.len() {
        let mut other = all[index].clone();
        *other.1.last_mut().unwrap() ^= 1;
        for instead in [vec![], vec![all[index].clone(); 2], vec![other]] {
            let changed = [&all[..index], &instead, &all[index + 1..]].concat();
            let frames = Vec::from_iter(changed.iter().map(framed)).concat();
            assert!(Capture::from_bytes([PREAMBLE, &frames, done].concat()).is_err(), "{index}");
        }
    }
    replay(&[&file[..], &file].concat()).exits(1).says("more bytes follow its end");
}

/// With its checksums mended, damage reaches what lies behind them.
#[test]
fn a_capture_that_lies_causes_no_panic() {
    let all = blocks(&stored());
    let mut rng = rng(19);
    let mut replayed = 0;
    for _ in 0..400 {
        let mut changed = all.clone();
        let body = &mut changed[rng.usize(..all.len())].1;
        let at = rng.usize(..body.len());
        body[at] = if body[at].is_ascii_digit() { rng.u8(b'0'..=b'9') } else { rng.u8(..) };
        let Ok(capture) = Capture::from_bytes(file_of(&changed)) else { continue };
        let Ok(replay) = Replay::new(&capture, None) else { continue };
        drop(replay.launch().timeout(std::time::Duration::from_millis(20)).run());
        for area in &capture.areas {
            let buffer = replay.buffer(area, area.range());
            drop(
                buffer.map(|it| replay.compare(&it, area.address, Element::BYTE, Tolerance::EXACT)),
            );
        }
        replayed += 1;
    }
    assert!(replayed > 20, "{replayed}");
}

#[test]
fn a_result_that_the_kernel_does_not_give_is_no_pass() {
    let mut all = blocks(&stored());
    all.retain(|block| block.0 != *b"POST");
    replay(&file_of(&all)).exits(4).says("[0] is 30.0, expected 0.0").says("global `bias` differs");

    let pair = |key: &str, value: &str| {
        [key, value]
            .map(|text| [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat())
            .concat()
    };
    let fault = [pair("end", "fault"), pair("fault.kind", "trap"), pair("fault.message", "gone")];
    all.last_mut().unwrap().1 = fault.concat();
    replay(&file_of(&all)).exits(4).says("the same launch has finished here");

    all[0].1.extend(pair("threads", "3,1,1"));
    replay(&file_of(&all)).exits(1).says("partial block");
}

#[test]
fn what_a_later_release_adds_is_passed_over_or_refused_by_name() {
    let with = |block: Block| {
        let mut all = blocks(&stored());
        all[0].1.extend(b"\x03\0\0\0new\x01\0\0\0x");
        all.insert(2, block);
        file_of(&all)
    };
    replay(&with((*b"hint", vec![1, 2, 3]))).exits(0);
    replay(&with((*b"MUST", vec![]))).exits(1).says("a block `MUST`, which needs a newer hiprun");
    replay(&with((*b"hint", vec![0; (2 << 20) + 1]))).exits(1).says("limit of 2 MiB for a block");
    let mut newer = stored();
    newer[8] = 2;
    replay(&newer).exits(1).says("format version 2");
    replay(b"\x7fELF and so on").exits(1).says("it is not a capture");
    hiprun().args(["replay", "/dev/null"]).run().exits(1).says("no regular file");
}
