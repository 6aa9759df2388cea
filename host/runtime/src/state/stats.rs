//! The counters of `--stats`, summed by kernel.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use hiprun::Report;
use hiprun::internal::words::{grouped, printable};
use hiprun_object::demangle;

use super::{lock, process, report};

static KERNELS: Mutex<BTreeMap<String, Totals>> = Mutex::new(BTreeMap::new());
static ALL: Mutex<Totals> = Mutex::new(Totals::ZERO);

#[derive(Clone, Copy)]
pub struct Totals {
    pub launches: u64,
    pub time: Duration,
    pub wave_instructions: u64,
    pub stack_peak: u32,
}

impl Totals {
    const ZERO: Self =
        Self { launches: 0, time: Duration::ZERO, wave_instructions: 0, stack_peak: 0 };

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

pub fn add(launch: &Report) {
    lock(&ALL).add(launch);
    if process::session().stats {
        let kernel = launch.output().run().kernel.clone();
        lock(&KERNELS).entry(kernel).or_insert(Totals::ZERO).add(launch);
    }
}

/// Of all launches so far.
pub fn totals() -> Totals {
    *lock(&ALL)
}

/// Shows the table, with the kernel that ran the most instructions first.
pub fn show(target: &str) {
    let mut kernels = Vec::from_iter(lock(&KERNELS).clone());
    kernels.sort_by_key(|(_, totals)| std::cmp::Reverse(totals.wave_instructions));
    let mut lines =
        vec![row(["launches", "kernel time", "wave instructions", "stack peak", "kernel"])];
    lines.extend(kernels.iter().map(|(name, totals)| totals.row(&printable(&demangle(name)))));
    lines.push(totals().row(&format!("all, on the emulator ({target})")));
    report::plain(lines.join("\n"));
}
