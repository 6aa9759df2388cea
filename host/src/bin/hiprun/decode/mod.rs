//! `hiprun decode`: replays dumps, and decodes raw printf buffers.

mod formats;
mod relay;
mod source;
mod verdict;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow};
use hiprun::internal::lines::{Printer, Tally};
use hiprun_decoder::internal::ReaderExt;
use hiprun_decoder::{Error, Reader, Table};

use crate::exit::{self, Exit};
use crate::lines::{self, Options};
use crate::progress::Progress;
use crate::{heap, say};
use source::Source;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hiprun kernel.co --dump run.dump && hiprun decode run.dump --sort --ids
  hiprun decode rank*.dump --uniq
  ssh node cat run.dump | hiprun decode - --only block=3,thread=0..4
  hiprun decode --code kernel.co buffer.bin")]
pub struct Args {
    /// Files written by --dump, or with --code raw printf buffers; - is stdin
    #[arg(value_name = "DUMP", required = true)]
    inputs: Vec<PathBuf>,
    /// Decode raw printf buffers, such as a debugger's memory dumps, with the formats of this code object
    #[arg(long, value_name = "FILE")]
    code: Option<PathBuf>,
    /// Which object of a bundle wrote the buffer
    #[arg(long, value_name = "gfxNNN", requires = "code")]
    target: Option<String>,
    /// Host threads [default: all cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Show on stderr the records and bytes of each format
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    lines: Options,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    heap::fix_thresholds();
    let table =
        args.code.as_deref().map(|code| formats::read(code, args.target.as_deref())).transpose()?;
    let mut printer = Printer::new(args.lines.for_printer(), args.jobs, lines::write);
    printer.by_format = args.stats;
    let mut decoding =
        Decoding { args: &args, table: table.map(Arc::new), printer, total: Tally::default() };
    let mut worst = Exit::Success;
    for path in &args.inputs {
        // One rank's bad file must not hide the other ranks' lines.
        worst = worst.max(match decoding.input(path) {
            Ok(exit) => exit,
            Err(error) if exit::is_closed_pipe(&error) => return Ok(worst),
            Err(error) => Exit::report(&error),
        });
    }
    decoding.printer.close()?;
    if args.stats {
        verdict::stats(&decoding.total);
    }
    Ok(worst)
}

/// Whether `path` is a regular file that starts with a dump's description of a launch.
pub fn is_dump(path: &Path) -> bool {
    let has_launch = |reader: Reader<'_>| !reader.run().device.is_empty();
    path.is_file()
        && Source::open(path).is_ok_and(|source| Reader::dump(source.input()).is_ok_and(has_launch))
}

struct Decoding<'a> {
    args: &'a Args,
    /// The formats of `--code`.
    table: Option<Arc<Table>>,
    printer: Printer,
    total: Tally,
}

impl Decoding<'_> {
    fn input(&mut self, path: &Path) -> anyhow::Result<Exit> {
        let name = if source::is_stdin(path) { "stdin".into() } else { path.display().to_string() };
        anyhow::ensure!(
            !hiprun::internal::capture::is_capture(path),
            "{name} is a capture, not a dump; run it with `hiprun replay`"
        );
        let source = Source::open(path).with_context(|| format!("cannot read {name}"))?;
        self.printer.input = (self.args.inputs.len() > 1).then(|| name.clone());
        let mut next = Some(match &self.table {
            Some(table) => Reader::dump_or_raw(table.clone(), source.input()),
            None => Reader::dump(source.input()),
        });
        let mut worst = Exit::Success;
        while let Some(reader) = next {
            let mut reader = reader.map_err(|error| unreadable(&name, error))?;
            self.check_origins(&reader, &name)?;
            worst = worst.max(self.replay(&mut reader, &source, &name)?);
            next = reader.following();
        }
        Ok(worst)
    }

    fn replay(
        &mut self,
        reader: &mut Reader<'_>,
        source: &Source,
        name: &str,
    ) -> anyhow::Result<Exit> {
        let progress = Progress::bytes(source.length());
        let mut failure = None;
        self.printer.print(std::iter::from_fn(|| {
            progress.set(reader.bytes_read());
            reader.next()?.map_err(|error| failure = Some(error)).ok()
        }))?;
        drop(progress);
        let tally = self.printer.end_input(reader.run())?;
        lines::say(tally.remarks(name, reader.run()));
        let code = self.args.code.as_deref().filter(|_| reader.is_raw());
        let exit = verdict::judge(name, reader.run(), &tally, code);
        self.total.merge(tally);
        failure.map_or(exit, |error| Err(unreadable(name, error)))
    }

    fn check_origins(&self, reader: &Reader<'_>, name: &str) -> anyhow::Result<()> {
        let flag = self.args.lines.origin_flag();
        let Some(flag) = flag.filter(|_| reader.lacks_origins()) else {
            return Ok(());
        };
        let reason = if reader.is_raw() {
            format!("{name} is a raw buffer, and packets carry no thread id")
        } else {
            format!(
                "{name} was written on device {} without origins, which only the emulator can see",
                reader.run().device
            )
        };
        if flag == "--ids" && self.printer.input.is_some() {
            say::note(format_args!("--ids names only the file: {reason}"));
            return Ok(());
        }
        Err(exit::usage(format_args!(
            "{flag} needs to know which thread printed each line, but {reason}"
        )))
    }
}

fn unreadable(name: &str, error: Error) -> anyhow::Error {
    match error {
        Error::NotADump { start, .. } => anyhow!("{name} is {error}; {}", advice(&start)),
        _ => anyhow!("cannot read {name}: {error}"),
    }
}

/// What to do about a file that begins with these bytes.
fn advice(start: &[u8]) -> &'static str {
    match start {
        [0x1f, 0x8b, ..] => "it is compressed, so pipe it: gzip -dc FILE | hiprun decode -",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            "it is compressed, so pipe it: zstd -dc FILE | hiprun decode -"
        }
        [0xfd, b'7', b'z', b'X', ..] => {
            "it is compressed, so pipe it: xz -dc FILE | hiprun decode -"
        }
        b"\x89HIPRUN\r"
        | b"\xef\xbf\xbdHIPRU"
        | b"\xc2\x89HIPRUN"
        | [0xff, 0xfe, _, _, b'H', 0, ..] => {
            "it was one, but was changed by being copied as text; copy it again in binary mode"
        }
        [0x7f, b'E', b'L', b'F', ..] | b"__CLANG_" | [b'C', b'C', b'O', b'B', ..] => {
            "it holds code, which writes a dump when run: hiprun FILE --dump DUMP"
        }
        _ => "for a raw printf buffer, name its code object with --code FILE",
    }
}
