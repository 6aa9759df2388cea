//! Prints, for each family, how many of LLVM's opcodes the emulator runs. Given processors, it
//! lists what it refuses on them, by reason.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use hiprun_emulator::opcodes;

const FAMILIES: [&str; 11] = [
    "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1012", "gfx1030", "gfx1100",
    "gfx1150", "gfx1200",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut out = std::io::stdout();
    let processors: Vec<_> = std::env::args().skip(1).collect();
    for processor in &processors {
        let mut refused = BTreeMap::<_, BTreeSet<_>>::new();
        for (name, reason) in
            opcodes(processor)?.filter_map(|(name, refusal)| Some((name, refusal?)))
        {
            refused.entry(reason).or_default().insert(name);
        }
        for (reason, names) in refused {
            writeln!(out, "{processor}: {reason}:\n  {}", Vec::from_iter(names).join(" "))?;
        }
    }
    if processors.is_empty() {
        writeln!(
            out,
            "| Family | LLVM knows | Run | Refused: matrix | Refused: image, graphics | Refused: other |"
        )?;
        writeln!(out, "|---|---|---|---|---|---|")?;
        for family in FAMILIES {
            let refusals: Vec<_> = opcodes(family)?.map(|(_, refusal)| refusal).collect();
            let count = |word: &str| {
                refusals.iter().flatten().filter(|reason| reason.contains(word)).count()
            };
            let (all, refused, matrix, graphics) =
                (refusals.len(), count(""), count("matrix"), count("graphics"));
            let (run, other) = (all - refused, refused - matrix - graphics);
            writeln!(out, "| {family} | {all} | {run} | {matrix} | {graphics} | {other} |")?;
        }
    }
    Ok(())
}
