//! The options that choose, order and label lines.

use std::convert::Infallible;
use std::ops::RangeInclusive;
use std::str::FromStr;

use hiprun_decoder::Record;
use memchr::memmem::Finder;

/// Each is the command's flag of the same name.
#[derive(Clone, Default)]
pub struct Options {
    pub ids: bool,
    pub sort: bool,
    pub only: Vec<Only>,
    pub uniq: bool,
    pub matches: Vec<Match>,
    pub json: bool,
}

impl Options {
    /// A flag that was given and cannot work unless records know their origin.
    pub fn origin_flag(&self) -> Option<&'static str> {
        let flags = [(self.sort, "--sort"), (!self.only.is_empty(), "--only"), (self.ids, "--ids")];
        flags.into_iter().find_map(|(given, flag)| given.then_some(flag))
    }

    #[inline]
    pub(super) fn selects(&self, record: &Record<'_>) -> bool {
        (self.only.is_empty() || self.selects_origin(record))
            && (self.matches.is_empty() || self.selects_format(record))
    }

    fn selects_origin(&self, record: &Record<'_>) -> bool {
        let within = |ranges: &[RangeInclusive<u64>], index| {
            ranges.is_empty() || ranges.iter().any(|range| range.contains(&index))
        };
        record.origin().is_some_and(|origin| {
            self.only.iter().any(|only| {
                within(&only.blocks, origin.block) && within(&only.threads, origin.thread.into())
            })
        })
    }

    fn selects_format(&self, record: &Record<'_>) -> bool {
        let mut spellings = self.matches.iter().flat_map(|text| &text.0);
        spellings.any(|text| text.find(record.format().text()).is_some())
    }
}

/// One `--match`: as typed and, for text copied from a source file, with its escapes read.
#[derive(Clone)]
pub struct Match(Vec<Finder<'static>>);

impl FromStr for Match {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(parse_match(text))
    }
}

fn parse_match(text: &str) -> Match {
    let unescape = |piece: &str| {
        let escapes = [("\\n", "\n"), ("\\t", "\t"), ("\\r", "\r"), ("\\\"", "\"")];
        let replace = |piece: String, (escape, letter)| piece.replace(escape, letter);
        escapes.into_iter().fold(piece.into(), replace)
    };
    let pieces: Vec<String> = text.split("\\\\").map(unescape).collect();
    let mut spellings = vec![text.to_owned(), pieces.join("\\")];
    spellings.dedup();
    let finders = spellings.iter().map(|text| Finder::new(text).into_owned());
    Match(finders.collect())
}

/// One `--only`. An empty list stands for all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Only {
    blocks: Vec<RangeInclusive<u64>>,
    threads: Vec<RangeInclusive<u64>>,
}

impl FromStr for Only {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        parse_only(text)
    }
}

fn parse_only(text: &str) -> Result<Only, String> {
    let text = text.to_ascii_lowercase();
    let mut only = Only::default();
    let mut key = "";
    for mut part in text.split(',') {
        // A value with no key belongs to the key before it; the `=` of `..=` is no key's.
        if let Some((name, value)) = part.split_once('=').filter(|(name, _)| !name.ends_with(".."))
        {
            key = name.trim();
            part = value;
        }
        let ranges = match key {
            "block" | "blocks" => &mut only.blocks,
            "thread" | "threads" => &mut only.threads,
            _ => {
                return Err(
                    "expected block=RANGE or thread=RANGE, such as block=3,thread=0..4".into()
                );
            }
        };
        ranges.push(parse_range(part.trim())?);
    }
    Ok(only)
}

fn parse_range(text: &str) -> Result<RangeInclusive<u64>, String> {
    let index = |number: &str| {
        number
            .trim()
            .parse::<u64>()
            .map_err(|_| format!("`{text}` is neither a flat index nor a range such as 0..4"))
    };
    let Some((start, end)) = text.split_once("..") else {
        return index(text).map(|index| index..=index);
    };
    let first = if start.is_empty() { 0 } else { index(start)? };
    let last = match end.strip_prefix('=') {
        Some(last) => Some(index(last)?),
        None if end.is_empty() => Some(u64::MAX),
        None => index(end)?.checked_sub(1),
    };
    let last = last.filter(|&last| first <= last);
    last.map(|last| first..=last)
        .ok_or_else(|| format!("the range `{text}` is empty; A..B does not include B"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_takes_lists_and_half_open_ranges() {
        let only = Only { blocks: vec![3..=3, 7..=u64::MAX], threads: vec![0..=3] };
        for text in [
            "block=3,7..,thread=0..4",
            "Thread = ..4, Block=3, block=7..",
            "block=3,7..,thread=0..=3",
        ] {
            assert_eq!(parse_only(text).as_ref(), Ok(&only), "{text}");
        }
        for text in [
            "",
            "3",
            "wave=1",
            "block=",
            "block=-1",
            "thread=0-3",
            "thread=4..4",
            "thread=..0",
            "block=1,",
        ] {
            assert!(parse_only(text).is_err(), "{text}");
        }
    }
}
