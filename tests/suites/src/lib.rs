//! Cross-crate tests of hiprun, and what they share.
