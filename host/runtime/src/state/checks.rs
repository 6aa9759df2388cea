//! `--sanitize` and `--profile`, over all the launches of a process.

use std::collections::BTreeMap;
use std::sync::{Mutex, Once};

use hiprun::internal::notice::Notice;
use hiprun::internal::report_text::{self, Setting};
use hiprun::internal::session::Event;
use hiprun::internal::words::count;
use hiprun::{Finding, FindingKind, Launch, Profile, Report};

use super::{files, lock, memory, process, report};

/// Those after so many are only counted, and written to `--report`.
const MAX_SHOWN: usize = 20;

/// Each as it first occurred, with the count of all launches.
static FINDINGS: Mutex<Vec<Finding>> = Mutex::new(Vec::new());
static PROFILES: Mutex<BTreeMap<String, Profile>> = Mutex::new(BTreeMap::new());

pub fn apply(launch: Launch<'_>) -> Launch<'_> {
    let session = process::session();
    let launch = launch.sanitize(&session.sanitize).profile(session.profile);
    session.allow.iter().cloned().fold(launch, Launch::allow)
}

/// For new memory that only kernels and copies can write.
pub fn note_allocation(address: u64) {
    if process::session().sanitize.contains(&FindingKind::Uninitialised) {
        memory::space().mark_uninit(address);
    }
}

/// A finding is shown at once, since the program may not reach its end, and only the first time.
pub fn add(launch: &Report, setting: Setting) {
    static WARNING: Once = Once::new();

    if let Some(profile) = launch.profile() {
        let mut profiles = lock(&PROFILES);
        let known = profiles.entry(profile.kernel.clone());
        known.and_modify(|sum| sum.add(profile)).or_insert_with(|| profile.clone());
    }
    if launch.may_have_missed_races() {
        WARNING
            .call_once(|| report::plain(Notice::Warning.with(report_text::MAY_HAVE_MISSED_RACES)));
    }
    for finding in launch.findings() {
        let mut findings = lock(&FINDINGS);
        if let Some(known) = findings.iter_mut().find(|known| known.repeats(finding)) {
            known.count += finding.count;
            continue;
        }
        process::record(Event::Suspect);
        files::write_json(report_text::finding_json(finding));
        if findings.len() < MAX_SHOWN {
            report::plain(report_text::finding(finding, setting) + "\n");
        }
        findings.push(finding.clone());
    }
}

/// Shows the profiles, the busiest kernel first, and counts the findings.
pub fn close() {
    let mut profiles = Vec::from_iter(std::mem::take(&mut *lock(&PROFILES)).into_values());
    profiles.sort_by_cached_key(|profile| std::cmp::Reverse(profile.total().instructions));
    for profile in &profiles {
        report_text::profile_json(profile).for_each(files::write_json);
        report::plain(report_text::profile(profile) + "\n");
    }
    let findings = std::mem::take(&mut *lock(&FINDINGS));
    let Some(first) = findings.first() else { return };
    let times = count(findings.iter().map(|finding| finding.count).sum(), "time");
    let mut text = format!("{}, seen {times} in all", count(findings.len() as u64, "finding"));
    if findings.len() > MAX_SHOWN {
        text += &format!("; the first {MAX_SHOWN} were shown");
    }
    text +=
        &format!("\nif one is meant, hide it as in `--allow {}`", report_text::allowance(first));
    report::plain(Notice::Note.with(text));
}
