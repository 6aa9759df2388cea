//! `--sanitize` and `--profile`, on the kernels of `tests/kernels/sanitize` and on correct code.

mod corpus;
mod library;
mod mutants;
mod profile;
mod programs;
mod quiet;
mod reports;

use std::path::{Path, PathBuf};

use hiprun_suites::*;
use serde_json::Value;

fn case(name: &str) -> Case {
    Case::new(format!("sanitize/{name}"))
}

fn object(case: &Case, target: &str, level: &str) -> PathBuf {
    case.compile().target(target).flags("-g").flags(level).build()
}

/// Launches `case` as its first line says, with more `options`.
fn launch(case: &Case, object: &Path, options: &str) -> Ran {
    hiprun().arg(object).args(&case.launch).args(options.split_whitespace()).run()
}

fn of_type(lines: Vec<Value>, wanted: &str) -> Vec<Value> {
    lines.into_iter().filter(|line| line["type"] == wanted).collect()
}

/// The numbers of the lines that end in the comment `mark`.
fn marked_lines(source: &Path, mark: &str) -> Vec<u64> {
    let text = std::fs::read_to_string(source).unwrap();
    let numbered = (1..).zip(text.lines());
    numbered
        .filter(|(_, line)| line.ends_with(&format!("// {mark}")))
        .map(|(number, _)| number)
        .collect()
}

/// Complains unless the run ended well, with no finding.
fn is_clean(ran: Ran) -> Result<(), String> {
    if ran.code == 0 && !ran.stderr.contains("error[") { Ok(()) } else { Err(ran.to_string()) }
}
