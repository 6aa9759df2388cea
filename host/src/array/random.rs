//! Random elements that depend on nothing but a seed.

use super::{Class, Element};

/// SplitMix64. Its numbers are part of the interface: users keep results that depend on them.
pub struct Random(u64);

impl Random {
    /// Each `stream` of a seed has numbers of its own.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mixed = Self(seed).next();
        Self(Self(mixed ^ stream).next())
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let once = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let twice = (once ^ once >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        twice ^ twice >> 31
    }

    /// A multiple of 2^-`digits` in [0, 1).
    fn fraction(&mut self, digits: u32) -> f64 {
        (self.next() >> (64 - digits)) as f64 / (1_u64 << digits) as f64
    }

    /// Appends a float that is uniform in [0, 1), or any integer of the type.
    pub fn push_uniform(&mut self, element: Element, out: &mut Vec<u8>) {
        let bits = match element.class() {
            Class::Bool => self.next() >> 63,
            Class::Signed | Class::Unsigned => self.next(),
            _ => element.float_bits(self.fraction(element.digits())),
        };
        out.extend_from_slice(&bits.to_le_bytes()[..element.size()]);
    }

    /// Appends a float from the standard normal distribution, by Marsaglia's polar method.
    pub fn push_normal(&mut self, element: Element, out: &mut Vec<u8>) {
        let value = loop {
            let [x, y] = [(); 2].map(|()| 2.0 * self.fraction(f64::MANTISSA_DIGITS) - 1.0);
            let square = x * x + y * y;
            if square > 0.0 && square < 1.0 {
                break x * (-2.0 * square.ln() / square).sqrt();
            }
        };
        out.extend_from_slice(&element.float_bits(value).to_le_bytes()[..element.size()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(name: &str, push: fn(&mut Random, Element, &mut Vec<u8>)) -> Vec<f64> {
        let element = Element::named(name).unwrap();
        let mut random = Random::new(0, 0);
        let mut bytes = Vec::new();
        (0..20_000).for_each(|_| push(&mut random, element, &mut bytes));
        element.values(&bytes).map(|value| value.to_f64()).collect()
    }

    fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
        let count = values.len() as f64;
        values.sum::<f64>() / count
    }

    /// The first number of the algorithm's published sequence for seed 0.
    #[test]
    fn the_generator_is_splitmix64() {
        assert_eq!(Random(0).next(), 0xe220_a839_7b1d_cdaf);
    }

    #[test]
    fn uniform_floats_never_round_up_to_one() {
        for name in ["f8e5m2", "f8e4m3", "bf16", "f16", "f32", "f64"] {
            let values = sample(name, Random::push_uniform);
            assert!(values.iter().all(|value| (0.0..1.0).contains(value)), "{name}");
            assert!((0.42..0.51).contains(&mean(values.into_iter())), "{name}");
        }
    }

    #[test]
    fn normal_floats_have_the_moments_of_the_distribution() {
        let values = sample("f32", Random::push_normal);
        for (power, wanted, room) in [(1, 0.0, 0.03), (2, 1.0, 0.04), (4, 3.0, 0.3)] {
            let moment = mean(values.iter().map(|value| value.powi(power)));
            assert!((moment - wanted).abs() < room, "{power}: {moment}");
        }
    }
}
