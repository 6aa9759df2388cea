//! `inspect` for people: a row for each kernel, or all about a few.

use std::fmt::Display;
use std::io::{self, Write};

use hiprun::internal::analysis::{KernelSummary, ObjectSummary};
use hiprun::internal::words::{count, printable, quoted};

const COLUMNS: [&str; 10] =
    ["SGPRs", "VGPRs", "AGPRs", "spills", "scratch", "LDS", "occupancy", "wave", "block", "printf"];

pub fn write_rows(out: &mut impl Write, object: &ObjectSummary) -> io::Result<()> {
    let kernels = count(object.kernels.len() as u64, "kernel");
    let formats = count(object.formats.len() as u64, "format");
    writeln!(out, "{}, {kernels}, {formats}", heading(object))?;
    if object.kernels.is_empty() {
        return Ok(());
    }
    let mut rows = vec![(COLUMNS.map(String::from), "kernel".to_owned())];
    rows.extend(object.kernels.iter().map(|kernel| (cells(kernel), title(kernel))));
    let widths: [usize; COLUMNS.len()] =
        std::array::from_fn(|column| rows.iter().map(|row| row.0[column].len()).max().unwrap_or(0));
    // The signature comes last, since one template can be wider than any terminal.
    for (cells, signature) in rows {
        cells.iter().zip(widths).try_for_each(|(cell, width)| write!(out, "  {cell:>width$}"))?;
        writeln!(out, "  {signature}")?;
    }
    Ok(())
}

fn cells(kernel: &KernelSummary) -> [String; COLUMNS.len()] {
    [
        kernel.sgprs.to_string(),
        kernel.vgprs.to_string(),
        kernel.agprs.to_string(),
        format!("{}s {}v", kernel.sgpr_spills, kernel.vgpr_spills),
        format!("{}{}", kernel.scratch, if kernel.dynamic_stack { "+dynamic" } else { "" }),
        kernel.lds.to_string(),
        format!("{}/{}", kernel.occupancy, kernel.max_occupancy),
        kernel.wave.to_string(),
        kernel
            .required_block
            .map_or_else(|| kernel.max_block.to_string(), |[x, y, z]| format!("={x},{y},{z}")),
        kernel.printf.unwrap_or("-").to_owned(),
    ]
}

fn heading(object: &ObjectSummary) -> String {
    let lines = if object.line_tables { " with line tables" } else { "" };
    format!("{}: code object v{}{lines}", object.label, object.version)
}

fn title(kernel: &KernelSummary) -> String {
    let signature = printable(&kernel.signature);
    match kernel.kind {
        "normal" => signature.into_owned(),
        kind => format!("{signature} [{kind}]"),
    }
}

pub fn write_details(out: &mut impl Write, object: &ObjectSummary) -> io::Result<()> {
    writeln!(out, "{}", heading(object))?;
    for kernel in &object.kernels {
        writeln!(out, "\n{}", title(kernel))?;
        write_kernel(out, kernel)?;
    }
    if !object.formats.is_empty() {
        writeln!(out, "\nformats, which the object's kernels share")?;
    }
    object.formats.iter().try_for_each(|format| writeln!(out, "  {}", quoted(format)))
}

fn write_kernel(out: &mut impl Write, kernel: &KernelSummary) -> io::Result<()> {
    let mut line = |name: &str, value: &dyn Display| {
        writeln!(out, "  {name:14} {}", printable(&value.to_string()))
    };
    line("symbol", &kernel.name)?;
    for (index, arg) in kernel.args.iter().enumerate() {
        let size = count(arg.size.into(), "byte");
        line(
            &format!("argument {index}"),
            &format_args!("{} ({size} at offset {})", arg.declaration, arg.offset),
        )?;
    }
    line("wave size", &kernel.wave)?;
    match kernel.required_block {
        Some([x, y, z]) => line("block", &format_args!("exactly {x},{y},{z}"))?,
        None => {
            line("block", &format_args!("at most {}", count(kernel.max_block.into(), "thread")))?
        }
    }
    if kernel.max_grid.iter().any(Option::is_some) {
        let extents =
            kernel.max_grid.map(|max| max.map_or_else(|| "any".to_owned(), |max| max.to_string()));
        line("grid", &format_args!("at most {}", extents.join(",")))?;
    }
    line("SGPRs", &kernel.sgprs)?;
    line("VGPRs", &kernel.vgprs)?;
    line("AGPRs", &kernel.agprs)?;
    line("SGPR spills", &kernel.sgpr_spills)?;
    line("VGPR spills", &kernel.vgpr_spills)?;
    line("scratch", &format_args!("{} per thread", count(kernel.scratch.into(), "byte")))?;
    match kernel.dynamic_stack_causes.as_slice() {
        [] => line("dynamic stack", &if kernel.dynamic_stack { "yes" } else { "no" })?,
        causes => line("dynamic stack", &format_args!("yes: {}", causes.join("; ")))?,
    }
    line("LDS", &format_args!("{} per block", count(kernel.lds.into(), "byte")))?;
    let limit = match kernel.occupancy_limit {
        None => "",
        Some("vgprs") => ", limited by vector registers",
        Some("sgprs") => ", limited by scalar registers",
        Some("lds") => ", limited by LDS",
        Some("block") => ", limited by the block size",
        Some(_) => ", limited by amdgpu_waves_per_eu",
    };
    line(
        "occupancy",
        &format_args!("{} of {} waves per SIMD{limit}", kernel.occupancy, kernel.max_occupancy),
    )?;
    line("printf", &kernel.printf.unwrap_or("none"))
}
