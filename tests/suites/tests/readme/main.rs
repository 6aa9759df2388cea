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
    assert_eq!([replay(README, true), replay(STACK, true), replay(EXEC, true)], [1, 2, 1]);
    assert!(README.contains("error[out_of_bounds]") && STACK.contains("hipDeviceSetLimit"));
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

/// A page without its fenced blocks, in which `kernel[grid](x)` is no link and `# note` no heading.
fn prose(page: &Path) -> String {
    std::fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The files that a page links to, each with the anchor in it if there is one.
fn links(page: &Path) -> Vec<(PathBuf, Option<String>)> {
    let prose = prose(page);
    let targets = prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
    let link = |target: &str| match target.split_once('#') {
        Some(("", anchor)) => (page.to_owned(), Some(anchor.to_owned())),
        Some((file, anchor)) => (page.with_file_name(file), Some(anchor.to_owned())),
        None => (page.with_file_name(target), None),
    };
    targets.filter(|target| !target.contains("://")).map(link).collect()
}

/// The anchors that GitHub gives the headings of a page.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        title.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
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
        assert!(from_readme.iter().any(|(file, _)| *file == page), "{page:?} is not linked");
        all.extend(links(&page));
    }
    all.retain(|(file, anchor)| {
        !file.exists() || anchor.as_ref().is_some_and(|anchor| !anchors(file).contains(anchor))
    });
    assert!(all.is_empty(), "{all:?}");
}
