//! `hiprun inspect`: a file's targets, kernels, arguments, resources and formats.

mod capture;
mod input;
mod text;

use std::io::{BufWriter, Write};

use hiprun::internal::analysis::ObjectSummary;
use hiprun::internal::capture::is_capture;
pub use input::Input;

use crate::exit::Exit;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hiprun inspect libkernels.so                  one row for each kernel
  hiprun inspect libkernels.so -k scale         all about one kernel
  hiprun inspect program --target gfx942 --json
  hiprun inspect saved/7.capture                a captured launch and its memory")]
pub struct Args {
    /// Show this kernel in detail: its plain, demangled or mangled name
    #[arg(short, long, value_name = "NAME")]
    kernel: Option<String>,
    /// Write one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
}

#[derive(serde::Serialize)]
struct Document {
    objects: Vec<ObjectSummary>,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    if is_capture(&args.input.file) && args.kernel.is_none() {
        return capture::describe(&args.input.file, args.json);
    }
    let file = args.input.open(args.kernel.as_deref())?;
    let mut out = BufWriter::new(std::io::stdout().lock());
    let mut document = Document { objects: Vec::new() };
    let mut separator = "";
    let exit = file.for_each_object(|picked| {
        let report = ObjectSummary::new(picked, args.json || args.kernel.is_some());
        if args.json {
            document.objects.push(report.with_findings(picked));
            return Ok(());
        }
        write!(out, "{}", std::mem::replace(&mut separator, "\n"))?;
        match args.kernel {
            Some(_) => text::write_details(&mut out, &report)?,
            None => text::write_rows(&mut out, &report)?,
        }
        Ok(out.flush()?)
    })?;
    if args.json && !document.objects.is_empty() {
        serde_json::to_writer(&mut out, &document).map_err(std::io::Error::from)?;
        writeln!(out)?;
    }
    out.flush()?;
    Ok(exit)
}
