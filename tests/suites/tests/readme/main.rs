//! The manual shows what really happens.

use std::io::Read;
use std::path::{Path, PathBuf};

use hiprun_suites::{hiprun, rocm, root};

// Defines `main`, which the test harness leaves for us to call.
include!("example.rs");

const README: &str = include_str!("../../../../README.md");
const CAPTURE: &str = include_str!("../../../../docs/capture.md");
const EXEC: &str = include_str!("../../../../docs/exec.md");
const STACK: &str = include_str!("../../../../docs/stack.md");

/// The text of each fenced block in `language`.
fn blocks(page: &'static str, language: &str) -> impl Iterator<Item = &'static str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// The command line and the text of the transcripts that compile a source, or of those that do not.
fn transcripts(page: &'static str, compiling: bool) -> Vec<(&'static str, &'static str)> {
    let all = blocks(page, "console").map(|block| block.split_once('\n').expect("a command"));
    all.filter(|(line, _)| line.contains(".hip") == compiling).collect()
}

/// All that `line` writes on a machine with no GPU.
fn said_by(line: &str, rocm: &Path) -> String {
    let (mut both, writer) = std::io::pipe().unwrap();
    let mut child = hiprun()
        .args(line.strip_prefix("$ hiprun ").expect("a call of hiprun").split(' '))
        .envs([("HIPRUN_DEVICE", "auto"), ("HIP_VISIBLE_DEVICES", "-1")])
        .env("ROCM_PATH", rocm)
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    let mut said = String::new();
    both.read_to_string(&mut said).unwrap();
    child.wait().unwrap();
    said
}

/// Runs transcripts with no ROCm, and returns their number.
fn replay(page: &'static str, compiling: bool) -> usize {
    let transcripts = transcripts(page, compiling);
    for (line, shown) in &transcripts {
        let said = said_by(line, "/nonexistent".as_ref());
        assert!(said == *shown, "the page should show:\n{line}\n{said}");
    }
    transcripts.len()
}

#[test]
fn the_first_run_is_as_shown() {
    assert_eq!([replay(README, false), replay(CAPTURE, false)], [1, 1]);
}

#[test]
#[ignore = "needs clang"]
fn the_fault_report_and_the_stack_note_are_as_shown() {
    assert_eq!([replay(README, true), replay(STACK, true), replay(EXEC, true)], [2, 2, 1]);
    assert!(README.contains("error[out_of_bounds]") && README.contains("hipDeviceSetLimit"));
}

/// Only the frames inside the headers differ.
#[test]
#[ignore = "needs clang and ROCm"]
fn the_commands_do_the_same_with_rocm() {
    let outside_headers = |text: &str| -> Vec<String> {
        text.lines().filter(|line| !line.contains("in atomicAdd")).map(String::from).collect()
    };
    for (line, shown) in [README, EXEC].into_iter().flat_map(|page| transcripts(page, true)) {
        assert_eq!(outside_headers(&said_by(line, &rocm::rocm_path())), outside_headers(shown));
    }
    for rocm in [rocm::rocm_path(), "/nonexistent".into()] {
        assert_eq!(said_by("$ hiprun exec examples/vadd.hip", &rocm), "the last sum is 3069\n");
    }
}

#[test]
fn the_library_example_runs() {
    assert_eq!(Vec::from_iter(blocks(README, "rust")), [include_str!("example.rs")]);
    std::env::set_current_dir(root()).unwrap();
    main().unwrap();
}

/// The files that a page links to.
fn links(page: &Path) -> Vec<PathBuf> {
    let text = std::fs::read_to_string(page).unwrap();
    // In code, `kernel[grid](x)` is no link.
    let prose: String = text.split("```").step_by(2).collect();
    let targets = prose.split("](").skip(1);
    let targets = targets.map(|rest| rest.split([')', '#']).next().unwrap());
    let local = targets.filter(|target| !target.is_empty() && !target.contains("://"));
    local.map(|target| page.with_file_name(target)).collect()
}

#[test]
fn every_page_is_linked_and_every_link_leads_somewhere() {
    let from_readme = links(&root().join("README.md"));
    let mut all = from_readme.clone();
    for page in std::fs::read_dir(root().join("docs")).unwrap() {
        let page = page.unwrap().path();
        if page.extension().is_none_or(|extension| extension != "md") {
            continue;
        }
        assert!(from_readme.contains(&page), "{page:?} is not linked");
        all.extend(links(&page));
    }
    all.retain(|link| !link.exists());
    assert!(all.is_empty(), "{all:?}");
}
