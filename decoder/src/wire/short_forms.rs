//! Works out which arguments have their short form, which no packet says.
//!
//! A null `%s` takes no room in a HIP packet, and an OpenCL literal of 4n bytes takes 4 too few. Each choice of short
//! arguments is a reading. Those that fit the packet's length compete by how odd their values look.
//!
//! The search is depth-first over the slots that have a short form. Its fuel is proportional to the packet's length;
//! if that runs out, or two readings with different values tie, the packet is marked ambiguous. A wrong reading wins
//! unmarked only where the true values look odder than its own, such as an `int` whose bytes are all letters.

use crate::format::{Holds, Layout, Slot};
use crate::wire::arguments::{Arguments, bytes_under};
use crate::wire::packet::{has_odd_bytes, is_zero, u64_at};

/// The cost of what no compiler writes, of what is very odd, and of what is only less common.
const IMPOSSIBLE: u32 = 16;
const ODD: u32 = 2;
const UNCOMMON: u32 = 1;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ShortForms {
    /// One bit for each slot that has its short form.
    pub short: u64,
    /// Whether a reading with other values fits as well.
    pub ambiguous: bool,
}

/// The reading of a packet with text in it, and how many of its bytes that accounts for.
#[inline]
pub(crate) fn with_texts(layout: &Layout, bytes: &[u8]) -> (ShortForms, usize) {
    let mut plain = Arguments::new(&layout.slots, bytes, 0);
    let mut cost = 0;
    for (holds, value) in plain.by_ref() {
        // A reading with nulls has the same length only if this one takes a word of text for a number.
        if layout.texts > 1 && holds != Holds::Text {
            cost += number_cost(holds, &bytes[value]);
        }
    }
    if plain.is_complete() && (plain.at < bytes.len() || cost == 0) {
        return (ShortForms::default(), plain.at);
    }
    (with_nulls(layout, bytes, plain.is_complete()), bytes.len())
}

#[cold]
fn with_nulls(layout: &Layout, bytes: &[u8], plain_fits: bool) -> ShortForms {
    let (mut reading, cost) = FormSearch::run(layout, bytes, |slack| slack.is_empty().then_some(0));
    if !plain_fits && reading.short != 0 {
        // The call may simply have had too few arguments.
        let plain = || Arguments::new(&layout.slots, bytes, 0);
        let plain_cost: u32 =
            plain().map(|(holds, value)| value_cost(holds, &bytes[value], &[])).sum();
        let is_word = |text: &[u8]| text.len() >= 3 && text.iter().all(u8::is_ascii_alphabetic);
        if cost >= plain_cost + reading.short.count_ones() + ODD {
            return ShortForms::default();
        }
        // A null after the last stored argument changes no value.
        let with_nulls = Arguments::new(&layout.slots, bytes, reading.short);
        reading.ambiguous |= plain_cost == 0
            && plain().zip(with_nulls).any(|(plain, other)| plain != other)
            && plain().all(|(holds, value)| holds != Holds::Text || is_word(&bytes[value]));
    }
    reading
}

/// The reading of a packet whose arguments may have shifted down. `unwritten` is how many of its last bytes were never
/// written, if someone watched.
pub(crate) fn with_shifts(layout: &Layout, bytes: &[u8], unwritten: Option<usize>) -> ShortForms {
    let has_literals = layout.slots.iter().any(|slot| slot.holds == Holds::Literal);
    match unwritten {
        Some(0) => ShortForms::default(),
        Some(unwritten) => {
            FormSearch::run(layout, bytes, |slack| (slack.len() == unwritten).then_some(0)).0
        }
        // A buffer starts zeroed, unless it held an earlier launch's packets.
        None if has_literals => {
            FormSearch::run(layout, bytes, |slack| Some(if is_zero(slack) { 0 } else { 2 * ODD })).0
        }
        None => ShortForms::default(),
    }
}

struct FormSearch<'a, F> {
    slots: &'a [Slot],
    bytes: &'a [u8],
    /// The cost of the bytes that a reading leaves over, or `None` if it may not leave those.
    slack_cost: F,
    fuel: usize,
    best: ShortForms,
    best_cost: u32,
}

impl<'a, F: Fn(&[u8]) -> Option<u32>> FormSearch<'a, F> {
    fn run(layout: &'a Layout, bytes: &'a [u8], slack_cost: F) -> (ShortForms, u32) {
        let slots = &layout.slots[..];
        let fuel = 4096 + 64 * bytes.len();
        let mut search = Self {
            slots,
            bytes,
            slack_cost,
            fuel,
            best: ShortForms::default(),
            best_cost: u32::MAX,
        };
        search.extend(0, 0, 0, 0);
        search.best.ambiguous |= search.fuel == 0;
        (search.best, search.best_cost)
    }

    /// Tries every reading that goes on from slot `index` at byte `at`; full forms first, so that they win ties.
    fn extend(
        &mut self,
        mut index: usize,
        mut at: usize,
        mut short: u64,
        mut cost: u32,
    ) -> Option<()> {
        while let Some(slot) = self.slots.get(index) {
            index += 1;
            if slot.short != 0 {
                if let Some((room, more)) = self.step(slot, at, 0) {
                    self.extend(index, at + room, short, cost.saturating_add(more));
                }
                short |= slot.short;
            }
            let (room, more) = self.step(slot, at, short)?;
            at += room;
            cost = cost.saturating_add(more);
        }
        cost = cost.saturating_add((self.slack_cost)(&self.bytes[at..])?);
        if cost < self.best_cost {
            self.best = ShortForms { short, ambiguous: false };
            self.best_cost = cost;
        } else if cost == self.best_cost && !self.best.ambiguous {
            let values = |short| {
                Arguments::new(self.slots, self.bytes, short).map(|(_, value)| &self.bytes[value])
            };
            self.best.ambiguous = values(short).ne(values(self.best.short));
        }
        Some(())
    }

    /// The room and the cost of one slot.
    fn step(&mut self, slot: &Slot, at: usize, short: u64) -> Option<(usize, u32)> {
        self.fuel = self.fuel.checked_sub(1)?;
        let (length, room) = slot.measure(&self.bytes[at..], short)?;
        self.fuel = self.fuel.saturating_sub(room / 8);
        let (value, padding) = self.bytes[at..at + room].split_at(length);
        let cost = match slot.holds {
            Holds::Text if room == 0 => UNCOMMON,
            Holds::Literal if !is_literal(value, padding, room < slot.size) => IMPOSSIBLE,
            Holds::Literal => value_cost(Holds::Text, value, &[]),
            // OpenCL's numbers have their true size, so any bits are likely.
            Holds::Bits if self.slots.iter().any(|slot| slot.holds == Holds::Literal) => 0,
            holds => value_cost(holds, value, padding),
        };
        Some((room, cost))
    }
}

/// Whether LLVM stores some OpenCL literal like this.
fn is_literal(text: &[u8], padding: &[u8], short: bool) -> bool {
    match padding {
        _ if short => !text.contains(&0),
        [0, 0xff, 0xff, 0xff] => text.is_empty(),
        _ => (1..4).contains(&padding.len()) && is_zero(padding),
    }
}

fn value_cost(holds: Holds, value: &[u8], padding: &[u8]) -> u32 {
    match holds {
        Holds::Text => ODD * (u32::from(has_odd_bytes(value)) + u32::from(!is_zero(padding))),
        _ => number_cost(holds, value),
    }
}

/// How odd the number at the start of `value` looks; 0 if not at all.
#[inline]
pub(crate) fn number_cost(holds: Holds, value: &[u8]) -> u32 {
    let word = u64_at(value, 0).unwrap_or(0);
    let looks_like_text = word.to_le_bytes().is_ascii() && bytes_under(word, b' ') == 0;
    match holds {
        Holds::Int if !matches!(word >> 32, 0 | 0xffff_ffff) => 2 * ODD,
        Holds::Float if f64::from_bits(word).is_subnormal() => 2 * ODD,
        _ if looks_like_text => UNCOMMON,
        _ => 0,
    }
}
