//! Every name of HIP's exists, and the manual lists those that work.

use std::collections::BTreeSet;

use super::*;

/// The C names in `text`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn exports(library: &Path) -> BTreeSet<String> {
    let listed = Command::new("nm").args(["-D", "--defined-only"]).arg(library).run().exits(0);
    let functions = listed.stdout.lines().filter_map(|line| line.split_once(" T "));
    functions.filter_map(|(_, name)| name.split('@').next()).map(String::from).collect()
}

fn our_exports() -> BTreeSet<String> {
    exports(&lib_dir().join("libamdhip64.so"))
}

#[test]
#[ignore = "needs ROCm"]
fn all_that_amds_library_exports_exists() {
    let amd = exports(&rocm::hip_library());
    let ours = our_exports();
    assert!(amd.len() > 480, "{amd:?}");
    assert_eq!(Vec::from_iter(amd.difference(&ours)), [] as [&String; 0]);
}

const CHAPTERS: [(&str, &str); 14] = [
    ("device", "Device"),
    ("context", "Contexts"),
    ("error", "Errors"),
    ("memory", "Allocation"),
    ("pointer", "Pointers and symbols"),
    ("copy", "Copies"),
    ("fill", "Fills"),
    ("streams", "Streams"),
    ("event", "Events"),
    ("launch", "Launches"),
    ("module", "Modules and occupancy"),
    ("capture", "Capture"),
    ("graph", "Graphs"),
    ("node", "Graph nodes"),
];

/// A row for each file of the runtime's interface, with the exports that it names.
fn table() -> String {
    let exported = our_exports();
    let in_file = |file: &str| -> BTreeSet<String> {
        let code = read(root().join(format!("host/runtime/src/api/{file}.rs")));
        let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
        lines.flat_map(words).filter(|word| exported.contains(*word)).map(String::from).collect()
    };
    let mut unlisted = exported.clone();
    for file in ["missing", "compiler", "registration"] {
        unlisted = &unlisted - &in_file(file);
    }
    let mut table = "| Chapter | Functions |\n|---|---|\n".to_owned();
    for (file, chapter) in CHAPTERS {
        let names = &in_file(file) & &unlisted;
        unlisted = &unlisted - &names;
        let shown = names.iter().filter(|name| !name.ends_with("_spt"));
        let shown = Vec::from_iter(shown.filter_map(|name| name.strip_prefix("hip")));
        table += &format!("| {chapter} | {} |\n", shown.join(", "));
    }
    assert_eq!(Vec::from_iter(unlisted), ["la_objsearch", "la_version"]);
    table
}

#[test]
#[ignore = "needs nm, as clang does"]
fn the_manual_lists_the_functions_that_work() {
    let path = root().join("docs/exec.md");
    let page = read(&path);
    let (before, listed) =
        page.split_at(page.find("| Chapter |").expect("the table ends the page"));
    if std::env::var("SNAPSHOTS").as_deref() == Ok("overwrite") {
        return std::fs::write(&path, before.to_owned() + &table()).unwrap();
    }
    assert_eq!(listed, table(), "run this test with SNAPSHOTS=overwrite");
}
