//! The shape of an array.

use super::{ArrayError, Element};

/// A buffer's element type and extents, the last of which varies fastest. Its size in bytes fits an `isize`.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    element: Element,
    shape: Vec<usize>,
}

impl Layout {
    pub fn new(element: Element, shape: Vec<usize>) -> Result<Self, ArrayError> {
        let bytes = shape
            .iter()
            .try_fold(element.size(), |bytes, &extent| bytes.checked_mul(extent.max(1)));
        match bytes.map(isize::try_from) {
            Some(Ok(_)) => Ok(Self { element, shape }),
            _ => Err(ArrayError::TooLarge),
        }
    }

    pub fn element(&self) -> Element {
        self.element
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn bytes(&self) -> usize {
        self.count() * self.element.size()
    }

    /// Whether the elements of both line up: the shapes agree, or one is flat and the counts agree.
    pub fn is_like(&self, other: &Self) -> bool {
        let extents =
            |layout: &Self| Vec::from_iter(layout.shape.iter().copied().filter(|&n| n != 1));
        let ours = extents(self);
        let theirs = extents(other);
        self.count() == other.count() && (ours == theirs || ours.len().min(theirs.len()) <= 1)
    }
}

impl std::fmt::Display for Layout {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.shape.iter().try_for_each(|extent| write!(f, "{extent}x"))?;
        write!(f, "{}", self.element)
    }
}
