//! What a running launch prints, gathered in memory.

pub(crate) mod builder;
pub(crate) mod output;
pub(crate) mod whole;
pub(crate) mod witness;
