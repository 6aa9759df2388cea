//! How many waves of a kernel one SIMD can hold, by the rules of LLVM 22's resource remarks.

use crate::{Kernel, Target};

/// The waves of one kernel that a SIMD can hold at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occupancy {
    /// Waves per SIMD.
    pub waves: u32,
    /// What the hardware could hold.
    pub max_waves: u32,
    /// What keeps `waves` below `max_waves`.
    pub limit: Option<Limit>,
}

/// A resource that runs out before the SIMD's wave slots do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    /// Vector and accumulation registers.
    Vgprs,
    /// Scalar registers.
    Sgprs,
    /// Static LDS.
    Lds,
    /// Blocks of the permitted sizes leave slots unused, or run out of barriers.
    BlockSize,
    /// `amdgpu_waves_per_eu`, for which the descriptor reserves VGPRs that the code does not use.
    Attribute,
}

impl Target {
    /// Whether VGPRs and AGPRs come from one register file.
    pub(crate) fn has_unified_registers(&self) -> bool {
        matches!(self.version(), (9, 0, 10) | (9, 4.., _))
    }

    fn wave_slots(&self) -> u32 {
        match self.version() {
            _ if self.has_unified_registers() => 8,
            (..10, ..) => 10,
            (10, ..3, _) => 20,
            _ => 16,
        }
    }
}

impl Kernel {
    /// The occupancy on `target`, without dynamic LDS and for the block size that does best.
    pub fn occupancy(&self, target: &Target) -> Occupancy {
        let max_waves = target.wave_slots();
        let (by_used_vgprs, by_reserved_vgprs) = self.waves_by_vgprs(target);
        let bounds = [
            (self.waves_by_blocks(target, 0), Limit::BlockSize),
            (by_used_vgprs, Limit::Vgprs),
            (self.waves_by_blocks(target, self.descriptor.lds_size), Limit::Lds),
            (self.waves_by_sgprs(target), Limit::Sgprs),
            (by_reserved_vgprs, Limit::Attribute),
        ];
        let lowest =
            bounds.into_iter().filter(|bound| bound.0 < max_waves).min_by_key(|bound| bound.0);
        Occupancy {
            waves: lowest.map_or(max_waves, |bound| bound.0.max(1)),
            max_waves,
            limit: lowest.map(|bound| bound.1),
        }
    }

    /// How many waves of it a SIMD's registers have room for.
    pub fn waves_by_registers(&self, target: &Target) -> u32 {
        let (by_used, by_reserved) = self.waves_by_vgprs(target);
        by_used.min(by_reserved).min(self.waves_by_sgprs(target)).clamp(1, target.wave_slots())
    }

    /// By the registers that the code uses, and by those that the descriptor reserves.
    fn waves_by_vgprs(&self, target: &Target) -> (u32, u32) {
        // The descriptor's granule, the hardware's granule, and the registers of a SIMD in wave64.
        let (encoded, allocated, available) = match target.version() {
            _ if target.has_unified_registers() => (8, 8, 512),
            (..10, ..) => (4, 4, 256),
            (10, ..3, _) => (4, 4, 512),
            (11, 0, 0 | 1) | (11, 5, 1) | (12, 0, _) => (4, 12, 768),
            (12, 5, _) => (8, 8, 512),
            _ => (4, 8, 512),
        };
        // Wave32 doubles all three, so there a register counts as half of one.
        let waves =
            |registers: u32| available / registers.clamp(1, available).next_multiple_of(allocated);
        let used = match self.agprs {
            Some(agprs) if target.has_unified_registers() => {
                (self.vgprs.div_ceil(4).saturating_mul(4)).saturating_add(agprs)
            }
            agprs => self.vgprs.max(agprs.unwrap_or(0)).div_ceil(64 / self.wave_size),
        };
        (waves(used), waves((self.descriptor.vgpr_blocks + 1) * encoded))
    }

    fn waves_by_sgprs(&self, target: &Target) -> u32 {
        let steps: &[u32] = match target.version().0 {
            ..8 => &[48, 56, 64, 72, 80],
            8 | 9 => &[80, 88, 100],
            _ => return u32::MAX,
        };
        10 - steps.iter().filter(|&&step| self.sgprs > step).count() as u32
    }

    fn waves_by_blocks(&self, target: &Target, lds: u32) -> u32 {
        // The unit that holds whole blocks: a compute unit, or from gfx10 usually a pair of them.
        let (simds, pair) = match target.version() {
            (..10, ..) | (12, 5, _) => (4, 1),
            _ if self.descriptor.wgp_mode => (4, 2),
            _ => (2, 1),
        };
        let slots = simds * target.wave_slots();
        let barriers = 16 * pair;
        let by_lds = (target.lds_size() * pair).checked_div(lds).unwrap_or(u32::MAX);
        // A block of one wave needs no barrier.
        let blocks =
            |waves: u32| (slots / waves).min(by_lds).min(if waves == 1 { slots } else { barriers });

        let largest = self.max_block.div_ceil(self.wave_size).max(1);
        let smallest = if self.required_block.is_some() { largest } else { 1 };
        let many = blocks(smallest);
        let few = blocks(largest);
        let waves = if few * largest >= many * smallest {
            few * largest
        } else {
            many * (slots / many).min(largest)
        };
        waves.div_ceil(simds)
    }
}
