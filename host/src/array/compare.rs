//! Comparing an array with a reference: by value, and not by bits.

use super::{Element, Number};

/// How many differing elements are kept.
const KEPT: usize = 5;

/// How far an element may be from its reference. Two NaNs always agree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// For floats: absolute up to magnitude 1, and relative above it.
    Mixed(f64),
    /// As NumPy's `isclose`: `absolute + relative * |reference|`.
    Close { relative: f64, absolute: f64 },
}

/// An element that is too far from its reference.
pub struct Difference {
    /// Its place, counted through all dimensions.
    pub at: usize,
    pub found: Number,
    pub expected: Number,
}

/// All that differs between two arrays.
#[derive(Default)]
pub struct Mismatch {
    pub count: usize,
    /// The largest absolute error, which is infinite where only one side is a NaN.
    pub largest_error: f64,
    pub first: Vec<Difference>,
}

impl Mismatch {
    /// Adds what differs in a later part of the arrays, which starts at element `start`.
    pub fn append(&mut self, later: Self, start: usize) {
        self.count += later.count;
        self.largest_error = self.largest_error.max(later.largest_error);
        self.first.extend(later.first.into_iter().map(|it| Difference { at: start + it.at, ..it }));
        self.first.truncate(KEPT);
    }
}

impl Tolerance {
    pub const EXACT: Self = Self::Mixed(0.0);

    /// What is left out takes NumPy's default.
    pub fn close(relative: Option<f64>, absolute: Option<f64>) -> Self {
        Self::Close { relative: relative.unwrap_or(1e-5), absolute: absolute.unwrap_or(1e-8) }
    }

    /// The nearest value of `element` to the reference is always right.
    pub fn allows(self, element: Element, found: Number, expected: Number) -> bool {
        let nearest = element.round(expected);
        let is_equal = match (found, nearest) {
            (Number::Int(found), Number::Float(nearest)) => {
                nearest.fract() == 0.0 && found == nearest as i128
            }
            (Number::Float(found), Number::Float(nearest)) if found.is_nan() => nearest.is_nan(),
            _ => found == nearest,
        };
        let (reference, room) = match self {
            Self::Mixed(_) if !element.is_float() => return is_equal,
            Self::Mixed(tolerance) => (nearest, tolerance * nearest.to_f64().abs().max(1.0)),
            Self::Close { relative, absolute } => {
                (expected, absolute + relative * expected.to_f64().abs())
            }
        };
        is_equal || (reference.to_f64().is_finite() && distance(found, reference) <= room)
    }

    /// `pairs` has each element, of type `element`, with its reference.
    pub fn compare(
        self,
        element: Element,
        pairs: impl Iterator<Item = (Number, Number)>,
    ) -> Option<Mismatch> {
        let mut mismatch = Mismatch::default();
        for (at, (found, expected)) in pairs.enumerate() {
            if !self.allows(element, found, expected) {
                mismatch.count += 1;
                mismatch.largest_error = mismatch.largest_error.max(distance(found, expected));
                if mismatch.first.len() < KEPT {
                    mismatch.first.push(Difference { at, found, expected });
                }
            }
        }
        (mismatch.count > 0).then_some(mismatch)
    }

    /// Whether an array of zeros would pass for a reference that is not one.
    pub fn passes_zeros(self, element: Element, expected: impl Iterator<Item = Number>) -> bool {
        let zero = element.round(Number::Int(0));
        let mut telling =
            expected.filter(|&value| !Self::EXACT.allows(element, zero, value)).peekable();
        telling.peek().is_some() && telling.all(|value| self.allows(element, zero, value))
    }
}

fn distance(found: Number, expected: Number) -> f64 {
    match (found, expected) {
        (Number::Int(found), Number::Int(expected)) => found.abs_diff(expected) as f64,
        _ => Some((found.to_f64() - expected.to_f64()).abs())
            .filter(|gap| !gap.is_nan())
            .unwrap_or(f64::INFINITY),
    }
}
