//! Groups of processors that share their opcodes, and how the groups differ.

use hiprun_object::{Feature, Target};

use crate::error::Error;

/// In the order of the opcode table's columns, each named after one member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Family {
    Gfx900,
    Gfx906,
    Gfx908,
    Gfx90a,
    Gfx942,
    Gfx950,
    Gfx1012,
    Gfx1030,
    Gfx1100,
    Gfx1150,
    Gfx1200,
}

impl Family {
    pub const COUNT: usize = Self::Gfx1200 as usize + 1;

    pub fn named(name: &str) -> Result<(Target, Self), Error> {
        let found =
            name.parse().ok().and_then(|target| Self::of(&target).map(|family| (target, family)));
        found.ok_or_else(|| Error::UnsupportedTarget { target: name.into() })
    }

    fn of(target: &Target) -> Option<Self> {
        if !target.is_known() {
            return None;
        }
        // gfx9-generic has the mixed-precision opcodes of neither gfx900 nor gfx906.
        Some(match target.version() {
            (9, 0, 4 | 6) => Self::Gfx906,
            (9, 0, 8) => Self::Gfx908,
            (9, 0, 10) => Self::Gfx90a,
            (9, 0, _) => Self::Gfx900,
            (9, 4, _) => Self::Gfx942,
            (9, 5, _) => Self::Gfx950,
            (10, 1, _) => Self::Gfx1012,
            (10, 3, _) => Self::Gfx1030,
            (11, 0, _) => Self::Gfx1100,
            (11, 5, _) => Self::Gfx1150,
            (12, 0, _) => Self::Gfx1200,
            _ => return None,
        })
    }

    /// From 9 to 12.
    pub fn generation(self) -> usize {
        let firsts = [Self::Gfx1012, Self::Gfx1100, Self::Gfx1200];
        9 + firsts.iter().filter(|&&first| self >= first).count()
    }

    /// Picks the value for gfx9, gfx10, gfx11 or gfx12.
    pub fn by<T: Copy>(self, values: [T; 4]) -> T {
        values[self.generation() - 9]
    }

    /// Loads and stores can name AGPRs.
    pub fn has_agpr_transfers(self) -> bool {
        (Self::Gfx90a..=Self::Gfx950).contains(&self)
    }

    /// Its registers may have error correction, with which a load to one half clears the other.
    pub fn may_have_ecc(self) -> bool {
        (Self::Gfx906..=Self::Gfx950).contains(&self)
    }

    /// Where the target does not say, it is as on the GPUs that are sold: always on from gfx90a.
    pub fn has_ecc(self, target: &Target) -> bool {
        match target.sramecc() {
            Feature::On => true,
            Feature::Off => false,
            _ => self.has_agpr_transfers(),
        }
    }

    pub fn is_gfx94x(self) -> bool {
        matches!(self, Self::Gfx942 | Self::Gfx950)
    }

    /// A work-item's three numbers arrive in one register.
    pub fn packs_workitem_ids(self) -> bool {
        self.has_agpr_transfers() || self.generation() >= 11
    }
}
