//! The decoder, held to glibc, to std, and to packets laid out as clang lays them out.

mod damage;
mod dump;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc;
mod hip;
mod hostcall;
mod opencl;
mod packets;
mod runs;
mod rust;
mod whole;

use packets::pick;

/// A generator that repeats. `HIPRUN_TEST_SEED` is added to `seed`, to try other cases.
fn rng(seed: u64) -> fastrand::Rng {
    fastrand::Rng::with_seed(seed + setting("HIPRUN_TEST_SEED", 0))
}

/// How many random cases to try: `usual`, times `HIPRUN_TEST_SCALE`.
fn cases(usual: u64) -> u64 {
    usual * setting("HIPRUN_TEST_SCALE", 1)
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a number"))
}

/// A double from one of the families that formatters get wrong.
fn hard_double(rng: &mut fastrand::Rng) -> f64 {
    let decimal = |text: String| text.parse::<f64>().expect("a number");
    let magnitude = match rng.u8(..9) {
        0 => f64::from_bits(rng.u64(..)),
        1 => f64::from_bits(rng.u64(..1 << 52) >> rng.u32(..52)),
        // Exact ties, in the fraction and in the integer part.
        2 => f64::from(rng.u32(..) >> rng.u32(..32)) / (1_u64 << rng.u32(..24)) as f64,
        3 => decimal(format!("{}5e{}", rng.u32(..) >> rng.u32(..32), rng.u8(..12))),
        // Near ties, and carries into the next power of ten.
        4 => decimal(format!("{}5e{}", rng.u64(..) >> rng.u32(8..64), rng.i32(-330..300))),
        5 => decimal(format!(
            "0.{}{}e{}",
            "9".repeat(rng.usize(..20)),
            rng.u8(4..10),
            rng.i32(-8..22)
        )),
        6 => f64::from_bits(
            decimal(format!("1e{}", rng.i32(-323..309))).to_bits() + rng.u64(..3) - 1,
        ),
        7 => pick(
            rng,
            &[0.0, f64::INFINITY, f64::NAN, f64::MAX, f64::MIN_POSITIVE, 18446744073709551616.0],
        ),
        _ => rng.f64() * 2_f64.powi(rng.i32(-70..70)),
    };
    if rng.bool() { -magnitude } else { magnitude }
}
