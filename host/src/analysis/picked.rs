//! The part of a file that is looked at.

use std::fmt::Display;

use hiprun_object::{Kernel, Object};

/// An object, and those of its kernels that `-k` asks for.
pub struct Picked<'a> {
    pub object: &'a Object,
    pub kernels: Vec<&'a Kernel>,
    /// Which of the file's bundles holds it, where there are several.
    pub unit: Option<usize>,
}

/// How an object is told from the file's others: `gfx942`, or `gfx942, unit 2`.
pub fn label(target: &impl Display, unit: Option<usize>) -> String {
    unit.map_or_else(|| target.to_string(), |unit| format!("{target}, unit {unit}"))
}
