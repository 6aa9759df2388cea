//! What a running launch prints, gathered in memory.

pub(crate) mod output;
pub(crate) mod witness;
