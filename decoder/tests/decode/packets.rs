//! Builds printf buffers as clang's lowering fills them, damages them, and reads them back.

use std::sync::Arc;

use hiprun_decoder::internal::{RunWriter, hash};
use hiprun_decoder::{Input, Problem, Reader, Stream, Table};

#[derive(Clone, Copy, Debug)]
pub enum Arg<'a> {
    Int(i32),
    Long(u64),
    Double(f64),
    Str(&'a [u8]),
    /// A null `%s`.
    Null,
}

pub fn words(arguments: &[Arg<'_>]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for argument in arguments {
        match *argument {
            Arg::Int(value) => bytes.extend(u64::from(value.cast_unsigned()).to_le_bytes()),
            Arg::Long(value) => bytes.extend(value.to_le_bytes()),
            Arg::Double(value) => bytes.extend(value.to_le_bytes()),
            Arg::Str(text) => bytes.extend(text.iter().chain(&[0; 8][text.len() % 8..])),
            Arg::Null => {}
        }
    }
    bytes
}

#[derive(Clone, Default)]
pub struct Buffer {
    pub entries: Vec<Vec<u8>>,
    pub packets: Vec<u8>,
}

impl Buffer {
    pub fn hashed(&mut self, text: &str, arguments: &[Arg<'_>]) -> &mut Self {
        let hash = hash(text.as_bytes());
        let entry = format!("0:0:{hash:x},{text}").into_bytes();
        if !self.entries.contains(&entry) {
            self.entries.push(entry);
        }
        self.packet(2, Arg::Long(hash), arguments)
    }

    pub fn inline(&mut self, text: &str, arguments: &[Arg<'_>]) -> &mut Self {
        self.packet(0, Arg::Str(text.as_bytes()), arguments)
    }

    pub fn packet(&mut self, flags: u32, name: Arg<'_>, arguments: &[Arg<'_>]) -> &mut Self {
        let body = words(&[&[name], arguments].concat());
        self.packets.extend(((4 + body.len() as u32) << 2 | flags).to_le_bytes());
        self.packets.extend(body);
        self
    }

    pub fn table(&self) -> Arc<Table> {
        Table::parse(&self.entries).into()
    }

    /// With the header of a buffer that has plenty of room.
    pub fn raw(&self) -> Vec<u8> {
        [
            &(self.packets.len() as u32).to_le_bytes()[..],
            &(1_u32 << 30).to_le_bytes(),
            &self.packets,
        ]
        .concat()
    }

    pub fn decode(&self) -> Decoded {
        self.decode_both_ways().0
    }

    /// Decodes record by record, and checks that runs give the same. Also returns how many records the runs took.
    pub fn decode_both_ways(&self) -> (Decoded, u64) {
        let raw = self.raw();
        let table = self.table();
        let reader = || Reader::raw(table.clone(), Input::bytes(&raw)).expect("memory can be read");
        let mut writer = RunWriter::default();
        let mut text = Vec::new();
        let mut problems = Vec::new();
        let mut in_runs = 0;
        let mut others = 0;
        for batch in reader() {
            let batch = batch.unwrap();
            let mut records = batch.records();
            loop {
                in_runs += writer.write(&mut records, Stream::Stdout, &mut text, usize::MAX);
                let Some(record) = records.next() else { break };
                others += u64::from(record.is_ok());
                problems.extend(record.and_then(|record| record.write_text(&mut text)).err());
            }
        }
        let decoded = Decoded::from(reader());
        assert!(text == decoded.texts.concat(), "{:?}", self.entries);
        assert_eq!(problems, decoded.problems);
        assert_eq!(in_runs + others, decoded.texts.len() as u64);
        (decoded, in_runs)
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Decoded {
    pub texts: Vec<Vec<u8>>,
    pub problems: Vec<Problem>,
}

impl From<Reader<'_>> for Decoded {
    fn from(reader: Reader<'_>) -> Self {
        let mut decoded = Self::default();
        for batch in reader {
            for record in batch.expect("memory can be read").records() {
                let problem = record.map_or_else(Some, |record| {
                    let mut text = Vec::new();
                    let problem = record.write_text(&mut text).err();
                    assert_eq!(problem, record.problem());
                    assert!(record.args().count() <= record.format().text().len());
                    decoded.texts.push(text);
                    problem
                });
                decoded.problems.extend(problem);
            }
        }
        decoded
    }
}

impl Decoded {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.texts.concat()).into_owned()
    }

    /// The text, which must have come without a problem.
    #[track_caller]
    pub fn clean(&self) -> String {
        assert_eq!(self.problems, [], "in {:?}", self.text());
        self.text()
    }

    pub fn complaints(&self) -> Vec<String> {
        self.problems.iter().map(ToString::to_string).collect()
    }
}

/// One call with a constant format.
pub fn printf(text: &str, arguments: &[Arg<'_>]) -> Decoded {
    Buffer::default().hashed(text, arguments).decode()
}

pub fn pick<T: Copy>(rng: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Changes, drops or repeats a few runs of bytes.
pub fn mangle(rng: &mut fastrand::Rng, bytes: &mut Vec<u8>) {
    for _ in 0..rng.u8(1..6) {
        let at = rng.usize(..=bytes.len());
        let span = at..bytes.len().min(at + pick(rng, &[1, 1, 4, 8, 50, 5000]));
        match rng.u8(..6) {
            0 => bytes[span].fill(pick(rng, &[0, 0xff])),
            1 => drop(bytes.drain(span)),
            2 => drop(bytes.splice(at..at, bytes[rng.usize(..=at)..at].to_vec())),
            3 => bytes[span].fill_with(|| pick(rng, b"%*$.019lhvsdfgn{};:")),
            _ => rng.fill(&mut bytes[span]),
        }
    }
}
