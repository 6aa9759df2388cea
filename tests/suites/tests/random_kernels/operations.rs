//! Reading `tests/kernels/random/operations.txt`, whose head explains the format.

use std::sync::LazyLock;

use crate::types::{Type, members};

pub struct Operation {
    /// What `T` may be.
    pub types: Vec<Type>,
    pub result: &'static str,
    pub operands: Vec<&'static str>,
    pub expression: &'static str,
}

pub static OPERATIONS: LazyLock<Vec<Operation>> = LazyLock::new(|| {
    let lines = include_str!("../../../kernels/random/operations.txt").lines();
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| parse(line).unwrap_or_else(|| panic!("a bad operation: {line}"))).collect()
});

fn parse(line: &'static str) -> Option<Operation> {
    let (types, rest) = line.split_once(" | ")?;
    let (signature, expression) = rest.split_once(" | ")?;
    let (result, operands) = signature.split_once(" <- ")?;
    Some(Operation {
        types: members(types),
        result,
        operands: operands.split(' ').collect(),
        expression,
    })
}

impl Operation {
    pub fn gives(&self, wanted: Type) -> bool {
        self.result == wanted || self.result == "T" && self.types.contains(&wanted)
    }
}
