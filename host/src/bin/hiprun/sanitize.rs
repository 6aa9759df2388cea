//! `--sanitize`, `--allow` and `--profile`, which `run`, `exec` and `replay` share.

use std::io::{self, Write};

use hiprun::internal::report_text::{self, Setting};
use hiprun::{Allow, FindingKind, Launch, Report};

use crate::exit::Exit;
use crate::say;

#[derive(Default, clap::Args)]
#[group(id = "checks")]
#[command(next_help_heading = "Checks")]
pub struct Options {
    /// Look for bugs. LIST is from race, uninit, barrier, wait and nan [default: all but nan]
    #[arg(long, value_name = "LIST", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    sanitize: Option<Vec<FindingKind>>,
    /// Hide the findings of a kind, or only those in a file or at a line; may be repeated
    #[arg(long, value_name = "KIND[:FILE[:LINE]]", requires = "sanitize")]
    pub allow: Vec<Allow>,
    /// Show on stderr where the work goes, by source line
    #[arg(long)]
    pub profile: bool,
}

impl Options {
    pub fn kinds(&self) -> &[FindingKind] {
        match self.sanitize.as_deref() {
            Some([]) => FindingKind::DEFAULT,
            kinds => kinds.unwrap_or_default(),
        }
    }

    pub fn needs_emulator(&self) -> bool {
        self.sanitize.is_some() || self.profile
    }

    pub fn apply<'a>(&self, launch: Launch<'a>) -> Launch<'a> {
        let launch = launch.sanitize(self.kinds()).profile(self.profile);
        self.allow.iter().cloned().fold(launch, Launch::allow)
    }
}

/// For `--json`.
pub fn write_json(report: &Report) -> io::Result<()> {
    let findings = report.findings().iter().map(report_text::finding_json);
    let mut lines =
        findings.chain(report.profile().into_iter().flat_map(report_text::profile_json));
    let mut out = io::stdout().lock();
    lines.try_for_each(|line| writeln!(out, "{line}"))
}

/// Shows the profile and the findings on stderr.
pub fn judge(report: &Report, has_line_tables: bool) -> Exit {
    if let Some(profile) = report.profile() {
        say::plain(report_text::profile(profile));
    }
    if report.may_have_missed_races() {
        say::warning(report_text::MAY_HAVE_MISSED_RACES);
    }
    let Some(first) = report.findings().first() else {
        return Exit::Success;
    };
    let run = report.output().run();
    let setting = Setting { grid: run.grid.into(), block: run.block.into(), has_line_tables };
    say::plain(report_text::findings(report.findings(), setting));
    say::note(format_args!(
        "if one is meant, hide it as in `--allow {}`",
        report_text::allowance(first)
    ));
    Exit::Suspect
}
