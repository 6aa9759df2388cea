//! The manual shows what really happens.

use std::io::Read;
use std::path::{Path, PathBuf};

use hiprun_suites::{hiprun, root};

// Defines `main`, which the test harness leaves for us to call.
include!("example.rs");

const README: &str = include_str!("../../../../README.md");
const STACK: &str = include_str!("../../../../docs/stack.md");

/// The text of each fenced block in `language`.
fn blocks(page: &'static str, language: &str) -> impl Iterator<Item = &'static str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// Runs the transcripts that compile a source, or those that do not, as on a machine with no GPU. Returns their number.
fn replay(page: &'static str, compiling: bool) -> usize {
    let transcripts =
        blocks(page, "console").map(|block| block.split_once('\n').expect("a command"));
    let transcripts: Vec<_> =
        transcripts.filter(|(line, _)| line.contains(".hip") == compiling).collect();
    for (line, shown) in &transcripts {
        let (mut both, writer) = std::io::pipe().unwrap();
        let mut child = hiprun()
            .args(line.strip_prefix("$ hiprun ").expect("a call of hiprun").split(' '))
            .envs([("HIPRUN_DEVICE", "auto"), ("HIP_VISIBLE_DEVICES", "-1")])
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        let mut said = String::new();
        both.read_to_string(&mut said).unwrap();
        child.wait().unwrap();
        assert!(said == *shown, "the page should show:\n{line}\n{said}");
    }
    transcripts.len()
}

#[test]
fn the_first_run_is_as_shown() {
    assert_eq!(replay(README, false), 1);
}

#[test]
#[ignore = "needs clang"]
fn the_fault_report_and_the_stack_note_are_as_shown() {
    assert_eq!([replay(README, true), replay(STACK, true)], [2, 2]);
    assert!(README.contains("error[out_of_bounds]") && README.contains("hipDeviceSetLimit"));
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
    let targets = text.split("](").skip(1);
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
        assert!(from_readme.contains(&page), "{page:?} is not linked");
        all.extend(links(&page));
    }
    all.retain(|link| !link.exists());
    assert!(all.is_empty(), "{all:?}");
}
