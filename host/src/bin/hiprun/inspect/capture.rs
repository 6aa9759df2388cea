//! `inspect` of a capture: its launch, its arguments and its memory.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Context;
use hiprun::internal::array::Element;
use hiprun::internal::capture::{Area, Capture, Ended, Moment};
use hiprun::internal::words::{count, grouped, printable};
use hiprun_object::{ArgumentKind, Kernel, Object, Parameter};
use serde_json::{Value, json};

use crate::exit::Exit;
use crate::replay::{self, Pointers, describe_area};
use crate::run::dotted;

pub fn describe(path: &Path, is_json: bool) -> anyhow::Result<Exit> {
    let name = || path.display().to_string();
    let capture = replay::open(path)?;
    let object = capture.object().with_context(name)?;
    let kernel = capture.kernel(&object).with_context(name)?;
    let pointers = Pointers::new(&capture, kernel, &[])?;
    let mut out = BufWriter::new(io::stdout().lock());
    if is_json {
        writeln!(out, "{}", json!({"capture": to_json(&capture, kernel, &pointers)}))?;
    } else {
        write_launch(&mut out, &capture, &object, kernel)?;
        write_arguments(&mut out, &capture, kernel, &pointers)?;
        write_areas(&mut out, &capture)?;
    }
    out.flush()?;
    Ok(Exit::Success)
}

fn stored_bytes(capture: &Capture, moment: Moment, area: &Area) -> u64 {
    capture.stored(moment, area).map(|range| range.end - range.start).sum()
}

fn bytes_of<'a>(capture: &'a Capture, parameter: &Parameter<'_>) -> &'a [u8] {
    &capture.arguments[parameter.argument.offset as usize..][..parameter.argument.size as usize]
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn row(out: &mut impl Write, name: &str, value: impl ToString) -> io::Result<()> {
    writeln!(out, "  {name:14} {}", printable(&value.to_string()))
}

fn write_launch(
    out: &mut impl Write,
    capture: &Capture,
    object: &Object,
    kernel: &Kernel,
) -> io::Result<()> {
    let head = &capture.head;
    writeln!(out, "capture of launch {}: {}", head.launch, printable(&kernel.signature()))?;
    row(out, "program", &head.program)?;
    row(out, "device", format_args!("{} ({})", head.device, head.target))?;
    let lines = if object.has_line_tables() { "with" } else { "without" };
    row(
        out,
        "code",
        format_args!("{} v{}, {lines} line tables", object.target(), object.version()),
    )?;
    row(
        out,
        "grid",
        format_args!("{}{}", head.grid, if head.is_cooperative { ", cooperative" } else { "" }),
    )?;
    row(out, "block", head.block)?;
    row(out, "shared", count(head.shared, "byte"))?;
    if let Some(limit) = head.stack {
        row(out, "stack limit", count(limit, "byte"))?;
    }
    match &capture.ending.ended {
        Ended::Fault { kind, message } => row(out, "end", format_args!("{kind}: {message}")),
        _ if capture.ending.is_overlapped => {
            row(out, "end", format_args!("{}, beside other work", capture.ending.ended.name()))
        }
        other => row(out, "end", other.name()),
    }
}

fn write_arguments(
    out: &mut impl Write,
    capture: &Capture,
    kernel: &Kernel,
    pointers: &Pointers<'_>,
) -> io::Result<()> {
    for (index, parameter) in kernel.parameters().iter().enumerate() {
        let bytes = bytes_of(capture, parameter);
        let scalar = parameter.scalar.map(Element::from);
        let value = match (scalar, <[u8; 8]>::try_from(bytes)) {
            (Some(element), _) => {
                element.values(bytes).map(|it| element.show(it).to_string()).collect()
            }
            (None, Ok(word)) if parameter.argument.kind == ArgumentKind::Buffer => {
                format!("{:#x}", u64::from_le_bytes(word))
            }
            (None, _) => format!("bytes={}", hex(bytes)),
        };
        row(out, &format!("argument {index}"), format_args!("{parameter} = {value}"))?;
        for pointer in pointers.all.iter().filter(|pointer| pointer.place[0] == index) {
            let offset = pointer.address - pointer.area.address;
            let place = format!("offset {offset} of {}", describe_area(pointer.area));
            row(out, "", format_args!("{} points to {place}", dotted(&pointer.place)))?;
        }
    }
    Ok(())
}

fn write_areas(out: &mut impl Write, capture: &Capture) -> io::Result<()> {
    let total = capture.areas.iter().map(|area| area.bytes).sum();
    writeln!(out, "\n{}, {}", count(capture.areas.len() as u64, "area"), count(total, "byte"))?;
    let mut row = |[address, bytes, stored, changed, kind, name]: [&str; 6]| {
        let line =
            format!("  {address:>14} {bytes:>15} {stored:>15} {changed:>15}  {kind:16} {name}");
        writeln!(out, "{}", line.trim_end())
    };
    row(["address", "bytes", "stored", "changed", "kind", "name"])?;
    for area in &capture.areas {
        let name = area.name().unwrap_or_default();
        let changed = match capture.ending.ended {
            Ended::Finished => grouped(stored_bytes(capture, Moment::After, area)),
            _ => "-".to_owned(),
        };
        row([
            &format!("{:#x}", area.address),
            &grouped(area.bytes),
            &grouped(stored_bytes(capture, Moment::Before, area)),
            &changed,
            area.kind.name(),
            &printable(&hiprun_object::demangle(&name)),
        ])?;
    }
    Ok(())
}

fn to_json(capture: &Capture, kernel: &Kernel, pointers: &Pointers<'_>) -> Value {
    let head = &capture.head;
    let parameters = kernel.parameters();
    let arguments = parameters.iter().enumerate().map(|(index, parameter)| {
        let inside = pointers.all.iter().filter(|pointer| pointer.place[0] == index);
        let inside = inside.map(|it| json!({"buffer": dotted(&it.place), "address": it.address}));
        json!({
            "declaration": parameter.to_string(),
            "bytes": hex(bytes_of(capture, parameter)),
            "pointers": Value::from_iter(inside),
        })
    });
    let is_finished = capture.ending.ended == Ended::Finished;
    let areas = capture.areas.iter().map(|area| {
        json!({
            "address": area.address,
            "bytes": area.bytes,
            "kind": area.kind.name(),
            "name": area.name(),
            "stored": stored_bytes(capture, Moment::Before, area),
            "changed": is_finished.then(|| stored_bytes(capture, Moment::After, area)),
        })
    });
    let fault = match &capture.ending.ended {
        Ended::Fault { kind, message } => json!({"kind": kind, "message": message}),
        _ => Value::Null,
    };
    json!({
        "launch": head.launch,
        "program": head.program,
        "device": head.device,
        "target": head.target,
        "kernel": head.kernel,
        "signature": kernel.signature(),
        "grid": <[u32; 3]>::from(head.grid),
        "block": <[u32; 3]>::from(head.block),
        "shared": head.shared,
        "stack": head.stack,
        "cooperative": head.is_cooperative,
        "end": capture.ending.ended.name(),
        "fault": fault,
        "overlapped": capture.ending.is_overlapped,
        "arguments": Value::from_iter(arguments),
        "areas": Value::from_iter(areas),
    })
}
