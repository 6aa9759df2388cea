//! Whether a replay that finished has done what the captured launch did.
//!
//! All captured memory is compared. One allocation may hold several arrays, as under a caching
//! allocator, so it is cut at each argument that points into it, and each part has that one's type.

use std::ops::Range;

use hiprun::internal::array::{Element, Layout, Tolerance};
use hiprun::internal::capture::{Area, AreaKind, Ended, Replay};
use hiprun::internal::host_code;
use hiprun::{Report, Stack, StackUse};
use serde_json::{Map, json};

use super::Args;
use super::pointers::{Pointer, Pointers, describe_area, variable_name};
use crate::exit::Exit;
use crate::run::{Sequel, Subject, Verdict, describe_mismatch};
use crate::say;

/// So many parts that differ are described, and the rest only counted.
const MOST_SHOWN: usize = 10;

pub struct Outcome<'a> {
    replay: &'a Replay<'a>,
    pointers: &'a Pointers<'a>,
    args: &'a Args,
}

/// Some of an area, with one type.
struct Part<'a> {
    area: &'a Area,
    range: Range<u64>,
    pointer: Option<&'a Pointer<'a>>,
    element: Option<Element>,
}

impl Sequel for Outcome<'_> {
    fn judge(&self, report: &Report) -> anyhow::Result<Vec<Verdict>> {
        let mut verdicts = Vec::from_iter(self.overflow(report));
        let is_changed = self.args.code.is_some()
            || !self.args.common.set.is_empty()
            || matches!(self.args.common.stack, Stack::Bytes(_));
        let (result, message, exit) = match self.replay.capture.ending.ended {
            Ended::Finished => self.compare(&mut verdicts)?,
            _ if !verdicts.is_empty() => return Ok(verdicts),
            Ended::Fault { .. } if !is_changed => {
                let message = "the captured launch faulted, and the same launch has finished here\n\
                               the fault may depend on timing, on other work or on the GPU; try --sanitize";
                ("different", message.to_owned(), Exit::Suspect)
            }
            _ => {
                let message = "the kernel has finished; the captured launch did not, so there is no result to compare with";
                ("none", message.to_owned(), Exit::Success)
            }
        };
        let record = json!({
            "type": "replay",
            "captured": self.replay.capture.ending.ended.name(),
            "result": result,
        });
        verdicts.push(Verdict { message, record, exit });
        Ok(verdicts)
    }

    /// [`Self::overflow`] gives the advice for a captured limit.
    fn stack_limit(&self) -> u32 {
        self.replay.capture.head.stack.map_or(StackUse::HIP_DEFAULT, |_| u32::MAX)
    }
}

impl<'a> Outcome<'a> {
    pub fn new(replay: &'a Replay<'a>, pointers: &'a Pointers<'a>, args: &'a Args) -> Self {
        Self { replay, pointers, args }
    }

    /// Unless `--stack` gives a size, the kernel gets what it needs and is held to the captured limit afterwards.
    fn overflow(&self, report: &Report) -> Option<Verdict> {
        let is_measured = !matches!(self.args.common.stack, Stack::Bytes(_));
        let limit = self.replay.capture.head.stack.filter(|_| is_measured)?;
        let fault = host_code::stack_overflow(
            report,
            hiprun::internal::kernel(&self.replay.launch()),
            limit,
        )?;
        let help = fault.help.unwrap_or_default();
        Some(Verdict {
            message: format!(
                "{}\n{help}\n`--stack {limit}` shows where it overflows",
                fault.message
            ),
            record: json!({"type": "fault", "kind": fault.kind.name(), "message": fault.message}),
            exit: Exit::Fault,
        })
    }

    fn compare(&self, verdicts: &mut Vec<Verdict>) -> anyhow::Result<(&'static str, String, Exit)> {
        let mut differing = 0;
        let mut has_host_memory = false;
        let areas = self.replay.capture.areas.iter();
        // The heap's books differ with the order in which waves ran.
        for area in areas.filter(|area| !matches!(area.kind, AreaKind::Freed | AreaKind::Heap)) {
            for part in self.parts(area) {
                let Some(verdict) = self.compare_part(&part)? else { continue };
                differing += 1;
                has_host_memory |=
                    matches!(area.kind, AreaKind::Labelled(kind) if !kind.is_on_device());
                verdicts.extend((differing <= MOST_SHOWN).then_some(verdict));
            }
        }
        if differing == 0 {
            let is_exact = self.args.common.results.tolerance() == Tolerance::EXACT;
            let within = if is_exact { "" } else { ", within the tolerance" };
            return Ok((
                "equal",
                format!("the result equals the captured one{within}"),
                Exit::Success,
            ));
        }
        let buffers = say::count(differing as u64, "buffer");
        let mut message = format!("the result differs from the captured one in {buffers}");
        if self.replay.capture.ending.is_overlapped {
            message += "\nother work ran beside the captured launch, and its writes are in that result too";
        } else if has_host_memory {
            message += "\nwhat the host wrote to pinned or managed memory during the launch is in that result too";
        }
        Ok(("different", message, Exit::Suspect))
    }

    fn parts(&self, area: &'a Area) -> Vec<Part<'a>> {
        let own = self.pointers.element_of(area, self.replay).or(self.pointers.fallback());
        let mut inside = Vec::from_iter(self.pointers.all.iter());
        inside.retain(|pointer| pointer.area.address == area.address);
        inside.sort_by_key(|pointer| (pointer.address, pointer.element.is_none()));
        inside.dedup_by_key(|pointer| pointer.address);

        let mut starts = vec![(area.address, None)];
        starts.extend(inside.iter().map(|&pointer| (pointer.address, Some(pointer))));
        let home = self.replay.home(area);
        let end_of_area = area.address + (home.end - home.start);
        let ends = inside.iter().map(|pointer| pointer.address).chain([end_of_area]);
        let mut parts = Vec::new();
        for ((start, pointer), end) in starts.into_iter().zip(ends) {
            let end = end.min(end_of_area).max(start);
            let element = pointer.and_then(|pointer: &Pointer<'_>| pointer.element).or(own);
            let whole = end - (end - start) % element.map_or(1, Element::size) as u64;
            parts.push(Part { area, range: start..whole, pointer, element });
            parts.push(Part {
                area,
                range: whole..end,
                pointer: None,
                element: Some(Element::BYTE),
            });
        }
        parts.retain(|part| !part.range.is_empty());
        parts
    }

    fn compare_part(&self, part: &Part<'_>) -> anyhow::Result<Option<Verdict>> {
        let element = part.element.unwrap_or(Element::BYTE);
        // One tolerance covers all memory, and an index that is nearly right is wrong.
        let tolerance = if element.is_float() {
            self.args.common.results.tolerance()
        } else {
            Tolerance::EXACT
        };
        let buffer = self.replay.buffer(part.area, part.range.clone());
        let buffer = buffer.expect("restored memory is never freed");
        let Some(mismatch) = self.replay.compare(&buffer, part.range.start, element, tolerance)?
        else {
            return Ok(None);
        };
        let layout = Layout::new(element, vec![buffer.len() / element.size()])?;
        let (name, mut record) = name(part);
        record.insert("address".to_owned(), json!(part.range.start));
        let how = describe_mismatch(&mismatch, &layout, element, tolerance);
        let mut message = format!("{name} differs from the captured result: {how}");
        if part.element.is_none() {
            message +=
                "\nits type is not known, so bytes were compared; state one, as in `--type f32`";
        }
        Ok(Some(Verdict::mismatch(record, message, Some(&mismatch), &layout, element)))
    }
}

/// What a part is called, for people and in a record.
fn name(part: &Part<'_>) -> (String, Map<String, serde_json::Value>) {
    let area = describe_area(part.area);
    let offset = part.range.start - part.area.address;
    let place = if offset == 0 { area } else { format!("offset {offset} of {area}") };
    if let Some(pointer) = part.pointer {
        let subject = Subject::Argument(pointer.place.clone());
        return (format!("{subject}, {place},"), subject.record("mismatch"));
    }
    let record = match variable_name(part.area) {
        Some(name) => Subject::Global { name, element: None }.record("mismatch"),
        None => {
            Map::from_iter([("type".into(), json!("mismatch")), ("argument".into(), json!(null))])
        }
    };
    (place, record)
}
