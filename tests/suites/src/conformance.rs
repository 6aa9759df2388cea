//! Kernels that come with their launch and the text that a host build of them prints.

use std::path::{Path, PathBuf};

use crate::{Compile, Ran, root};

/// A kernel whose first line is `// launch: OPTIONS`.
#[derive(Clone, Debug)]
pub struct Case {
    /// The file's name, without `.hip`.
    pub name: String,
    /// The source file.
    pub source: PathBuf,
    /// The options of `hiprun` that launch it.
    pub launch: Vec<String>,
}

/// The kernels of `tests/kernels/conformance`, by name.
pub fn conformance() -> Vec<Case> {
    let folder = std::fs::read_dir(root().join("tests/kernels/conformance"))
        .expect("the conformance kernels");
    let mut sources: Vec<PathBuf> =
        folder.map(|entry| entry.expect("a folder entry").path()).collect();
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "hip"));
    sources.sort();
    sources.iter().map(Case::new).collect()
}

impl Case {
    /// A source file, relative to `tests/kernels` unless absolute.
    pub fn new(source: impl AsRef<Path>) -> Self {
        let source = root().join("tests/kernels").join(source);
        let text = std::fs::read_to_string(&source).expect("a kernel's source");
        let launch = text
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("// launch:"))
            .expect("a launch line");
        Self {
            name: source.file_stem().expect("a source has a name").to_string_lossy().into_owned(),
            launch: launch.split_whitespace().map(String::from).collect(),
            source,
        }
    }

    /// Its compilation, to be adjusted and built.
    pub fn compile(&self) -> Compile {
        Compile::file(&self.source)
    }

    /// The launch's value for `--grid`, `--block` or `--shared`; missing extents are 1.
    pub fn option(&self, name: &str) -> Option<[u32; 3]> {
        let value = self.launch.iter().skip_while(|word| *word != name).nth(1)?;
        let mut extents = value.split(',').map(|extent| extent.parse().expect("a number"));
        Some([(); 3].map(|()| extents.next().unwrap_or(1)))
    }

    /// The lines it must print, sorted.
    pub fn expected(&self) -> Vec<u8> {
        std::fs::read(self.source.with_extension("expected")).expect("the expected text")
    }

    /// Whether a run exited 0 with the expected lines, in any order; if not, the first difference.
    pub fn judge(&self, ran: &Ran) -> Result<(), String> {
        if ran.code != 0 {
            return Err(format!("exit {}: {:.400}", ran.code, ran.stderr.trim_end()));
        }
        let expected = self.expected();
        let (wanted, found) = (sorted_lines(&expected), sorted_lines(&ran.stdout_bytes));
        let Some(at) =
            (0..wanted.len().max(found.len())).find(|&at| wanted.get(at) != found.get(at))
        else {
            return Ok(());
        };
        let show =
            |lines: &[&[u8]]| lines.get(at).map(|line| String::from_utf8_lossy(line).into_owned());
        let counts = format!("{} lines of {}", found.len(), wanted.len());
        Err(format!("{counts}; wanted {:?}, found {:?}", show(&wanted), show(&found)))
    }
}

/// The lines of `text`, each with its line end, in byte order.
pub fn sorted_lines(text: &[u8]) -> Vec<&[u8]> {
    let mut lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
    lines.sort_unstable();
    lines
}
