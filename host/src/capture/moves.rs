//! Following the captured code's variables and functions into rebuilt code.
//!
//! Symbols are matched by name. Any aligned word of memory or of the arguments that holds an address
//! inside a matched symbol is taken for a pointer, and moved. That misses a pointer that is packed or
//! encoded, which then still leads into the captured code. So does one to a function or a table of
//! virtual functions that has no namesake; those are noted.

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::Range;

use hiprun_object::{Object, Symbol, SymbolKind};

/// A symbol of the captured code, and where its namesake lies.
struct Move {
    from: Range<u64>,
    /// Or its name, for code that has none.
    to: Result<Range<u64>, String>,
    is_pointed_to: Cell<bool>,
}

/// In the order of the old addresses. There are none if the code is the captured one.
#[derive(Default)]
pub(super) struct Moves(Vec<Move>);

/// With `-fgpu-rdc`, clang appends a hash of the command line to the names of static things.
pub(super) fn lasting_name(name: &str) -> &str {
    let suffix = [".static.", ".intern.", ".llvm."].iter().filter_map(|mark| name.find(mark)).min();
    &name[..suffix.unwrap_or(name.len())]
}

/// Each name's symbol. Static things of several files may share a name, and then have none.
fn by_name(object: &Object) -> HashMap<&str, Option<&Symbol>> {
    let mut all = HashMap::new();
    let inside =
        |symbol: &&Symbol| symbol.address.saturating_add(symbol.size) <= object.image_size();
    for symbol in object.symbols().iter().filter(|symbol| symbol.size > 0).filter(inside) {
        all.entry(lasting_name(&symbol.name)).and_modify(|it| *it = None).or_insert(Some(symbol));
    }
    all
}

impl Moves {
    pub fn between(old: &Object, old_base: u64, new: &Object, new_base: u64) -> Self {
        let place =
            |base: u64, symbol: &Symbol| base + symbol.address..base + symbol.address + symbol.size;
        let namesakes = by_name(new);
        let matched = by_name(old).into_iter().filter_map(|(name, symbol)| {
            let symbol = symbol?;
            let namesake =
                namesakes.get(name).copied().flatten().filter(|it| it.kind == symbol.kind);
            let is_code = symbol.kind == SymbolKind::Function || name.starts_with("_ZTV");
            let to = namesake.map(|it| place(new_base, it)).ok_or_else(|| name.to_owned());
            let from = place(old_base, symbol);
            (to.is_ok() || is_code).then(|| Move { from, to, is_pointed_to: Cell::new(false) })
        });
        let mut moves = Vec::from_iter(matched);
        moves.sort_by_key(|it| (it.from.start, it.to.as_ref().ok().map(|to| to.start)));
        Self(moves)
    }

    /// A pointer may also stand just past the end.
    fn find(&self, address: u64) -> Option<&Move> {
        let below = &self.0[..self.0.partition_point(|it| it.from.start <= address)];
        below.last().filter(|it| address <= it.from.end)
    }

    /// Where the symbol that was at `range` now lies.
    pub fn home_of(&self, range: &Range<u64>) -> Option<Range<u64>> {
        self.find(range.start).filter(|it| it.from == *range)?.to.clone().ok()
    }

    fn pointer(&self, address: u64) -> u64 {
        let Some(found) = self.find(address) else { return address };
        found.is_pointed_to.set(true);
        found.to.as_ref().map_or(address, |to| to.start + (address - found.from.start))
    }

    /// The captured code that pointers have been left leading to.
    pub fn strays(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|it| it.is_pointed_to.get()).filter_map(|it| it.to.as_ref().err())
    }

    /// Moves the pointers in `bytes`, which were at `address`.
    pub fn apply(&self, address: u64, bytes: &mut [u8]) {
        let Some((first, last)) = self.0.first().zip(self.0.last()) else { return };
        let unaligned = (address.wrapping_neg() % 8) as usize;
        for word in bytes.get_mut(unaligned..).unwrap_or_default().as_chunks_mut().0 {
            let value = u64::from_le_bytes(*word);
            if (first.from.start..=last.from.end).contains(&value) {
                *word = self.pointer(value).to_le_bytes();
            }
        }
    }
}
