//! What kernels print.
use super::console::{Console, Hold};
use super::{Failure, Result};
use crate::abi::*;
use hiprun::{Fault, Launch, Report};
use hiprun_object::Kernel;
pub fn open() -> Result {
    let s = super::process::session();
    if s.dump.is_some()
        || s.report.is_some()
        || s.ids
        || !s.only.is_empty()
        || !s.matches.is_empty()
    {
        return Err(Failure::lacking(
            "`--dump`, `--report`, `--ids`, `--only` and `--match` under `exec`",
        ));
    }
    Ok(())
}
pub fn close() {
    if super::process::session().stats {
        super::stats::show(
            &super::device::get().map(|gpu| gpu.target.to_string()).unwrap_or_default(),
        )
    }
}
pub fn write_json(_: serde_json::Value) {}
pub fn write_error(_: &str) {}
pub fn write_fault(_: &Fault, _: Option<&Kernel>) {}
pub fn run(launch: Launch<'_>, hold: Hold) -> Result<Report> {
    let report = launch
        .on_print(|batch| {
            hold.wait();
            drop(batch.write_to(Console::Out))
        })
        .run()
        .map_err(|e| Failure::ours(hipErrorNotSupported, e))?;
    if report.output().records().next().is_some() {
        hold.wait();
        drop(report.output().write_to(Console::Out));
    }
    if let Some(loss) = report.loss() {
        super::report::suspect(loss);
    }
    Ok(report)
}
