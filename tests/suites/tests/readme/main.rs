//! The README shows what really happens.

use std::io::Read;

use hiprun_suites::{hiprun, root};

// Defines `main`, which the test harness leaves for us to call.
include!("example.rs");

const README: &str = include_str!("../../../../README.md");

/// The text of each fenced block in `language`.
fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    README
        .split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// Runs the sessions that compile a source, or those that do not, as on a machine with no GPU. Returns their number.
fn replay(compiling: bool) -> usize {
    let sessions = blocks("console").map(|block| block.split_once('\n').expect("a command"));
    let sessions: Vec<_> = sessions
        .filter(|(line, _)| line.contains(".hip") == compiling)
        .collect();
    for (line, shown) in &sessions {
        let (mut both, writer) = std::io::pipe().unwrap();
        let mut child = hiprun()
            .args(
                line.strip_prefix("$ hiprun ")
                    .expect("a call of hiprun")
                    .split(' '),
            )
            .envs([("HIPRUN_DEVICE", "auto"), ("HIP_VISIBLE_DEVICES", "-1")])
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        let mut said = String::new();
        both.read_to_string(&mut said).unwrap();
        child.wait().unwrap();
        assert!(said == *shown, "the README should show:\n{line}\n{said}");
    }
    sessions.len()
}

#[test]
fn the_first_run_is_as_shown() {
    assert_eq!(replay(false), 1);
}

#[test]
#[ignore = "needs clang"]
fn the_fault_report_and_the_stack_note_are_as_shown() {
    assert_eq!(replay(true), 2);
    assert!(README.contains("error[out_of_bounds]") && README.contains("hipDeviceSetLimit"));
}

#[test]
fn the_library_example_runs() {
    assert_eq!(Vec::from_iter(blocks("rust")), [include_str!("example.rs")]);
    std::env::set_current_dir(root()).unwrap();
    main().unwrap();
}

#[test]
fn every_page_is_linked_and_every_link_leads_somewhere() {
    let links = README
        .split("](")
        .skip(1)
        .map(|rest| rest.split([')', '#']).next().unwrap());
    let links: Vec<_> = links.map(|link| root().join(link)).collect();
    let broken = Vec::from_iter(links.iter().filter(|link| !link.exists()));
    assert!(broken.is_empty(), "{broken:?}");
    for page in std::fs::read_dir(root().join("docs")).unwrap() {
        let page = page.unwrap().path();
        assert!(links.contains(&page), "{} is not linked", page.display());
    }
}
