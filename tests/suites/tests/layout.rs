//! Imports run one way, among the crates and among the top-level modules of the three large ones.
//!
//! A module's imports are the paths in its files that start at the crate's root, with a re-exported name followed to
//! the module that has it. A method that is called on a value whose type is never named goes unseen.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use hiprun_suites::*;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Each crate of the product, and those that it may depend on.
const CRATES: &[(&str, &str)] = &[
    ("hiprun-format", ""),
    ("hiprun-macros", "hiprun-format"),
    ("hiprun-device", "hiprun-macros"),
    ("hiprun-decoder", "hiprun-format"),
    ("hiprun-object", ""),
    ("hiprun-emulator", "hiprun-object"),
    ("hiprun", "hiprun-emulator hiprun-object hiprun-decoder hiprun-format"),
    ("hiprun-python", "hiprun hiprun-emulator hiprun-object"),
];

/// A module may import only from those before it. One that is not listed may go wherever it closes no circle.
/// `lib` is what the root itself defines.
const MODULES: &[(&str, &str)] = &[
    (
        "host/emulator/src",
        "error float registers simd x86 memory image alu isa listing inspection dispatch probe translate native checkers exec lib",
    ),
    (
        "host/src",
        "dim diagnosis error files lines code symbols backend device print launch array capture analysis compile internal",
    ),
    (
        "decoder/src",
        "limits error output_file run format wire record render capture dump read internal",
    ),
];

/// The modules that may be hidden from the docs. Macros expand to paths through `__private`.
const DOORS: [&str; 2] = ["internal", "__private"];

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_string_lossy();
        if path.is_dir() && name != "target" && !name.starts_with('.') {
            files.extend(rust_files(&path));
        } else if name.ends_with(".rs") {
            files.push(path);
        }
    }
    files
}

fn tokens(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}

fn read(file: &Path) -> Vec<TokenTree> {
    tokens(std::fs::read_to_string(file).unwrap().parse().unwrap())
}

fn is(token: Option<&TokenTree>, text: &str) -> bool {
    match token {
        Some(TokenTree::Ident(name)) => name == text,
        Some(TokenTree::Punct(mark)) => text.chars().eq([mark.as_char()]),
        _ => false,
    }
}

/// The inside of the attribute that `code` starts with, without spaces.
fn attribute(code: &[TokenTree]) -> Option<String> {
    let inside = code.get(1 + usize::from(is(code.get(1), "!")));
    match inside {
        Some(TokenTree::Group(group))
            if is(code.first(), "#") && group.delimiter() == Delimiter::Bracket =>
        {
            Some(group.stream().to_string().replace(' ', ""))
        }
        _ => None,
    }
}

/// What follows `word::`, if `code` starts so.
fn after_prefix<'a>(code: &'a [TokenTree], word: &str) -> Option<&'a [TokenTree]> {
    (is(code.first(), word) && is(code.get(1), ":") && is(code.get(2), ":")).then(|| &code[3..])
}

/// The first name of a path, or of each path in a `{..}` list.
fn heads(path: &[TokenTree]) -> Vec<String> {
    match path.first() {
        Some(TokenTree::Group(list)) => {
            tokens(list.stream()).split(|token| is(Some(token), ",")).flat_map(heads).collect()
        }
        Some(TokenTree::Ident(name)) => vec![name.to_string()],
        _ => Vec::new(),
    }
}

/// The names at the crate's root that `code`, which is `depth` modules below it, uses outside its tests.
fn root_names(mut code: &[TokenTree], depth: usize, names: &mut BTreeSet<String>) {
    while let Some(first) = code.first() {
        let mut rest = &code[1..];
        if attribute(code).as_deref() == Some("cfg(test)") && is(code.get(2), "mod") {
            rest = &code[5..];
        } else if let [_, _, TokenTree::Group(body), ..] = code
            && is(Some(first), "mod")
        {
            root_names(&tokens(body.stream()), depth + 1, names);
            rest = &code[3..];
        } else if let TokenTree::Group(group) = first {
            root_names(&tokens(group.stream()), depth, names);
        } else if let Some(path) = after_prefix(code, "crate") {
            names.extend(heads(path));
        } else if depth == 0 && is(code.get(1), ":") && is(code.get(2), ":") {
            names.extend(heads(code));
        } else {
            let mut climbed = 0;
            while let Some(path) = after_prefix(code, "super") {
                climbed += 1;
                code = path;
                rest = path;
            }
            if climbed > 0 && climbed == depth {
                names.extend(heads(code));
            }
        }
        code = rest;
    }
}

fn words(code: &[TokenTree]) -> Vec<String> {
    let words_of = |token: &TokenTree| match token {
        TokenTree::Group(group) => words(&tokens(group.stream())),
        TokenTree::Ident(name) => vec![name.to_string()],
        _ => Vec::new(),
    };
    code.iter().flat_map(words_of).collect()
}

/// Takes the `use` items out of a crate's root, and returns the module or crate that each of their names is from.
fn take_uses(root: &mut Vec<TokenTree>) -> BTreeMap<String, String> {
    let mut homes = BTreeMap::new();
    while let Some(start) = root.iter().position(|token| is(Some(token), "use")) {
        let length = root[start..].iter().position(|token| is(Some(token), ";")).unwrap();
        let item: Vec<_> = root.drain(start..start + length).collect();
        let names = words(after_prefix(&item[1..], "crate").unwrap_or(&item[1..]));
        homes.extend(names.iter().map(|name| (name.clone(), names[0].clone())));
    }
    homes
}

/// For each module, what it has to come after, and why.
type Graph = BTreeMap<String, BTreeMap<String, String>>;

fn imports(source: &Path) -> Graph {
    let module_of = |file: &Path| {
        let top = file.strip_prefix(source).unwrap().iter().next().unwrap();
        top.to_string_lossy().trim_end_matches(".rs").to_owned()
    };
    let mut files = rust_files(source);
    files.retain(|file| module_of(file) != "bin");
    let modules: BTreeSet<String> = files.iter().map(|file| module_of(file)).collect();
    let mut root = read(&source.join("lib.rs"));
    let homes = take_uses(&mut root);

    let mut graph = Graph::new();
    for file in &files {
        let module = module_of(file);
        let path = file.strip_prefix(source).unwrap();
        let mut names = BTreeSet::new();
        if module == "lib" {
            root_names(&root, 0, &mut names);
            names.extend(words(&root).into_iter().filter(|word| homes.contains_key(word)));
        } else {
            let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
            root_names(&read(file), depth, &mut names);
        }
        let edges = graph.entry(module.clone()).or_default();
        for name in names {
            let home = match homes.get(&name) {
                _ if modules.contains(&name) => &name,
                Some(home) => home,
                None => "lib",
            };
            if home != module && modules.contains(home) {
                edges.insert(home.to_owned(), format!("{} uses crate::{name}", path.display()));
            }
        }
    }
    graph
}

/// The reasons along some path from `from` to `to`.
fn way(graph: &Graph, from: &str, to: &str, seen: &mut BTreeSet<String>) -> Option<Vec<String>> {
    if from == to {
        return Some(Vec::new());
    }
    if !seen.insert(from.to_owned()) {
        return None;
    }
    graph[from].iter().find_map(|(next, reason)| {
        Some([vec![reason.clone()], way(graph, next, to, seen)?].concat())
    })
}

fn disorder(source: &Path, order: &str) -> Vec<String> {
    let imports = imports(source);
    let order: Vec<&str> = order.split(' ').collect();
    if let Some(missing) = order.iter().find(|&&module| !imports.contains_key(module)) {
        return vec![format!("there is no module {missing}")];
    }
    let mut accepted: Graph = imports.keys().map(|name| (name.clone(), BTreeMap::new())).collect();
    for (index, &module) in order.iter().enumerate() {
        for &earlier in &order[..index] {
            let reason = format!("{module} is listed after {earlier}");
            accepted.get_mut(module).unwrap().insert(earlier.to_owned(), reason);
        }
    }
    let mut complaints = Vec::new();
    for (module, edges) in imports {
        for (imported, reason) in edges {
            if let Some(back) = way(&accepted, &imported, &module, &mut BTreeSet::new()) {
                let direct = accepted[&imported].get(&module).cloned();
                complaints.push(format!("{reason}, but {}", direct.unwrap_or(back.join(" and "))));
            } else {
                accepted.get_mut(&module).unwrap().insert(imported, reason);
            }
        }
    }
    complaints
}

#[test]
fn modules_import_one_way() {
    check_all(MODULES, |(source, order)| match disorder(&root().join(source), order).as_slice() {
        [] => Ok(()),
        complaints => Err(format!("{source}:\n  {}", complaints.join("\n  "))),
    });
}

#[test]
fn an_import_against_the_order_is_seen_however_it_is_written() {
    let disorder_with = |file: &str, code: &str| {
        let source = temp_dir();
        std::fs::create_dir(source.path().join("low")).unwrap();
        let lib = "mod extra; mod high; mod low; pub use high::{Up as Top};";
        let base = [("lib.rs", lib), ("high.rs", "use crate::low;"), ("low/mod.rs", "")];
        for (name, text) in [&base[..], &[("extra.rs", "use crate::Top;"), (file, code)]].concat() {
            std::fs::write(source.path().join(name), text).unwrap();
        }
        disorder(source.path(), "low high").len()
    };
    assert_eq!(disorder_with("low/a.rs", "use crate::high::Up;"), 1);
    assert_eq!(disorder_with("low/a.rs", "use crate::{low::b, Top};"), 1);
    assert_eq!(disorder_with("low/a.rs", "fn f() { super::super::high::up() }"), 1);
    assert_eq!(disorder_with("low/mod.rs", "use super::high;"), 1);
    assert_eq!(disorder_with("low/a.rs", "use crate::extra;"), 1);
    assert_eq!(disorder_with("low/a.rs", "use super::high; // crate::high"), 0);
    assert_eq!(disorder_with("low/a.rs", "#[cfg(test)] mod tests { use crate::high; }"), 0);
}

#[test]
fn crates_import_one_way() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root()).args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let metadata = cargo.run().exits(0).json_lines().remove(0);
    let mut packages = metadata["packages"].as_array().unwrap().clone();
    packages.retain(|it| {
        !Path::new(it["manifest_path"].as_str().unwrap()).starts_with(root().join("tests"))
    });
    check_all(&packages, |package| {
        let name = package["name"].as_str().unwrap();
        let listed = CRATES.iter().find(|(listed, _)| *listed == name);
        let (_, allowed) = listed.ok_or(format!("add {name} to CRATES"))?;
        for dependency in package["dependencies"].as_array().unwrap() {
            let is_ours = dependency["path"].is_string() && dependency["kind"] != "dev";
            if is_ours && !allowed.split(' ').any(|allowed| dependency["name"] == allowed) {
                return Err(format!("{name} depends on {}", dependency["name"]));
            }
        }
        Ok(())
    });
}

/// Each attribute in `code`, with the first words of what it is on.
fn attributes(code: &[TokenTree], found: &mut Vec<(String, Vec<String>)>) {
    for (index, token) in code.iter().enumerate() {
        if let Some(attribute) = attribute(&code[index..]) {
            let mut item = &code[index..];
            while self::attribute(item).is_some() {
                item = &item[2..];
            }
            found.push((attribute, item.iter().take(3).map(TokenTree::to_string).collect()));
        } else if let TokenTree::Group(group) = token {
            attributes(&tokens(group.stream()), found);
        }
    }
}

#[test]
fn no_file_is_included_by_path_and_only_a_crates_door_is_hidden() {
    check_all(&rust_files(root()), |file| {
        let mut found = Vec::new();
        attributes(&read(file), &mut found);
        for (attribute, item) in found {
            let is_door = file.ends_with("src/lib.rs")
                && DOORS.iter().any(|&door| item == ["pub", "mod", door]);
            if attribute.starts_with("path=") || (attribute == "doc(hidden)" && !is_door) {
                return Err(format!("{}: #[{attribute}] {}", file.display(), item.join(" ")));
            }
        }
        Ok(())
    });
}
