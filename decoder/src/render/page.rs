//! The lines of some packets that have one format, written column by column.
//!
//! Each step of the plan runs down all the lines. So what to do is decided once for a column, and no line waits for the
//! one before it.

use std::ops::Range;

use super::fast::{Target, Unread};
use super::out::Window;
use crate::format::plan::{PlainText, TextPlan};
use crate::format::{Holds, Layout};
use crate::wire::short_forms::number_cost;

/// A line of this length or more is left to its record.
pub(super) const ROOM: usize = 256;

#[derive(Clone)]
pub(super) struct Line {
    pub text: [u8; Window::<ROOM>::SIZE],
    /// [`ROOM`] or more if the text is spoilt.
    pub length: usize,
    /// From its next argument to the end of its packet. Sums with 32 bits cannot overflow, which spares checks.
    arguments: Range<u32>,
}

impl Line {
    /// Whether the text is that of its record.
    #[inline(always)]
    pub fn counts(&self) -> bool {
        self.arguments.start == self.arguments.end && self.length < ROOM
    }

    /// Where its packet ends.
    #[inline(always)]
    pub fn end(&self) -> usize {
        self.arguments.end as usize
    }
}

#[derive(Default)]
pub(super) struct Page {
    /// Those after the first `count` are spare.
    lines: Vec<Line>,
    count: usize,
}

impl Page {
    pub fn lines(&self) -> &[Line] {
        &self.lines[..self.count]
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Starts a line for each place of arguments that `next` gives, but `most` at most. Returns their numbers.
    #[inline(always)]
    pub fn add(
        &mut self,
        plan: &TextPlan,
        most: usize,
        mut next: impl FnMut() -> Option<Range<u32>>,
    ) -> Range<usize> {
        let first = self.count;
        if self.lines.len() < first + most {
            self.lines.resize(first + most, Line { text: [0; _], length: 0, arguments: 0..0 });
        }
        let head = plan.head.first;
        let mut end = first;
        for line in &mut self.lines[first..first + most] {
            let Some(arguments) = next() else { break };
            line.text[..head.bytes.len()].copy_from_slice(&head.bytes);
            line.length = head.length;
            line.arguments = arguments;
            end += 1;
        }
        self.count = end;
        first..end
    }

    /// Finishes the lines, whose packets are in `bytes`.
    pub fn fill(&mut self, plan: &TextPlan, layout: &Layout, bytes: &[u8]) {
        let mut column = Column { lines: &mut self.lines[..self.count], bytes };
        column.rest_of(&plan.head);
        for (step, slot) in plan.steps.iter().zip(&layout.slots) {
            // A null string can leave the packet's length as it is, by making a number of a later text.
            if layout.texts > 1 && slot.holds != Holds::Text {
                column.refuse_odd_numbers(slot.holds);
            }
            step.write(&mut column);
        }
    }
}

struct Column<'a> {
    lines: &'a mut [Line],
    bytes: &'a [u8],
}

impl Column<'_> {
    /// Appends what follows the first piece of `text`.
    #[inline(always)]
    fn rest_of(&mut self, text: &PlainText) {
        for &piece in &text.rest {
            each(self.lines, self.bytes, move |_, out| {
                piece.write(out);
                Some(())
            });
        }
    }

    fn refuse_odd_numbers(&mut self, holds: Holds) {
        each(self.lines, self.bytes, move |arguments, _| {
            (number_cost(holds, arguments.peek::<8>(0)?) == 0).then_some(())
        });
    }
}

impl Target for Column<'_> {
    type Out<'o> = Window<'o, ROOM>;

    #[inline(always)]
    fn field(
        &mut self,
        after: &PlainText,
        write: impl Fn(&mut Unread<'_>, &mut Self::Out<'_>) -> Option<()>,
    ) -> Option<()> {
        let first = after.first;
        each(
            self.lines,
            self.bytes,
            #[inline(always)]
            move |arguments, out| {
                write(arguments, out)?;
                first.write(out);
                Some(())
            },
        );
        self.rest_of(after);
        Some(())
    }
}

/// Each kind of column is a function of its own, so that what its lines share stays in registers.
#[inline(never)]
fn each(
    lines: &mut [Line],
    bytes: &[u8],
    write: impl Fn(&mut Unread<'_>, &mut Window<'_, ROOM>) -> Option<()>,
) {
    for line in lines {
        let mut window = Window::new(&mut line.text, line.length.min(ROOM));
        let mut arguments = Unread { bytes, at: line.arguments.start as usize };
        if write(&mut arguments, &mut window).is_some() {
            line.arguments.start = arguments.at as u32;
            line.length = window.length;
        } else {
            std::hint::cold_path();
            line.length = ROOM;
        }
    }
}
