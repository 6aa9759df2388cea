//! Runs many rows as one kernel.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use hiprun_suites::*;

use crate::record::Record;
use crate::row::{Gpu, Row};

/// A row has `vcc` and `maskN` for a bit per lane, whose spelling depends on the wave size.
fn spelled(gpu: Gpu, instruction: &str) -> String {
    let mut text = instruction.to_owned();
    if gpu.lanes == 32 {
        text = text.replace("vcc", "vcc_lo").replace("_lo_lo", "_lo").replace("_lo_hi", "_hi");
        text = text.replace("vcc_loz", "vccz").replace("vcc_lonz", "vccnz");
    }
    for first in [0, 8, 10] {
        let registers = match gpu.lanes {
            32 => format!("s{first}"),
            _ => format!("s[{first}:{}]", first + 1),
        };
        text = text.replace(&format!("mask{first}"), &registers);
    }
    text
}

/// A code object with the kernel `run`, whose code is `body`, and which takes three buffers.
/// `directives` are those for its registers.
pub fn assemble(gpu: Gpu, body: &str, directives: &str) -> PathBuf {
    let Gpu { lanes, .. } = gpu;
    let generation = gpu.generation();
    let size = match generation {
        9 => String::new(),
        _ => format!(".amdhsa_wavefront_size32 {}", u8::from(lanes == 32)),
    };
    let buffer = |offset| format!("{{.offset: {offset}, .size: 8, .value_kind: global_buffer}}");
    let arguments = [0, 8, 16].map(buffer).join(", ");
    let source = format!(
        "WAVE = {lanes}
         GENERATION = {generation}
         .text
         .globl run
         .p2align 8
         run:
         {body}
         s_endpgm
         .rodata
         .p2align 6
         .amdhsa_kernel run
           .amdhsa_user_sgpr_kernarg_segment_ptr 1
           .amdhsa_group_segment_fixed_size 2048
           .amdhsa_private_segment_fixed_size 160
           {size}
           {directives}
         .end_amdhsa_kernel
         .amdgpu_metadata
         {{amdhsa.version: [1, 2], amdhsa.kernels: [{{.name: run, .symbol: run.kd,
           .wavefront_size: {lanes}, .max_flat_workgroup_size: 64, .sgpr_count: 80, .vgpr_count: 80,
           .kernarg_segment_size: 24, .kernarg_segment_align: 8, .group_segment_fixed_size: 2048,
           .private_segment_fixed_size: 160, .args: [{arguments}]}}]}}
         .end_amdgpu_metadata\n"
    );
    let target = gpu.target();
    cached("vectors.co", &[target.as_bytes(), source.as_bytes()], |path| {
        let text = path.with_extension("s");
        let object = path.with_extension("o");
        std::fs::write(&text, &source).unwrap();
        let halves = if generation >= 11 { "+real-true16" } else { "" };
        Command::new("llvm-mc-22")
            .args(["-triple=amdgcn-amd-amdhsa", "-filetype=obj", &format!("-mcpu={target}")])
            .arg(format!("-mattr=+wavefrontsize{lanes},{halves}"))
            .args([&text, Path::new("-o"), &object])
            .run()
            .exits(0);
        Command::new("ld.lld-22")
            .arg("-shared")
            .args([&object, Path::new("-o"), path])
            .run()
            .exits(0);
        [text, object].iter().try_for_each(std::fs::remove_file).unwrap();
    })
}

/// The directives for so many registers. Where AGPRs share them, those start at `first_agpr`.
pub fn declare(gpu: Gpu, vgprs: u32, first_agpr: u32, sgprs: u32) -> String {
    let mut text = format!(".amdhsa_next_free_vgpr {vgprs}\n.amdhsa_next_free_sgpr {sgprs}\n");
    if matches!(&*gpu.target(), "gfx90a" | "gfx942" | "gfx950") {
        writeln!(text, ".amdhsa_accum_offset {first_agpr}").unwrap();
    }
    text
}

/// Runs the rows at each of these SIMD levels, and gives a complaint for each that fails.
pub fn run(gpu: Gpu, rows: &[&Row], levels: &[&str]) -> Vec<String> {
    if rows.is_empty() {
        return Vec::new();
    }
    let mut body = std::fs::read_to_string(root().join("tests/vectors/kernel.s")).unwrap();
    let mut inputs = Vec::new();
    let mut starts = HashMap::new();
    for row in rows {
        let (offset, before) = starts.entry(Arc::as_ptr(&row.inputs)).or_insert_with(|| {
            let record = Record::new(gpu, &row.inputs);
            let offset = 4 * inputs.len();
            inputs.extend_from_slice(&record.words);
            (offset, record)
        });
        let mut text = spelled(gpu, &row.instructions.join("\n"));
        if let Some(prefix) = &row.prefix {
            text = format!("before_{prefix}\n{text}\nafter_{prefix}");
        }
        writeln!(body, "row {offset}, {}\n{text}\nend_row", before.registers).unwrap();
    }
    let object = assemble(gpu, &body, &declare(gpu, 80, 64, 80));
    let before = |row: &Row| &starts[&Arc::as_ptr(&row.inputs)].1;
    let words: usize = rows.iter().map(|row| before(row).words.len()).sum();

    let folder = temp_dir();
    let [input_file, output_file] = ["in", "out"].map(|name| folder.path().join(name));
    std::fs::write(&input_file, bytemuck::cast_slice(&inputs)).unwrap();
    let launch = |level: &str| {
        let mut command = hiprun();
        let (simd, warm_up) =
            level.strip_suffix(" compiled").map_or((level, u32::MAX), |simd| (simd, 0));
        command.env("HIPRUN_SIMD", simd).env("HIPRUN_WARM_UP", warm_up.to_string());
        command.arg(&object).args(["--block", &gpu.lanes.to_string()]);
        command.arg(format!("{}xu32=@{}", inputs.len(), input_file.display()));
        command.args([&format!("{words}xu32"), "512xu32"]);
        command.arg(format!("--save=1={}", output_file.display())).run().exits(0);
        let mut output = vec![0_u32; words];
        bytemuck::cast_slice_mut(&mut output)
            .copy_from_slice(&std::fs::read(&output_file).unwrap());
        output
    };
    let outputs: Vec<_> = levels.iter().map(|level| (level, launch(level))).collect();

    let mut complaints = Vec::new();
    let mut first = 0;
    for row in rows {
        let before = before(row);
        let expected = before.with(&row.results);
        let place = first..first + expected.words.len();
        first = place.end;
        let at_first_level = &outputs[0].1[place.clone()];
        let verdict = outputs.iter().try_for_each(|(level, output)| {
            let found = &output[place.clone()];
            expected.check(found, before).map_err(|error| format!("{level}: {error}"))?;
            if found == at_first_level {
                Ok(())
            } else {
                Err(format!("{level} differs from {}", levels[0]))
            }
        });
        if let Err(error) = verdict {
            let text = row.instructions.join("; ");
            complaints.push(format!(
                "{}: {}/{}: {text}: {error}",
                row.source,
                gpu.target(),
                gpu.lanes
            ));
        }
    }
    complaints
}
