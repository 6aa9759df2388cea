//! What all launches add up to: the table of `--stats`, and the report's summary.

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use hiprun::Report;
use hiprun::decoder::{Loss, Run, Stop};
use hiprun::internal::lines::{Tally, json};
use hiprun::internal::words::{grouped, printable};
use hiprun_object::demangle;

use super::{device, files, lock, process, report};

static SUMS: LazyLock<Mutex<Sums>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Sums {
    all: Totals,
    /// Only for `--stats`.
    by_kernel: BTreeMap<String, Totals>,
    tally: Tally,
    loss: Loss,
}

#[derive(Default)]
struct Totals {
    launches: u64,
    time: Duration,
    wave_instructions: u64,
    stack_peak: u32,
}

impl Totals {
    fn add(&mut self, launch: &Report) {
        self.launches += 1;
        self.time += launch.elapsed();
        self.wave_instructions += launch.wave_instructions().unwrap_or(0);
        self.stack_peak = self.stack_peak.max(launch.stack_peak().unwrap_or(0));
    }

    fn row(&self, name: &str) -> String {
        let time = format!("{:.3?}", self.time);
        let launches = grouped(self.launches);
        let instructions = grouped(self.wave_instructions);
        row([&launches, &time, &instructions, &self.stack_peak.to_string(), name])
    }
}

fn row([launches, time, instructions, stack, name]: [&str; 5]) -> String {
    format!("{launches:>9}  {time:>11}  {instructions:>17}  {stack:>10}  {name}")
}

pub fn add(launch: &Report, tally: Tally) {
    let run = launch.output().run();
    let mut sums = lock(&SUMS);
    sums.all.add(launch);
    sums.tally.merge(tally);
    sums.loss = match (sums.loss, run.loss) {
        (Loss::None, loss) | (loss, Loss::None) => loss,
        (Loss::Counted(earlier), Loss::Counted(more)) => Loss::Counted(earlier + more),
        _ => Loss::Suspected,
    };
    if process::session().stats {
        sums.by_kernel.entry(run.kernel.clone()).or_default().add(launch);
    }
}

/// Writes the summary and shows the table, if they are wanted.
pub fn close(is_timed_out: bool) {
    let session = process::session();
    let sums = std::mem::take(&mut *lock(&SUMS));
    let target = device::target_in_use().unwrap_or_default();
    if session.stats && sums.all.launches > 0 {
        report::plain(table(&sums, &target));
    }
    if session.report.is_some() {
        let mut run = Run::default();
        run.loss = sums.loss;
        if session.is_on_gpu {
            run.device = "hip".to_owned();
        } else {
            run.device = "emu".to_owned();
            run.target = target;
            run.stack_peak = Some(sums.all.stack_peak.into());
            run.wave_instructions = Some(sums.all.wave_instructions);
        }
        run.stop = is_timed_out.then_some(Stop::Timeout);
        let mut line = Vec::new();
        json::summary(&mut line, &run, &sums.tally, None);
        files::write_lines(&line);
    }
}

/// The kernel that ran the most instructions comes first.
fn table(sums: &Sums, target: &str) -> String {
    let mut kernels = Vec::from_iter(&sums.by_kernel);
    kernels.sort_by_key(|(_, totals)| std::cmp::Reverse(totals.wave_instructions));
    let mut lines =
        vec![row(["launches", "kernel time", "wave instructions", "stack peak", "kernel"])];
    lines.extend(kernels.iter().map(|(name, totals)| totals.row(&printable(&demangle(name)))));
    lines.push(sums.all.row(&format!("all, on the emulator ({target})")));
    lines.join("\n")
}
