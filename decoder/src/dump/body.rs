//! The bodies of a dump's HEAD and NOTE blocks.

use std::borrow::Cow;
use std::str::FromStr;

use crate::error::lossy;
use crate::format::table::Table;
use crate::run::{Loss, Run, Stop};
use crate::wire::notes::Notes;

fn put_number(body: &mut Vec<u8>, number: usize) {
    body.extend((number as u32).to_le_bytes());
}

fn put_bytes(body: &mut Vec<u8>, bytes: &[u8]) {
    put_number(body, bytes.len());
    body.extend_from_slice(bytes);
}

struct Parser<'a>(&'a [u8]);

impl<'a> Parser<'a> {
    fn u32(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.0.split_off(..4)?.try_into().ok()?))
    }

    fn u64(&mut self) -> Option<u64> {
        Some(u64::from(self.u32()?) | u64::from(self.u32()?) << 32)
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.u32()? as usize;
        self.0.split_off(..length)
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.u32()?).map(|_| item(self)).collect()
    }
}

pub(super) fn encode_head(table: &Table, run: &Run) -> Vec<u8> {
    fn text(value: Option<impl ToString>) -> Option<String> {
        value.map(|value| value.to_string())
    }
    let triple = |[x, y, z]: [u32; 3]| Some(format!("{x},{y},{z}"));
    let fault = run.fault.as_ref();
    let lost = match run.loss {
        Loss::None => None,
        Loss::Suspected => Some("suspected".into()),
        Loss::Counted(count) => Some(count.to_string()),
    };
    let stop = run.stop.map(|stop| match stop {
        Stop::Timeout => "timeout",
        Stop::Interrupt => "interrupt",
    });
    let facts = [
        ("kernel", text(Some(&run.kernel))),
        ("device", text(Some(&run.device))),
        ("target", text(Some(&run.target))),
        ("grid", triple(run.grid)),
        ("block", triple(run.block)),
        ("origins", text(Some(run.origins))),
        ("lost", lost),
        ("unfinished", text(Some(run.unfinished).filter(|&count| count > 0))),
        ("stop", text(stop)),
        ("stack_peak", text(run.stack_peak)),
        ("wave_instructions", text(run.wave_instructions)),
        ("fault.kind", text(fault.map(|fault| &fault.kind))),
        ("fault.message", text(fault.map(|fault| &fault.message))),
        ("fault.block", text(fault.and_then(|fault| fault.block))),
        ("fault.thread", text(fault.and_then(|fault| fault.thread))),
        ("fault.file", text(fault.and_then(|fault| fault.file.as_ref()))),
        ("fault.line", text(fault.and_then(|fault| fault.line))),
    ];
    let formats = table.entries.iter().map(|entry| ("format", &entry[..]));
    let facts = facts.iter().filter_map(|(key, value)| Some((*key, value.as_ref()?.as_bytes())));
    let mut body = Vec::new();
    for (key, value) in formats.chain(facts) {
        put_bytes(&mut body, key.as_bytes());
        put_bytes(&mut body, value);
    }
    body
}

/// Reads as many pairs as are whole, and passes over unknown keys.
pub(super) fn decode_head(body: &[u8]) -> (Table, Run) {
    fn parse<T: FromStr>(value: &[u8]) -> Option<T> {
        str::from_utf8(value).ok()?.parse().ok()
    }
    let triple = |value: &[u8]| {
        let mut numbers = value.split(|&byte| byte == b',').map(parse);
        std::array::from_fn(|_| numbers.next().flatten().unwrap_or(0))
    };
    let mut parser = Parser(body);
    let mut entries = Vec::new();
    let mut run = Run::default();
    while let Some((key, value)) = parser.bytes().zip(parser.bytes()) {
        match key {
            b"format" => entries.push(value),
            b"kernel" => run.kernel = lossy(value),
            b"device" => run.device = lossy(value),
            b"target" => run.target = lossy(value),
            b"grid" => run.grid = triple(value),
            b"block" => run.block = triple(value),
            b"origins" => run.origins = value == b"true",
            b"lost" => run.loss = parse(value).map_or(Loss::Suspected, Loss::Counted),
            b"unfinished" => run.unfinished = parse(value).unwrap_or(0),
            b"stop" => {
                run.stop = Some(if value == b"timeout" { Stop::Timeout } else { Stop::Interrupt })
            }
            b"stack_peak" => run.stack_peak = parse(value),
            b"wave_instructions" => run.wave_instructions = parse(value),
            b"fault.kind" => run.fault.get_or_insert_default().kind = lossy(value),
            b"fault.message" => run.fault.get_or_insert_default().message = lossy(value),
            b"fault.block" => run.fault.get_or_insert_default().block = parse(value),
            b"fault.thread" => run.fault.get_or_insert_default().thread = parse(value),
            b"fault.file" => run.fault.get_or_insert_default().file = Some(lossy(value)),
            b"fault.line" => run.fault.get_or_insert_default().line = parse(value),
            _ => {}
        }
    }
    (Table::parse(entries), run)
}

pub(super) fn encode_notes(notes: &Notes<'_>) -> Vec<u8> {
    let mut body = Vec::new();
    put_number(&mut body, notes.sites.len());
    for (file, line) in &notes.sites {
        put_bytes(&mut body, file.as_bytes());
        body.extend(line.to_le_bytes());
    }
    put_number(&mut body, notes.strings.len());
    for (place, address, text) in &notes.strings {
        body.extend(place.to_le_bytes());
        body.extend(address.to_le_bytes());
        put_bytes(&mut body, text);
    }
    put_number(&mut body, notes.unwritten.len());
    for (place, bytes) in &notes.unwritten {
        body.extend(place.to_le_bytes());
        body.extend(bytes.to_le_bytes());
    }
    body.extend_from_slice(&notes.origins);
    body
}

pub(super) fn decode_notes(body: Cow<'_, [u8]>) -> Option<Notes<'_>> {
    let mut parser = Parser(&body);
    let sites = parser.list(|site| Some((lossy(site.bytes()?), site.u32()?)))?;
    let strings =
        parser.list(|string| Some((string.u32()?, string.u64()?, string.bytes()?.to_vec())))?;
    let unwritten = parser.list(|note| Some((note.u32()?, note.u32()?)))?;
    let start = body.len() - parser.0.len();
    let origins = match body {
        Cow::Borrowed(body) => Cow::Borrowed(&body[start..]),
        Cow::Owned(mut body) => {
            body.drain(..start);
            Cow::Owned(body)
        }
    };
    Some(Notes { sites, strings, unwritten, origins })
}
