//! Bytes as kernels store them: where packets and their arguments start and end.

pub(crate) mod arguments;
pub(crate) mod batching;
pub(crate) mod input;
pub(crate) mod notes;
pub(crate) mod packet;
pub(crate) mod short_forms;
