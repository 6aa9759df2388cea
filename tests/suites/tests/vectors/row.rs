//! Reads the files of `tests/vectors`, whose README gives their format.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

pub const FAMILIES: [&str; 11] =
    ["900", "906", "908", "90a", "942", "950", "1012", "1030", "1100", "1150", "1200"];

/// One family in one wave size.
#[derive(Clone, Copy)]
pub struct Gpu {
    pub family: usize,
    pub lanes: usize,
}

impl Gpu {
    pub fn all() -> Vec<Self> {
        let sizes = |family| [64, 32].map(|lanes| Self { family, lanes });
        let all = (0..FAMILIES.len()).flat_map(sizes);
        all.filter(|gpu| gpu.exists()).collect()
    }

    fn exists(self) -> bool {
        self.lanes == 64 || self.generation() > 9
    }

    pub fn target(self) -> String {
        format!("gfx{}", FAMILIES[self.family])
    }

    pub fn generation(self) -> u32 {
        let name = FAMILIES[self.family];
        name[..name.len() - 2].parse().unwrap()
    }
}

/// What an assignment is to.
#[derive(Clone, Copy)]
pub enum Place {
    Vgpr(usize),
    Lane(usize, usize),
    /// An index among the record's scalar words.
    Scalar(usize),
    /// One such word in a wave of 32, else two.
    Mask(usize),
}

pub const SCALAR_NAMES: [&str; 7] = ["vcc_lo", "vcc_hi", "exec_lo", "exec_hi", "m0", "scc", "mode"];
pub const EXEC: usize = 18;
pub const MODE: usize = 22;

#[derive(Clone)]
pub enum Values {
    /// They repeat over the lanes.
    List(Vec<u64>),
    /// What that register was at the start.
    Copy(usize),
}

#[derive(Clone)]
pub struct Assignment {
    pub place: Place,
    pub values: Values,
    /// Each word may be off by one.
    pub is_approximate: bool,
}

impl Assignment {
    fn parse(text: &str) -> Option<Self> {
        let (name, values) = text.split_once(['=', '~'])?;
        let numbered = |text: &str, prefix: &str| text.strip_prefix(prefix)?.parse().ok();
        let place = match name {
            "vcc" => Place::Mask(16),
            "exec" => Place::Mask(EXEC),
            _ if let Some(index) = SCALAR_NAMES.iter().position(|&known| known == name) => {
                Place::Scalar(16 + index)
            }
            _ if let Some((vgpr, lane)) = name.split_once('@') => {
                Place::Lane(numbered(vgpr, "v")?, lane.parse().ok()?)
            }
            _ if let Some(first) = numbered(name, "mask") => Place::Mask(first),
            _ if let Some(number) = numbered(name, "s") => Place::Scalar(number),
            _ => Place::Vgpr(numbered(name, "v")?),
        };
        let list = || {
            values.split(',').map(|hex| u64::from_str_radix(hex, 16).ok()).collect::<Option<_>>()
        };
        let values =
            numbered(values, "v").map(Values::Copy).or_else(|| list().map(Values::List))?;
        Some(Self { place, values, is_approximate: text.contains('~') })
    }

    /// With only `count` of its lanes' values, from `first` on.
    fn window(&self, first: usize, count: usize) -> Self {
        match (self.place, &self.values) {
            (Place::Vgpr(_), Values::List(all)) => {
                let values = all.iter().cycle().skip(first).take(count).copied().collect();
                Self { values: Values::List(values), ..self.clone() }
            }
            _ => self.clone(),
        }
    }
}

pub type Assignments = Arc<Vec<Assignment>>;

pub struct Row {
    /// The file and line.
    pub source: String,
    families: [bool; FAMILIES.len()],
    lanes: Option<usize>,
    /// Says where memory is, or that the row is run once for each lane.
    pub prefix: Option<String>,
    pub instructions: Vec<String>,
    /// Rows with the same inputs share them.
    pub inputs: Assignments,
    pub results: Assignments,
}

impl Row {
    pub fn is_for(&self, gpu: Gpu) -> bool {
        gpu.exists()
            && self.families[gpu.family]
            && self.lanes.is_none_or(|lanes| lanes == gpu.lanes)
    }
}

fn families(text: &str) -> Option<[bool; FAMILIES.len()]> {
    let index = |name| FAMILIES.iter().position(|&known| known == name);
    let mut chosen = [false; FAMILIES.len()];
    for range in text.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        chosen[index(first)?..=index(last)?].fill(true);
    }
    Some(chosen)
}

#[derive(Default)]
struct Reader {
    /// The named sets, and every column of inputs that has been read.
    inputs: HashMap<String, Assignments>,
    rows: Vec<Row>,
}

impl Reader {
    fn inputs(&mut self, text: &str) -> Option<Assignments> {
        if let Some(known) = self.inputs.get(text) {
            return Some(known.clone());
        }
        let mut all = Vec::new();
        for word in text.split_whitespace() {
            if word.contains('=') {
                all.push(Assignment::parse(word)?);
            } else if let Some((name, window)) = word.split_once('@') {
                let (first, count) = window.split_once('+')?;
                let [first, count] = [first.parse().ok()?, count.parse().ok()?];
                all.extend(self.inputs.get(name)?.iter().map(|each| each.window(first, count)));
            } else {
                all.extend(self.inputs.get(word)?.iter().cloned());
            }
        }
        Some(self.inputs.entry(text.into()).or_insert(all.into()).clone())
    }

    fn line(&mut self, source: &str, line: &str) -> Option<()> {
        let columns: Vec<_> = line.split('|').map(str::trim).collect();
        if let [name, values] = columns[..] {
            let set = self.inputs(values)?;
            self.inputs.insert(name.into(), set);
            return Some(());
        }
        let [targets, text, inputs, results] = columns[..] else {
            return None;
        };
        let (targets, lanes) = match targets.split_once('/') {
            Some((targets, lanes)) => (targets, Some(lanes.parse().ok()?)),
            None => (targets, None),
        };
        let prefixed = text.split_once(": ").filter(|(prefix, _)| !prefix.contains(' '));
        let instructions = prefixed.map_or(text, |(_, rest)| rest).split("; ");
        let inputs =
            if inputs == "\"" { self.rows.last()?.inputs.clone() } else { self.inputs(inputs)? };
        let results = match results {
            "\"" => self.rows.last()?.results.clone(),
            _ => {
                Arc::new(results.split_whitespace().map(Assignment::parse).collect::<Option<_>>()?)
            }
        };
        self.rows.push(Row {
            source: source.into(),
            families: families(targets)?,
            lanes,
            prefix: prefixed.map(|(prefix, _)| prefix.into()),
            instructions: instructions.map(String::from).collect(),
            inputs,
            results,
        });
        Some(())
    }
}

/// The rows of every `.rows` file in a folder.
pub fn read(folder: &Path) -> Vec<Row> {
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "rows"));
    files.sort_by_key(|file| (!file.ends_with("inputs.rows"), file.clone()));
    let mut reader = Reader::default();
    for file in files {
        let name = file.file_name().unwrap().display();
        for (line, number) in std::fs::read_to_string(&file).unwrap().lines().zip(1..) {
            if !line.is_empty() && !line.starts_with('#') {
                let source = format!("{name}:{number}");
                reader.line(&source, line).unwrap_or_else(|| panic!("{source} is malformed"));
            }
        }
    }
    reader.rows
}
