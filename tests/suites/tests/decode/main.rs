//! `hiprun decode`, and the flags that choose, order and label lines.

mod damage;
mod dialects;
mod flags;
mod inputs;
mod live;
#[allow(dead_code, reason = "the decoder's own tests use the rest")]
mod packets;

use std::io::Write;
use std::process::{Command, Stdio};

use hiprun_decoder::Origin;
use hiprun_decoder::internal::{Builder, Witness, origin};
use hiprun_suites::*;

use packets::Arg::{Double, Int};
use packets::Buffer;

/// A folder for a test's files, in which the command starts.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(temp_dir())
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
        self
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    /// The command with these words.
    fn hiprun(&self, words: &str) -> Command {
        let mut command = hiprun();
        command.current_dir(&self.0).args(words.split_whitespace());
        command
    }

    fn decode(&self, words: &str) -> Ran {
        self.hiprun(&format!("decode {words}")).run()
    }

    /// Decodes with `input` coming through a pipe.
    fn decode_piped(&self, words: &str, input: &[u8]) -> Ran {
        let mut command = self.hiprun(&format!("decode {words}"));
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            // The command may refuse its input before the end.
            scope.spawn(move || stdin.write_all(input).ok());
            Ran::new(&command, child.wait_with_output().unwrap())
        })
    }
}

/// The block and thread of each packet in turn.
struct Threads<I>(I);

impl<I: Iterator<Item = (u64, u32)>> Witness for Threads<I> {
    fn origin(&mut self, _offset: usize) -> Option<Origin<'_>> {
        self.0.next().map(|(block, thread)| origin(block, thread, None))
    }
}

/// The dump of a launch on the emulator, or with no `threads` on a GPU.
fn dump(buffer: &Buffer, threads: impl IntoIterator<Item = (u64, u32)>) -> Vec<u8> {
    let mut threads = threads.into_iter().peekable();
    let mut output = Builder::new(buffer.table());
    let mut run = hiprun_decoder::Run::default();
    run.origins = threads.peek().is_some();
    run.device = if run.origins { "emu" } else { "hip:0" }.into();
    (run.kernel, run.target) = ("k".into(), "gfx942".into());
    output.push_packets(buffer.packets.clone(), &mut Threads(threads));
    let mut bytes = Vec::new();
    output.take(run).write_dump(&mut bytes).unwrap();
    bytes
}

/// A dump of `count` lines, whose threads count down, and its text.
fn numbered(count: i32) -> (Vec<u8>, String) {
    let (mut buffer, mut text) = (Buffer::default(), String::new());
    for index in 0..count {
        let quarter = f64::from(index) / 4.0;
        buffer.hashed("line %d is %.2f\n", &[Int(index), Double(quarter)]);
        text += &format!("line {index} is {quarter:.2}\n");
    }
    let threads = (0..count.cast_unsigned()).rev().map(|id| (u64::from(id / 64), id % 64));
    (dump(&buffer, threads), text)
}
