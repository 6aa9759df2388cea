//! The format table of `--code`.

use std::path::Path;

use anyhow::{Context, bail};
use hiprun_decoder::Table;
use hiprun_object::{Container, Target};

use crate::exit;

/// The formats of every object in the file, or of those for `target`. A hash names one format in all of them.
pub fn read(path: &Path, target: Option<&str>) -> anyhow::Result<Table> {
    let context = || format!("cannot read the formats of {}", path.display());
    let container = Container::open(path).with_context(context)?;
    let entries = match target {
        Some(target) => container.entries_for(&target.parse::<Target>().map_err(exit::usage)?),
        None => container.entries().iter().collect(),
    };
    if entries.is_empty() {
        let targets: Vec<String> = container.targets().iter().map(ToString::to_string).collect();
        bail!(
            "{} has no object for {}, only for {}",
            path.display(),
            target.unwrap_or("any GPU"),
            targets.join(", ")
        );
    }
    let mut formats = Vec::new();
    for entry in entries {
        formats.extend_from_slice(entry.object().with_context(context)?.printf_entries());
    }
    if formats.is_empty() {
        bail!(
            "{} has no buffered printf, so it is the wrong code object for a printf buffer",
            path.display()
        );
    }
    Ok(Table::parse(formats))
}
