//! From a wave's return addresses to functions and source lines.

use std::collections::HashMap;

use hiprun_object::Object;

use crate::diagnosis::in_library;
use crate::{Frame, Location};

/// Turns addresses in a loaded image into frames.
#[derive(Clone, Copy)]
pub(crate) struct Symbolizer<'a> {
    pub object: &'a Object,
    pub base: u64,
}

impl<'a> Symbolizer<'a> {
    /// A back end that cannot tell an image's `base` reports no addresses either.
    pub fn new(object: &'a Object, base: Option<u64>) -> Self {
        Self { object, base: base.unwrap_or(0) }
    }

    /// The frames of `calls`, an instruction's address and then its callers' return addresses.
    /// Each call site is listed once, where it first occurs, which folds any recursion.
    pub fn backtrace(&self, calls: &[u64]) -> Vec<Frame> {
        let mut counts = HashMap::new();
        let mut sites = Vec::new();
        for (depth, &address) in calls.iter().enumerate() {
            // A return address follows the call, and may belong to the next line.
            let site = address.wrapping_sub(if depth == 0 { 0 } else { 4 });
            let count = counts.entry(site).or_insert(0);
            if *count == 0 {
                sites.push(site);
            }
            *count += 1;
        }
        sites.into_iter().flat_map(|site| self.frames(site, counts[&site])).collect()
    }

    /// The frames of a wave that was stopped just anywhere. Where its instruction has no line, one of the next in the
    /// same function serves as well.
    pub fn backtrace_near(&self, calls: &[u64]) -> Vec<Frame> {
        const REACH: u64 = 256;
        let mut calls = calls.to_vec();
        if let Some(address) = calls.first_mut() {
            let start = *address;
            let ahead = (0..REACH).step_by(4).map(|step| {
                (step, self.object.locate(start.wrapping_sub(self.base).wrapping_add(step)))
            });
            *address += ahead
                .take_while(|(step, place)| place.offset >= *step && !place.frames.is_empty())
                .find(|(_, place)| place.frames[0].line.is_some())
                .map_or(0, |(step, _)| step);
        }
        self.backtrace(&calls)
    }

    /// The frames at one address: those inlined, then the function that holds it.
    fn frames(&self, address: u64, count: usize) -> Vec<Frame> {
        let place = self.object.locate(address.wrapping_sub(self.base));
        let frame = |function: Option<String>, location, inlined| Frame {
            function: function.unwrap_or_else(|| "<unknown>".to_owned()),
            offset: place.offset,
            location,
            inlined,
            count,
        };
        let Some(outermost) = place.frames.len().checked_sub(1) else {
            return vec![frame(place.function, None, false)];
        };
        let frames = place.frames.into_iter().enumerate().map(|(index, found)| {
            let location = found.file.zip(found.line).map(|(file, line)| Location {
                file,
                line,
                column: found.column,
            });
            frame(found.function, location, index != outermost)
        });
        frames.collect()
    }

    /// The line of the user's code that led to `calls[0]`. Code that the compiler merged from
    /// several lines has none, and the line of its caller would mislead.
    pub fn call_site(&self, calls: &[u64]) -> Option<Location> {
        self.backtrace(calls).into_iter().find(|frame| !in_library(frame))?.location
    }
}
