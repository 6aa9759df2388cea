//! GPU targets: their names, which code runs on which, and the limits of each family.

use std::{fmt, str::FromStr};

use crate::Error;

/// Processors by the machine number in `e_flags`.
#[rustfmt::skip]
const MACHINES: &[(u8, &str)] = &[
    (0x20, "gfx600"), (0x21, "gfx601"), (0x3a, "gfx602"),
    (0x22, "gfx700"), (0x23, "gfx701"), (0x24, "gfx702"), (0x25, "gfx703"), (0x26, "gfx704"), (0x3b, "gfx705"),
    (0x28, "gfx801"), (0x29, "gfx802"), (0x2a, "gfx803"), (0x3c, "gfx805"), (0x2b, "gfx810"),
    (0x2c, "gfx900"), (0x2d, "gfx902"), (0x2e, "gfx904"), (0x2f, "gfx906"), (0x30, "gfx908"), (0x31, "gfx909"),
    (0x3f, "gfx90a"), (0x32, "gfx90c"), (0x40, "gfx940"), (0x4b, "gfx941"), (0x4c, "gfx942"), (0x4f, "gfx950"),
    (0x33, "gfx1010"), (0x34, "gfx1011"), (0x35, "gfx1012"), (0x42, "gfx1013"),
    (0x36, "gfx1030"), (0x37, "gfx1031"), (0x38, "gfx1032"), (0x39, "gfx1033"), (0x3e, "gfx1034"),
    (0x3d, "gfx1035"), (0x45, "gfx1036"),
    (0x41, "gfx1100"), (0x46, "gfx1101"), (0x47, "gfx1102"), (0x44, "gfx1103"),
    (0x43, "gfx1150"), (0x4a, "gfx1151"), (0x55, "gfx1152"), (0x58, "gfx1153"), (0x57, "gfx1154"),
    (0x5d, "gfx1170"), (0x5e, "gfx1171"), (0x5c, "gfx1172"),
    (0x48, "gfx1200"), (0x4e, "gfx1201"), (0x49, "gfx1250"), (0x5a, "gfx1251"), (0x50, "gfx1310"),
    (0x51, "gfx9-generic"), (0x5f, "gfx9-4-generic"), (0x52, "gfx10-1-generic"), (0x53, "gfx10-3-generic"),
    (0x54, "gfx11-generic"), (0x62, "gfx11-7-generic"), (0x59, "gfx12-generic"), (0x5b, "gfx12-5-generic"),
    (0x63, "gfx13-generic"),
];

/// Each generic target with the processors that run its code. The first has the least of them.
#[rustfmt::skip]
const GENERICS: &[(&str, &[&str])] = &[
    ("gfx9-generic", &["gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"]),
    ("gfx9-4-generic", &["gfx942", "gfx950"]),
    ("gfx10-1-generic", &["gfx1010", "gfx1011", "gfx1012", "gfx1013"]),
    ("gfx10-3-generic", &["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"]),
    ("gfx11-generic", &["gfx1103", "gfx1100", "gfx1101", "gfx1102", "gfx1150", "gfx1151", "gfx1152", "gfx1153"]),
    ("gfx11-7-generic", &["gfx1170", "gfx1171", "gfx1172"]),
    ("gfx12-generic", &["gfx1200", "gfx1201"]),
    ("gfx12-5-generic", &["gfx1250", "gfx1251"]),
    ("gfx13-generic", &["gfx1310"]),
];

/// The setting of a target feature.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Feature {
    /// Not stated, or not something that the processor has. It matches either setting.
    #[default]
    Any,
    /// `-` in a target's name.
    Off,
    /// `+` in a target's name.
    On,
}

impl Feature {
    fn from_bits(bits: u32) -> Self {
        match bits & 3 {
            2 => Self::Off,
            3 => Self::On,
            _ => Self::Any,
        }
    }

    fn agrees_with(self, other: Self) -> bool {
        self == other || self == Self::Any || other == Self::Any
    }
}

/// What code was compiled for, or what a device is: `gfx90a:sramecc+:xnack-`.
///
/// A processor newer than this crate is still a target; it gets the limits of the nearest family.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    version: (u32, u32, u32),
    processor: String,
    sramecc: Feature,
    xnack: Feature,
}

impl Target {
    /// The target in an ELF header's flags. `stated` names it when its machine number is new.
    pub(crate) fn from_flags(flags: u32, stated: Option<&str>) -> Result<Self, Error> {
        let machine = flags as u8;
        let known = MACHINES.iter().find(|entry| entry.0 == machine).map(|entry| entry.1);
        let target: Option<Self> = known.or(stated).and_then(|name| name.parse().ok());
        Ok(Self {
            xnack: Feature::from_bits(flags >> 8),
            sramecc: Feature::from_bits(flags >> 10),
            ..target.ok_or(Error::UnknownMachine(machine))?
        })
    }

    /// The processor's name without features: `gfx90a`, `gfx11-generic`.
    pub fn processor(&self) -> &str {
        &self.processor
    }

    /// Whether the processor is one that this crate lists.
    pub fn is_known(&self) -> bool {
        MACHINES.iter().any(|entry| entry.1 == self.processor)
    }

    /// Major, minor and stepping: (9, 0, 10) for gfx90a. A generic target gives its least member's.
    pub fn version(&self) -> (u32, u32, u32) {
        self.version
    }

    /// Whether page faults are retried.
    pub fn xnack(&self) -> Feature {
        self.xnack
    }

    /// Whether on-chip memory has error correction.
    pub fn sramecc(&self) -> Feature {
        self.sramecc
    }

    /// The processors that a generic target covers, least first. Empty for any other target.
    pub fn covers(&self) -> &'static [&'static str] {
        members(&self.processor)
    }

    /// Whether code for this target runs on `device`. A feature that either leaves open fits.
    pub fn fits(&self, device: &Self) -> bool {
        (self.processor == device.processor || self.covers().contains(&device.processor()))
            && self.xnack.agrees_with(device.xnack)
            && self.sramecc.agrees_with(device.sramecc)
    }

    /// Of `candidates`, the one to run on this device: the exact processor before a generic one,
    /// then the one that states most of the device's features, then the first.
    pub fn best_of<T>(
        &self,
        candidates: impl IntoIterator<Item = T>,
        target: impl Fn(&T) -> &Self,
    ) -> Option<T> {
        let fitting = candidates.into_iter().filter(|candidate| target(candidate).fits(self));
        fitting.min_by_key(|candidate| {
            let code = target(candidate);
            let unequal =
                u8::from(code.xnack != self.xnack) + u8::from(code.sramecc != self.sramecc);
            (code.processor != self.processor, unequal)
        })
    }

    /// The wave size that compilers choose unless told otherwise.
    pub fn default_wave_size(&self) -> u32 {
        if self.version.0 >= 10 { 32 } else { 64 }
    }

    /// Whether the processor can run waves of `lanes` lanes.
    pub fn has_wave_size(&self, lanes: u32) -> bool {
        match self.version {
            (..10, ..) => lanes == 64,
            (12, 5, _) => lanes == 32,
            _ => lanes == 32 || lanes == 64,
        }
    }

    /// Bytes of LDS that one block can have.
    pub fn lds_size(&self) -> u32 {
        match self.version {
            (..7, ..) => 32 << 10,
            (9, 5, _) => 160 << 10,
            (12, 5, _) => 320 << 10,
            _ => 64 << 10,
        }
    }

    /// The largest stack per thread that the family's scratch registers describe, in bytes.
    /// HIP releases accept somewhat less, and up to ROCm 6.3 no more than 131,056.
    pub fn max_stack(&self) -> u32 {
        match self.version.0 {
            ..10 => 131_056,
            10 => 262_112,
            11 => 262_136,
            _ => 2_097_144,
        }
    }
}

fn members(processor: &str) -> &'static [&'static str] {
    GENERICS.iter().find(|generic| generic.0 == processor).map_or(&[], |generic| generic.1)
}

fn version_of(processor: &str) -> Option<(u32, u32, u32)> {
    let name = members(processor).first().unwrap_or(&processor);
    let digits = name.strip_suffix("-strict").unwrap_or(name).strip_prefix("gfx")?;
    let number =
        |text: &str| text.parse::<u8>().ok().filter(|_| !text.starts_with('+')).map(u32::from);
    if let Some(family) = digits.strip_suffix("-generic") {
        let (major, minor) = family.split_once('-').unwrap_or((family, "0"));
        return Some((number(major)?, number(minor)?, 0));
    }
    let mut rest = digits.chars();
    let stepping = rest.next_back()?.to_digit(16)?;
    let minor = rest.next_back()?.to_digit(10)?;
    Some((number(rest.as_str()).filter(|&major| major >= 6)?, minor, stepping))
}

impl FromStr for Target {
    type Err = Error;

    /// Reads a target in any letter case, alone or after a triple as in a bundle's id.
    fn from_str(text: &str) -> Result<Self, Error> {
        let bad = || Error::BadTarget(text.to_owned());
        let lower = text.trim().to_ascii_lowercase();
        let id = lower.find("-gfx").map_or(&*lower, |dash| &lower[dash + 1..]);
        let mut parts = id.split(':');
        let processor = parts.next().unwrap_or_default().to_owned();
        let version = version_of(&processor).ok_or_else(bad)?;
        let mut target = Self { version, processor, sramecc: Feature::Any, xnack: Feature::Any };
        for feature in parts {
            match feature {
                "xnack+" => target.xnack = Feature::On,
                "xnack-" => target.xnack = Feature::Off,
                "sramecc+" => target.sramecc = Feature::On,
                "sramecc-" => target.sramecc = Feature::Off,
                _ => return Err(bad()),
            }
        }
        Ok(target)
    }
}

impl fmt::Display for Target {
    /// The form that `--offload-arch` takes.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = self.processor.clone();
        for (name, feature) in [(":sramecc", self.sramecc), (":xnack", self.xnack)] {
            match feature {
                Feature::Any => {}
                Feature::Off => text.extend([name, "-"]),
                Feature::On => text.extend([name, "+"]),
            }
        }
        f.pad(&text)
    }
}
