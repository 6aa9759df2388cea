//! The flags that choose, order and label lines, and the printer that they give.

use std::io::{self, IsTerminal, Write};

use hiprun::internal::lines::{self, Match, Only, Remark};
use hiprun_decoder::Stream;

use crate::{progress, say};

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Options {
    /// Label each line with its block, thread and, given line tables, file:line
    #[arg(long)]
    pub ids: bool,
    /// Order lines by block, thread and call
    #[arg(long)]
    pub sort: bool,
    /// Show only these blocks and threads, such as block=3,thread=0..4 (flat indices; ranges are half-open)
    #[arg(long, value_name = "WHO")]
    only: Vec<Only>,
    /// Show each distinct line once, after its count
    #[arg(long)]
    pub uniq: bool,
    /// Show only the records whose format contains TEXT; may be repeated
    #[arg(long = "match", value_name = "TEXT", allow_hyphen_values = true)]
    matches: Vec<Match>,
    /// Write JSON Lines in place of text
    #[arg(long)]
    pub json: bool,
}

impl Options {
    pub fn for_printer(&self) -> lines::Options {
        let Self { ids, sort, only, uniq, matches, json } = self.clone();
        lines::Options { ids, sort, only, uniq, matches, json }
    }

    /// A flag that was given and cannot work unless records know their origin.
    pub fn origin_flag(&self) -> Option<&'static str> {
        self.for_printer().origin_flag()
    }
}

/// Writes a kernel's text to our own stream of the same kind, at once.
pub fn write(stream: Stream, text: &[u8]) -> io::Result<()> {
    let to_stdout = || io::stdout().write_all(text).and_then(|()| io::stdout().flush());
    match stream {
        Stream::Stdout if io::stdout().is_terminal() => progress::suspend(to_stdout),
        Stream::Stdout => to_stdout(),
        Stream::Stderr => progress::suspend(|| io::stderr().write_all(text)),
    }
}

pub fn say(remarks: Vec<Remark>) {
    for remark in remarks {
        match remark {
            Remark::Note(text) => say::note(text),
            Remark::Warning(text) => say::warning(text),
        }
    }
}
