//! The options that describe a launch to check, and what a project allows.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use hiprun::internal::analysis::{Baseline, Budget, Inspection};
use hiprun::internal::syntax::values;

use crate::devices::Choice;
use crate::say;

/// Enough for several hundred thousand kernels.
const MAX_BASELINE_BYTES: u64 = 256 << 20;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "A launch to check")]
pub struct LaunchOptions {
    /// Blocks in the grid
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = values::dimensions)]
    pub grid: Option<[u32; 3]>,
    /// Threads in a block
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = values::dimensions)]
    pub block: Option<[u32; 3]>,
    /// Dynamic LDS for each block
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    pub shared: Option<u64>,
    /// Check only the objects that this device would load, and against its limits
    #[arg(long, value_name = "auto|emu|hip[:N]")]
    pub device: Option<Choice>,
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "What a project allows")]
pub struct GateOptions {
    /// Report only what is new or worse since this output of `hiprun inspect --json`
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// The most vector registers for a kernel, AGPRs included
    #[arg(long, value_name = "N")]
    max_vgprs: Option<u32>,
    /// The most scratch memory for a thread
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    max_scratch: Option<u64>,
    /// The fewest waves on a SIMD
    #[arg(long, value_name = "N")]
    min_occupancy: Option<u32>,
}

impl GateOptions {
    pub fn budget(&self) -> Budget {
        Budget {
            max_vgprs: self.max_vgprs,
            max_scratch: self.max_scratch,
            min_occupancy: self.min_occupancy,
        }
    }

    pub fn baseline(&self) -> anyhow::Result<Baseline> {
        let Some(path) = &self.baseline else { return Ok(Baseline::default()) };
        let baseline = read_baseline(path)
            .with_context(|| format!("cannot use the baseline {}", path.display()))?;
        if baseline.lacks_findings() {
            say::note(
                "the baseline lists no findings, so only its figures count; make it again with `hiprun inspect --json`",
            );
        }
        Ok(baseline)
    }
}

fn read_baseline(path: &Path) -> anyhow::Result<Baseline> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_BASELINE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BASELINE_BYTES {
        bail!("it is over the limit of {} MiB", MAX_BASELINE_BYTES >> 20);
    }
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = bytes[..] {
        bail!("it is UTF-16, as PowerShell's `>` writes; save it as UTF-8");
    }
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let inspection: Inspection =
        serde_json::from_slice(text).context("it is not the output of `hiprun inspect --json`")?;
    Ok(inspection.into())
}
