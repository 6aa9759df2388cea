//! The host's vector instructions, chosen at run time. Every level gives the same bits.

mod lines;
mod masks;
mod offsets;
mod quads;
mod rows;
#[cfg(target_arch = "x86_64")]
mod transfers;

use std::sync::LazyLock;

pub(crate) use self::lines::{LINE, Line, TILE};
pub(crate) use self::masks::Simd;
pub(crate) use self::quads::{QUAD_BYTES, Quads};

/// A level that this processor has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Level(usize);

/// The values of `HIPRUN_SIMD`, which caps the level.
const NAMES: [&str; 3] = ["portable", "avx2", "avx512"];

impl Level {
    pub fn best() -> Self {
        static BEST: LazyLock<usize> = LazyLock::new(|| {
            let wanted = std::env::var("HIPRUN_SIMD").unwrap_or_default();
            let cap = NAMES.iter().position(|name| name.eq_ignore_ascii_case(wanted.trim()));
            detect().min(cap.unwrap_or(usize::MAX))
        });
        Self(*BEST)
    }

    /// Which vectors compiled code has. There is none at the portable level, or for Windows' calls.
    pub fn has_avx512(self) -> Option<bool> {
        (self.0 > 0 && cfg!(unix)).then_some(self.0 == 2)
    }

    /// Every level that this processor has.
    #[cfg(test)]
    pub fn all() -> impl Iterator<Item = Self> {
        (0..=detect()).map(Self)
    }

    /// Picks from what [`versions`] made, a function that this processor can run.
    pub fn pick<F: Copy>(self, versions: &[F; 3]) -> F {
        versions[self.0]
    }
}

#[cfg(target_arch = "x86_64")]
fn detect() -> usize {
    use std::arch::is_x86_feature_detected as has;
    let bit_instructions = has!("bmi1") && has!("bmi2") && has!("popcnt");
    let avx2 = has!("avx2") && has!("fma") && has!("f16c") && bit_instructions;
    let avx512 = has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl");
    usize::from(avx2) + usize::from(avx2 && avx512)
}

#[cfg(not(target_arch = "x86_64"))]
fn detect() -> usize {
    0
}

/// Compiles one function for every level. What its body inlines is compiled likewise. The first
/// name is that of the level's [`Simd`], and is not an argument.
macro_rules! versions {
    (|$simd:ident, $($name:ident: $type:ty),*| $(-> $result:ty)? $body:block) => {{
        fn portable($($name: $type),*) $(-> $result)? {
            let $simd = $crate::simd::Simd::PORTABLE;
            $body
        }
        #[cfg(target_arch = "x86_64")]
        {
            #[target_feature(enable = "avx2,fma,f16c,bmi1,bmi2,popcnt")]
            fn avx2($($name: $type),*) $(-> $result)? {
                // SAFETY: this function is only called where the processor has its features.
                let $simd = unsafe { $crate::simd::Simd::assume(1) };
                $body
            }
            #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,fma,bmi1,bmi2,popcnt")]
            fn avx512($($name: $type),*) $(-> $result)? {
                // SAFETY: as above.
                let $simd = unsafe { $crate::simd::Simd::assume(2) };
                $body
            }
            [portable, avx2, avx512]
        }
        #[cfg(not(target_arch = "x86_64"))]
        {
            [portable; 3]
        }
    }};
}
pub(crate) use versions;
