//! The shape of a grid or a block.

use std::fmt;

/// The size of a grid in blocks, or of a block in threads. It converts from `4`, `(4, 2)`,
/// `(4, 2, 1)` and `[4, 2, 1]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dim3 {
    /// The dimension that varies fastest.
    pub x: u32,
    /// The second dimension.
    pub y: u32,
    /// The third dimension.
    pub z: u32,
}

impl Dim3 {
    /// The product of the dimensions, or `u64::MAX` if it is larger.
    pub(crate) fn count(self) -> u64 {
        (u64::from(self.x) * u64::from(self.y)).saturating_mul(self.z.into())
    }
}

impl From<u32> for Dim3 {
    fn from(x: u32) -> Self {
        [x, 1, 1].into()
    }
}

impl From<(u32, u32)> for Dim3 {
    fn from((x, y): (u32, u32)) -> Self {
        [x, y, 1].into()
    }
}

impl From<(u32, u32, u32)> for Dim3 {
    fn from((x, y, z): (u32, u32, u32)) -> Self {
        Self { x, y, z }
    }
}

impl From<[u32; 3]> for Dim3 {
    fn from([x, y, z]: [u32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Dim3> for [u32; 3] {
    fn from(dim: Dim3) -> Self {
        [dim.x, dim.y, dim.z]
    }
}

/// Writes `4`, `4,2` or `4,2,3`: trailing ones are left out.
impl fmt::Display for Dim3 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { x, y: 1, z: 1 } => write!(f, "{x}"),
            Self { x, y, z: 1 } => write!(f, "{x},{y}"),
            Self { x, y, z } => write!(f, "{x},{y},{z}"),
        }
    }
}
